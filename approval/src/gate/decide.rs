//! Recording approvals, denials and revocations.

use stanchion_action_catalog::Catalog;

use super::event::{Attempted, Event};
use super::turn::Turn;
use super::{Case, Gate, Standing};
use crate::validate::Tally;
use crate::{Envelope, Error, Id, Refusal};

impl<C: Catalog> Gate<C> {
    /// Records the approvals or the denial that `envelope` carries, and says where it now stands.
    /// The same decision again changes nothing.
    ///
    /// # Errors
    ///
    /// If a signature does not count, the refusal says why. Any others that do count are still recorded.
    pub fn decide(&self, envelope: &Envelope) -> Result<Standing, Error> {
        self.attempt(Attempted::Decide, envelope.id(), |turn| {
            let case = turn.case_of(envelope)?;
            let news = envelope.without(&case.envelope);
            let fresh = self.0.validator.tally(&news, turn.now);
            if case.closed().is_some() && repeats(&fresh, &case) {
                return Ok(case.standing);
            }
            turn.check_usable(&case)?;
            let tally = self.count(turn, &case, &news);
            if let Some(by) = tally.denied_by {
                return Ok(Standing::Denied { by });
            }

            let ready = tally.has_quorum();
            let standing = if ready { Standing::Ready } else { Standing::Pending };
            let added = tally.counted.without(&case.envelope);
            if !added.is_unsigned() || (ready && standing != case.standing) {
                case.envelope.check_room_for(&added)?;
                turn.append(Event::Approved {
                    id: case.id(),
                    approvers: tally.people,
                    ready,
                    proof: added.proof(),
                });
            }
            fresh.faults.into_iter().next().map_or(Ok(standing), |fault| Err(fault.into()))
        })
    }

    /// Withdraws a proposal or a grant for good. It needs no key, since it can only take authority away.
    ///
    /// # Errors
    ///
    /// [`Refusal::AlreadyClaimed`] if it is too late.
    pub fn revoke(&self, id: Id, by: &str, reason: &str) -> Result<(), Error> {
        self.0.scrubber.check_name("the revoker's name", by)?;
        self.attempt(Attempted::Revoke, id, |turn| {
            match turn.case(id)?.closed() {
                None => turn.append(Event::Revoked {
                    id,
                    by: by.to_owned(),
                    reason: self.0.scrubber.note(reason),
                }),
                Some(Refusal::AlreadyClaimed) => return Err(Refusal::AlreadyClaimed.into()),
                Some(_) => {}
            }
            Ok(())
        })
    }

    /// Counts what the ledger holds together with what `envelope` brings. A denial, once seen, is written down.
    pub(super) fn count(&self, turn: &mut Turn<'_>, case: &Case, envelope: &Envelope) -> Tally {
        let mut all = case.envelope.clone();
        all.merge(envelope);
        let tally = self.0.validator.tally(&all, turn.now);
        if let Some(by) = tally.denied_by.clone() {
            turn.append(Event::Denied {
                id: case.id(),
                by,
                proof: tally.counted.without(&case.envelope).proof(),
            });
        }
        tally
    }
}

/// Whether a decision on a closed case only says again what the ledger holds.
fn repeats(fresh: &Tally, case: &Case) -> bool {
    match fresh.denied_by {
        Some(_) => matches!(case.standing, Standing::Denied { .. }),
        None => fresh.faults.is_empty() && fresh.people.iter().all(|person| case.approvers.contains(person)),
    }
}
