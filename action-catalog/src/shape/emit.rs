//! A shape as JSON Schema, in the subset that one provider accepts.

use serde_json::{Map, Value, json};

use super::{Kind, Length, Shape};
use crate::Provider;

impl Shape {
    /// A limit that the provider has no keyword for goes into the description. The parser enforces it anyway.
    pub(crate) fn to_schema(&self, provider: Provider) -> Value {
        let (mut schema, limits) = self.keywords(provider);
        let has_keywords = match self.kind {
            Kind::Text { .. } => !matches!(provider, Provider::Anthropic | Provider::Gemini),
            _ => provider != Provider::Anthropic,
        };
        let mut description = self.description.clone();
        if self.rule.is_some() || !(has_keywords || limits.is_empty()) {
            description = format!("{description} Expected: {}.", self.in_words()).trim_start().into();
        }
        if has_keywords {
            schema.extend(limits);
        }
        if !description.is_empty() {
            schema.push(("description", description.into()));
        }
        Value::from_iter(schema)
    }

    /// The keywords that every provider has, and those that limit a value.
    fn keywords(&self, provider: Provider) -> (Keywords, Keywords) {
        let of_type = |name: &str| ("type", Value::from(name));
        match &self.kind {
            Kind::Null => (vec![of_type("null")], vec![]),
            Kind::Boolean => (vec![of_type("boolean")], vec![]),
            Kind::Integer { min, max } => {
                (vec![of_type("integer")], vec![("minimum", json!(min)), ("maximum", json!(max))])
            }
            &Kind::Number { min, max } => {
                let stated =
                    [("minimum", min), ("maximum", max)].into_iter().filter(|(_, end)| end.abs() < f64::MAX);
                (vec![of_type("number")], stated.map(|(keyword, end)| (keyword, end.into())).collect())
            }
            Kind::Text { length, pattern } => {
                let mut limits = length.keywords("minLength", "maxLength");
                limits.extend(pattern.as_ref().map(|pattern| ("pattern", json!(pattern.source))));
                (vec![of_type("string")], limits)
            }
            Kind::Choice(names) => (vec![of_type("string"), ("enum", json!(names))], vec![]),
            Kind::List { length, item } => (
                vec![of_type("array"), ("items", item.to_schema(provider))],
                length.keywords("minItems", "maxItems"),
            ),
            Kind::Object(fields) => {
                let all = matches!(provider, Provider::OpenAi | Provider::OpenAiResponses);
                let required =
                    fields.iter().filter(|field| all || field.required).map(|field| field.name.as_str());
                let properties =
                    fields.iter().map(|field| (field.name.clone(), field.shape.to_schema(provider)));
                let keywords = vec![
                    of_type("object"),
                    ("properties", Map::from_iter(properties).into()),
                    ("required", required.collect()),
                    ("additionalProperties", false.into()),
                ];
                (keywords, vec![])
            }
            Kind::AnyOf(options) => {
                (vec![("anyOf", options.iter().map(|option| option.to_schema(provider)).collect())], vec![])
            }
        }
    }
}

type Keywords = Vec<(&'static str, Value)>;

impl Length {
    fn keywords(self, min: &'static str, max: &'static str) -> Keywords {
        let stated = [(self.min > 0).then_some((min, self.min)), self.max.map(|most| (max, most))];
        stated.into_iter().flatten().map(|(keyword, count)| (keyword, count.into())).collect()
    }
}
