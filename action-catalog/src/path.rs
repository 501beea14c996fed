//! How an operator names a place in a call's arguments, such as `edits.path` or `labels.*`.
//!
//! Dots separate the steps, and a backslash makes the next character plain. A list has no step: a path reaches each
//! of its items.

use std::borrow::Cow;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Step<'a> {
    /// A field, or one key of a map.
    Name(Cow<'a, str>),
    /// `*`: every value of a map.
    Values,
    /// `@keys`: every key of a map.
    Keys,
}

/// The first step, and the path after it if there is more.
pub(crate) fn split(path: &str) -> (Step<'_>, Option<&str>) {
    let mut escaped = false;
    let dot = path.bytes().position(|byte| {
        let ends = byte == b'.' && !escaped;
        escaped = byte == b'\\' && !escaped;
        ends
    });
    let (first, rest) = dot.map_or((path, None), |dot| (&path[..dot], Some(&path[dot + 1..])));
    let step = match first {
        "*" => Step::Values,
        "@keys" => Step::Keys,
        _ if first.contains('\\') => Step::Name(unescaped(first).into()),
        _ => Step::Name(first.into()),
    };
    (step, rest)
}

pub(crate) fn steps(path: &str) -> impl Iterator<Item = Step<'_>> {
    std::iter::successors(Some(split(path)), |(_, rest)| rest.map(split)).map(|(step, _)| step)
}

/// The path that [`steps`] reads back.
pub(crate) fn written(steps: &[Step<'_>]) -> String {
    let spell = |step: &Step<'_>| match step {
        Step::Name(name) if name == "*" || name == "@keys" => format!("\\{name}"),
        Step::Name(name) => name.replace('\\', "\\\\").replace('.', "\\."),
        Step::Values => "*".into(),
        Step::Keys => "@keys".into(),
    };
    steps.iter().map(spell).collect::<Vec<_>>().join(".")
}

fn unescaped(text: &str) -> String {
    let mut chars = text.chars();
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c }))
        .collect()
}
