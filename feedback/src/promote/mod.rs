//! The one step that changes something. It takes a permit, which only an approval gate gives.

mod actions;
mod diff;
mod store;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use stanchion_action_catalog::{Catalog, Policy, Timestamp, WriteAction};
use stanchion_approval::{Case, Draft, Id, Outcome, Permit, Plan, Report};

pub use self::actions::{Promote, RollBack};
pub use self::store::{ArtifactStore, Replaced};
use crate::{Candidate, Error, Feedback, Fingerprint, Scorecard, TriggerStatus};

/// An applied promotion or rollback, as the ledger has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Promotion {
    /// The candidate's id.
    pub candidate: Fingerprint,
    /// Whether this took the candidate out again.
    pub rolled_back: bool,
    /// Who asked.
    pub by: String,
    /// Who approved.
    pub approvers: Vec<String>,
    /// When the approval was spent.
    pub at: Timestamp,
    /// The claim in the ledger.
    pub claim: Id,
}

impl Feedback {
    /// The draft to give to `Gate::propose`, if this very candidate has a passing replay.
    ///
    /// Its expected state is the fingerprint of the candidate's base. The rationale, the scorecard and the diff
    /// are added to `plan`, which must state a confidence.
    pub fn promotion_draft<C: Catalog + From<Promote>>(
        &self,
        id: &Fingerprint,
        policy: &Policy<C>,
        requester: &str,
        ttl: Duration,
        plan: Plan,
    ) -> Result<Draft<C>, Error> {
        let (candidate, scorecard) = self.promotable(id)?;
        self.check_policy(candidate, policy)?;
        let plan = plan.evidence(candidate.rationale()).evidence(format!("Replay {scorecard}"));
        let plan = diff::lines(candidate.base().content(), candidate.content())
            .into_iter()
            .fold(plan, Plan::evidence);
        let call = candidate.promotion();
        Ok(Draft::new(call.clone().into(), requester, call.base.as_str(), ttl).plan(plan))
    }

    /// The draft that undoes a promotion. Its expected state is the fingerprint of the candidate's content.
    pub fn rollback_draft<C: Catalog + From<RollBack>>(
        &self,
        id: &Fingerprint,
        requester: &str,
        ttl: Duration,
        plan: Plan,
    ) -> Result<Draft<C>, Error> {
        let candidate = self.promoted(id)?;
        let expected = Fingerprint::of(candidate.content());
        Ok(Draft::new(RollBack(candidate.promotion()).into(), requester, expected.as_str(), ttl).plan(plan))
    }

    /// Makes an approved promotion, if its replay still passes and the artifact is still what it was built from.
    ///
    /// Give the report to `Gate::record`, and then the gate's case to [`record`](Self::record).
    pub fn promote(&self, permit: Permit<Promote>, store: &mut impl ArtifactStore) -> Report {
        let call = permit.action();
        match self.promotable(&call.candidate).and_then(|(candidate, _)| matching(candidate, call)) {
            Ok(candidate) => write(permit, store, candidate, candidate.base().content(), candidate.content()),
            Err(error) => permit.not_applied(error.to_string()),
        }
    }

    /// Makes an approved rollback, if the artifact still holds the promoted candidate.
    pub fn roll_back(&self, permit: Permit<RollBack>, store: &mut impl ArtifactStore) -> Report {
        let RollBack(call) = permit.action();
        match self.promoted(&call.candidate).and_then(|candidate| matching(candidate, call)) {
            Ok(candidate) => write(permit, store, candidate, candidate.content(), candidate.base().content()),
            Err(error) => permit.not_applied(error.to_string()),
        }
    }

    /// Takes from the ledger who made a promotion or a rollback, and when. A promotion resolves its trigger,
    /// and a rollback opens it again.
    ///
    /// Repeating it changes nothing, so after a crash or a reconciliation, offer it the ledger's claims again.
    pub fn record(&mut self, case: &Case) -> Result<Promotion, Error> {
        let promotion = applied(case).ok_or(Error::NotApplied)?;
        if self.promotions.iter().any(|known| known.claim == promotion.claim) {
            return Ok(promotion);
        }
        let (candidate, trigger) =
            (promotion.candidate.clone(), self.candidate(&promotion.candidate)?.trigger());
        if promotion.rolled_back {
            self.reopen(trigger);
        } else {
            self.close(trigger, TriggerStatus::Resolved { candidate, at: promotion.at });
        }
        self.promotions.push(promotion.clone());
        Ok(promotion)
    }

    /// Every promotion and rollback, in the order that they were recorded.
    pub fn promotions(&self) -> &[Promotion] {
        &self.promotions
    }

    fn promotable(&self, id: &Fingerprint) -> Result<(&Candidate, &Scorecard), Error> {
        let candidate = self.candidate(id)?;
        self.check_kind(candidate)?;
        self.open_trigger(candidate.trigger())?;
        Ok((
            candidate,
            candidate.scorecard().filter(|scorecard| scorecard.passes()).ok_or(Error::NoReplayPass)?,
        ))
    }

    /// Without this check a rollback could install any base, with no replay.
    fn promoted(&self, id: &Fingerprint) -> Result<&Candidate, Error> {
        let latest = self.promotions.iter().rfind(|promotion| promotion.candidate == *id);
        latest.filter(|promotion| !promotion.rolled_back).ok_or(Error::NotPromoted)?;
        self.candidate(id)
    }
}

fn matching<'a>(candidate: &'a Candidate, call: &Promote) -> Result<&'a Candidate, Error> {
    (candidate.promotion() == *call).then_some(candidate).ok_or(Error::Mismatch)
}

fn write<A: WriteAction<Receipt = ()>>(
    permit: Permit<A>,
    store: &mut impl ArtifactStore,
    candidate: &Candidate,
    from: &str,
    to: &str,
) -> Report {
    let expected = Fingerprint::of(from);
    if permit.expected_state() != expected.as_str() {
        return permit.not_applied(Error::Mismatch.to_string());
    }
    let attempt = match permit.begin(store.timeout()) {
        Ok(attempt) => attempt,
        Err(too_late) => return too_late,
    };
    match store.replace_if(candidate.base().name(), &expected, to) {
        Replaced::Done => attempt.applied(&(), format!("the artifact is now at {:.12}", Fingerprint::of(to))),
        Replaced::Changed => attempt.not_applied(format!("the artifact has changed since {expected:.12}")),
        Replaced::Missing => attempt.not_applied("the artifact is missing"),
        Replaced::Unknown => attempt.unknown("the store gave no clear answer"),
    }
}

fn applied(case: &Case) -> Option<Promotion> {
    let (proposal, claim) =
        (case.proposal()?, case.claim().filter(|claim| claim.outcome() == Outcome::Applied)?);
    let rolled_back = match proposal.action_name() {
        Promote::NAME => false,
        RollBack::NAME => true,
        _ => return None,
    };
    Some(Promotion {
        candidate: Promote::deserialize(proposal.call().get("arguments")?).ok()?.candidate,
        rolled_back,
        by: proposal.requester().into(),
        approvers: case.approvers().into(),
        at: claim.claimed_at().into(),
        claim: case.id(),
    })
}
