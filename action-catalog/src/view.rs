//! The action inside a call, with its type erased.

use std::any::Any;

use serde::Deserialize;
use serde_json::Value;

use crate::{ReadAction, Target, Window, WriteAction};

/// The action inside a call.
pub struct View<'a, C>(pub(crate) Side<'a, C>);

pub(crate) enum Side<'a, C> {
    Read(&'a dyn AnyRead),
    Write(&'a dyn AnyWrite<C>),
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
        Self(Side::Read(action))
    }

    /// Views a write. The bound is what keeps its undo in the same catalogue.
    pub fn write<A: WriteAction>(action: &'a A) -> Self
    where
        C: From<A::Undo>,
    {
        Self(Side::Write(action))
    }
}

pub(crate) trait AnyRead: Any {
    fn name(&self) -> &'static str;
    fn target(&self) -> Target;
    fn describe(&self) -> String;
    fn validate(&self) -> Result<(), &'static str>;
    fn arguments(&self) -> Option<Value>;
    fn window(&self) -> Window;
    fn max_records(&self) -> u32;
}

pub(crate) trait AnyWrite<C>: Any {
    fn name(&self) -> &'static str;
    fn target(&self) -> Target;
    fn describe(&self) -> String;
    fn validate(&self) -> Result<(), &'static str>;
    fn arguments(&self) -> Option<Value>;
    fn blast_radius(&self) -> u32;
    fn undo(&self, receipt: &Value) -> Option<C>;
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

        fn arguments(&self) -> Option<Value> {
            serde_json::to_value(self).ok()
        }
    };
}

impl<A: ReadAction> AnyRead for A {
    forward_shared_methods!(ReadAction);

    fn window(&self) -> Window {
        ReadAction::window(self)
    }

    fn max_records(&self) -> u32 {
        ReadAction::max_records(self)
    }
}

impl<A: WriteAction, C: From<A::Undo>> AnyWrite<C> for A {
    forward_shared_methods!(WriteAction);

    fn blast_radius(&self) -> u32 {
        WriteAction::blast_radius(self)
    }

    fn undo(&self, receipt: &Value) -> Option<C> {
        Some(WriteAction::undo(self, &A::Receipt::deserialize(receipt).ok()?).into())
    }
}
