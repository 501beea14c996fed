//! Recording approvals, denials and revocations.

use stanchion_action_catalog::Catalog;

use super::builder::PolicyChoice;
use super::event::{Attempted, Event};
use super::turn::{Halt, Turn};
use super::{Case, Gate, Standing};
use crate::signing::public_half;
use crate::validate::Tally;
use crate::{Decision, Envelope, Error, Id, Invalid, Refusal};

impl<C: Catalog> Gate<C> {
    /// Records the approvals or the denial that `envelope` carries, and says where it now stands.
    /// The same decision again changes nothing.
    ///
    /// # Errors
    ///
    /// If a signature does not count, the refusal says why. Any others that do count are still recorded.
    pub fn decide(&self, envelope: &Envelope) -> Result<Standing, Error> {
        self.decide_with_reason(envelope, "")
    }

    /// As [`decide`](Self::decide). If the envelope carries a denial, `reason` is redacted and kept with it, for the
    /// requester to read in [`Case::reason`].
    pub fn decide_with_reason(&self, envelope: &Envelope, reason: &str) -> Result<Standing, Error> {
        let reason = if reason.is_empty() { String::new() } else { self.0.scrubber.note(reason) };
        self.attempt(Attempted::Decide, envelope.id(), |turn| {
            let case = turn.case_of(envelope)?;
            let news = envelope.without(&case.envelope);
            let fresh = self.0.validator.tally(&news, turn.now);
            if case.closed().is_some() && repeats(&fresh, &case) {
                return Ok((case.standing, Vec::new()));
            }
            turn.check_usable(&case)?;
            let tally = self.count(turn, &case, &news);
            if let Some((by, event)) = tally.denied_by.clone().zip(denial(&case, &tally, &reason)) {
                return Ok((Standing::Denied { by }, vec![event]));
            }

            let ready = tally.has_quorum();
            let standing = if ready { Standing::Ready } else { Standing::Pending };
            let added = tally.counted.without(&case.envelope);
            case.envelope.check_room_for(&added)?;
            let is_news = !added.is_unsigned() || (ready && standing != case.standing);
            let (id, Tally { people: approvers, needed, .. }) = (case.id(), tally);
            let event =
                is_news.then(|| Event::Approved { id, approvers, ready, needed, proof: added.proof() });
            match fresh.faults.into_iter().next() {
                Some(fault) => Err(Halt::after(event, fault)),
                None => Ok((standing, event.into_iter().collect())),
            }
        })
    }

    /// Who the holder of a key is, and whether it is worth asking them for this decision. It writes nothing, and
    /// works on any catalogue's proposals. `ssh_key` is the text of a public or a private key file.
    ///
    /// # Errors
    ///
    /// The refusal that the signature would meet: the case is closed, the key has no authority over it, or it is the
    /// requester's. An approval is also refused if the call is in this catalogue and the policy can never allow it.
    pub fn check_signer(&self, id: Id, ssh_key: &str, decision: Decision) -> Result<String, Error> {
        let key = public_half(ssh_key).ok_or(Invalid::Malformed("an OpenSSH key"))?;
        self.look(|turn| {
            let case = turn.case(id)?;
            turn.check_usable(&case)?;
            let person = self.0.validator.owner(&case.envelope, &key, turn.now)?;
            if decision == Decision::Deny {
                return Ok(person);
            }
            if let (PolicyChoice::Check(policy), Some(proposal)) = (&self.0.policy, case.proposal())
                && let Ok(action) = proposal.action()
            {
                policy.could_allow_write(&action, proposal.confidence()).map_err(Refusal::Policy)?;
            }
            Ok(self.0.validator.unless_requester(&case.envelope, person)?)
        })
    }

    /// Withdraws a proposal or a grant for good. It needs no key, since it can only take authority away.
    ///
    /// # Errors
    ///
    /// [`Refusal::AlreadyClaimed`] if it is too late.
    pub fn revoke(&self, id: Id, by: &str, reason: &str) -> Result<(), Error> {
        self.0.scrubber.check_name("the revoker's name", by)?;
        self.attempt(Attempted::Revoke, id, |turn| match turn.case(id)?.closed() {
            None => {
                Ok(((), vec![Event::Revoked { id, by: by.to_owned(), reason: self.0.scrubber.note(reason) }]))
            }
            Some(Refusal::AlreadyClaimed) => Err(Refusal::AlreadyClaimed.into()),
            Some(_) => Ok(((), Vec::new())),
        })
    }

    /// Counts what the ledger holds together with what `envelope` brings.
    pub(super) fn count(&self, turn: &Turn<'_>, case: &Case, envelope: &Envelope) -> Tally {
        let mut all = case.envelope.clone();
        all.merge(envelope);
        self.0.validator.tally(&all, turn.now)
    }
}

/// The event for a denial in `tally`. Whoever sees one writes it down, since it can be cut out of an envelope.
pub(super) fn denial(case: &Case, tally: &Tally, reason: &str) -> Option<Event> {
    let (by, proof) = (tally.denied_by.clone()?, tally.counted.without(&case.envelope).proof());
    Some(Event::Denied { id: case.id(), by, reason: reason.to_owned(), proof })
}

/// Whether a decision on a closed case only says again what the ledger holds.
fn repeats(fresh: &Tally, case: &Case) -> bool {
    match fresh.denied_by {
        Some(_) => matches!(case.standing, Standing::Denied { .. }),
        None => fresh.faults.is_empty() && fresh.people.iter().all(|person| case.approvers.contains(person)),
    }
}
