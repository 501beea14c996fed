use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::template::Template;
use crate::view::{AnyRead, AnyWrite, Side, View};
use crate::{Effect, ParseError, Target, Window};

pub(super) struct Definition {
    pub(super) name: &'static str,
    pub(super) effect: Effect,
    pub(super) blast_radius: u32,
    pub(super) template: Template,
}

/// A call to a declared action of the catalogue `C`. Only that catalogue's parser makes one, and it cannot be changed.
///
/// Like the struct of a typed action, it serializes as its arguments.
pub struct Declared<C> {
    definition: &'static Definition,
    arguments: Value,
    target: Target,
    catalog: PhantomData<fn() -> C>,
}

impl<C: 'static> Declared<C> {
    pub(super) fn new(definition: &'static Definition, arguments: Value) -> Result<Self, ParseError> {
        Ok(Self {
            target: definition.template.fill(&arguments)?,
            definition,
            arguments,
            catalog: PhantomData,
        })
    }

    /// The action's name.
    pub fn name(&self) -> &'static str {
        self.definition.name
    }

    /// The arguments, as an object that fits the schema. Send these to the tool, and not what the model wrote.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    #[doc(hidden)]
    pub fn __view(&self) -> View<'_, C> {
        let side = if self.definition.effect == Effect::Read { Side::Read(self) } else { Side::Write(self) };
        View(side, None)
    }
}

macro_rules! shared_methods {
    () => {
        fn name(&self) -> &'static str {
            self.definition.name
        }

        fn target(&self) -> Target {
            self.target.clone()
        }

        // Not the description, which is written for the model and perhaps by the tool's own server.
        fn describe(&self) -> String {
            format!("Call {} on {}", self.definition.name, self.target)
        }

        fn validate(&self) -> Result<(), &'static str> {
            Ok(())
        }

        fn arguments(&self) -> Option<Cow<'_, Value>> {
            Some(Cow::Borrowed(&self.arguments))
        }
    };
}

impl<C: 'static> AnyRead for Declared<C> {
    shared_methods!();

    fn window(&self) -> Option<Window> {
        None
    }

    fn max_records(&self) -> u32 {
        0
    }
}

impl<C: 'static> AnyWrite for Declared<C> {
    shared_methods!();

    fn blast_radius(&self) -> u32 {
        self.definition.blast_radius
    }
}

impl<C> Clone for Declared<C> {
    fn clone(&self) -> Self {
        Self { arguments: self.arguments.clone(), target: self.target.clone(), ..*self }
    }
}

impl<C> PartialEq for Declared<C> {
    fn eq(&self, other: &Self) -> bool {
        self.definition.name == other.definition.name && self.arguments == other.arguments
    }
}

/// The arguments are a model's, and have not been redacted.
impl<C> fmt::Debug for Declared<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Declared").field("name", &self.definition.name).finish_non_exhaustive()
    }
}

impl<C> Serialize for Declared<C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.arguments.serialize(serializer)
    }
}
