//! Recording how a write ended.

use serde_json::Value;
use stanchion_action_catalog::Catalog;

use super::Gate;
use super::event::{Attempted, Event};
use crate::{Error, Id, Outcome, ReadBack, Recorded, Refusal, Report, canonical};

const MAX_RECEIPT_BYTES: usize = 64 * 1024;

impl<C: Catalog> Gate<C> {
    /// Records a target's report, even after the lease or the approval has ended.
    ///
    /// Only the first report sets the outcome. If the ledger fails, record the same report again.
    pub fn record(&self, report: &Report) -> Result<Recorded, Error> {
        let Report { claim: id, outcome, .. } = *report;
        let (detail, receipt) = (self.0.scrubber.note(&report.detail), self.storable(&report.receipt));
        self.attempt(Attempted::Record, id, |turn| {
            let claim = turn.case(id)?.claim.ok_or(Refusal::NotClaimed)?;
            let (detail, receipt) = (detail.clone(), receipt.clone());
            if claim.is_in_flight() {
                turn.append(Event::Reported { id, outcome, detail, receipt });
            } else if claim.reconciled_by().is_some()
                || (claim.outcome(), claim.detail()) != (outcome, &detail)
            {
                turn.append(Event::ReportedLate { id, outcome, detail, receipt });
                return Ok(Recorded::Late(claim.outcome()));
            }
            Ok(Recorded::Accepted)
        })
    }

    /// Gives a claim in flight or unknown its final outcome, from reading the target back, and unblocks it.
    ///
    /// # Errors
    ///
    /// "Not applied" is refused until the lease has ended, and so is any change to a final outcome.
    pub fn reconcile(&self, id: Id, found: &ReadBack, by: &str) -> Result<(), Error> {
        self.0.scrubber.check_name("the reconciler's name", by)?;
        let (detail, receipt) = (self.0.scrubber.note(&found.detail), self.storable(&found.receipt));
        self.attempt(Attempted::Reconcile, id, |turn| {
            let claim = turn.case(id)?.claim.ok_or(Refusal::NotClaimed)?;
            match (claim.outcome(), found.outcome) {
                (Outcome::Unknown, Outcome::NotApplied) if turn.now < claim.lease_ends => {
                    return Err(Refusal::LeaseRunning { until: claim.lease_ends() }.into());
                }
                (Outcome::Unknown, outcome) => {
                    let (by, detail, receipt) = (by.to_owned(), detail.clone(), receipt.clone());
                    turn.append(Event::Reconciled { id, outcome, by, detail, receipt });
                }
                (outcome, found) if outcome == found => {}
                (outcome, _) => return Err(Refusal::AlreadyFinal { outcome }.into()),
            }
            Ok(())
        })
    }

    /// A receipt that is too long or too deep to read back is dropped. The outcome matters more.
    fn storable(&self, receipt: &Value) -> Value {
        let fits = canonical::encode(receipt).is_ok_and(|text| text.len() <= MAX_RECEIPT_BYTES);
        let mut receipt = if fits { receipt.clone() } else { Value::Null };
        self.0.scrubber.value(&mut receipt);
        receipt
    }
}
