use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::{Bound, Policy, Rules, Switches, written};
use crate::{Catalog, CatalogError, Confidence, InvalidValue, Level};

const FORMAT_VERSION: u32 = 1;

/// A policy as it is written down.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    version: u32,
    pub(super) level: Level,
    #[serde(deserialize_with = "written::levels")]
    pub(super) levels: BTreeMap<String, Level>,
    targets: Vec<String>,
    #[serde(deserialize_with = "written::list")]
    pub(super) actions: Option<Vec<String>>,
    #[serde(deserialize_with = "written::bounds")]
    pub(super) bounds: BTreeMap<String, BTreeMap<String, Bound>>,
    pub(super) max_blast_radius: u32,
    #[serde(deserialize_with = "written::duration")]
    pub(super) max_window: Duration,
    pub(super) max_records: u32,
    pub(super) query_budget: u32,
    min_confidence: f64,
    pub(super) ask_confidence: bool,
    stop_all: bool,
    stop: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            level: Level::default(),
            levels: BTreeMap::new(),
            targets: Vec::new(),
            actions: None,
            bounds: BTreeMap::new(),
            max_blast_radius: 10,
            max_window: Duration::from_hours(6),
            max_records: 1_000,
            query_budget: 20,
            min_confidence: 0.7,
            ask_confidence: true,
            stop_all: false,
            stop: Vec::new(),
        }
    }
}

/// The settings of a [`Policy`]. It can be deserialized too, and then adjusted in code.
#[derive(Debug, Clone, Deserialize)]
#[serde(transparent, bound = "")]
#[must_use]
pub struct PolicyBuilder<C> {
    settings: Settings,
    #[serde(skip)]
    switches: Option<Switches<C>>,
}

impl<C> Default for PolicyBuilder<C> {
    fn default() -> Self {
        Self { settings: Settings::default(), switches: None }
    }
}

impl<C: Catalog> PolicyBuilder<C> {
    /// The level. The default is R2.
    pub fn level(mut self, level: Level) -> Self {
        self.settings.level = level;
        self
    }

    /// Lowers the level for one action. It never raises it above the policy's own.
    pub fn lower_level(mut self, action: &str, level: Level) -> Self {
        self.settings.levels.insert(action.into(), level);
        self
    }

    /// Allows the targets that match a [`TargetPattern`](crate::TargetPattern). None is allowed by default.
    pub fn allow_target(mut self, pattern: impl ToString) -> Self {
        self.settings.targets.push(pattern.to_string());
        self
    }

    /// Allows only these actions. The default is the whole catalogue.
    pub fn only_actions(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.actions = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Sets the bound of one argument of one action.
    pub fn bound(mut self, action: &str, argument: &str, bound: Bound) -> Self {
        self.settings.bounds.entry(action.into()).or_default().insert(argument.into(), bound);
        self
    }

    /// The most instances that one write may change. The default is 10.
    pub fn max_blast_radius(mut self, instances: u32) -> Self {
        self.settings.max_blast_radius = instances;
        self
    }

    /// The longest window that an investigation may have. The default is 6 hours.
    pub fn max_window(mut self, length: Duration) -> Self {
        self.settings.max_window = length;
        self
    }

    /// The most records that one read may ask for. The default is 1,000.
    pub fn max_records(mut self, records: u32) -> Self {
        self.settings.max_records = records;
        self
    }

    /// The most reads in one investigation. The default is 20.
    pub fn query_budget(mut self, queries: u32) -> Self {
        self.settings.query_budget = queries;
        self
    }

    /// The confidence below which a call is only advice. The default is 0.7.
    pub fn min_confidence(mut self, threshold: f64) -> Self {
        self.settings.min_confidence = threshold;
        self
    }

    /// Whether a write needs a stated confidence. The default is true. A provider's tool call has none, so turn this
    /// off for a tool-calling agent. A confidence that is stated anyway must still meet the threshold.
    pub fn ask_confidence(mut self, ask: bool) -> Self {
        self.settings.ask_confidence = ask;
        self
    }

    /// Shares the kill switches of an earlier policy, so that reloading a policy lifts no stop, and the stops
    /// in the new one reach investigations that are already open.
    pub fn switches(mut self, switches: &Switches<C>) -> Self {
        self.switches = Some(switches.clone());
        self
    }

    /// Checks every name, pattern and bound against the catalogue.
    pub fn build(self) -> Result<Policy<C>, PolicyError> {
        let (settings, actions) = (self.settings, C::actions()?);
        if settings.version != FORMAT_VERSION {
            return Err(PolicyError::UnknownVersion(settings.version));
        }
        let find = |name: &String| {
            actions
                .iter()
                .find(|info| info.name == name)
                .ok_or_else(|| PolicyError::UnknownAction(name.clone()))
        };
        for name in settings.actions.iter().flatten().chain(&settings.stop).chain(settings.levels.keys()) {
            find(name)?;
        }
        for (name, bounds) in &settings.bounds {
            let info = find(name)?;
            for (argument, bound) in bounds {
                let invalid =
                    |problem| PolicyError::Bound { action: info.name, argument: argument.clone(), problem };
                bound.fits(&info.arguments, argument).map_err(invalid)?;
            }
        }
        let pattern =
            |text: &String| text.parse().map_err(|rule| PolicyError::Target { pattern: text.clone(), rule });
        let targets = settings.targets.iter().map(pattern).collect::<Result<_, _>>()?;
        let min_confidence = Confidence::new(settings.min_confidence).map_err(|_| PolicyError::Threshold)?;

        let switches = self.switches.unwrap_or_else(|| Switches::new(actions));
        settings.stop.iter().try_for_each(|name| switches.stop(name))?;
        if settings.stop_all {
            switches.stop_all();
        }
        Ok(Policy { rules: Arc::new(Rules { actions, settings, targets, min_confidence }), switches })
    }
}

/// A policy that cannot be built, or a request that it cannot serve.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PolicyError {
    /// The catalogue itself is faulty.
    #[error(transparent)]
    Catalog(#[from] CatalogError),
    /// The policy is in a format that this version does not know.
    #[error("the policy has version {0}; only version {FORMAT_VERSION} is known")]
    UnknownVersion(u32),
    /// No configuration adds an action.
    #[error("the catalogue has no action {0:?}")]
    UnknownAction(String),
    /// A target pattern is malformed.
    #[error("the target {pattern:?} is malformed: {rule}")]
    Target {
        /// As written.
        pattern: String,
        /// The rule that it breaks.
        rule: InvalidValue,
    },
    /// A bound does not fit its argument.
    #[error("the bound on {argument:?} of `{action}` is invalid: {problem}")]
    Bound {
        /// The action's name.
        action: &'static str,
        /// The argument's name, as written.
        argument: String,
        /// What is wrong.
        problem: &'static str,
    },
    /// The confidence threshold is not from 0 to 1.
    #[error("`min_confidence` must be from 0 to 1")]
    Threshold,
    /// An investigation's window is longer than this limit.
    #[error("the incident's window is longer than the limit of {}", humantime::format_duration(*.0))]
    WindowTooLong(Duration),
    /// The text is not what [`Investigation::save`](crate::Investigation::save) writes in this release.
    #[error("not a saved investigation of version 1")]
    NotAnInvestigation,
}
