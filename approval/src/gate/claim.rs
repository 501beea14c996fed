//! Spending an approval. This file holds the only place where a permit is made.

use stanchion_action_catalog::{Authority, Catalog, Effect, Level, Reason};

use super::Gate;
use super::builder::PolicyChoice;
use super::event::{Attempted, Claimed, Event, Undo};
use super::turn::Turn;
use crate::permit::Lease;
use crate::signing::Proof;
use crate::{Envelope, Error, Facts, Grant, Permit, Proposal, Refusal};

/// What a write goes ahead on.
pub(super) enum Basis<'a> {
    Approval(Proof),
    Grant(&'a Grant),
    Undo(&'a Grant, Undo),
}

impl<C: Catalog> Gate<C> {
    /// Validates the approval, checks the policy, the stops and the target, and spends the approval
    /// durably. Only then is there a permit. Signatures that the ledger holds count with the envelope's.
    ///
    /// # Errors
    ///
    /// A refusal is recorded and spends nothing. After a ledger's error the claim may have been stored
    /// with no permit given; it then shows as in flight, and has to be reconciled.
    pub fn claim(&self, envelope: &Envelope, facts: &Facts) -> Result<Permit<C>, Error> {
        self.attempt(Attempted::Claim, envelope.id(), |turn| {
            let case = turn.case_of(envelope)?;
            let proposal = case.proposal().ok_or(Refusal::WrongKind)?;
            turn.check_usable(&case)?;
            let tally = self.count(turn, &case, envelope);
            let approvers = tally.approved()?;
            facts.check(&case.envelope, proposal, turn.now)?;
            let proof = tally.counted.without(&case.envelope).proof();
            Ok(self.spend(turn, proposal, approvers, Basis::Approval(proof))?)
        })
    }

    /// The checks that every write passes, whatever it goes ahead on.
    pub(super) fn spend(
        &self,
        turn: &mut Turn<'_>,
        proposal: &Proposal,
        approvers: Vec<String>,
        basis: Basis<'_>,
    ) -> Result<Permit<C>, Refusal> {
        let (proof, grant, undo) = match basis {
            Basis::Approval(proof) => (proof, None, None),
            Basis::Grant(grant) => (Proof::default(), Some(grant), None),
            Basis::Undo(grant, undo) => (Proof::default(), Some(grant), Some(undo)),
        };
        let action: C = proposal.action()?;
        if self.authority(&action, proposal)? == Authority::Approval && grant.is_some() {
            return Err(Refusal::LevelTooLowForGrant);
        }
        let undone = undo.as_ref().map(|undo| undo.of);
        if let Some(stop) = turn.board.stops.iter().find(|stop| stop.halts(proposal, undone)) {
            return Err(Refusal::Stopped { stop: stop.name().to_owned(), by: stop.by().to_owned() });
        }
        if let Some((claim, _)) = turn.board.unresolved.iter().find(|(_, it)| it.target == *proposal.target())
        {
            return Err(Refusal::TargetBlocked { claim: *claim });
        }

        let expires = grant.iter().map(|grant| grant.expires_at()).fold(proposal.expires_at(), Ord::min);
        let lease = Lease {
            clock: self.0.clock.clone(),
            began: turn.now,
            began_instant: turn.instant,
            ends: turn.now.plus(self.0.lease),
            approval_expires: expires.into(),
        };
        turn.append(Event::Claimed(Claimed {
            id: proposal.id(),
            target: proposal.target().clone(),
            lease_ends: lease.ends,
            approvers,
            proof,
            watched: grant.is_some() || proposal.watch().is_some(),
            grant: grant.map(Grant::id),
            undo,
        }));
        Ok(Permit::new(action, proposal.clone(), lease))
    }

    fn authority(&self, action: &C, proposal: &Proposal) -> Result<Authority, Refusal> {
        let authority = match &self.0.policy {
            PolicyChoice::Check(policy) => policy.check_write(action, proposal.confidence()),
            PolicyChoice::Skip => Ok(Authority::Approval),
            PolicyChoice::Unset => Err(Reason::Level { level: Level::default(), effect: Effect::Write }),
        };
        authority.map_err(Refusal::Policy)
    }
}
