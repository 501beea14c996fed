//! How a write ended, from the one who made it or from someone who looked afterwards.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Id;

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

/// What a target made of its [`Permit`](crate::Permit). Give it to [`Gate::record`](crate::Gate::record).
#[derive(Clone, PartialEq)]
#[must_use = "until it is recorded, the claim stays unknown"]
pub struct Report {
    pub(crate) claim: Id,
    pub(crate) outcome: Outcome,
    pub(crate) detail: String,
    pub(crate) receipt: Value,
}

impl Report {
    /// A report that no permit stands behind, for a write made by another process.
    ///
    /// A false "not applied" unblocks the target while the write may still land.
    pub fn dangerous_without_permit(claim: Id, outcome: Outcome, detail: impl Into<String>) -> Self {
        Self { claim, outcome, detail: detail.into(), receipt: Value::Null }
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
        &self.receipt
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
#[derive(Clone, PartialEq)]
#[must_use]
pub struct ReadBack {
    pub(crate) outcome: Outcome,
    pub(crate) detail: String,
    pub(crate) receipt: Value,
}

impl ReadBack {
    /// The change is there.
    pub fn applied(detail: impl Into<String>) -> Self {
        Self { outcome: Outcome::Applied, detail: detail.into(), receipt: Value::Null }
    }

    /// The change is not there. Read after the lease has ended: until then it may still land.
    pub fn not_applied(detail: impl Into<String>) -> Self {
        Self { outcome: Outcome::NotApplied, ..Self::applied(detail) }
    }

    /// Adds the action's receipt, for an undo that needs one.
    pub fn with_receipt(mut self, receipt: &impl Serialize) -> Self {
        self.receipt = serde_json::to_value(receipt).unwrap_or_default();
        self
    }

    /// Applied or not applied.
    pub fn outcome(&self) -> Outcome {
        self.outcome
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
    /// The report is the claim's outcome.
    Accepted,
    /// The claim already had this outcome, which stands. The report was only appended.
    Late(Outcome),
}
