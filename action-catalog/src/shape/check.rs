//! A value against its shape.

use std::collections::HashSet;
use std::ops::RangeBounds;

use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value};
use serde_path_to_error::Segment;

use super::{Class, Field, Kind, MAX_EXACT, Object, Shape};
use crate::ParseError;
use crate::ParseErrorKind::{self, InvalidValue, MissingField, OutOfRange, UnknownField, WrongType};

/// Stands for a map's key in an error's path. The key is input, and could be a secret.
const SOME_KEY: &str = "*";

impl Shape {
    /// Also rewrites an integer such as `3.0` to `3`: JSON Schema calls them equal, and serde does not.
    pub(crate) fn check(&self, value: &mut Value) -> Result<(), ParseError> {
        let require = |holds: bool, kind| if holds { Ok(()) } else { Err(self.refuse(kind)) };
        match (&self.kind, value) {
            (Kind::Null, Value::Null) | (Kind::Boolean, Value::Bool(_)) => Ok(()),
            (&Kind::Integer { min, max, step }, Value::Number(number)) => {
                // Exact, because both ends are within ±(2^53 - 1).
                let float = number.as_f64().unwrap_or(f64::NAN);
                let (min, max) = (min.unwrap_or(-MAX_EXACT), max.unwrap_or(MAX_EXACT));
                require((min as f64..=max as f64).contains(&float), OutOfRange)?;
                if !number.is_i64() {
                    require(float.fract() == 0.0, WrongType)?;
                    *number = (float as i64).into();
                }
                require(step == 1 || float as i64 % step == 0, OutOfRange)
            }
            (&Kind::Number { min, max, as_written }, Value::Number(number)) => {
                require(number.as_f64().is_some_and(|number| (min, max).contains(&number)), OutOfRange)?;
                if as_written { settle(number) } else { Ok(()) }
            }
            (Kind::Text { length, patterns, format }, Value::String(text)) => {
                require(length.admits(text.chars().count()), InvalidValue)?;
                require(patterns.iter().all(|pattern| pattern.matches(text)), InvalidValue)?;
                require(format.is_none_or(|format| (format.admits)(text)), InvalidValue)
            }
            (Kind::Choice(names), Value::String(text)) => require(names.contains(text), InvalidValue),
            (Kind::Literal(values), value) if self.class() == Some(Class::of(value)) => {
                require(check_free(value).is_ok() && values.contains(value), InvalidValue)
            }
            (Kind::List { length, item, unique, places }, Value::Array(items)) => {
                require(length.admits(items.len()), OutOfRange)?;
                for (index, value) in items.iter_mut().enumerate() {
                    places.get(index).unwrap_or(item).check(value).map_err(|error| error.inside(index))?;
                }
                require(!unique || items.iter().collect::<HashSet<_>>().len() == items.len(), InvalidValue)
            }
            (Kind::Object(object), Value::Object(members)) => {
                object.check(members).map_err(|error| self.explain(object, error))?;
                require(object.length.admits(members.len()), OutOfRange)
            }
            (Kind::AnyOf(options), value) => match options.as_slice() {
                [_, Self { kind: Kind::Null, .. }] if value.is_null() => Ok(()),
                [shape, Self { kind: Kind::Null, .. }] => shape.check(value),
                _ => self.check_options(value),
            },
            (Kind::Any, value) => check_free(value),
            _ => Err(self.refuse(WrongType)),
        }
    }

    /// If a tag says which option the value was meant to be, the advice is that option's.
    fn check_options(&self, value: &mut Value) -> Result<(), ParseError> {
        let (class, mut meant) = (Class::of(value), Vec::new());
        for option in self.options().iter().filter(|it| it.class().is_none_or(|it| it == class)) {
            match option.check(value) {
                Ok(()) => return Ok(()),
                Err(error) if option.fields().iter().any(|field| field.tags(value)) => meant.push(error),
                Err(_) => {}
            }
        }
        Err(match meant.as_slice() {
            [only] => ParseError::new(InvalidValue, only),
            _ => self.refuse(InvalidValue),
        })
    }

    /// Reads a value that fits this shape as its Rust type, which can still refuse it.
    pub(crate) fn read<T: DeserializeOwned>(&self, value: &Value) -> Result<T, ParseError> {
        // Tracking the path allocates for every key, so only a second, failing run pays for it.
        let read = T::deserialize(value).or_else(|_| serde_path_to_error::deserialize(value));
        // Only the path is kept, because serde's message quotes the input.
        read.map_err(|error| self.refused_along(&error.path().iter().collect::<Vec<_>>()))
    }

    fn refused_along(&self, path: &[&Segment]) -> ParseError {
        let deeper = match (path, &self.without_null().kind) {
            ([Segment::Map { key }, path @ ..], Kind::Object(object)) => match object.field(key) {
                Some(field) => Some(field.shape.refused_along(path).inside(&field.name)),
                None => object.rest.as_ref().map(|rest| rest.value.refused_along(path).inside(SOME_KEY)),
            },
            ([Segment::Seq { index }, path @ ..], Kind::List { item, .. }) => {
                Some(item.refused_along(path).inside(index))
            }
            _ => None,
        };
        deeper.unwrap_or_else(|| match self.without_null() {
            shape @ Self { rule: Some(_), .. } => shape.refuse(InvalidValue),
            _ => ParseError::new(InvalidValue, format!("not a valid value. {}", self.description).trim_end()),
        })
    }

    /// An object that can hold nothing says why, if it has a rule.
    #[cold]
    fn explain(&self, object: &Object, error: ParseError) -> ParseError {
        let holds_nothing = object.fields.is_empty() && object.rest.is_none();
        if holds_nothing && self.rule.is_some() { self.refuse(UnknownField) } else { error }
    }

    #[cold]
    fn refuse(&self, kind: ParseErrorKind) -> ParseError {
        let expected = match (&self.kind, kind) {
            (Kind::Object(object), WrongType) => object.in_words(),
            (Kind::Text { .. }, WrongType) if self.rule.is_some() => format!("a string: {}", self.in_words()),
            _ => self.in_words(),
        };
        ParseError::new(kind, format_args!("expected {expected}"))
    }
}

impl Field {
    /// Whether it is a constant, and `object` has it.
    fn tags(&self, object: &Value) -> bool {
        matches!(&self.shape.kind, Kind::Choice(names) if matches!(&names[..], [name] if object[&self.name] == *name))
    }
}

impl Object {
    fn check(&self, members: &mut Map<String, Value>) -> Result<(), ParseError> {
        let mut required = 0;
        for (key, value) in members.iter_mut() {
            if let Some(field) = self.field(key) {
                field.shape.check(value).map_err(|error| error.inside(&field.name))?;
                required += usize::from(field.required);
            } else if let Some(rest) = self.rest.as_ref().filter(|rest| rest.admits_key(key)) {
                if let Some(field) = self.fields.iter().find(|field| folded(&field.name).eq(folded(key))) {
                    let advice = format_args!("unknown field; write \"{}\" in exactly that case", field.name);
                    return Err(ParseError::new(UnknownField, advice));
                }
                rest.value.check(value).map_err(|error| error.inside(SOME_KEY))?;
            } else {
                return Err(ParseError::new(
                    UnknownField,
                    format_args!("unknown field; give {}", self.contents()),
                ));
            }
        }
        let mut wanted = self.fields.iter().filter(|field| field.required);
        if required == wanted.clone().count() {
            return Ok(());
        }
        wanted.find(|field| !members.contains_key(&field.name)).map_or(Ok(()), |field| {
            let advice = format!("missing; expected {}", field.shape.in_words());
            Err(ParseError::new(MissingField, advice).inside(&field.name))
        })
    }
}

/// Go's and .NET's JSON readers ignore a key's case, so `POD` would overwrite the `pod` that was checked.
fn folded(key: &str) -> impl Iterator<Item = char> {
    key.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}

/// Free JSON is still held to the rule for numbers.
pub(super) fn check_free(value: &mut Value) -> Result<(), ParseError> {
    match value {
        Value::Number(number) => settle(number),
        Value::Array(items) => items.iter_mut().try_for_each(check_free),
        Value::Object(members) => members.values_mut().try_for_each(check_free),
        _ => Ok(()),
    }
}

/// Gives a number the one spelling that it has once it is signed. A larger one may have been rounded already.
fn settle(number: &mut Number) -> Result<(), ParseError> {
    let Some(float) = number.as_f64().filter(|float| float.abs() <= MAX_EXACT as f64) else {
        let advice = format_args!("expected a number from -{MAX_EXACT} to {MAX_EXACT}");
        return Err(ParseError::new(OutOfRange, advice));
    };
    if float.fract() == 0.0 {
        *number = (float as i64).into();
    }
    Ok(())
}
