use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::InvalidValue;

const OUT_OF_RANGE: InvalidValue = InvalidValue::expected("a confidence from 0 to 1");

/// A model's own claim that it is right, from 0 to 1. It can only take authority away.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Confidence(pub(crate) f64);

impl Confidence {
    /// 0.
    pub const ZERO: Self = Self(0.0);
    /// 1, which meets every threshold.
    pub const CERTAIN: Self = Self(1.0);

    /// Refuses anything outside 0 to 1, and NaN.
    pub fn new(value: f64) -> Result<Self, InvalidValue> {
        // `abs` folds -0.0 into 0.0, so that equality and order agree.
        (0.0..=1.0).contains(&value).then_some(Self(value.abs())).ok_or(OUT_OF_RANGE)
    }

    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl Eq for Confidence {}

impl Ord for Confidence {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Confidence {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl TryFrom<f64> for Confidence {
    type Error = InvalidValue;

    fn try_from(value: f64) -> Result<Self, InvalidValue> {
        Self::new(value)
    }
}

impl FromStr for Confidence {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Self::new(text.parse().map_err(|_| OUT_OF_RANGE)?)
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl JsonSchema for Confidence {
    fn schema_name() -> Cow<'static, str> {
        "Confidence".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number", "minimum": 0, "maximum": 1})
    }
}
