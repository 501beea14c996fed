//! One write, as it is put to an approver.

use std::fmt;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stanchion_action_catalog::{ActionInfo, Catalog, Confidence, Effect, Grade, Target};

use crate::header::{Header, Origin};
use crate::scrub::Scrubber;
use crate::text::check_name;
use crate::time::Timestamp;
use crate::{Id, Invalid, Plan, Refusal, Watch, canonical, caveats};

/// A write to be proposed. [`Gate::propose`](crate::Gate::propose) turns it into a [`Proposal`].
#[derive(Clone)]
#[must_use]
pub struct Draft<C> {
    call: C,
    requester: String,
    expected_state: String,
    ttl: Duration,
    plan: Plan,
    pub(crate) idempotency_key: Option<String>,
}

impl<C: Catalog> Draft<C> {
    /// `expected_state` is a string that the target defines, and enforces in the write itself.
    /// For an action whose [`Grade`] is unconditional it may be empty.
    /// The proposal expires `ttl` after it is made.
    pub fn new(
        call: C,
        requester: impl Into<String>,
        expected_state: impl Into<String>,
        ttl: Duration,
    ) -> Self {
        let (requester, expected_state) = (requester.into(), expected_state.into());
        Self { call, requester, expected_state, ttl, plan: Plan::new(), idempotency_key: None }
    }

    /// The confidence, the evidence, the risks and what to observe.
    pub fn plan(mut self, plan: Plan) -> Self {
        self.plan = plan;
        self
    }

    /// Proposing the same call again with this key, on any replica, gives the first proposal back.
    /// Only a hash of the key is stored.
    pub fn idempotency_key(mut self, key: impl Into<String>) -> Self {
        self.idempotency_key = Some(key.into());
        self
    }

    pub(crate) fn finish(&self, origin: Origin, scrubber: &Scrubber) -> Result<Proposal, Invalid> {
        if self.call.effect() != Effect::Write {
            return Err(Invalid::NotAWrite);
        }
        let call = serde_json::to_value(&self.call).map_err(|_| Invalid::BadCall)?;
        let target = self.call.target();
        let info = ActionInfo::of(&self.call).map_err(Invalid::Catalog)?;
        scrubber.check_call(info, &call)?;
        scrubber.check_text("the call's target", target.as_str())?;
        scrubber.check_text("the expected state", &self.expected_state)?;
        scrubber.check_name("the requester", &self.requester)?;
        let mut description = self.call.describe();
        scrubber.prose(&mut description);

        let proposal = Proposal {
            id: origin.id,
            ledger: origin.ledger,
            environment: origin.environment,
            requester: self.requester.clone(),
            created_at: origin.now,
            expires_at: origin.now.plus(self.ttl),
            call,
            target,
            description: caveats::described(info, description),
            expected_state: caveats::graded(info, &self.expected_state),
            plan: self.plan.clone().scrubbed(scrubber)?,
        };
        if proposal.action::<C>().as_ref() == Ok(&self.call) { Ok(proposal) } else { Err(Invalid::BadCall) }
    }
}

/// Nothing in a draft has been redacted yet.
impl<C: Catalog> fmt::Debug for Draft<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draft").field("action", &self.call.name()).finish_non_exhaustive()
    }
}

/// The signed content of an [`Envelope`](crate::Envelope). It cannot be changed: any change is a new proposal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    id: Id,
    ledger: Id,
    environment: String,
    requester: String,
    created_at: Timestamp,
    expires_at: Timestamp,
    call: Value,
    target: Target,
    description: String,
    /// With its grade in front, where that is shown.
    pub(crate) expected_state: String,
    pub(crate) plan: Plan,
}

impl Proposal {
    /// Its own id, which is also the id of its claim.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The one ledger where it can be spent.
    pub fn ledger(&self) -> Id {
        self.ledger
    }

    /// That ledger's environment.
    pub fn environment(&self) -> &str {
        &self.environment
    }

    /// Who asked.
    pub fn requester(&self) -> &str {
        &self.requester
    }

    /// When it was made.
    pub fn created_at(&self) -> SystemTime {
        self.created_at.into()
    }

    /// No write starts at or after this time.
    pub fn expires_at(&self) -> SystemTime {
        self.expires_at.into()
    }

    /// The call, as `{"action": …, "arguments": …}`.
    pub fn call(&self) -> &Value {
        &self.call
    }

    /// The name of the call's action.
    pub fn action_name(&self) -> &str {
        self.call.get("action").and_then(Value::as_str).unwrap_or_default()
    }

    /// The typed call. It is refused unless it is exactly the call and the target that were shown, and the approver was
    /// told its grade and whether it can be undone.
    pub fn action<C: Catalog>(&self) -> Result<C, Refusal> {
        let as_shown = |action: &C| {
            action.effect() == Effect::Write
                && action.target() == self.target
                && ActionInfo::of(action)
                    .is_ok_and(|info| caveats::are_stated(info, &self.description, &self.expected_state))
                && serde_json::to_value(action).is_ok_and(|call| canonical::same(&call, &self.call))
        };
        C::from_value(&self.call).ok().filter(as_shown).ok_or(Refusal::WrongCall)
    }

    /// What the call changes.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The call in one plain sentence.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The state that the target must be in.
    pub fn expected_state(&self) -> &str {
        caveats::split(&self.expected_state).1
    }

    /// How that state is enforced.
    pub fn grade(&self) -> Grade {
        caveats::split(&self.expected_state).0
    }

    /// The stated confidence.
    pub fn confidence(&self) -> Option<Confidence> {
        Confidence::new(self.plan.confidence?).ok()
    }

    /// How fresh telemetry must be at the claim.
    pub fn telemetry_max_age(&self) -> Option<Duration> {
        self.plan.telemetry_max_age.map(|span| span.0)
    }

    /// The evidence, redacted.
    pub fn evidence(&self) -> &[String] {
        &self.plan.evidence
    }

    /// What should happen, redacted.
    pub fn expected_effect(&self) -> &str {
        &self.plan.expected_effect
    }

    /// What could go wrong, redacted.
    pub fn risks(&self) -> &[String] {
        &self.plan.risks
    }

    /// What to observe, for how long, and the stop rule.
    pub fn watch(&self) -> Option<&Watch> {
        self.plan.watch.as_ref()
    }

    /// The recovery note, redacted.
    pub fn recovery(&self) -> &str {
        &self.plan.recovery
    }

    pub(crate) fn header(&self) -> Header<'_> {
        let Self { id, ledger, created_at, expires_at, .. } = *self;
        let targets = std::slice::from_ref(&self.target);
        Header { id, ledger, requester: &self.requester, targets, created_at, expires_at }
    }

    pub(crate) fn checked(self) -> Result<Self, Invalid> {
        check_name("the requester", &self.requester)?;
        Invalid::unless(self.created_at < self.expires_at, "a time to live above zero")?;
        let has_state = self.grade() == Grade::Unconditional || !self.expected_state().trim().is_empty();
        Invalid::unless(has_state, "an expected state that is not empty")?;
        self.plan.check()?;
        Ok(self)
    }
}
