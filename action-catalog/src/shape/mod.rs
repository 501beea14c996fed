//! The form of an action's arguments: the one source of what the parser accepts and what providers are told.
//!
//! A shape is compiled from a JSON Schema, derived or declared, and is never wider than it: whatever fits the shape is
//! valid under the schema. It is narrower in that an object or a tuple takes nothing that its schema does not describe,
//! no key is a field's name in another case, and a number is one that a signature can hold exactly.

mod check;
mod compile;
mod ecmascript;
mod emit;
mod format;
mod order;
mod pattern;
mod words;

use std::ops::Bound;

use serde_json::Value;

pub(crate) use self::emit::Style;
use self::format::Format;
pub(crate) use self::format::has_authority;
use self::pattern::Pattern;
pub(crate) use self::words::quoted_list;

/// The largest integer that every JSON reader holds exactly, which a signature over canonical JSON needs.
const MAX_EXACT: i64 = (1 << 53) - 1;

#[derive(Debug, Clone)]
pub(crate) struct Shape {
    pub(crate) kind: Kind,
    /// What the value means, from its doc comment.
    pub(crate) description: String,
    /// What makes it valid, in words, from the schema's `x-rule`.
    pub(crate) rule: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Null,
    Boolean,
    /// With no end stated, it is [`MAX_EXACT`].
    Integer {
        min: Option<i64>,
        max: Option<i64>,
        step: i64,
    },
    /// `as_written` is for a number that stays JSON, where no Rust type rounds it before it is shown and signed.
    Number {
        min: Bound<f64>,
        max: Bound<f64>,
        as_written: bool,
    },
    Text {
        length: Length,
        patterns: Vec<Pattern>,
        format: Option<Format>,
    },
    Choice(Vec<String>),
    /// Listed numbers, or listed booleans.
    Literal(Vec<Value>),
    List {
        length: Length,
        item: Box<Shape>,
        unique: bool,
        /// What makes it a tuple: the shape of each place. `item` is then their union.
        places: Vec<Shape>,
    },
    Object(Object),
    AnyOf(Vec<Shape>),
    /// Free JSON.
    Any,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Object {
    pub(crate) fields: Vec<Field>,
    pub(crate) length: Length,
    /// What makes it a map.
    pub(crate) rest: Option<Box<Rest>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) required: bool,
    /// Its place among a schema's properties. Fields of one rank keep their order.
    pub(crate) rank: usize,
    pub(crate) shape: Shape,
}

/// The entries of an object that are not named fields.
#[derive(Debug, Clone)]
pub(crate) struct Rest {
    /// From `propertyNames`.
    pub(crate) names: Option<Shape>,
    /// From `patternProperties`.
    pattern: Option<Pattern>,
    pub(crate) value: Shape,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Length {
    min: u64,
    max: Option<u64>,
}

/// The types of JSON.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Null,
    Boolean,
    Number,
    Text,
    List,
    Object,
}

impl Class {
    fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::Text,
            Value::Array(_) => Self::List,
            Value::Object(_) => Self::Object,
        }
    }
}

impl Length {
    fn admits(self, length: usize) -> bool {
        (self.min..=self.max.unwrap_or(u64::MAX)).contains(&(length as u64))
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Self { kind, description: String::new(), rule: None }
    }
}

impl From<Vec<Field>> for Shape {
    fn from(fields: Vec<Field>) -> Self {
        Kind::Object(Object { fields, ..Object::default() }).into()
    }
}

impl Object {
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl Rest {
    pub(crate) fn admits_key(&self, key: &str) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.matches(key))
            && self.names.as_ref().is_none_or(|names| names.check(&mut key.into()).is_ok())
    }
}

impl Shape {
    /// Any string.
    pub(crate) fn text() -> Self {
        Kind::Text { length: Length::default(), patterns: Vec::new(), format: None }.into()
    }

    /// Looks through an `Option`.
    pub(crate) fn without_null(&self) -> &Self {
        match self.options() {
            [shape, Self { kind: Kind::Null, .. }] => shape,
            _ => self,
        }
    }

    /// The options of a union, or else the shape itself.
    pub(crate) fn options(&self) -> &[Self] {
        if let Kind::AnyOf(options) = &self.kind { options } else { std::slice::from_ref(self) }
    }

    pub(crate) fn fields(&self) -> &[Field] {
        if let Kind::Object(object) = &self.without_null().kind { &object.fields } else { &[] }
    }

    pub(crate) fn takes_null(&self) -> bool {
        self.check(&mut Value::Null).is_ok()
    }

    /// Visits this shape and all inside it, each with the number of objects around it.
    pub(crate) fn walk(&self, depth: usize, visit: &mut impl FnMut(&Self, usize)) {
        visit(self, depth);
        match &self.kind {
            Kind::List { item, .. } => item.walk(depth, visit),
            Kind::AnyOf(options) => options.iter().for_each(|option| option.walk(depth, visit)),
            Kind::Object(object) => {
                object.fields.iter().for_each(|field| field.shape.walk(depth + 1, visit));
                object.rest.iter().for_each(|rest| rest.value.walk(depth + 1, visit));
            }
            _ => {}
        }
    }

    /// The one type of JSON that it takes, if there is just one.
    fn class(&self) -> Option<Class> {
        match &self.kind {
            Kind::Null => Some(Class::Null),
            Kind::Boolean => Some(Class::Boolean),
            Kind::Integer { .. } | Kind::Number { .. } => Some(Class::Number),
            Kind::Text { .. } | Kind::Choice(_) => Some(Class::Text),
            Kind::Literal(values) => values.first().map(Class::of),
            Kind::List { .. } => Some(Class::List),
            Kind::Object(_) => Some(Class::Object),
            Kind::AnyOf(_) | Kind::Any => None,
        }
    }
}
