pub(crate) mod call;

use std::any::Any;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::table::Table;
use crate::view::{Side, View, either};
use crate::{ActionInfo, CatalogError, Effect, ParseError, Target, parse};

/// A closed set of actions. A value is one call. Only [`catalog!`](crate::catalog!) implements this trait.
///
/// A call serializes as `{"action": NAME, "arguments": {…}}`, and deserializes as strictly as
/// [`parse`](Self::parse) reads it.
pub trait Catalog: Serialize + DeserializeOwned + Clone + Debug + PartialEq + Send + Sync + 'static {
    #[doc(hidden)]
    fn __table() -> &'static Table<Self>;

    #[doc(hidden)]
    fn __view(&self) -> View<'_, Self>;

    /// Every action: the typed reads, the typed writes, then any that were declared. Fails if an argument has a type that cannot be checked strictly.
    fn actions() -> Result<&'static [ActionInfo], CatalogError> {
        Self::__table().actions()
    }

    /// Parses the JSON text of a call.
    fn parse(json: impl AsRef<[u8]>) -> Result<Self, ParseError> {
        call::whole(parse::from_text(json.as_ref(), parse::MAX_CALL_BYTES)?)
    }

    /// Parses a call that is already a JSON value. Its duplicate keys are gone by then, so prefer the text.
    fn from_value(call: &Value) -> Result<Self, ParseError> {
        call::whole(parse::from_value(call, parse::MAX_CALL_BYTES)?)
    }

    /// Parses a tool's name and the JSON text of its arguments, as OpenAI returns them.
    fn parse_tool_call(name: &str, arguments: impl AsRef<[u8]>) -> Result<Self, ParseError> {
        call::pair(name, &mut parse::from_text(arguments.as_ref(), parse::MAX_CALL_BYTES)?)
    }

    /// Parses a tool's name and its arguments as a JSON value, as Anthropic, Gemini and MCP clients return them.
    fn from_tool_value(name: &str, arguments: &Value) -> Result<Self, ParseError> {
        call::pair(name, &mut parse::from_value(arguments, parse::MAX_CALL_BYTES)?)
    }

    /// The action's name.
    fn name(&self) -> &'static str {
        either!(self, action => action.name())
    }

    /// Whether it reads or writes.
    fn effect(&self) -> Effect {
        match self.__view().0 {
            Side::Read(_) => Effect::Read,
            Side::Write(_) => Effect::Write,
        }
    }

    /// What it reads or changes.
    fn target(&self) -> Target {
        either!(self, action => action.target())
    }

    /// How many instances it adds, removes or changes: none, for a read.
    fn blast_radius(&self) -> u32 {
        match self.__view().0 {
            Side::Read(_) => 0,
            Side::Write(write) => write.blast_radius(),
        }
    }

    /// One plain sentence for the approver.
    fn describe(&self) -> String {
        either!(self, action => action.describe())
    }

    /// The call that reverses this write, given its receipt as JSON (`null` where the receipt is `()`).
    fn undo(&self, receipt: &Value) -> Result<Self, UndoError> {
        match self.__view() {
            View(Side::Read(_), _) => Err(UndoError::NotAWrite),
            View(Side::Write(_), None) => Err(UndoError::NoUndo),
            View(Side::Write(write), Some(undo)) => undo(write, receipt).ok_or(UndoError::WrongReceipt),
        }
    }

    /// The very action that this call holds if it is an `A`, or else the call. No code of the caller's runs
    /// in between, so the arguments cannot change.
    fn narrow<A: Any + Clone>(self) -> Result<A, Self> {
        let action = either!(self, action => action as &dyn Any).downcast_ref::<A>().cloned();
        action.ok_or(self)
    }
}

impl ActionInfo {
    /// The action that `call` asks for. Fails as [`Catalog::actions`] does.
    pub fn of<C: Catalog>(call: &C) -> Result<&'static Self, CatalogError> {
        let found = C::__table().find(call.name())?.map(|(info, _)| info);
        found.ok_or_else(|| CatalogError::new(call.name(), "it is not listed"))
    }
}

/// Why a call has no undo.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UndoError {
    /// The call is a read.
    #[error("a read has nothing to undo")]
    NotAWrite,
    /// The receipt is not of the action's receipt type.
    #[error("the receipt is not one that this action gives")]
    WrongReceipt,
    /// The action says that it has none.
    #[error("this write cannot be undone")]
    NoUndo,
}
