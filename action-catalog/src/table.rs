//! What the library knows about a catalogue's actions, with their types erased.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::shape::Shape;
use crate::{Effect, KubernetesAccess, ReadAction, WriteAction};

/// One action of a catalogue.
#[derive(Debug)]
pub struct ActionInfo {
    pub(crate) name: &'static str,
    pub(crate) effect: Effect,
    pub(crate) arguments: Shape,
    pub(crate) kubernetes: &'static [KubernetesAccess],
}

impl ActionInfo {
    /// The name in a call.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it reads or writes.
    pub fn effect(&self) -> Effect {
        self.effect
    }

    /// The names of its arguments.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.arguments.fields().iter().map(|field| field.name.as_str())
    }

    /// The doc comment of its struct.
    pub fn description(&self) -> &str {
        &self.arguments.description
    }
}

/// An action is defined in a way that cannot be enforced. No call of its catalogue parses.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the action `{action}` cannot be in a catalogue: {problem}")]
pub struct CatalogError {
    pub(crate) action: &'static str,
    pub(crate) problem: String,
}

/// Builds a call from checked arguments, or says where the action's own types refused them.
type Build<C> = fn(&Value) -> Result<C, serde_path_to_error::Path>;

/// One row of a [`Table`].
pub struct Entry<C> {
    info: Result<ActionInfo, CatalogError>,
    build: Build<C>,
}

impl<C> Entry<C> {
    /// The row of a read.
    pub fn read<A: ReadAction + Into<C>>() -> Self {
        Self::new::<A>(A::NAME, Effect::Read, A::KUBERNETES)
    }

    /// The row of a write.
    pub fn write<A: WriteAction + Into<C>>() -> Self {
        Self::new::<A>(A::NAME, Effect::Write, A::KUBERNETES)
    }

    fn new<A>(name: &'static str, effect: Effect, kubernetes: &'static [KubernetesAccess]) -> Self
    where
        A: DeserializeOwned + schemars::JsonSchema + Into<C>,
    {
        let info = Shape::of_struct::<A>()
            .map(|arguments| ActionInfo { name, effect, arguments, kubernetes })
            .map_err(|problem| CatalogError { action: name, problem });
        Self { info, build: |arguments| typed::<A>(arguments).map(A::into) }
    }
}

/// Keeps only the path of a failure, because serde's message quotes the input.
pub(crate) fn typed<T: DeserializeOwned>(value: &Value) -> Result<T, serde_path_to_error::Path> {
    // Tracking the path allocates for every key, so only a second, failing run pays for it.
    T::deserialize(value)
        .or_else(|_| serde_path_to_error::deserialize(value))
        .map_err(|error| error.path().clone())
}

/// A catalogue's actions, compiled once.
pub struct Table<C> {
    actions: Result<Vec<ActionInfo>, CatalogError>,
    builders: Vec<Build<C>>,
}

impl<C> Table<C> {
    /// Gathers the rows.
    pub fn new(entries: Vec<Entry<C>>) -> Self {
        let builders = entries.iter().map(|entry| entry.build).collect();
        Self { actions: entries.into_iter().map(|entry| entry.info).collect(), builders }
    }

    pub(crate) fn actions(&self) -> Result<&[ActionInfo], CatalogError> {
        self.actions.as_deref().map_err(Clone::clone)
    }

    pub(crate) fn find(&self, name: &str) -> Result<Option<(&ActionInfo, Build<C>)>, CatalogError> {
        Ok(self.actions()?.iter().zip(self.builders.iter().copied()).find(|(info, _)| info.name == name))
    }
}
