//! A target made from a call's arguments.
//!
//! [`Target`] encodes each segment, so no argument adds one or acts as a pattern there. But the tool gets the argument
//! itself, and may read `logs/../secrets` or `web-*` as something that the target does not name. So those are refused.

use std::borrow::Cow;

use serde_json::Value;

use crate::path::{self, Step};
use crate::shape::{Kind, Shape};
use crate::{ParseError, ParseErrorKind, Target};

pub(super) struct Template(Vec<Segment>);

enum Segment {
    Fixed(String),
    Argument { path: Vec<String>, spread: Spread },
}

#[derive(Clone, Copy, PartialEq)]
enum Spread {
    No,
    Relative,
    Absolute,
}

impl Template {
    /// Also makes each argument that it names required: a tool's own default would be a target that nobody saw.
    pub(super) fn new(template: &str, arguments: &mut Shape) -> Result<Self, String> {
        let (mut segments, mut rest) = (Vec::new(), Some(template));
        while let Some(text) = rest {
            let name_ends = if text.starts_with('{') { text.find('}').unwrap_or(0) } else { 0 };
            let slash = text[name_ends..].find('/').map(|at| name_ends + at);
            rest = slash.map(|slash| &text[slash + 1..]);
            let segment = Segment::new(&text[..slash.unwrap_or(text.len())], rest.is_none(), arguments);
            segments.push(segment.map_err(|problem| format!("its target {template:?} {problem}"))?);
        }
        Ok(Self(segments))
    }

    /// `arguments` fit the shape that [`new`](Self::new) was given.
    pub(super) fn fill(&self, arguments: &Value) -> Result<Target, ParseError> {
        let mut target = Target::with_room();
        for segment in &self.0 {
            match segment {
                Segment::Fixed(text) => target.push(text),
                Segment::Argument { path, spread } => {
                    let text = match path.iter().fold(arguments, |value, name| &value[name]) {
                        Value::String(text) => Cow::Borrowed(text.as_str()),
                        other => Cow::Owned(other.to_string()),
                    };
                    let text = spread.admit(&text).ok_or_else(|| spread.refusal().inside(path.join(".")))?;
                    match spread {
                        Spread::No => target.push(text),
                        _ => text.split('/').for_each(|part| target.push(part)),
                    }
                }
            }
        }
        Ok(target)
    }
}

impl Segment {
    fn new(text: &str, is_last: bool, arguments: &mut Shape) -> Result<Self, &'static str> {
        let Some(name) = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')) else {
            let is_plain = !text.contains(['{', '}']) && Spread::No.admit(text).is_some();
            let problem = "has a segment that is neither a plain name nor one whole `{argument}`";
            return is_plain.then(|| Self::Fixed(text.into())).ok_or(problem);
        };
        let (name, spread) = match name.strip_suffix("...").map(|name| (name, name.strip_prefix('/'))) {
            Some(_) if !is_last => return Err("can have a path only as its last segment"),
            Some((_, Some(name))) => (name, Spread::Absolute),
            Some((name, None)) => (name, Spread::Relative),
            None => (name, Spread::No),
        };
        let (mut shape, mut path) = (arguments, Vec::new());
        for step in path::steps(name) {
            let field = match (step, &mut shape.kind) {
                (Step::Name(name), Kind::Object(object)) => {
                    object.fields.iter_mut().find(|it| it.name == name)
                }
                _ => None,
            };
            let field = field.ok_or("names an argument that the schema does not have")?;
            field.required = true;
            path.push(field.name.clone());
            shape = &mut field.shape;
            refuse_null(shape);
        }
        let mut is_scalar = true;
        shape.walk(0, &mut |it, _| {
            is_scalar &= !matches!(it.kind, Kind::Null | Kind::List { .. } | Kind::Object(_) | Kind::Any);
        });
        let problem = "names an argument that is not a string, a number or a boolean";
        is_scalar.then_some(Self::Argument { path, spread }).ok_or(problem)
    }
}

fn refuse_null(shape: &mut Shape) {
    if let Kind::AnyOf(options) = &mut shape.kind {
        options.iter_mut().for_each(refuse_null);
        options.retain(|option| !matches!(option.kind, Kind::Null));
        if let [only] = options.as_slice() {
            let description = format!("{} {}", shape.description, only.description).trim().into();
            *shape = Shape { description, ..only.clone() };
        }
    }
}

impl Spread {
    /// The text that goes into the target.
    fn admit(self, text: &str) -> Option<&str> {
        let is_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        if self != Self::Absolute && !text.is_empty() && text.bytes().all(is_name) {
            return Some(text);
        }
        let relative = text.strip_prefix('/');
        let (kept, parts) = match self {
            Self::No => (text, relative.filter(|rest| !rest.is_empty()).unwrap_or(text)),
            Self::Relative => (text, text),
            Self::Absolute => (relative?, relative?),
        };
        // A tool that takes a URL decodes these before it resolves the path.
        let decoded = parts.to_ascii_lowercase().replace("%2e", ".").replace("%2f", "/").replace("%5c", "/");
        let may_be_empty = self == Self::No && (text == "/" || text.contains("://"));
        let is_part =
            |part: &str| !matches!(part.trim(), "." | "..") && (may_be_empty || !part.trim().is_empty());
        let is_safe =
            decoded.split(['/', '\\']).all(is_part) && !text.contains(|c: char| c == '*' || c.is_control());
        is_safe.then_some(kept)
    }

    #[cold]
    fn refusal(self) -> ParseError {
        let wanted = match self {
            Self::No => "one name",
            Self::Relative => "a path that does not begin with `/`",
            Self::Absolute => "a path that begins with `/`",
        };
        let advice = format_args!(
            "expected {wanted}, with no `*` or control character, and no part that is empty, `.` or `..`"
        );
        ParseError::new(ParseErrorKind::InvalidValue, advice)
    }
}
