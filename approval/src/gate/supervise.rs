//! Writes under a standing grant, and what follows any write: observation, a stop, perhaps an undo.

use stanchion_action_catalog::{Catalog, Reason};

use super::claim::Basis;
use super::decide::denial;
use super::event::{Attempted, Event, Undo};
use super::turn::{Halt, Turn};
use super::{Case, Gate};
use crate::document::Document;
use crate::{
    Draft, Envelope, Error, Facts, Grant, Id, Observations, Observed, Outcome, Permit, Plan, Refusal,
};

impl<C: Catalog> Gate<C> {
    /// As [`claim`](Self::claim), for a proposal that nobody has signed and that a grant in force covers.
    ///
    /// It needs level R5, and is charged to the grant's budget. The write before it under that grant must
    /// have been judged, or not applied.
    pub fn claim_under(&self, grant: Id, envelope: &Envelope, facts: &Facts) -> Result<Permit<C>, Error> {
        self.attempt(Attempted::Claim, envelope.id(), |turn| {
            let case = turn.case_of(envelope)?;
            let proposal = case.proposal().ok_or(Refusal::WrongKind)?;
            turn.check_usable(&case)?;
            let tally = self.count(turn, &case, envelope);
            if let Some(by) = tally.denied_by.clone() {
                return Err(Halt::after(denial(&case, &tally, ""), Refusal::Denied { by }));
            }
            let granted = turn.case(grant)?;
            let (grant, approvers) = self.in_force(turn, &granted)?;
            grant.check_covers::<C>(&proposal.action()?)?;
            facts.check(&case.envelope, proposal, turn.now)?;
            match turn.board.grants.get(&grant.id()) {
                Some(used) if used.spent >= grant.budget() => {
                    Err(Refusal::BudgetSpent { budget: grant.budget() }.into())
                }
                Some(used)
                    if turn.board.unjudged.contains(&used.last_claim)
                        && turn.case(used.last_claim)?.overdue().is_none() =>
                {
                    Err(Refusal::AwaitingJudgement { claim: used.last_claim }.into())
                }
                _ => self.spend(turn, proposal, approvers, Basis::Grant(grant)),
            }
        })
    }

    /// Judges an applied write by the watch that was signed: its grant's, or else its proposal's.
    ///
    /// Call it again, with all that has been seen so far, until it gives a verdict. That is recorded and
    /// final. Regressed or unknown stops all writes until a person lifts the stop. Expiry does not matter.
    pub fn observe(&self, id: Id, observations: &Observations) -> Result<Observed, Error> {
        self.attempt(Attempted::Observe, id, |turn| {
            let case = turn.case(id)?;
            let claim = case.claim().ok_or(Refusal::NotClaimed)?;
            if let Some(judgement) = claim.judgement() {
                return Ok((Observed::Judged(judgement.clone()), Vec::new()));
            }
            let granted = claim.grant().map(|grant| turn.case(grant)).transpose()?;
            let watch = match &granted {
                Some(granted) => granted.envelope.grant().map(Grant::watch),
                None => case.proposal().and_then(|proposal| proposal.watch()),
            };
            let due = claim.outcome() == Outcome::Applied && turn.board.unjudged.contains(&id);
            let watch = watch.filter(|_| due).ok_or(Refusal::NothingToObserve)?;

            match watch.judge(observations, claim.claimed_at(), turn.now.into()) {
                Observed::Judged(mut judgement) => {
                    judgement.findings.iter_mut().for_each(|it| it.name = self.0.scrubber.note(&it.name));
                    Ok((Observed::Judged(judgement.clone()), vec![Event::Judged { id, judgement }]))
                }
                watching @ Observed::Watching { .. } => Ok((watching, Vec::new())),
            }
        })
    }

    /// Claims the undo of a write that regressed under a grant which authorises that and is still in force.
    ///
    /// The call comes from the signed one and its receipt. `expected_state` is the target's state now.
    /// There is one such claim, whatever its outcome, and the stop stays for a person to lift.
    pub fn claim_undo(&self, id: Id, expected_state: &str) -> Result<Permit<C>, Error> {
        let undo_id = Id::random()?;
        self.attempt(Attempted::Undo, id, |turn| {
            let case = turn.case(id)?;
            let (proposal, claim) = case.proposal().zip(case.claim()).ok_or(Refusal::NotClaimed)?;
            let undoable = turn.board.undoable.contains(&id) && claim.undoes().is_none();
            let granted = turn.case(claim.grant().filter(|_| undoable).ok_or(Refusal::UndoNotAuthorised)?)?;
            let (grant, approvers) = self.in_force(turn, &granted)?;
            if !grant.allows_undo() {
                return Err(Refusal::UndoNotAuthorised.into());
            }
            let call = proposal.action::<C>()?.undo(claim.receipt()).map_err(|_| Refusal::NoUndo)?;
            if !grant.targets().contains(&call.target()) {
                return Err(Refusal::OutsideGrant(Reason::TargetNotAllowed).into());
            }

            let plan = Plan { confidence: proposal.plan.confidence, ..Plan::new() };
            let ttl = grant.header().expires_at.since(turn.now);
            let draft = Draft::new(call, proposal.requester(), expected_state, ttl);
            let draft = draft.plan(plan.evidence(format!("Claim {id} regressed.")));
            let undo = draft.finish(turn.origin(undo_id), &self.0.scrubber)?;
            let document = (&Document::of_proposal(&undo)?).into();
            self.spend(turn, &undo, approvers, Basis::Undo(grant, Undo { of: id, document }))
        })
    }

    /// Validates the grant's signatures on every use, so that removing an approver's key ends it.
    fn in_force<'a>(&self, turn: &Turn<'_>, case: &'a Case) -> Result<(&'a Grant, Vec<String>), Halt> {
        let grant = case.envelope.grant().ok_or(Refusal::WrongKind)?;
        turn.check_usable(case)?;
        Ok((grant, self.0.validator.tally(&case.envelope, turn.now).approved()?))
    }
}
