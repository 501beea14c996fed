//! A target made from a call's arguments.
//!
//! [`Target`] encodes each segment, so no argument adds one or acts as a pattern there. But the tool gets the argument
//! itself, and may read `logs/../secrets`, `web-*`, `web,db` or `--all` as something that the target does not name. So
//! those are refused.

use std::borrow::Cow;

use serde_json::Value;

use crate::path::{self, Step};
use crate::shape::{Kind, Shape, has_authority};
use crate::{ParseError, ParseErrorKind, Target};

/// To some tool, each of these makes a pattern, a list or a substitution. So does `*`, which is never allowed.
const SPECIAL: &str = "?[]{}|,;$`";

pub(super) struct Template(Vec<Segment>);

enum Segment {
    Fixed(String),
    /// `is_literal` is the operator's word that the tool gives no character a meaning.
    Argument {
        path: Vec<String>,
        spread: Spread,
        is_literal: bool,
    },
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
                &Segment::Argument { ref path, spread, is_literal } => {
                    let (text, is_literal) = match path.iter().fold(arguments, |value, name| &value[name]) {
                        Value::String(text) => (Cow::Borrowed(text.as_str()), is_literal),
                        other => (Cow::Owned(other.to_string()), true),
                    };
                    let refuse = || spread.refusal(is_literal).inside(path.join("."));
                    let text = spread.admit(&text, is_literal).ok_or_else(refuse)?;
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
            let is_plain = !text.contains(['{', '}']) && Spread::No.admit(text, true).is_some();
            let problem = "has a segment that is neither a plain name nor one whole `{argument}`";
            return is_plain.then(|| Self::Fixed(text.into())).ok_or(problem);
        };
        let (name, is_literal) = name.strip_suffix(":literal").map_or((name, false), |name| (name, true));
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
        is_scalar.then_some(Self::Argument { path, spread, is_literal }).ok_or(problem)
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
    fn admit(self, text: &str, is_literal: bool) -> Option<&str> {
        let is_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        let is_plain = text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.bytes().all(is_name);
        if is_plain && self != Self::Absolute {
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
        let is_url = self == Self::No && has_authority(text);
        let may_be_empty = is_url || (self == Self::No && text == "/");
        let is_part = |part: &str| !is_dots(part) && (may_be_empty || !part.trim().is_empty());
        let is_safe = decoded.split(['/', '\\']).all(is_part)
            && !text.contains(|c: char| c == '*' || c.is_control())
            && !(self == Self::Relative && has_own_root(text));
        (is_safe && (is_literal || !is_special(text, is_url))).then_some(kept)
    }

    #[cold]
    fn refusal(self, is_literal: bool) -> ParseError {
        let wanted = match self {
            Self::No => "one name",
            Self::Relative => "a path that does not begin with `/` or have a `:` in its first part",
            Self::Absolute => "a path that begins with `/`",
        };
        let special =
            if is_literal { String::new() } else { format!("no `-` or `~` in front, none of {SPECIAL}, ") };
        let advice = format_args!(
            "expected {wanted}, with {special}no `*` or control character, and no part that is empty, `.` or `..`"
        );
        ParseError::new(ParseErrorKind::InvalidValue, advice)
    }
}

/// Windows drops the dots and spaces that end a name, and a URL's path or part ends at one of `?#;`.
fn is_dots(part: &str) -> bool {
    let name = part.split(['?', '#', ';']).next().unwrap_or(part);
    name.contains('.') && name.chars().all(|c| c == '.' || c.is_whitespace())
}

/// A drive, a URL's scheme, or Git's `:/` for the top of a repository.
fn has_own_root(path: &str) -> bool {
    path.split('/').next().is_some_and(|first| first.contains(':'))
}

/// In front, `-` makes an option and `~` a home folder.
fn is_special(text: &str, is_url: bool) -> bool {
    text.trim_start().starts_with(['-', '~'])
        || text.contains(|c| SPECIAL.contains(c) && !(is_url && c == '?'))
}
