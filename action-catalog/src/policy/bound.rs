use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Catalog;
use crate::shape::{Kind, Shape};
use crate::view::either;

/// A limit on one argument of one action: `{min = 1, max = 10}` or `{one_of = ["a", "b"]}`.
///
/// A range also applies to a string that is a decimal number. Each item of a list must be inside the bound.
/// An absent or null argument is outside every bound, and so is an empty list: to many systems it means "all".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bound {
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    one_of: Option<Vec<Value>>,
}

impl Bound {
    /// From `min` to `max`, both included.
    pub fn between(min: impl Into<f64>, max: impl Into<f64>) -> Self {
        Self { min: Some(min.into()), max: Some(max.into()), one_of: None }
    }

    /// `min` or more.
    pub fn at_least(min: impl Into<f64>) -> Self {
        Self { min: Some(min.into()), max: None, one_of: None }
    }

    /// `max` or less.
    pub fn at_most(max: impl Into<f64>) -> Self {
        Self { min: None, max: Some(max.into()), one_of: None }
    }

    /// One of these values.
    pub fn one_of(values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self { min: None, max: None, one_of: Some(values.into_iter().map(Into::into).collect()) }
    }

    /// Whether `argument` of `call` is inside this bound. A nested argument is named with dots.
    pub fn holds_for(&self, call: &impl Catalog, argument: &str) -> bool {
        either!(call, action => action.arguments())
            .is_some_and(|arguments| self.holds_at(&arguments, argument))
    }

    pub(super) fn holds_at(&self, arguments: &Value, path: &str) -> bool {
        path.split('.')
            .try_fold(arguments, |value, name| value.get(name))
            .is_some_and(|value| self.holds(value))
    }

    fn holds(&self, value: &Value) -> bool {
        let number = match value {
            Value::Null => return false,
            Value::Array(items) => return !items.is_empty() && items.iter().all(|item| self.holds(item)),
            Value::String(text) => decimal(text),
            other => other.as_f64(),
        };
        let same = |other: &Value| other == value || (other.is_number() && other.as_f64() == value.as_f64());
        self.min.is_none_or(|min| number.is_some_and(|number| number >= min))
            && self.max.is_none_or(|max| number.is_some_and(|number| number <= max))
            && self.one_of.as_ref().is_none_or(|values| values.iter().any(same))
    }

    /// Refuses a bound that limits nothing, or that names what the argument can never be.
    pub(super) fn fits(&self, arguments: &Shape, path: &str) -> Result<(), &'static str> {
        let shape = path.split('.').try_fold(arguments, |shape, name| Some(&shape.field(name)?.shape));
        let shape = shape.ok_or("the action has no such argument")?;
        let shape = shape.item().unwrap_or(shape).without_null();
        let (min, max) = (self.min.unwrap_or(f64::MIN), self.max.unwrap_or(f64::MAX));
        let numeric = matches!(shape.kind, Kind::Integer { .. } | Kind::Number { .. } | Kind::Text { .. });
        match (self.min.or(self.max), &self.one_of) {
            (None, None) => Err("give `min`, `max` or `one_of`"),
            (Some(_), _) if !numeric => Err("the argument is not a number"),
            _ if !(min.is_finite() && max.is_finite() && min <= max) => Err("no number is in the range"),
            (_, Some(values)) if values.iter().any(|value| shape.check(&mut value.clone()).is_err()) => {
                Err("`one_of` has a value that the argument cannot take")
            }
            _ => Ok(()),
        }
    }
}

/// Only a spelling that every reader takes the same way: `010` is 8 to some, and `1e3` is 1 to others.
fn decimal(text: &str) -> Option<f64> {
    let plain = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'));
    plain.then(|| serde_json::from_str(text).ok()).flatten()
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.min.map(|min| format!("at least {min}")),
            self.max.map(|max| format!("at most {max}")),
            self.one_of.clone().map(|values| format!("one of {}", Value::from(values))),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}
