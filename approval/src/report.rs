//! How a write ended, from the one who made it or from someone who looked afterwards.

use std::fmt;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Clock, Id};

const MAX_RECEIPT_BYTES: usize = 64 * 1024;
const MAX_RECEIPT_DEPTH: usize = 100;

/// How a write ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The change was made. Final.
    Applied,
    /// Nothing was changed, and nothing will be. Final.
    NotApplied,
    /// It may have been made, or may yet be. The target is blocked until the claim is reconciled.
    Unknown,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Applied => "applied",
            Self::NotApplied => "not applied",
            Self::Unknown => "unknown",
        })
    }
}

/// What a write gave back, or why that is lost. A lost receipt costs the undo, and must not cost the outcome too.
#[derive(Clone, PartialEq)]
pub(crate) struct Receipt(Result<Value, &'static str>);

impl Receipt {
    pub(crate) const NONE: Self = Self(Ok(Value::Null));

    pub(crate) fn of(receipt: &impl Serialize) -> Self {
        Self(serde_json::to_value(receipt).map_err(|_| "JSON cannot hold it"))
    }

    /// The value, if a ledger can keep it and read it back.
    pub(crate) fn storable(&self) -> Result<Value, &'static str> {
        match self.0.as_ref().map_err(|cause| *cause)? {
            value if !is_within_depth(value, MAX_RECEIPT_DEPTH) => Err("it is nested more than 100 deep"),
            value if value.to_string().len() > MAX_RECEIPT_BYTES => Err("it is longer than 64 KiB"),
            value => Ok(value.clone()),
        }
    }
}

fn is_within_depth(value: &Value, depth: usize) -> bool {
    let fits = |inner| depth > 0 && is_within_depth(inner, depth - 1);
    match value {
        Value::Array(items) => items.iter().all(fits),
        Value::Object(members) => members.values().all(fits),
        _ => true,
    }
}

/// Who made a report.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// Whoever held the permit, and so knows that their write is over.
    Permit,
    /// Anyone who knows the claim's id.
    Anyone,
    /// Anyone, taken at their word.
    Trusted,
}

/// What a target made of its [`Permit`](crate::Permit). Give it to [`Gate::record`](crate::Gate::record).
#[derive(Clone, PartialEq)]
#[must_use = "until it is recorded, the claim stays unknown"]
pub struct Report {
    pub(crate) claim: Id,
    pub(crate) outcome: Outcome,
    pub(crate) detail: String,
    pub(crate) receipt: Receipt,
    pub(crate) source: Source,
}

impl Report {
    /// A report that no permit stands behind, for a write made by another process.
    ///
    /// Its "not applied" is held until the lease has ended. Until then the target stays blocked, and another
    /// report takes its place.
    pub fn without_permit(claim: Id, outcome: Outcome, detail: impl Into<String>) -> Self {
        Self { claim, outcome, detail: detail.into(), receipt: Receipt::NONE, source: Source::Anyone }
    }

    /// As [`without_permit`](Self::without_permit), but it is neither held nor, if late, sets a stop.
    ///
    /// A false "not applied" unblocks the target while the write may still land.
    pub fn dangerous_without_permit(claim: Id, outcome: Outcome, detail: impl Into<String>) -> Self {
        Self { source: Source::Trusted, ..Self::without_permit(claim, outcome, detail) }
    }

    /// The claim's id.
    pub fn claim(&self) -> Id {
        self.claim
    }

    /// How the write ended.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The target's own words. They are redacted only as they enter the ledger.
    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// The action's receipt as JSON, or null.
    pub fn receipt(&self) -> &Value {
        self.receipt.0.as_ref().unwrap_or(&Value::Null)
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("claim", &self.claim)
            .field("outcome", &self.outcome)
            .finish_non_exhaustive()
    }
}

/// What someone found by reading the target's state back. Give it to [`Gate::reconcile`](crate::Gate::reconcile).
///
/// Make it as soon as you have read: it notes the time, and the gate refuses a "not applied" from inside the lease.
#[derive(Clone)]
#[must_use]
pub struct ReadBack {
    pub(crate) outcome: Outcome,
    pub(crate) detail: String,
    pub(crate) receipt: Receipt,
    made: SystemTime,
    age_when_made: Duration,
}

impl ReadBack {
    /// The change is there.
    pub fn applied(detail: impl Into<String>) -> Self {
        Self {
            outcome: Outcome::Applied,
            detail: detail.into(),
            receipt: Receipt::NONE,
            made: SystemTime::now(),
            age_when_made: Duration::ZERO,
        }
    }

    /// The change is not there. Read after the lease has ended: until then it may still land.
    pub fn not_applied(detail: impl Into<String>) -> Self {
        Self { outcome: Outcome::NotApplied, ..Self::applied(detail) }
    }

    /// Adds the action's receipt, for an undo that needs one.
    pub fn with_receipt(mut self, receipt: &impl Serialize) -> Self {
        self.receipt = Receipt::of(receipt);
        self
    }

    /// Says that the read began this long before this value was made.
    pub fn aged(mut self, age: Duration) -> Self {
        self.age_when_made = age;
        self
    }

    /// When the read began, by `clock`.
    pub(crate) fn began(&self, clock: &dyn Clock) -> SystemTime {
        let since_made = self.made.elapsed().ok().filter(|_| clock.runs_by_itself()).unwrap_or_default();
        clock
            .now()
            .checked_sub(since_made.saturating_add(self.age_when_made))
            .unwrap_or(SystemTime::UNIX_EPOCH)
    }

    /// Applied or not applied.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }
}

/// Compares what was found, and not when.
impl PartialEq for ReadBack {
    fn eq(&self, other: &Self) -> bool {
        (self.outcome, &self.detail, &self.receipt) == (other.outcome, &other.detail, &other.receipt)
    }
}

impl fmt::Debug for ReadBack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReadBack").field("outcome", &self.outcome).finish_non_exhaustive()
    }
}

/// What the ledger did with a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorded {
    /// The report is the claim's outcome, or is [held](Report::without_permit) to become it.
    Accepted,
    /// The claim already had this outcome, which stands. The report was only appended.
    Late(Outcome),
}
