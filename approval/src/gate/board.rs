//! Everything that is still live, folded from the verified chain.
//!
//! Whatever keeps a write from happening twice is decided from here, never from a store's index.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use stanchion_action_catalog::Target;

use super::event::{Claimed, Event};
use crate::time::Timestamp;
use crate::{Digest, Id, Impact, Outcome, Stop, StopScope};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Board {
    pub(super) ledger: Id,
    pub(super) environment: String,
    /// The fewest people that any gate on this ledger may ask for, if that is more than one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) quorum: Option<usize>,
    /// Proposals and grants that can still be used. Nothing that leaves ever comes back.
    pub(super) open: BTreeMap<Id, Digest>,
    /// Claims in flight or unknown.
    pub(super) unresolved: BTreeMap<Id, Unresolved>,
    /// Claims whose write, if it was applied, has yet to be judged.
    pub(super) unjudged: BTreeSet<Id>,
    pub(super) grants: BTreeMap<Id, GrantUse>,
    pub(super) stops: Vec<Stop>,
    /// Regressions that nobody has undone or taken over.
    pub(super) undoable: BTreeSet<Id>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Unresolved {
    pub(super) target: Target,
    pub(super) lease_ends: Timestamp,
    pub(super) reported: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct GrantUse {
    pub(super) spent: u32,
    pub(super) last_claim: Id,
}

impl Board {
    pub(super) fn new(ledger: Id, environment: String, quorum: Option<usize>) -> Self {
        Self {
            ledger,
            environment,
            quorum,
            open: BTreeMap::new(),
            unresolved: BTreeMap::new(),
            unjudged: BTreeSet::new(),
            grants: BTreeMap::new(),
            stops: Vec::new(),
            undoable: BTreeSet::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.open.len() + self.unresolved.len() + self.unjudged.len() + self.stops.len()
    }

    /// Every id that waits for someone.
    pub(super) fn live(&self) -> Vec<Id> {
        let applied = self.unjudged.iter().filter(|id| !self.unresolved.contains_key(id));
        self.open.keys().chain(self.unresolved.keys()).chain(applied).copied().collect()
    }

    pub(super) fn is_live(&self, id: Id) -> bool {
        self.open.contains_key(&id) || self.unresolved.contains_key(&id) || self.unjudged.contains(&id)
    }

    pub(super) fn apply(&mut self, seq: u64, at: Timestamp, event: &Event) {
        match event {
            Event::Proposed { id, digest, .. } => _ = self.open.insert(*id, *digest),
            Event::Denied { id, .. } | Event::Revoked { id, .. } | Event::Expired { id } => {
                self.open.remove(id);
                self.grants.remove(id);
            }
            Event::Claimed(claimed) => self.claim(claimed),
            Event::Reported { id, outcome, .. } | Event::Reconciled { id, outcome, .. } => {
                self.resolve(*id, *outcome)
            }
            Event::Judged { id, judgement } => self.judge(seq, at, *id, judgement.impact()),
            Event::Stopped { scope, by, reason } => {
                self.stops.push(Stop::new(seq, at, scope.clone(), by.clone(), reason.clone(), None));
            }
            Event::Lifted { stop, .. } => {
                for lifted in self.stops.extract_if(.., |it| it.name() == stop) {
                    self.undoable.retain(|claim| Some(*claim) != lifted.claim());
                }
            }
            Event::Voided { ledger, .. } => {
                self.ledger = *ledger;
                self.open.clear();
                self.grants.clear();
                self.undoable.clear();
            }
            Event::Created { .. } | Event::Checkpoint(_) => {}
            Event::Approved { .. } | Event::Refused(_) | Event::ReportedLate { .. } => {}
        }
    }

    fn claim(&mut self, claimed: &Claimed) {
        let Claimed { id, lease_ends, .. } = *claimed;
        self.open.remove(&id);
        self.unresolved
            .insert(id, Unresolved { target: claimed.target.clone(), lease_ends, reported: false });
        if claimed.watched {
            self.unjudged.insert(id);
        }
        if let Some(undo) = &claimed.undo {
            self.undoable.remove(&undo.of);
        }
        if let Some(grant) = claimed.grant {
            let spent = self.grants.get(&grant).map_or(0, |used| used.spent);
            let spent = spent.saturating_add(claimed.undo.is_none().into());
            self.grants.insert(grant, GrantUse { spent, last_claim: id });
        }
    }

    fn resolve(&mut self, id: Id, outcome: Outcome) {
        match outcome {
            Outcome::Unknown => _ = self.unresolved.entry(id).and_modify(|claim| claim.reported = true),
            Outcome::Applied => _ = self.unresolved.remove(&id),
            Outcome::NotApplied => {
                self.unresolved.remove(&id);
                self.unjudged.remove(&id);
            }
        }
    }

    fn judge(&mut self, seq: u64, at: Timestamp, id: Id, impact: Impact) {
        self.unjudged.remove(&id);
        if impact == Impact::Regressed {
            self.undoable.insert(id);
        }
        if matches!(impact, Impact::Regressed | Impact::Unknown) {
            let reason = format!("claim {id} was judged {impact}");
            self.stops.push(Stop::new(
                seq,
                at,
                StopScope::Everything,
                "supervision".into(),
                reason,
                Some(id),
            ));
        }
    }
}
