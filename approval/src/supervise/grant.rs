//! A standing grant: one approval for a bounded number of writes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use stanchion_action_catalog::{
    Authority, Bound, Catalog, Confidence, Level, Policy, PolicyError, Reason, Target,
};

use super::Watch;
use crate::header::{Header, Origin};
use crate::scrub::Scrubber;
use crate::text::check_name;
use crate::time::Timestamp;
use crate::{Error, Id, Invalid, Refusal};

type Bounds = BTreeMap<String, BTreeMap<String, Bound>>;

/// A grant to be proposed. It starts with no action, no target, a blast radius of one, and no undo.
#[derive(Clone)]
#[must_use]
pub struct GrantDraft {
    requester: String,
    ttl: Duration,
    purpose: String,
    actions: BTreeSet<String>,
    targets: BTreeSet<Target>,
    bounds: Bounds,
    max_blast_radius: u32,
    budget: u32,
    undo: bool,
    watch: Watch,
    pub(crate) idempotency_key: Option<String>,
}

impl GrantDraft {
    /// At most `budget` writes within `ttl`, each judged by `watch` before the next.
    pub fn new(requester: impl Into<String>, budget: u32, ttl: Duration, watch: Watch) -> Self {
        Self {
            requester: requester.into(),
            ttl,
            purpose: String::new(),
            actions: BTreeSet::new(),
            targets: BTreeSet::new(),
            bounds: Bounds::new(),
            max_blast_radius: 1,
            budget,
            undo: false,
            watch,
            idempotency_key: None,
        }
    }

    /// What the grant is for, in words for the approver.
    pub fn purpose(mut self, purpose: impl Into<String>) -> Self {
        self.purpose = purpose.into();
        self
    }

    /// Allows the action of this name.
    pub fn allow_action(mut self, name: impl Into<String>) -> Self {
        self.actions.insert(name.into());
        self
    }

    /// Allows one target. There are no patterns: the approver sees each by name.
    pub fn allow_target(mut self, target: Target) -> Self {
        self.targets.insert(target);
        self
    }

    /// Bounds one argument of one action.
    pub fn bound(mut self, action: &str, argument: &str, bound: Bound) -> Self {
        self.bounds.entry(action.to_owned()).or_default().insert(argument.to_owned(), bound);
        self
    }

    /// The most instances that one write may change.
    pub fn max_blast_radius(mut self, instances: u32) -> Self {
        self.max_blast_radius = instances;
        self
    }

    /// Authorises undoing a write that regressed, once. An undo is not charged to the budget.
    pub fn allow_undo(mut self) -> Self {
        self.undo = true;
        self
    }

    /// As [`Draft::idempotency_key`](crate::Draft::idempotency_key).
    pub fn idempotency_key(mut self, key: impl Into<String>) -> Self {
        self.idempotency_key = Some(key.into());
        self
    }

    pub(crate) fn finish<C: Catalog>(&self, origin: Origin, scrubber: &Scrubber) -> Result<Grant, Invalid> {
        let mut grant = Grant {
            id: origin.id,
            ledger: origin.ledger,
            environment: origin.environment,
            requester: self.requester.clone(),
            created_at: origin.now,
            expires_at: origin.now.plus(self.ttl),
            purpose: self.purpose.clone(),
            actions: self.actions.iter().cloned().collect(),
            targets: self.targets.iter().cloned().collect(),
            bounds: self.bounds.clone(),
            max_blast_radius: self.max_blast_radius,
            budget: self.budget,
            undo: self.undo,
            watch: self.watch.clone(),
        };
        scrubber.prose(&mut grant.purpose);
        scrubber.check_name("the requester", &grant.requester)?;
        let bounds: Vec<_> = grant.bounds.values().flat_map(BTreeMap::values).collect();
        scrubber.check_value("a target or a bound", &serde_json::json!([grant.targets, bounds]))?;
        grant.watch.check_names(scrubber)?;
        grant.policy::<C>().map_err(Invalid::Grant)?;
        let mut listed =
            C::actions().map_err(Invalid::Catalog)?.iter().filter(|it| self.actions.contains(it.name()));
        let coverable = listed.all(|info| info.grade().is_none() || info.can_be_granted());
        Invalid::unless(coverable, "a grant only of writes that are conditional and can be undone")?;
        grant.checked()
    }
}

/// Nothing in a draft has been redacted yet.
impl fmt::Debug for GrantDraft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GrantDraft").field("budget", &self.budget).finish_non_exhaustive()
    }
}

/// A standing grant, as it is signed. It can only narrow what the gate's policy allows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    id: Id,
    ledger: Id,
    environment: String,
    requester: String,
    created_at: Timestamp,
    expires_at: Timestamp,
    purpose: String,
    actions: Vec<String>,
    targets: Vec<Target>,
    bounds: Bounds,
    max_blast_radius: u32,
    budget: u32,
    undo: bool,
    watch: Watch,
}

impl Grant {
    /// Its id.
    pub fn id(&self) -> Id {
        self.id
    }

    /// Who asked for it.
    pub fn requester(&self) -> &str {
        &self.requester
    }

    /// No write under it starts at or after this time, not even an undo.
    pub fn expires_at(&self) -> SystemTime {
        self.expires_at.into()
    }

    /// What it is for, redacted.
    pub fn purpose(&self) -> &str {
        &self.purpose
    }

    /// The names of the actions that it allows.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// The targets that it allows.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// How many claims it allows in all, whatever their outcome.
    pub fn budget(&self) -> u32 {
        self.budget
    }

    /// Whether a regression may be undone.
    pub fn allows_undo(&self) -> bool {
        self.undo
    }

    /// What every write under it is judged by.
    pub fn watch(&self) -> &Watch {
        &self.watch
    }

    pub(crate) fn check_covers<C: Catalog>(&self, call: &C) -> Result<(), Error> {
        let policy = self.policy().map_err(Invalid::Grant)?;
        // Confidence is for the gate's own policy to weigh.
        match policy.check_write(call, Some(Confidence::CERTAIN)).map_err(Refusal::OutsideGrant)? {
            Authority::ApprovalOrGrant => Ok(()),
            Authority::Approval => Err(Refusal::OutsideGrant(Reason::NeedsOwnApproval).into()),
        }
    }

    /// A grant's limits mean just what the same limits mean in a policy.
    fn policy<C: Catalog>(&self) -> Result<Policy<C>, PolicyError> {
        let mut policy = Policy::builder()
            .level(Level::R5)
            .only_actions(&self.actions)
            .max_blast_radius(self.max_blast_radius);
        for target in &self.targets {
            policy = policy.allow_target(target);
        }
        for (action, bounds) in &self.bounds {
            for (argument, bound) in bounds {
                policy = policy.bound(action, argument, bound.clone());
            }
        }
        policy.build()
    }

    pub(crate) fn header(&self) -> Header<'_> {
        let Self { id, ledger, created_at, expires_at, .. } = *self;
        Header { id, ledger, requester: &self.requester, targets: &self.targets, created_at, expires_at }
    }

    pub(crate) fn checked(self) -> Result<Self, Invalid> {
        check_name("the requester", &self.requester)?;
        Invalid::unless(self.created_at < self.expires_at, "a time to live above zero")?;
        let usable = self.budget > 0 && !self.actions.is_empty() && !self.targets.is_empty();
        Invalid::unless(usable, "a grant with an action, a target and a budget above zero")?;
        self.watch.check()?;
        Ok(self)
    }
}
