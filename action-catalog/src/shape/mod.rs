//! The form of an action's arguments: the one source of what the parser accepts and what providers are told.

mod check;
mod compile;
mod emit;

use std::fmt::Display;

use regex::Regex;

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
    Integer { min: i64, max: i64 },
    Number { min: f64, max: f64 },
    Text { length: Length, pattern: Option<Pattern> },
    Choice(Vec<String>),
    List { length: Length, item: Box<Shape> },
    Object(Vec<Field>),
    AnyOf(Vec<Shape>),
}

#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) required: bool,
    pub(crate) shape: Shape,
}

#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub(crate) source: String,
    regex: Regex,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Length {
    pub(crate) min: u64,
    pub(crate) max: Option<u64>,
}

impl Length {
    fn admits(self, length: usize) -> bool {
        (self.min..=self.max.unwrap_or(u64::MAX)).contains(&(length as u64))
    }

    fn in_words(self, unit: &str) -> String {
        match (self.min, self.max) {
            (0, None) => String::new(),
            (0, Some(max)) => format!(" of at most {max} {unit}"),
            (min, None) => format!(" of {min} or more {unit}"),
            (min, Some(max)) => format!(" of {min} to {max} {unit}"),
        }
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Self { kind, description: String::new(), rule: None }
    }
}

impl Shape {
    /// What a valid value is, to follow the word "expected".
    pub(crate) fn in_words(&self) -> String {
        match (&self.kind, &self.rule) {
            (_, Some(rule)) => rule.clone(),
            (Kind::Null, _) => "null".into(),
            (Kind::Boolean, _) => "true or false".into(),
            (Kind::Integer { min, max }, _) => format!("an integer from {min} to {max}"),
            (&Kind::Number { min: f64::MIN, max: f64::MAX }, _) => "a number".into(),
            (Kind::Number { min, max }, _) => format!("a number from {min:?} to {max:?}"),
            (Kind::Text { length, pattern }, _) => {
                let pattern = pattern.as_ref().map(|pattern| format!(" that matches {}", pattern.source));
                format!("a string{}{}", length.in_words("characters"), pattern.unwrap_or_default())
            }
            (Kind::Choice(names), _) => format!("one of {}", quoted_list(names)),
            (Kind::List { length, .. }, _) => format!("a list{}", length.in_words("items")),
            (Kind::Object(fields), _) => format!("an object with {}", field_list(fields)),
            (Kind::AnyOf(options), _) => options.iter().map(Self::in_words).collect::<Vec<_>>().join(", or "),
        }
    }

    /// Looks through an `Option`.
    pub(crate) fn without_null(&self) -> &Self {
        match &self.kind {
            Kind::AnyOf(options) => match options.as_slice() {
                [shape, Self { kind: Kind::Null, .. }] => shape,
                _ => self,
            },
            _ => self,
        }
    }

    pub(crate) fn fields(&self) -> &[Field] {
        match &self.without_null().kind {
            Kind::Object(fields) => fields,
            _ => &[],
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    pub(crate) fn item(&self) -> Option<&Self> {
        match &self.without_null().kind {
            Kind::List { item, .. } => Some(item),
            _ => None,
        }
    }
}

fn field_list(fields: &[Field]) -> String {
    match fields {
        [] => "no fields".into(),
        _ => format!("the fields {}", quoted_list(fields.iter().map(|field| &field.name))),
    }
}

pub(crate) fn quoted_list(names: impl IntoIterator<Item = impl Display>) -> String {
    names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
}
