use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Catalog;
use crate::path::{self, Step};
use crate::shape::{Kind, Shape};
use crate::view::either;

/// A limit on one argument of one action: `{min = 1, max = 10}` or `{one_of = ["a", "b"]}`.
///
/// A range also applies to a string that is a decimal number. Each item of a list must be inside the bound.
/// An absent or null argument is outside every bound, and so is an empty list: to many systems it means "all".
///
/// A nested argument is named with dots, through lists too: `edits.path` is the `path` of each edit. In a map,
/// `labels.team` is one entry, `labels.*` every value and `labels.@keys` every key. A backslash makes a dot part of a name.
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
        let (step, rest) = path::split(path);
        let holds = |value: &Value| rest.map_or_else(|| self.holds(value), |rest| self.holds_at(value, rest));
        match (arguments, step) {
            (Value::Array(items), _) => !items.is_empty() && items.iter().all(|it| self.holds_at(it, path)),
            (Value::Object(members), Step::Name(name)) => members.get(&*name).is_some_and(holds),
            (Value::Object(members), Step::Values) => !members.is_empty() && members.values().all(holds),
            (Value::Object(members), Step::Keys) => {
                !members.is_empty() && members.keys().all(|key| holds(&key.as_str().into()))
            }
            _ => false,
        }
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
        let (any_key, mut shapes) = (Shape::text(), vec![arguments]);
        for step in path::steps(path) {
            shapes =
                shapes.into_iter().flat_map(|it| follow(it, &step, &any_key)).flat_map(contents).collect();
        }
        if shapes.is_empty() {
            return Err("the action has no such argument");
        }
        let (min, max) = (self.min.unwrap_or(f64::MIN), self.max.unwrap_or(f64::MAX));
        let numeric = shapes.iter().any(|shape| {
            matches!(
                shape.kind,
                Kind::Integer { .. } | Kind::Number { .. } | Kind::Literal(_) | Kind::Text { .. } | Kind::Any
            )
        });
        let can_take = |value: &Value| shapes.iter().any(|shape| shape.check(&mut value.clone()).is_ok());
        match (self.min.or(self.max), &self.one_of) {
            (None, None) => Err("give `min`, `max` or `one_of`"),
            (Some(_), _) if !numeric => Err("the argument is not a number"),
            _ if !(min.is_finite() && max.is_finite() && min <= max) => Err("no number is in the range"),
            (_, Some(values)) if !values.iter().all(can_take) => {
                Err("`one_of` has a value that the argument cannot take")
            }
            _ => Ok(()),
        }
    }
}

/// The shapes that `step` can lead to from `shape`. `any_key` is the shape of a key that has no rule.
fn follow<'a>(shape: &'a Shape, step: &Step<'_>, any_key: &'a Shape) -> Vec<&'a Shape> {
    let object = match &shape.kind {
        Kind::Any => return vec![shape],
        Kind::Object(object) => object,
        _ => return Vec::new(),
    };
    let (rest, fields) = (object.rest.as_deref(), object.fields.iter().map(|field| &field.shape));
    match step {
        Step::Name(name) => {
            let entry = || rest.filter(|rest| rest.admits_key(name)).map(|rest| &rest.value);
            object.field(name).map(|field| &field.shape).or_else(entry).into_iter().collect()
        }
        Step::Values => fields.chain(rest.map(|rest| &rest.value)).collect(),
        Step::Keys => vec![rest.and_then(|rest| rest.names.as_ref()).unwrap_or(any_key)],
    }
}

/// What a bound can meet in a value of this shape: it looks into lists and unions, and never passes null.
fn contents(shape: &Shape) -> Vec<&Shape> {
    match &shape.kind {
        Kind::Null => Vec::new(),
        Kind::AnyOf(options) => options.iter().flat_map(contents).collect(),
        Kind::List { item, .. } if matches!(item.without_null().kind, Kind::List { .. }) => {
            contents(item).into_iter().chain([&**item]).collect()
        }
        Kind::List { item, .. } => contents(item),
        _ => vec![shape],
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
