//! The action inside a call, with its type erased.

use std::any::Any;
use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use crate::{NoUndo, ReadAction, Target, Window, WriteAction};

/// The action inside a call, and its undo if it has one.
pub struct View<'a, C>(pub(crate) Side<'a>, pub(crate) Option<Undo<C>>);

/// From a write and its receipt to the call that reverses it.
type Undo<C> = fn(&dyn Any, &Value) -> Option<C>;

/// An undo that is a call of the catalogue `C`, or is [`NoUndo`]. `Kind` only keeps the two impls apart.
#[diagnostic::on_unimplemented(message = "the undo `{Self}` is not in the catalogue `{C}`")]
pub trait UndoIn<C, Kind>: Sized {
    /// Makes it a call.
    const INTO_CALL: Option<fn(Self) -> C>;
}

/// See [`UndoIn`].
pub enum Listed {}

/// See [`UndoIn`].
pub enum Absent {}

impl<C: From<A>, A> UndoIn<C, Listed> for A {
    const INTO_CALL: Option<fn(A) -> C> = Some(C::from);
}

impl<C> UndoIn<C, Absent> for NoUndo {
    const INTO_CALL: Option<fn(Self) -> C> = None;
}

pub(crate) enum Side<'a> {
    Read(&'a dyn AnyRead),
    Write(&'a dyn AnyWrite),
}

/// Calls a method that reads and writes both have.
macro_rules! either {
    ($call:expr, $action:ident => $body:expr) => {
        match $call.__view().0 {
            $crate::view::Side::Read($action) => $body,
            $crate::view::Side::Write($action) => $body,
        }
    };
}
pub(crate) use either;

impl<'a, C> View<'a, C> {
    /// Views a read.
    pub fn read<A: ReadAction>(action: &'a A) -> Self {
        Self(Side::Read(action), None)
    }

    /// Views a write. The bound is what keeps its undo in the same catalogue.
    pub fn write<A: WriteAction, Kind>(action: &'a A) -> Self
    where
        A::Undo: UndoIn<C, Kind>,
    {
        let undo: Undo<C> = |action, receipt| {
            let undo = action.downcast_ref::<A>()?.undo(&A::Receipt::deserialize(receipt).ok()?);
            <A::Undo as UndoIn<C, Kind>>::INTO_CALL.map(|into_call| into_call(undo))
        };
        Self(Side::Write(action), <A::Undo as UndoIn<C, Kind>>::INTO_CALL.and(Some(undo)))
    }
}

pub(crate) trait AnyRead: Any {
    fn name(&self) -> &'static str;
    fn target(&self) -> Target;
    fn describe(&self) -> String;
    fn validate(&self) -> Result<(), &'static str>;
    fn arguments(&self) -> Option<Cow<'_, Value>>;
    fn window(&self) -> Option<Window>;
    fn max_records(&self) -> u32;
}

pub(crate) trait AnyWrite: Any {
    fn name(&self) -> &'static str;
    fn target(&self) -> Target;
    fn describe(&self) -> String;
    fn validate(&self) -> Result<(), &'static str>;
    fn arguments(&self) -> Option<Cow<'_, Value>>;
    fn blast_radius(&self) -> u32;
}

macro_rules! forward_shared_methods {
    ($action:ident) => {
        fn name(&self) -> &'static str {
            A::NAME
        }

        fn target(&self) -> Target {
            $action::target(self)
        }

        fn describe(&self) -> String {
            $action::describe(self)
        }

        fn validate(&self) -> Result<(), &'static str> {
            $action::validate(self)
        }

        fn arguments(&self) -> Option<Cow<'_, Value>> {
            serde_json::to_value(self).ok().map(Cow::Owned)
        }
    };
}

impl<A: ReadAction> AnyRead for A {
    forward_shared_methods!(ReadAction);

    fn window(&self) -> Option<Window> {
        A::HAS_WINDOW.then(|| ReadAction::window(self))
    }

    fn max_records(&self) -> u32 {
        ReadAction::max_records(self)
    }
}

impl<A: WriteAction> AnyWrite for A {
    forward_shared_methods!(WriteAction);

    fn blast_radius(&self) -> u32 {
        WriteAction::blast_radius(self)
    }
}
