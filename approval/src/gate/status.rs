//! What is going on now, for whoever has to carry on from the ledger alone.

use stanchion_action_catalog::Catalog;

use super::{Case, Gate, Head, Standing, Stop};
use crate::{Error, Id, Outcome, Refusal};

/// Everything in a ledger that waits for someone. Each list is oldest first.
#[derive(Clone, Debug)]
pub struct Status {
    ledger: Id,
    head: Head,
    pending: Vec<Case>,
    ready: Vec<Case>,
    grants: Vec<Case>,
    unresolved: Vec<Case>,
    observing: Vec<Case>,
    stops: Vec<Stop>,
}

impl Status {
    /// The identity that new proposals will name.
    pub fn ledger(&self) -> Id {
        self.ledger
    }

    /// The last entry when the listing began.
    pub fn head(&self) -> Head {
        self.head
    }

    /// Proposals and grants that wait for approval.
    pub fn pending(&self) -> &[Case] {
        &self.pending
    }

    /// Proposals whose quorum is in the ledger.
    pub fn ready(&self) -> &[Case] {
        &self.ready
    }

    /// Grants in force.
    pub fn grants(&self) -> &[Case] {
        &self.grants
    }

    /// Claims in flight or unknown. Each blocks its target.
    pub fn unresolved(&self) -> &[Case] {
        &self.unresolved
    }

    /// Applied writes that wait to be judged.
    pub fn observing(&self) -> &[Case] {
        &self.observing
    }

    /// The stops in force.
    pub fn stops(&self) -> &[Stop] {
        &self.stops
    }
}

impl<C: Catalog> Gate<C> {
    /// All that the ledger holds about one id. What is found past its expiry is recorded as expired.
    pub fn case(&self, id: Id) -> Result<Case, Error> {
        self.turn(|turn| {
            let mut case = turn.case(id)?;
            if let Err(Refusal::Expired { .. }) = turn.check_usable(&case) {
                case.standing = Standing::Expired;
            }
            Ok(case)
        })
    }

    /// Lists what is pending, ready and unresolved. What is found past its expiry is recorded as expired.
    pub fn status(&self) -> Result<Status, Error> {
        let (head, board) = self.turn(|turn| Ok((turn.head, turn.board.clone())))?;
        let mut ids = board.unjudged;
        ids.extend(board.open.into_keys().chain(board.unresolved.into_keys()));
        let mut cases = ids.into_iter().map(|id| self.case(id)).collect::<Result<Vec<_>, _>>()?;
        cases.sort_by_key(|case| case.envelope.document.header().created_at);

        let [mut pending, mut ready, mut grants, mut unresolved, mut observing] = [const { Vec::new() }; 5];
        for case in cases {
            let claim = case.claim().filter(|claim| claim.judgement().is_none());
            match (&case.standing, claim.map(|claim| claim.outcome())) {
                (Standing::Pending, _) => pending.push(case),
                (Standing::Ready, _) if case.proposal().is_some() => ready.push(case),
                (Standing::Ready, _) => grants.push(case),
                (_, Some(Outcome::Unknown)) => unresolved.push(case),
                (_, Some(Outcome::Applied)) => observing.push(case),
                _ => {}
            }
        }
        Ok(Status {
            ledger: board.ledger,
            head,
            pending,
            ready,
            grants,
            unresolved,
            observing,
            stops: board.stops,
        })
    }
}
