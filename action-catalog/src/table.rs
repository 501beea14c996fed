//! What the library knows about a catalogue's actions, with their types erased.

use std::any::TypeId;
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::shape::{Kind, Shape};
use crate::{CatalogError, Effect, Grade, KubernetesAccess, NoUndo, ParseError, ReadAction, WriteAction};

/// One action of a catalogue.
#[derive(Debug)]
pub struct ActionInfo {
    pub(crate) name: &'static str,
    pub(crate) effect: Effect,
    pub(crate) arguments: Shape,
    pub(crate) kubernetes: &'static [KubernetesAccess],
    pub(crate) grade: Option<Grade>,
    pub(crate) has_undo: bool,
    pub(crate) is_declared: bool,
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

    /// The doc comment of its struct, or the description that was declared.
    pub fn description(&self) -> &str {
        &self.arguments.description
    }

    /// How well a write is protected from a change after its approval. `None` for a read.
    pub fn grade(&self) -> Option<Grade> {
        self.grade
    }

    /// Whether it is a write that another can reverse.
    pub fn has_undo(&self) -> bool {
        self.has_undo
    }

    /// Whether a standing grant can cover it. That takes a conditional write with an undo.
    pub fn can_be_granted(&self) -> bool {
        self.has_undo && self.grade == Some(Grade::Conditional)
    }
}

/// Builds a call from arguments that fit their shape, or says why the action's own rules refuse them.
pub(crate) type Build<C> = Box<dyn Fn(&Shape, &mut Value) -> Result<C, ParseError> + Send + Sync>;

/// One row of a [`Table`].
pub struct Entry<C> {
    pub(crate) info: Result<ActionInfo, CatalogError>,
    pub(crate) build: Build<C>,
}

impl<C> Entry<C> {
    /// The row of a read.
    pub fn read<A: ReadAction + Into<C>>() -> Self {
        Self::new::<A>(A::NAME, A::KUBERNETES, None, false)
    }

    /// The row of a write.
    pub fn write<A: WriteAction + Into<C>>() -> Self {
        let has_undo = TypeId::of::<A::Undo>() != TypeId::of::<NoUndo>();
        Self::new::<A>(A::NAME, A::KUBERNETES, Some(A::GRADE), has_undo)
    }

    fn new<A>(
        name: &'static str,
        kubernetes: &'static [KubernetesAccess],
        grade: Option<Grade>,
        has_undo: bool,
    ) -> Self
    where
        A: Serialize + DeserializeOwned + schemars::JsonSchema + Into<C>,
    {
        let effect = if grade.is_some() { Effect::Write } else { Effect::Read };
        let info = Shape::of_struct::<A>()
            .map(|arguments| ActionInfo {
                name,
                effect,
                arguments,
                kubernetes,
                grade,
                has_undo,
                is_declared: false,
            })
            .map_err(|problem| CatalogError::new(name, problem));
        let checks_twice = info.as_ref().is_ok_and(|info| has_flattened_map(&info.arguments));
        let build = move |shape: &Shape, arguments: &mut Value| {
            let action = shape.read::<A>(arguments)?;
            if checks_twice {
                shape.check(&mut serde_json::to_value(&action).unwrap_or_default())?;
            }
            Ok(action.into())
        };
        Self { info, build: Box::new(build) }
    }
}

/// No schema shows a field's `alias`. It would be checked as a key of the map, and then be read into the field.
fn has_flattened_map(arguments: &Shape) -> bool {
    let mut found = false;
    arguments.walk(0, &mut |shape, _| {
        found |= matches!(&shape.kind, Kind::Object(object) if object.rest.is_some() && !object.fields.is_empty());
    });
    found
}

/// A catalogue's actions, compiled once.
pub struct Table<C> {
    actions: Result<Vec<ActionInfo>, CatalogError>,
    builders: Vec<Build<C>>,
}

impl<C> Table<C> {
    /// Gathers the rows.
    pub fn new(entries: Vec<Entry<C>>) -> Self {
        let (actions, builders): (Vec<_>, _) = entries.into_iter().map(|it| (it.info, it.build)).unzip();
        Self { actions: actions.into_iter().collect(), builders }
    }

    pub(crate) fn actions(&self) -> Result<&[ActionInfo], CatalogError> {
        self.actions.as_deref().map_err(Clone::clone)
    }

    pub(crate) fn find(&self, name: &str) -> Result<Option<(&ActionInfo, &Build<C>)>, CatalogError> {
        Ok(self.actions()?.iter().zip(&self.builders).find(|(info, _)| info.name == name))
    }
}

/// Where a catalogue keeps its table. It is filled once, and never changes after that.
pub struct Slot<C> {
    pub(crate) table: OnceLock<Table<C>>,
    pub(crate) typed: fn() -> Vec<Entry<C>>,
    awaits_declarations: bool,
    /// Stands in until then, so that an early use fails without closing the catalogue.
    undeclared: OnceLock<Table<C>>,
}

impl<C> Slot<C> {
    /// An empty one.
    pub const fn new(typed: fn() -> Vec<Entry<C>>, awaits_declarations: bool) -> Self {
        Self { table: OnceLock::new(), typed, awaits_declarations, undeclared: OnceLock::new() }
    }

    /// The table.
    pub fn get(&self) -> &Table<C> {
        let undeclared = || Table { actions: Err(CatalogError::undeclared()), builders: Vec::new() };
        match self.table.get() {
            Some(table) => table,
            None if self.awaits_declarations => self.undeclared.get_or_init(undeclared),
            None => self.table.get_or_init(|| Table::new((self.typed)())),
        }
    }
}
