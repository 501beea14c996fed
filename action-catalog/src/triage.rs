use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::shape::Shape;
use crate::{Catalog, CatalogError, Confidence, ParseError, parse};

/// The longest triage result, in bytes of JSON.
pub const MAX_TRIAGE_BYTES: usize = 256 * 1024;

pub(crate) const CALL: &str = "call";

/// A model's written analysis of an incident, with at most one call.
///
/// Only the call can lead to anything. The prose is the model's, so redact it and show it as text.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Triage<C>(Fields<Option<C>>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "Call: Deserialize<'de> + Default"))]
#[schemars(bound = "Call: JsonSchema + Default + Serialize")]
struct Fields<Call> {
    /// The most likely cause, in a sentence or two.
    #[schemars(length(min = 1))]
    root_cause_hypothesis: String,
    /// What a person should do next, in plain words.
    #[schemars(length(min = 1))]
    recommended_action: String,
    /// How the evidence supports the hypothesis, and what is missing.
    #[schemars(length(min = 1))]
    reasoning: String,
    /// The names of the services that are affected.
    affected_services: Vec<String>,
    /// The probability that the hypothesis is right.
    confidence: Confidence,
    /// Other explanations that the evidence has not ruled out.
    alternatives: Vec<String>,
    /// The one action to take, or null if none fits.
    #[serde(default)]
    call: Call,
}

/// The shape of a result whose call is null.
pub(crate) fn shape() -> Result<&'static Shape, CatalogError> {
    static SHAPE: LazyLock<Result<Shape, String>> = LazyLock::new(Shape::of_struct::<Fields<()>>);
    SHAPE.as_ref().map_err(|problem| CatalogError::new("triage", problem))
}

impl<C: Catalog> Triage<C> {
    /// Parses the JSON text of a result, as strictly as a call.
    pub fn parse(json: impl AsRef<[u8]>) -> Result<Self, ParseError> {
        Self::checked(parse::from_text(json.as_ref(), MAX_TRIAGE_BYTES)?)
    }

    /// Parses a result that is already a JSON value. This is also how a rule-based fallback builds one.
    pub fn from_value(value: &Value) -> Result<Self, ParseError> {
        Self::checked(parse::from_value(value, MAX_TRIAGE_BYTES)?)
    }

    fn checked(mut value: Value) -> Result<Self, ParseError> {
        let (shape, call) = (shape()?, value.get_mut(CALL).map(Value::take).filter(|call| !call.is_null()));
        shape.check(&mut value)?;
        let mut fields: Fields<Option<C>> = shape.read(&value)?;
        // Through `from_value`, so that a call is held to its own size limit here too.
        fields.call = call.as_ref().map(C::from_value).transpose().map_err(|error| error.inside(CALL))?;
        Ok(Self(fields))
    }

    /// The most likely cause.
    pub fn root_cause_hypothesis(&self) -> &str {
        &self.0.root_cause_hypothesis
    }

    /// What a person should do next. Prose: nothing ever runs it.
    pub fn recommended_action(&self) -> &str {
        &self.0.recommended_action
    }

    /// How the evidence supports the hypothesis.
    pub fn reasoning(&self) -> &str {
        &self.0.reasoning
    }

    /// The services that are affected.
    pub fn affected_services(&self) -> &[String] {
        &self.0.affected_services
    }

    /// The model's own claim that it is right.
    pub fn confidence(&self) -> Confidence {
        self.0.confidence
    }

    /// Other explanations that are still open.
    pub fn alternatives(&self) -> &[String] {
        &self.0.alternatives
    }

    /// The action that the model asks for.
    pub fn call(&self) -> Option<&C> {
        self.0.call.as_ref()
    }
}

impl<'de, C: Catalog> Deserialize<'de> for Triage<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::checked(parse::from_deserializer(deserializer, MAX_TRIAGE_BYTES)?)
            .map_err(serde::de::Error::custom)
    }
}
