mod bound;
mod builder;
mod switches;
mod written;

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

pub use self::bound::Bound;
pub use self::builder::{PolicyBuilder, PolicyError};
pub use self::switches::Switches;
use crate::view::{Side, either};
use crate::{ActionInfo, Authority, Catalog, Confidence, Effect, Level, Reason, TargetPattern};

/// What an operator allows of the catalogue `C`. It can only narrow the catalogue.
///
/// Build one with [`Policy::builder`], or deserialize it. Clones are cheap, and share their [`Switches`].
#[derive(Debug, Clone)]
pub struct Policy<C> {
    rules: Arc<Rules>,
    switches: Switches<C>,
}

#[derive(Debug)]
struct Rules {
    actions: &'static [ActionInfo],
    settings: builder::Settings,
    targets: Vec<TargetPattern>,
    min_confidence: Confidence,
}

impl<C: Catalog> Policy<C> {
    /// Starts from the defaults: level R2, and no target.
    pub fn builder() -> PolicyBuilder<C> {
        PolicyBuilder::default()
    }

    /// The level.
    pub fn level(&self) -> Level {
        self.rules.settings.level
    }

    /// The level of one action: the policy's, unless it was lowered for that action.
    pub fn level_of(&self, action: &str) -> Level {
        self.rules.settings.levels.get(action).map_or(self.level(), |lowered| self.level().min(*lowered))
    }

    /// The confidence below which nothing runs.
    pub fn min_confidence(&self) -> Confidence {
        self.rules.min_confidence
    }

    /// The kill switches.
    pub fn switches(&self) -> &Switches<C> {
        &self.switches
    }

    /// Whether this write may go ahead once it is approved, as of now.
    ///
    /// It agrees with [`Verdict::NeedsApproval`](crate::Verdict::NeedsApproval) and changes nothing, so a gate
    /// can run it again just before the write.
    pub fn check_write(&self, call: &C, confidence: Option<Confidence>) -> Result<Authority, Reason> {
        if call.effect() == Effect::Write {
            self.check_switches(call.name())?;
        }
        self.could_allow_write(call, confidence)
    }

    /// As [`check_write`](Self::check_write), but with every kill switch off. What this refuses, the policy can
    /// never allow, so nobody should be asked to approve it.
    pub fn could_allow_write(&self, call: &C, confidence: Option<Confidence>) -> Result<Authority, Reason> {
        if call.effect() == Effect::Read {
            return Err(Reason::NotAWrite);
        }
        self.check_rules(call)?;
        self.may_run(call.name(), Effect::Write, confidence)?;
        Ok(self.authority(call.name()))
    }

    /// The actions that are not refused whatever their arguments, as of now.
    pub(crate) fn admitted_actions(&self) -> impl Iterator<Item = &'static ActionInfo> {
        let admitted = |info: &&ActionInfo| {
            let named = self.check_switches(info.name).and(self.admit_action(info.name, info.effect));
            !self.rules.targets.is_empty() && named.is_ok()
        };
        self.rules.actions.iter().filter(admitted)
    }

    /// Those of them that can be more than advice.
    pub(crate) fn runnable_actions(&self) -> impl Iterator<Item = &'static ActionInfo> {
        self.admitted_actions()
            .filter(|info| self.may_run(info.name, info.effect, Some(Confidence::CERTAIN)).is_ok())
    }

    /// The checks whose failure is a refusal.
    pub(crate) fn admit(&self, call: &C) -> Result<(), Reason> {
        self.check_switches(call.name())?;
        self.check_rules(call)
    }

    fn check_switches(&self, action: &str) -> Result<(), Reason> {
        if self.switches.is_stopped(action) { Err(Reason::Stopped) } else { Ok(()) }
    }

    fn check_rules(&self, call: &C) -> Result<(), Reason> {
        let (settings, name) = (&self.rules.settings, call.name());
        self.admit_action(name, call.effect())?;
        either!(call, action => action.validate()).map_err(Reason::InvalidArguments)?;
        let target = call.target();
        if !self.rules.targets.iter().any(|pattern| pattern.matches(&target)) {
            return Err(Reason::TargetNotAllowed);
        }
        if let Some(bounds) = settings.bounds.get(name) {
            let arguments = either!(call, action => action.arguments()).unwrap_or_default();
            if let Some((argument, bound)) =
                bounds.iter().find(|(path, bound)| !bound.holds_at(&arguments, path))
            {
                return Err(Reason::OutOfBounds { argument: argument.clone(), bound: bound.to_string() });
            }
        }
        match call.__view().0 {
            Side::Read(read) if read.max_records() > settings.max_records => {
                Err(Reason::TooManyRecords { requested: read.max_records(), limit: settings.max_records })
            }
            Side::Write(write) if write.blast_radius() > settings.max_blast_radius => {
                Err(Reason::BlastRadius { radius: write.blast_radius(), limit: settings.max_blast_radius })
            }
            _ => Ok(()),
        }
    }

    /// The part of [`Self::check_rules`] that does not depend on the arguments.
    fn admit_action(&self, name: &str, effect: Effect) -> Result<(), Reason> {
        let listed = |names: &Vec<String>| names.iter().any(|listed| listed == name);
        let level = self.level_of(name);
        if level < Level::R2 {
            Err(Reason::Level { level, effect })
        } else if !self.rules.settings.actions.as_ref().is_none_or(listed) {
            Err(Reason::ActionNotAllowed)
        } else {
            Ok(())
        }
    }

    /// The checks whose failure leaves a call as advice.
    pub(crate) fn may_run(
        &self,
        name: &str,
        effect: Effect,
        confidence: Option<Confidence>,
    ) -> Result<(), Reason> {
        let (level, threshold) = (self.level_of(name), self.min_confidence());
        match (effect, confidence) {
            (Effect::Read, _) if level < Level::R3 => Err(Reason::Level { level, effect }),
            (Effect::Write, _) if level < Level::R4 => Err(Reason::Level { level, effect }),
            (Effect::Write, None) if self.rules.settings.ask_confidence => Err(Reason::NoConfidence),
            (_, Some(stated)) if stated < threshold => Err(Reason::LowConfidence { stated, threshold }),
            _ => Ok(()),
        }
    }

    pub(crate) fn authority(&self, name: &str) -> Authority {
        let can_be_granted =
            || self.rules.actions.iter().any(|info| info.name == name && info.can_be_granted());
        if self.level_of(name) >= Level::R5 && can_be_granted() {
            Authority::ApprovalOrGrant
        } else {
            Authority::Approval
        }
    }

    pub(crate) fn max_window(&self) -> Duration {
        self.rules.settings.max_window
    }

    pub(crate) fn query_budget(&self) -> u32 {
        self.rules.settings.query_budget
    }
}

impl<'de, C: Catalog> Deserialize<'de> for Policy<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        PolicyBuilder::deserialize(deserializer)?.build().map_err(serde::de::Error::custom)
    }
}
