//! The right to attempt one write.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use stanchion_action_catalog::{Catalog, WriteAction};

use crate::report::{Receipt, Source};
use crate::time::Timestamp;
use crate::{Clock, Id, Outcome, Proposal, Report};

/// The right to attempt one write. Only a won claim creates one.
///
/// It is neither `Clone` nor `Deserialize`, since either would allow a replay. Dropping it does no I/O:
/// the claim stays open, which means unknown, and blocks its target until someone reconciles it.
#[must_use = "a dropped permit leaves its claim unknown"]
pub struct Permit<A> {
    action: A,
    terms: Box<Terms>,
}

struct Terms {
    proposal: Proposal,
    lease: Lease,
}

/// Runs on two clocks, and ends with the first: the wall clock can be set back, and the monotonic one
/// stands still while a machine is suspended.
pub(crate) struct Lease {
    clock: Arc<dyn Clock>,
    began: Timestamp,
    began_instant: Instant,
    pub(crate) ends: Timestamp,
    approval_expires: Timestamp,
}

impl Lease {
    pub(crate) fn starting_now(clock: Arc<dyn Clock>, length: Duration, approval_expires: Timestamp) -> Self {
        let (began_instant, began) = (Instant::now(), Timestamp::from(clock.now()));
        Self { clock, began, began_instant, ends: began.plus(length), approval_expires }
    }

    fn now(&self) -> Timestamp {
        Timestamp::from(self.clock.now()).max(self.began.plus(self.began_instant.elapsed()))
    }

    fn remaining(&self) -> Duration {
        self.ends.since(self.now())
    }
}

impl<A> Permit<A> {
    pub(crate) fn new(action: A, proposal: Proposal, lease: Lease) -> Self {
        Self { action, terms: Box::new(Terms { proposal, lease }) }
    }

    /// The claim's id.
    pub fn claim(&self) -> Id {
        self.terms.proposal.id()
    }

    /// The action, parsed from the signed bytes.
    pub fn action(&self) -> &A {
        &self.action
    }

    /// The state that the write itself must be conditional on.
    pub fn expected_state(&self) -> &str {
        self.terms.proposal.expected_state()
    }

    /// All that was approved, with its reasoning.
    pub fn proposal(&self) -> &Proposal {
        &self.terms.proposal
    }

    /// What is left of the lease.
    pub fn remaining(&self) -> Duration {
        self.terms.lease.remaining()
    }

    /// When the lease ends, as the ledger has it. Time your own write by [`remaining`](Self::remaining).
    pub fn lease_ends(&self) -> SystemTime {
        self.terms.lease.ends.into()
    }

    /// Call this just before the write, with the longest that the write can take.
    ///
    /// # Errors
    ///
    /// A report of "not applied", if the approval has expired or the write could outlast the lease.
    pub fn begin(self, timeout: Duration) -> Result<Attempt<A>, Report> {
        let lease = &self.terms.lease;
        let now = lease.now();
        if now >= lease.approval_expires {
            Err(self.not_applied("the approval expired before the write began"))
        } else if timeout >= lease.ends.since(now) {
            Err(self.not_applied("the write could have outlasted the lease, so it was not begun"))
        } else {
            Ok(Attempt(self))
        }
    }

    /// Gives up without having written, as when the target is not in the expected state.
    pub fn not_applied(self, detail: impl Into<String>) -> Report {
        self.report(Outcome::NotApplied, detail.into(), Receipt::NONE)
    }

    fn report(self, outcome: Outcome, detail: String, receipt: Receipt) -> Report {
        Report { claim: self.claim(), outcome, detail, receipt, source: Source::Permit }
    }
}

impl<C: Catalog> Permit<C> {
    /// The same permit for one action type, or this one back if its action is another.
    pub fn narrow<A: WriteAction>(self) -> Result<Permit<A>, Self> {
        match self.action.narrow() {
            Ok(action) => Ok(Permit { action, terms: self.terms }),
            Err(action) => Err(Self { action, terms: self.terms }),
        }
    }
}

impl<A> fmt::Debug for Permit<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Permit").field("claim", &self.claim()).finish_non_exhaustive()
    }
}

/// A write that has begun inside its lease. Nothing else can report "applied".
#[derive(Debug)]
#[must_use = "a dropped attempt leaves its claim unknown"]
pub struct Attempt<A>(Permit<A>);

impl<A> Attempt<A> {
    /// The action, the expected state and what is left of the lease.
    pub fn permit(&self) -> &Permit<A> {
        &self.0
    }

    /// The target answered that it changed nothing.
    pub fn not_applied(self, detail: impl Into<String>) -> Report {
        self.0.not_applied(detail)
    }

    /// No clear answer came: a timeout, a lost connection, a server's error. Do not try again.
    pub fn unknown(self, detail: impl Into<String>) -> Report {
        self.0.report(Outcome::Unknown, detail.into(), Receipt::NONE)
    }
}

impl<C: Catalog> Attempt<C> {
    /// The target answered that the change is made. This is for a declared action, whose receipt has no type.
    pub fn applied_json(self, receipt: &serde_json::Value, detail: impl Into<String>) -> Report {
        self.0.report(Outcome::Applied, detail.into(), Receipt::of(receipt))
    }
}

impl<A: WriteAction> Attempt<A> {
    /// The target answered that the change is made.
    pub fn applied(self, receipt: &A::Receipt, detail: impl Into<String>) -> Report {
        self.0.report(Outcome::Applied, detail.into(), Receipt::of(receipt))
    }
}
