//! Spending an approval. This file holds the only place where a permit is made.

use stanchion_action_catalog::{Authority, Catalog};

use super::Gate;
use super::decide::denial;
use super::event::{Attempted, Claimed, Event, Undo};
use super::turn::{Decided, Halt, Turn};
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
            let approvers =
                tally.approved().map_err(|refusal| Halt::after(denial(&case, &tally, ""), refusal))?;
            facts.check(&case.envelope, proposal, turn.now)?;
            let proof = tally.counted.without(&case.envelope).proof();
            self.spend(turn, proposal, approvers, Basis::Approval(proof))
        })
    }

    /// The checks that every write passes, whatever it goes ahead on.
    pub(super) fn spend(
        &self,
        turn: &Turn<'_>,
        proposal: &Proposal,
        approvers: Vec<String>,
        basis: Basis<'_>,
    ) -> Decided<Permit<C>> {
        let (proof, grant, undo) = match basis {
            Basis::Approval(proof) => (proof, None, None),
            Basis::Grant(grant) => (Proof::default(), Some(grant), None),
            Basis::Undo(grant, undo) => (Proof::default(), Some(grant), Some(undo)),
        };
        let action: C = proposal.action()?;
        let authority = self.0.policy.ask(|policy| policy.check_write(&action, proposal.confidence()))?;
        if authority == Authority::Approval && grant.is_some() {
            return Err(Refusal::LevelTooLowForGrant.into());
        }
        let undone = undo.as_ref().map(|undo| undo.of);
        if let Some(stop) = turn.board.stops.iter().find(|stop| stop.halts(proposal, undone)) {
            return Err(Refusal::Stopped { stop: stop.name().to_owned(), by: stop.by().to_owned() }.into());
        }
        let mut events = Vec::new();
        for (&claim, _) in turn.board.unresolved.iter().filter(|(_, it)| it.target == *proposal.target()) {
            events.push(turn.case(claim)?.overdue().ok_or(Refusal::TargetBlocked { claim })?);
        }

        // The lease starts after the last read, since any read may have waited for a lock.
        let expires = grant.iter().map(|grant| grant.expires_at()).fold(proposal.expires_at(), Ord::min);
        let lease = Lease::starting_now(self.0.clock.clone(), self.0.lease, expires.into());
        events.push(Event::Claimed(Claimed {
            id: proposal.id(),
            target: proposal.target().clone(),
            lease_ends: lease.ends,
            approvers,
            proof,
            watched: grant.is_some() || proposal.watch().is_some(),
            grant: grant.map(Grant::id),
            undo,
        }));
        Ok((Permit::new(action, proposal.clone(), lease), events))
    }
}
