//! Trusted text with named slots.

use std::str::FromStr;
use std::sync::Arc;

use crate::error::TemplateError;

/// Trusted text with named slots, parsed once. Values are never parsed, so nothing in one is expanded.
///
/// | Syntax | Meaning |
/// |---|---|
/// | `{{name}}`, `{{name:line}}` | Untrusted, kept on one line |
/// | `{{name:block}}` | Untrusted, between the markers, on lines of its own |
/// | `{{name:bare}}` | Untrusted, any number of lines, with no fence |
/// | `{{name:trusted}}` | Inserted as it is: not redacted, escaped or cut |
/// | `{{@open}}`, `{{@close}}` | The markers with this prompt's id, for instructions that name them |
/// | `{{{{` | Two literal braces |
#[derive(Debug, Clone)]
pub struct Template {
    pub(crate) parts: Arc<[Part]>,
}

#[derive(Debug)]
pub(crate) enum Part {
    Literal(String),
    Open,
    Close,
    Trusted(String),
    Slot(String, Shape),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Line,
    Block,
    Bare,
}

impl Template {
    /// Parses a template. Pass only text that the program or its operator wrote.
    pub fn parse(source: &str) -> Result<Self, TemplateError> {
        let mut parts = Vec::new();
        let mut rest = source;
        while let Some((literal, after)) = rest.split_once("{{") {
            let offset = source.len() - rest.len() + literal.len();
            push_literal(&mut parts, literal);
            if let Some(after) = after.strip_prefix("{{") {
                push_literal(&mut parts, "{{");
                rest = after;
            } else {
                let (slot, after) = after.split_once("}}").ok_or(TemplateError::Unclosed { offset })?;
                push(&mut parts, parse_slot(slot.trim(), offset)?);
                rest = after;
            }
        }
        push_literal(&mut parts, rest);
        Ok(Self { parts: parts.into() })
    }

    /// The names of the slots, in order. A name that is used twice comes twice.
    pub fn slots(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Slot(name, _) | Part::Trusted(name) => Some(name.as_str()),
            Part::Literal(_) | Part::Open | Part::Close => None,
        })
    }

    pub(crate) fn single_block(name: &str) -> Self {
        Self { parts: Arc::new([Part::Slot(name.to_owned(), Shape::Block)]) }
    }
}

impl FromStr for Template {
    type Err = TemplateError;

    fn from_str(source: &str) -> Result<Self, TemplateError> {
        Self::parse(source)
    }
}

fn parse_slot(slot: &str, offset: usize) -> Result<Part, TemplateError> {
    match slot {
        "@open" => return Ok(Part::Open),
        "@close" => return Ok(Part::Close),
        _ => {}
    }
    let (name, kind) = slot.split_once(':').unwrap_or((slot, "line"));
    let name = name.trim().to_owned();
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
        return Err(TemplateError::BadName { offset });
    }
    match kind.trim() {
        "line" => Ok(Part::Slot(name, Shape::Line)),
        "block" => Ok(Part::Slot(name, Shape::Block)),
        "bare" => Ok(Part::Slot(name, Shape::Bare)),
        "trusted" => Ok(Part::Trusted(name)),
        _ => Err(TemplateError::UnknownKind { offset }),
    }
}

fn push_literal(parts: &mut Vec<Part>, literal: &str) {
    if !literal.is_empty() {
        push(parts, Part::Literal(literal.to_owned()));
    }
}

/// Adds a line break where a block's marker would otherwise share its line.
fn push(parts: &mut Vec<Part>, next: Part) {
    let shares_a_line = match (parts.last(), &next) {
        (None, _) => false,
        (Some(Part::Literal(text)), Part::Slot(_, Shape::Block)) => !text.ends_with('\n'),
        (Some(Part::Slot(_, Shape::Block)), Part::Literal(text)) => {
            !text.starts_with('\n') && !text.starts_with("\r\n")
        }
        (Some(Part::Slot(_, Shape::Block)), _) | (_, Part::Slot(_, Shape::Block)) => true,
        _ => false,
    };
    if shares_a_line {
        parts.push(Part::Literal("\n".to_owned()));
    }
    parts.push(next);
}
