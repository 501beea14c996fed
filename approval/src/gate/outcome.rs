//! Recording how a write ended.
//!
//! A target is freed only by someone who can know that nothing more will land on it: whoever held the permit,
//! or anyone once the lease has ended. If a later report shows that it was freed wrongly, it is stopped.

use serde_json::Value;
use stanchion_action_catalog::Catalog;

use super::event::{Attempted, Event};
use super::{Claim, Gate, StopScope};
use crate::report::{Receipt, Source};
use crate::time::Timestamp;
use crate::{Error, Id, Outcome, ReadBack, Recorded, Refusal, Report};

impl<C: Catalog> Gate<C> {
    /// Records a target's report, even after the lease or the approval has ended.
    ///
    /// Only the first report sets the outcome. A later one which says that the write did or may yet land, against
    /// a final outcome, stops writes to the target until a person lifts the stop.
    ///
    /// If the ledger fails, record the same report again.
    pub fn record(&self, report: &Report) -> Result<Recorded, Error> {
        let Report { claim: id, outcome, source, .. } = *report;
        let (detail, receipt) = self.storable(&report.detail, &report.receipt);
        self.attempt(Attempted::Record, id, |turn| {
            let case = turn.case(id)?;
            let (proposal, claim) = case.proposal().zip(case.claim()).ok_or(Refusal::NotClaimed)?;
            let late = Event::ReportedLate { id, outcome, detail: detail.clone(), receipt: receipt.clone() };
            if claim.is_in_flight() {
                let is_held =
                    source == Source::Anyone && outcome == Outcome::NotApplied && turn.now < claim.lease_ends;
                let event = match is_held {
                    true => claim.held.is_none().then_some(late),
                    false => Some(Event::Reported {
                        id,
                        outcome,
                        detail: detail.clone(),
                        receipt: receipt.clone(),
                    }),
                };
                return Ok((Recorded::Accepted, event.into_iter().collect()));
            }
            if claim.reconciled_by().is_none() && (claim.outcome(), claim.detail()) == (outcome, &detail) {
                return Ok((Recorded::Accepted, Vec::new()));
            }
            let mut events = Vec::new();
            if source != Source::Trusted && contradicts(outcome, claim) {
                let stands = claim.outcome();
                let reason = format!("claim {id} stands as {stands}, but was then reported as {outcome}");
                events.extend(turn.stop(StopScope::around(proposal), "the gate", &reason).1);
            }
            events.push(late);
            Ok((Recorded::Late(claim.outcome()), events))
        })
    }

    /// Gives a claim in flight or unknown its final outcome, from reading the target back, and unblocks it.
    ///
    /// # Errors
    ///
    /// "Not applied" is refused unless it was read after the lease ended, and so is any change to a final outcome.
    pub fn reconcile(&self, id: Id, found: &ReadBack, by: &str) -> Result<(), Error> {
        let read_at = Timestamp::from(found.began(&*self.0.clock));
        self.0.scrubber.check_name("the reconciler's name", by)?;
        let (detail, receipt) = self.storable(&found.detail, &found.receipt);
        self.attempt(Attempted::Reconcile, id, |turn| {
            let claim = turn.case(id)?.claim.ok_or(Refusal::NotClaimed)?;
            match (claim.outcome(), found.outcome) {
                (Outcome::Unknown, Outcome::NotApplied) if turn.now < claim.lease_ends => {
                    Err(Refusal::LeaseRunning { until: claim.lease_ends() }.into())
                }
                (Outcome::Unknown, Outcome::NotApplied) if read_at < claim.lease_ends => {
                    Err(Refusal::ReadTooEarly { lease_ended: claim.lease_ends() }.into())
                }
                (Outcome::Unknown, outcome) => {
                    let (by, detail, receipt) = (by.to_owned(), detail.clone(), receipt.clone());
                    Ok(((), vec![Event::Reconciled { id, outcome, by, detail, receipt }]))
                }
                (outcome, found) if outcome == found => Ok(((), Vec::new())),
                (outcome, _) => Err(Refusal::AlreadyFinal { outcome }.into()),
            }
        })
    }

    /// The detail and the receipt, redacted. If the receipt cannot be kept, the detail says why.
    fn storable(&self, detail: &str, receipt: &Receipt) -> (String, Value) {
        let detail = self.0.scrubber.note(detail);
        match receipt.storable() {
            Ok(mut receipt) => {
                self.0.scrubber.value(&mut receipt);
                (detail, receipt)
            }
            Err(cause) => (format!("{detail}[the receipt was dropped: {cause}]"), Value::Null),
        }
    }
}

/// Whether a late report is news that a freed target was, or may still be, written to.
fn contradicts(late: Outcome, claim: &Claim) -> bool {
    let is_news = !claim.late_reports().contains(&late);
    is_news
        && match (claim.outcome(), late) {
            (Outcome::Unknown, _) | (_, Outcome::NotApplied) => false,
            (stands, Outcome::Applied) => stands == Outcome::NotApplied,
            // Someone who read the target back knows more than a report that does not know.
            (_, Outcome::Unknown) => claim.reconciled_by().is_none(),
        }
}
