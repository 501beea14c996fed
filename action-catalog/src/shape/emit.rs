//! A shape as JSON Schema, in the subset that one provider accepts.

use std::ops::Bound::{Excluded, Included};

use super::{Class, Kind, Length, Object, Shape};
use crate::Provider;
use crate::ordered::Node;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(crate) provider: Provider,
    /// As OpenAI's strict mode demands.
    pub(crate) requires_every_field: bool,
}

type Keywords = Vec<(&'static str, Node)>;

/// A shape's keywords, by who understands them.
#[derive(Default)]
struct Stated {
    /// Every provider.
    form: Keywords,
    /// Some providers.
    limits: Keywords,
    /// Only a reader of the whole of JSON Schema.
    rare: Keywords,
}

impl Shape {
    /// A limit that the provider has no keyword for goes into the description. The parser enforces it anyway.
    pub(crate) fn to_schema(&self, style: Style) -> Node {
        let Stated { form: mut schema, limits, rare } = self.keywords(style);
        let has_limits = match self.kind {
            Kind::Text { .. } => !matches!(style.provider, Provider::Anthropic | Provider::Gemini),
            _ => style.provider != Provider::Anthropic,
        };
        let mut needs_words = self.rule.is_some();
        for (keywords, understood) in [(limits, has_limits), (rare, style.provider == Provider::Mcp)] {
            if understood { schema.extend(keywords) } else { needs_words |= !keywords.is_empty() }
        }
        let mut description = self.description.clone();
        if needs_words {
            description = format!("{description} Expected: {}.", self.in_words()).trim_start().into();
        }
        if !description.is_empty() {
            schema.insert(schema.len().min(1), ("description", Node::of(description)));
        }
        Node::object(schema)
    }

    fn keywords(&self, style: Style) -> Stated {
        let mut stated = Stated::default();
        let Stated { form, limits, rare } = &mut stated;
        let name = self.class().map(|class| match (class, &self.kind) {
            (Class::Null, _) => "null",
            (Class::Boolean, _) => "boolean",
            (Class::Number, Kind::Integer { .. }) => "integer",
            (Class::Number, _) => "number",
            (Class::Text, _) => "string",
            (Class::List, _) => "array",
            (Class::Object, _) => "object",
        });
        form.extend(name.map(|name| ("type", Node::of(name))));
        match &self.kind {
            Kind::Null | Kind::Boolean | Kind::Any => {}
            &Kind::Integer { min, max, step } => {
                limits.extend(min.map(|min| ("minimum", Node::of(min))));
                limits.extend(max.map(|max| ("maximum", Node::of(max))));
                rare.extend((step != 1).then(|| ("multipleOf", Node::of(step))));
            }
            &Kind::Number { min, max, .. } => {
                for end in [(min, "minimum", "exclusiveMinimum"), (max, "maximum", "exclusiveMaximum")] {
                    match end {
                        (Included(end), keyword, _) if end.abs() < f64::MAX => {
                            limits.push((keyword, Node::of(end)))
                        }
                        (Excluded(end), _, keyword) => rare.push((keyword, Node::of(end))),
                        _ => {}
                    }
                }
            }
            Kind::Text { length, patterns, format } => {
                limits.extend(length.keywords("minLength", "maxLength"));
                let mut patterns = patterns.iter().map(|pattern| ("pattern", Node::of(&*pattern.source)));
                limits.extend(patterns.next());
                let more: Vec<_> = patterns.map(|pattern| Node::object([pattern])).collect();
                rare.extend((!more.is_empty()).then_some(("allOf", Node::List(more))));
                rare.extend(format.map(|format| ("format", Node::of(format.name))));
            }
            Kind::Choice(names) => form.push(("enum", Node::of(names.clone()))),
            Kind::Literal(values) => form.push(("enum", Node::of(values.clone()))),
            Kind::List { length, item, unique, places } => {
                let places: Vec<_> = places.iter().map(|place| place.to_schema(style)).collect();
                rare.extend((!places.is_empty()).then_some(("prefixItems", Node::List(places))));
                form.push(("items", item.to_schema(style)));
                limits.extend(length.keywords("minItems", "maxItems"));
                rare.extend(unique.then(|| ("uniqueItems", Node::of(true))));
            }
            Kind::Object(object) => object.state(style, &mut stated),
            Kind::AnyOf(options) => {
                form.push(("anyOf", Node::List(options.iter().map(|it| it.to_schema(style)).collect())));
            }
        }
        stated
    }
}

impl Object {
    fn state(&self, style: Style, Stated { form, rare, .. }: &mut Stated) {
        let mut ranked: Vec<_> = self.fields.iter().collect();
        ranked.sort_by_key(|field| field.rank);
        let properties = ranked.into_iter().map(|field| (&field.name, field.shape.to_schema(style)));
        let required = self.fields.iter().filter(|field| style.requires_every_field || field.required);
        form.push(("properties", Node::object(properties)));
        form.push(("required", Node::List(required.map(|field| Node::of(&*field.name)).collect())));
        rare.extend(self.length.keywords("minProperties", "maxProperties"));

        let mut others = Node::of(false);
        if let Some(rest) = &self.rest {
            let value = rest.value.to_schema(style);
            rare.extend(rest.names.as_ref().map(|names| ("propertyNames", names.to_schema(style))));
            if let Some(pattern) = &rest.pattern {
                rare.push(("patternProperties", Node::object([(&pattern.source, value.clone())])));
            }
            if rest.pattern.is_none() || style.provider != Provider::Mcp {
                others = value;
            }
        }
        form.push(("additionalProperties", others));
    }
}

impl Length {
    fn keywords(self, min: &'static str, max: &'static str) -> Keywords {
        let stated = [(self.min > 0).then_some((min, self.min)), self.max.map(|most| (max, most))];
        stated.into_iter().flatten().map(|(keyword, count)| (keyword, Node::of(count))).collect()
    }
}
