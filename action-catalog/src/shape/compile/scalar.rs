//! A schema with no union left in it: its types, and the values that it lists.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use serde_json::Value;

use super::keywords::{NOTHING_FITS, Parts};
use super::{Compiler, union};
use crate::ordered::Node;
use crate::path;
use crate::shape::check::check_free;
use crate::shape::{Format, Kind, MAX_EXACT, Pattern, Shape, format};

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];

/// Where `type` is missing, these keywords tell which was meant.
const HINTS: &[(&str, &[&str])] = &[
    ("string", &["minLength", "maxLength", "pattern", "format"]),
    ("number", &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
    ("array", &["items", "prefixItems", "minItems", "maxItems", "uniqueItems"]),
    (
        "object",
        &[
            "properties",
            "required",
            "additionalProperties",
            "unevaluatedProperties",
            "patternProperties",
            "propertyNames",
            "minProperties",
            "maxProperties",
        ],
    ),
];

impl<'a> Compiler<'a> {
    pub(super) fn plain(&mut self, parts: &Parts<'a>) -> Result<Shape, String> {
        let is_listed = parts.has_any(&["enum", "const"]);
        let types = match stated_types(parts)? {
            Some(types) => types,
            None if !self.is_declared => return Err("a value of any type cannot be checked".into()),
            None if is_listed => vec!["string", "number", "boolean", "null"],
            None => {
                let hinted = HINTS.iter().filter(|(_, keywords)| parts.has_any(keywords));
                let hinted: Vec<_> = hinted.map(|(name, _)| *name).collect();
                if hinted.is_empty() {
                    return self.free();
                }
                self.guesses += 1;
                hinted
            }
        };
        let mut options = Vec::new();
        for name in types {
            let kind = match name {
                "null" if !self.is_declared => Some(Kind::Null),
                _ if is_listed => self.listed(name, parts)?,
                _ => Some(self.typed(name, parts)?),
            };
            let rule = match &kind {
                Some(Kind::Null) => None,
                Some(Kind::Object(object)) if self.needs_free_json(object, parts) => {
                    Some("an empty object, because free JSON is not allowed here")
                }
                _ => parts.text("x-rule"),
            };
            options.extend(kind.map(|kind| Shape { rule: rule.map(Into::into), ..kind.into() }));
        }
        if options.is_empty() { Err(NOTHING_FITS.into()) } else { Ok(union::of(options)) }
    }

    fn free(&mut self) -> Result<Shape, String> {
        if self.is_free(None) {
            return Ok(Kind::Any.into());
        }
        Err(match path::written(&self.path).as_str() {
            "" => r#"its schema must have "type": "object""#.into(),
            place => format!(
                "a value of any type cannot be checked; give it a type, or allow free JSON in {place:?}"
            ),
        })
    }

    fn typed(&mut self, name: &str, parts: &Parts<'a>) -> Result<Kind, String> {
        Ok(match name {
            "null" => Kind::Null,
            "boolean" => Kind::Boolean,
            "number" if !parts.has_any(&["multipleOf"]) => self.number(parts)?,
            "number" | "integer" => self.integer(parts)?,
            "string" => Kind::Text {
                length: parts.length("minLength", "maxLength"),
                patterns: self.patterns_of(parts)?,
                format: self.text_format(parts)?,
            },
            "array" => self.list(parts)?,
            _ => Kind::Object(self.object(parts)?),
        })
    }

    /// The listed values of one type that meet every other keyword, if there are any.
    fn listed(&mut self, name: &str, parts: &Parts<'a>) -> Result<Option<Kind>, String> {
        let constants = parts.all("const").map(std::slice::from_ref);
        let mut lists = parts.all("enum").map(Node::items).chain(constants);
        if !self.is_declared {
            let names = lists.next().unwrap_or_default().iter().filter_map(Node::as_str).map(Into::into);
            let choice = (name == "string").then(|| Some(Kind::Choice(names.collect())));
            return choice.ok_or_else(|| "only strings can be listed as choices".into());
        }
        let settled = |node: &Node| {
            let mut value = node.scalar()?.clone();
            check_free(&mut value).is_ok().then_some(value)
        };
        let lists: Option<Vec<Vec<Value>>> = lists.map(|list| list.iter().map(settled).collect()).collect();
        let mut lists = lists.ok_or("only strings, exact numbers, booleans and null can be listed")?;
        if matches!(name, "array" | "object") {
            return Ok(None);
        }
        let (mut values, shape) = (lists.pop().unwrap_or_default(), Shape::from(self.typed(name, parts)?));
        values
            .retain_mut(|value| shape.check(value).is_ok() && lists.iter().all(|list| list.contains(value)));
        Ok((!values.is_empty()).then(|| match name {
            "null" => Kind::Null,
            "string" => Kind::Choice(values.iter().filter_map(Value::as_str).map(Into::into).collect()),
            _ => Kind::Literal(values),
        }))
    }

    fn patterns_of(&mut self, parts: &Parts<'a>) -> Result<Vec<Pattern>, String> {
        let mut sources: Vec<_> = parts.all("pattern").filter_map(Node::as_str).collect();
        sources.dedup();
        sources.into_iter().map(|source| self.pattern(source)).collect()
    }

    fn text_format(&self, parts: &Parts<'a>) -> Result<Option<Format>, String> {
        let Some(name) = parts.only("format")?.and_then(Node::as_str) else { return Ok(None) };
        let known = if self.is_declared { format::DECLARED } else { format::DERIVED };
        let found = known.iter().find(|format| format.name == name).copied();
        // A Rust type with a format of its own checks it in its `Deserialize`.
        let is_spelled_out = format::NAMES_OF_PATTERNS.contains(&name) && parts.has_any(&["pattern"]);
        let is_moot = !self.is_declared || format::WITHOUT_RULE.contains(&name) || is_spelled_out;
        let may_be_number = parts.all("type").all(|it| it.items().iter().any(is_numeric_type));
        let is_for_numbers = may_be_number && range_of(name).is_some();
        if found.is_some() || is_moot || is_for_numbers { Ok(found) } else { Err(unknown_format(name)) }
    }

    /// The range that `format` gives a number.
    fn format_range(&self, parts: &Parts<'a>) -> Result<Option<(f64, f64)>, String> {
        let Some(name) = parts.only("format")?.and_then(Node::as_str) else { return Ok(None) };
        let is_for_text = || {
            format::DECLARED.iter().any(|format| format.name == name) || format::WITHOUT_RULE.contains(&name)
        };
        match range_of(name) {
            // `schemars` states the range of the other integers itself.
            range if !self.is_declared => Ok(range.filter(|_| ["int32", "uint32", "float"].contains(&name))),
            None if !is_for_text() => Err(unknown_format(name)),
            range => Ok(range),
        }
    }

    fn integer(&self, parts: &Parts<'a>) -> Result<Kind, String> {
        let (widest, range) = (MAX_EXACT as f64, self.format_range(parts)?);
        let step = parts.only("multipleOf")?.and_then(Node::as_f64).unwrap_or(1.0);
        if step.fract() != 0.0 || !(1.0..=widest).contains(&step) {
            return Err("`multipleOf` can be enforced exactly only for a whole number above zero".into());
        }
        // The schema of a Rust type has always stated both ends.
        let always = (!self.is_declared).then_some(widest);
        let mins = [
            parts.highest("minimum").map(f64::ceil),
            parts.highest("exclusiveMinimum").map(|end| end.floor() + 1.0),
            range.map(|(min, _)| min),
            always.map(|end| -end),
        ];
        let maxes = [
            parts.lowest("maximum").map(f64::floor),
            parts.lowest("exclusiveMaximum").map(|end| end.ceil() - 1.0),
            range.map(|(_, max)| max),
            always,
        ];
        Ok(Kind::Integer {
            min: mins.into_iter().flatten().reduce(f64::max).map(|min| min.max(-widest) as i64),
            max: maxes.into_iter().flatten().reduce(f64::min).map(|max| max.min(widest) as i64),
            step: step as i64,
        })
    }

    fn number(&self, parts: &Parts<'a>) -> Result<Kind, String> {
        let (min, max, range) =
            (parts.highest("minimum"), parts.lowest("maximum"), self.format_range(parts)?);
        if !self.is_declared {
            let widest = if parts.text("format") == Some("float") { f32::MAX.into() } else { f64::MAX };
            let (min, max) = (Included(min.unwrap_or(-widest)), Included(max.unwrap_or(widest)));
            return Ok(Kind::Number { min, max, as_written: false });
        }
        if range.is_some() && parts.text("format").is_some_and(|name| name.contains("int")) {
            return self.integer(parts);
        }
        Ok(Kind::Number {
            min: tighter(min, parts.highest("exclusiveMinimum"), |closed, open| closed > open),
            max: tighter(max, parts.lowest("exclusiveMaximum"), |closed, open| closed < open),
            as_written: true,
        })
    }
}

fn tighter(closed: Option<f64>, open: Option<f64>, closed_wins: fn(f64, f64) -> bool) -> Bound<f64> {
    match (closed, open) {
        (Some(closed), open) if open.is_none_or(|open| closed_wins(closed, open)) => Included(closed),
        (_, open) => open.map_or(Unbounded, Excluded),
    }
}

fn is_numeric_type(name: &Node) -> bool {
    matches!(name.as_str(), Some("number" | "integer"))
}

fn unknown_format(name: &str) -> String {
    format!("the format {name:?} cannot be enforced")
}

/// The formats of numbers, as OpenAPI and `schemars` name them.
fn range_of(format: &str) -> Option<(f64, f64)> {
    let (is_signed, bits) = match format {
        "float" | "double" => return Some((f64::MIN, f64::MAX)),
        _ => (!format.starts_with('u'), format.strip_prefix('u').unwrap_or(format).strip_prefix("int")?),
    };
    let values = match bits {
        "8" | "16" | "32" => (1u64 << bits.parse::<u8>().ok()?) as f64,
        "" | "64" | "128" => f64::MAX,
        _ => return None,
    };
    Some(if is_signed { (-values / 2.0, values / 2.0 - 1.0) } else { (0.0, values - 1.0) })
}

/// The types that every part allows, in the order of the first. `None` if no part names any.
fn stated_types<'a>(parts: &Parts<'a>) -> Result<Option<Vec<&'a str>>, String> {
    let mut shared: Option<Vec<&str>> = None;
    for stated in parts.all("type") {
        let names: Vec<_> = stated.items().iter().chain([stated]).filter_map(Node::as_str).collect();
        if !names.iter().all(|name| TYPES.contains(name)) {
            return Err("a type is not one of JSON's".into());
        }
        let common = |name: &'a str| match name {
            _ if names.contains(&name) => Some(name),
            "number" | "integer" if names.contains(&"number") || names.contains(&"integer") => {
                Some("integer")
            }
            _ => None,
        };
        let mut kept = Vec::new();
        for name in shared.unwrap_or_else(|| names.clone()).into_iter().filter_map(common) {
            if !kept.contains(&name) {
                kept.push(name);
            }
        }
        shared = Some(kept);
    }
    Ok(shared)
}
