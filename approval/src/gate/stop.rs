//! Stops that are kept in the ledger, and so halt every replica.

use std::fmt;
use std::time::SystemTime;

use serde::{Deserialize, Deserializer, Serialize, de};
use stanchion_action_catalog::{Catalog, Effect, Target, TargetPattern};

use super::Gate;
use super::event::Event;
use super::turn::Turn;
use crate::time::Timestamp;
use crate::{Error, Id, Invalid, Proposal, Refusal};

/// Which writes a stop halts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopScope {
    /// All of them.
    Everything,
    /// Those of the action with this name.
    Action(String),
    /// Those to a target that matches.
    Targets(#[serde(deserialize_with = "pattern_or_target")] TargetPattern),
}

/// Release 0.1.0 could store a target with an empty segment here, which is no pattern.
fn pattern_or_target<'de, D: Deserializer<'de>>(input: D) -> Result<TargetPattern, D::Error> {
    let text = String::deserialize(input)?;
    text.parse().or_else(|_| text.parse::<Target>().map(Into::into)).map_err(de::Error::custom)
}

impl StopScope {
    /// Whether it takes in a write by this action to this target.
    pub fn covers(&self, action: &str, target: &Target) -> bool {
        match self {
            Self::Everything => true,
            Self::Action(name) => name == action,
            Self::Targets(pattern) => pattern.matches(target),
        }
    }

    /// The proposal's target, or its action if no pattern can name that target.
    pub(super) fn around(proposal: &Proposal) -> Self {
        let pattern = proposal.target().as_str().parse();
        pattern.map_or_else(|_| Self::Action(proposal.action_name().to_owned()), Self::Targets)
    }
}

impl fmt::Display for StopScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Everything => f.write_str("all writes"),
            Self::Action(name) => write!(f, "every {name}"),
            Self::Targets(pattern) => write!(f, "writes to {pattern}"),
        }
    }
}

/// A halt on claims, until a person lifts it. Permits that are already out are not recalled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    name: String,
    at: Timestamp,
    scope: StopScope,
    by: String,
    reason: String,
    claim: Option<Id>,
}

impl Stop {
    pub(super) fn new(
        seq: u64,
        at: Timestamp,
        scope: StopScope,
        by: String,
        reason: String,
        claim: Option<Id>,
    ) -> Self {
        Self { name: format!("stop-{seq}"), at, scope, by, reason, claim }
    }

    /// Its name, such as `stop-17`, after the entry that set it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// When it was set.
    pub fn at(&self) -> SystemTime {
        self.at.into()
    }

    /// What it halts.
    pub fn scope(&self) -> &StopScope {
        &self.scope
    }

    /// Who set it: a person, `supervision` or `the gate`.
    pub fn by(&self) -> &str {
        &self.by
    }

    /// Why, redacted.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The claim whose judgement set it.
    pub fn claim(&self) -> Option<Id> {
        self.claim
    }

    /// An undo passes the stop that its own regression set, and no other.
    pub(super) fn halts(&self, proposal: &Proposal, undoing: Option<Id>) -> bool {
        let is_its_own = undoing.is_some() && self.claim == undoing;
        !is_its_own && self.scope.covers(proposal.action_name(), proposal.target())
    }
}

impl Turn<'_> {
    /// The stop, and the event that sets it unless it stands already. That must be the turn's first event.
    pub(super) fn stop(&self, scope: StopScope, by: &str, reason: &str) -> (Stop, Vec<Event>) {
        let same = |other: &&Stop| (&other.scope, other.by(), other.reason()) == (&scope, by, reason);
        if let Some(standing) = self.board.stops.iter().find(same) {
            return (standing.clone(), Vec::new());
        }
        let (seq, by, reason) = (self.chain.head.seq.saturating_add(1), by.to_owned(), reason.to_owned());
        let stop = Stop::new(seq, self.now, scope.clone(), by.clone(), reason.clone(), None);
        (stop, vec![Event::Stopped { scope, by, reason }])
    }
}

impl<C: Catalog> Gate<C> {
    /// Halts claims on every replica, and records who did. The same stop again changes nothing.
    pub fn stop(&self, scope: &StopScope, by: &str, reason: &str) -> Result<Stop, Error> {
        self.0.scrubber.check_name("the name of who stops", by)?;
        match scope {
            StopScope::Everything => {}
            StopScope::Targets(pattern) => {
                self.0.scrubber.check_name("the stop's target", pattern.as_str())?;
                let is_a_pattern = pattern.as_str().parse::<TargetPattern>().is_ok();
                Invalid::unless(is_a_pattern, "a stop's target with no empty segment; put `*` in its place")?;
            }
            // A misspelt name must not pass for a stop.
            StopScope::Action(name) => {
                let mut actions = C::actions().map_err(Invalid::Catalog)?.iter();
                let listed = actions.any(|action| action.name() == name && action.effect() == Effect::Write);
                Invalid::unless(listed, "the name of a write in the catalogue")?;
            }
        }
        let reason = self.0.scrubber.note(reason);
        self.turn(|turn| Ok(turn.stop(scope.clone(), by, &reason)))
    }

    /// Lifts the stop of this name, and records who did. A regression that set it is then theirs to handle:
    /// no grant undoes it afterwards.
    pub fn lift(&self, stop: &str, by: &str) -> Result<(), Error> {
        self.0.scrubber.check_name("the name of who lifts", by)?;
        self.turn(|turn| {
            turn.board.stops.iter().find(|it| it.name == stop).ok_or(Refusal::NoSuchStop)?;
            Ok(((), vec![Event::Lifted { stop: stop.to_owned(), by: by.to_owned() }]))
        })
    }

    /// The one step after a restore from backup. The ledger takes a new identity, which it returns, so no
    /// proposal or grant from before can be spent. Stops, unresolved claims and idempotency keys remain.
    pub fn void_approvals(&self, by: &str) -> Result<Id, Error> {
        self.0.scrubber.check_name("the name of who voids", by)?;
        let ledger = Id::random()?;
        self.turn(|_| Ok((ledger, vec![Event::Voided { ledger, by: by.to_owned() }])))
    }
}
