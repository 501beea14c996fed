//! A value against its shape.

use serde_json::{Map, Value};
use serde_path_to_error::{Path, Segment};

use super::{Field, Kind, Shape, field_list};
use crate::ParseError;
use crate::ParseErrorKind::{self, InvalidValue, MissingField, OutOfRange, UnknownField, WrongType};

impl Shape {
    /// Also rewrites an integer such as `3.0` to `3`: JSON Schema calls them equal, and serde does not.
    pub(crate) fn check(&self, value: &mut Value) -> Result<(), ParseError> {
        let require = |holds: bool, kind| if holds { Ok(()) } else { Err(self.refuse(kind)) };
        match (&self.kind, value) {
            (Kind::Null, Value::Null) | (Kind::Boolean, Value::Bool(_)) => Ok(()),
            (&Kind::Integer { min, max }, Value::Number(number)) => {
                // Exact, because `min` and `max` are within ±(2^53 - 1).
                let float = number.as_f64().unwrap_or(f64::NAN);
                require((min as f64..=max as f64).contains(&float), OutOfRange)?;
                if !number.is_i64() {
                    require(float.fract() == 0.0, WrongType)?;
                    *number = (float as i64).into();
                }
                Ok(())
            }
            (&Kind::Number { min, max }, Value::Number(number)) => {
                require(number.as_f64().is_some_and(|number| (min..=max).contains(&number)), OutOfRange)
            }
            (Kind::Text { length, pattern }, Value::String(text)) => {
                require(length.admits(text.chars().count()), InvalidValue)?;
                require(pattern.as_ref().is_none_or(|pattern| pattern.regex.is_match(text)), InvalidValue)
            }
            (Kind::Choice(names), Value::String(text)) => require(names.contains(text), InvalidValue),
            (Kind::List { length, item }, Value::Array(items)) => {
                require(length.admits(items.len()), OutOfRange)?;
                let mut items = items.iter_mut().enumerate();
                items.try_for_each(|(index, value)| item.check(value).map_err(|error| error.inside(index)))
            }
            (Kind::Object(fields), Value::Object(object)) => check_object(fields, object),
            (Kind::AnyOf(options), value) => match options.as_slice() {
                [_, Self { kind: Kind::Null, .. }] if value.is_null() => Ok(()),
                [shape, Self { kind: Kind::Null, .. }] => shape.check(value),
                _ => require(options.iter().any(|option| option.check(value).is_ok()), InvalidValue),
            },
            _ => Err(self.refuse(WrongType)),
        }
    }

    /// The error for a value that fits its shape, and that its Rust type still refused.
    pub(crate) fn refused_at(&self, path: &Path) -> ParseError {
        self.refused_along(&path.iter().collect::<Vec<_>>())
    }

    fn refused_along(&self, path: &[&Segment]) -> ParseError {
        let deeper = match path {
            [Segment::Map { key }, rest @ ..] => {
                self.field(key).map(|field| field.shape.refused_along(rest).inside(&field.name))
            }
            [Segment::Seq { index }, rest @ ..] => {
                self.item().map(|item| item.refused_along(rest).inside(index))
            }
            _ => None,
        };
        deeper.unwrap_or_else(|| match self.without_null() {
            shape @ Self { rule: Some(_), .. } => shape.refuse(InvalidValue),
            _ => ParseError::new(InvalidValue, format!("not a valid value. {}", self.description).trim_end()),
        })
    }

    #[cold]
    fn refuse(&self, kind: ParseErrorKind) -> ParseError {
        let expected = match (&self.kind, kind) {
            (Kind::Object(fields), WrongType) => format!("an object with {}", field_list(fields)),
            (Kind::Text { .. }, WrongType) if self.rule.is_some() => format!("a string: {}", self.in_words()),
            _ => self.in_words(),
        };
        ParseError::new(kind, format_args!("expected {expected}"))
    }
}

fn check_object(fields: &[Field], object: &mut Map<String, Value>) -> Result<(), ParseError> {
    let mut required = 0;
    for (key, value) in object.iter_mut() {
        let Some(field) = fields.iter().find(|field| field.name == *key) else {
            return Err(ParseError::new(
                UnknownField,
                format_args!("unknown field; give {}", field_list(fields)),
            ));
        };
        field.shape.check(value).map_err(|error| error.inside(&field.name))?;
        required += usize::from(field.required);
    }
    let mut wanted = fields.iter().filter(|field| field.required);
    if required == wanted.clone().count() {
        return Ok(());
    }
    wanted.find(|field| !object.contains_key(&field.name)).map_or(Ok(()), |field| {
        let advice = format!("missing; expected {}", field.shape.in_words());
        Err(ParseError::new(MissingField, advice).inside(&field.name))
    })
}
