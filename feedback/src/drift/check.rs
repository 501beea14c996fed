use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// A typed comparison of what is expected of a world `W` with what is observed. `C` is the catalogue of its heal.
#[must_use]
pub struct Check<W, C> {
    pub(super) id: String,
    pub(super) rules: Vec<String>,
    pub(super) expected: Value,
    observe: Box<dyn Fn(&W) -> Seen + Send + Sync>,
    pub(super) heal: Option<Healer<W, C>>,
}

impl<W, C> fmt::Debug for Check<W, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").field("id", &self.id).field("rules", &self.rules).finish_non_exhaustive()
    }
}

type Healer<W, C> = Box<dyn Fn(&W) -> C + Send + Sync>;

pub(super) enum Seen {
    AsExpected,
    Drifted(Value),
    Unobservable,
}

impl Seen {
    pub(super) fn into_value(self) -> Option<Value> {
        match self {
            Self::Drifted(observed) => Some(observed),
            Self::AsExpected | Self::Unobservable => None,
        }
    }
}

impl<W, C> Check<W, C> {
    /// `observe` gives `None` when it cannot tell. That counts as drift, and nothing is healed blind.
    pub fn new<T>(
        id: impl Into<String>,
        expected: T,
        observe: impl Fn(&W) -> Option<T> + Send + Sync + 'static,
    ) -> Self
    where
        T: PartialEq + Serialize + Send + Sync + 'static,
    {
        // The JSON is only for the report: the comparison is of the typed values.
        let shown = |value: &T| serde_json::to_value(value).unwrap_or_default();
        Self {
            id: id.into(),
            rules: Vec::new(),
            expected: shown(&expected),
            observe: Box::new(move |world| match observe(world) {
                Some(observed) if observed == expected => Seen::AsExpected,
                Some(observed) => Seen::Drifted(shown(&observed)),
                None => Seen::Unobservable,
            }),
            heal: None,
        }
    }

    /// Names a rule that this check enforces. Repeat it for more.
    pub fn covers(mut self, rule: impl Into<String>) -> Self {
        self.rules.push(rule.into());
        self
    }

    /// Registers a heal: a function that names the catalogue's write which should end the drift.
    pub fn healed_by(self, heal: impl Fn(&W) -> C + Send + Sync + 'static) -> Self {
        Self { heal: Some(Box::new(heal)), ..self }
    }

    pub(super) fn observe(&self, world: &W) -> Seen {
        (self.observe)(world)
    }
}
