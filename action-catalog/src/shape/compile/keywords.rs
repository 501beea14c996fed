//! Which keywords there are, and how to read one from several schemas at once.

use crate::ordered::Node;
use crate::shape::Length;

pub(super) const NOTHING_FITS: &str = "no value fits its schema";

/// What a keyword's own value must be.
type Form = (&'static str, fn(&Node) -> bool);

const ANYTHING: Form = ("anything", |_| true);
const TEXT: Form = ("a string", |it| it.as_str().is_some());
const FLAG: Form = ("true or false", |it| it.as_bool().is_some());
const NUMBER: Form = ("a number", |it| it.as_f64().is_some());
const COUNT: Form = ("a whole number", |it| it.as_f64().is_some_and(|it| it >= 0.0 && it.fract() == 0.0));
const LIST: Form = ("a list that is not empty", |it| !it.items().is_empty());
const NAMES: Form = (
    "a list of strings",
    |it| matches!(it, Node::List(items) if items.iter().all(|it| it.as_str().is_some())),
);
const TYPES: Form = ("a string or a list of them", |it| TEXT.1(it) || NAMES.1(it));
const OBJECT: Form = ("an object", |it| matches!(it, Node::Object(_)));
const SCHEMA: Form = ("one schema", |it| OBJECT.1(it) || FLAG.1(it));
const SCHEMAS: Form = ("a schema or a list of them", |it| SCHEMA.1(it) || LIST.1(it));

const ENFORCED: &[(&str, Form)] = &[
    ("type", TYPES),
    ("enum", LIST),
    ("const", ANYTHING),
    ("anyOf", LIST),
    ("oneOf", LIST),
    ("minimum", NUMBER),
    ("maximum", NUMBER),
    ("minLength", COUNT),
    ("maxLength", COUNT),
    ("pattern", TEXT),
    ("format", TEXT),
    ("items", SCHEMAS),
    ("minItems", COUNT),
    ("maxItems", COUNT),
    ("properties", OBJECT),
    ("required", NAMES),
    ("additionalProperties", SCHEMA),
    ("unevaluatedProperties", SCHEMA),
    ("patternProperties", OBJECT),
    ("propertyNames", SCHEMA),
    ("minProperties", COUNT),
    ("maxProperties", COUNT),
];

/// A Rust type has these when it is recursive, or a set, whose order would change between signing and running.
const ONLY_DECLARED: &[(&str, Form)] = &[
    ("$ref", TEXT),
    ("$defs", OBJECT),
    ("definitions", OBJECT),
    ("allOf", LIST),
    ("nullable", FLAG),
    ("exclusiveMinimum", NUMBER),
    ("exclusiveMaximum", NUMBER),
    ("multipleOf", NUMBER),
    ("uniqueItems", FLAG),
    ("prefixItems", LIST),
];

/// These limit nothing.
const ANNOTATIONS: &[&str] = &[
    "$schema",
    "$comment",
    "title",
    "description",
    "default",
    "example",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "discriminator",
    "contentEncoding",
    "contentMediaType",
];

pub(super) fn check(schema: &Node, is_declared: bool, is_root: bool) -> Result<(), String> {
    for (keyword, value) in schema.members() {
        let known = ENFORCED.iter().chain(if is_declared { ONLY_DECLARED } else { &[] });
        match (known.into_iter().find(|(name, _)| name == keyword), keyword.as_str()) {
            (Some((_, (form, fits))), _) if is_declared && !fits(value) => {
                return Err(format!("`{keyword}` must be {form}"));
            }
            (Some(_), _) => {}
            (None, "$id") if is_root => {}
            (None, note) if ANNOTATIONS.contains(&note) || note.starts_with("x-") => {}
            (None, "$ref" | "$defs") => return Err("a recursive type has no fixed depth".into()),
            (None, other) => {
                return Err(format!("the schema keyword `{}` is not supported", other.escape_debug()));
            }
        }
    }
    let limits = |(keyword, value): &&(String, Node)| {
        keyword != "format"
            && value.as_bool() != Some(false)
            && ENFORCED.iter().any(|(name, _)| name == keyword)
    };
    let is_union = schema.get("anyOf").or(schema.get("oneOf")).is_some();
    if !is_declared && is_union && schema.members().iter().filter(limits).count() > 1 {
        return Err("a flattened or constrained enum is not supported".into());
    }
    Ok(())
}

/// `false` or `{"not": {}}`, which is how Zod writes "left out" in a union.
pub(super) fn admits_nothing(schema: &Node) -> bool {
    let is_negation =
        matches!(schema.members(), [(keyword, inner)] if keyword == "not" && admits_anything(inner));
    is_negation || schema.as_bool() == Some(false)
}

/// `true` or `{}`.
pub(super) fn admits_anything(schema: &Node) -> bool {
    schema.as_bool() == Some(true) || matches!(schema, Node::Object(keywords) if keywords.is_empty())
}

/// What one use of a schema costs, without the schemas inside it.
pub(super) fn size(schema: &Node) -> usize {
    let text = |node: &Node| node.as_str().map_or(0, |text| text.len() / 256);
    let own = |(_, value): &(String, Node)| {
        let items = value.items().iter().map(|item| 1 + text(item));
        1 + text(value)
            + items.chain(value.members().iter().map(|(name, _)| 1 + name.len() / 256)).sum::<usize>()
    };
    schema.members().iter().map(own).sum()
}

/// Schemas that all apply to one value.
#[derive(Clone, Default)]
pub(super) struct Parts<'a>(pub(super) Vec<&'a Node>);

impl<'a> Parts<'a> {
    pub(super) fn all(&self, keyword: &'static str) -> impl Iterator<Item = &'a Node> {
        self.0.iter().filter_map(move |part| part.get(keyword))
    }

    pub(super) fn has_any(&self, keywords: &[&'static str]) -> bool {
        keywords.iter().any(|keyword| self.all(keyword).next().is_some())
    }

    /// The outermost.
    pub(super) fn text(&self, keyword: &'static str) -> Option<&'a str> {
        self.all(keyword).find_map(Node::as_str)
    }

    /// For a keyword of which a shape holds only one.
    pub(super) fn only(&self, keyword: &'static str) -> Result<Option<&'a Node>, String> {
        let first = self.all(keyword).next();
        if self.all(keyword).all(|other| Some(other) == first) {
            Ok(first)
        } else {
            Err(format!("two different values of `{keyword}` apply to it"))
        }
    }

    pub(super) fn highest(&self, keyword: &'static str) -> Option<f64> {
        self.all(keyword).filter_map(Node::as_f64).reduce(f64::max)
    }

    pub(super) fn lowest(&self, keyword: &'static str) -> Option<f64> {
        self.all(keyword).filter_map(Node::as_f64).reduce(f64::min)
    }

    pub(super) fn length(&self, min: &'static str, max: &'static str) -> Length {
        Length { min: self.highest(min).unwrap_or(0.0) as u64, max: self.lowest(max).map(|max| max as u64) }
    }
}
