//! Changes the strings and keys of JSON, as they read and not as they are escaped.

use std::borrow::Cow;

use serde_json::Value;

/// What is not a string is changed as plain text, so a line that is no JSON is covered too.
pub(super) fn rewrite_text(json: &str, mut change: impl FnMut(&str) -> Cow<'_, str>) -> String {
    let mut out = String::with_capacity(json.len());
    for mut rest in json.split_inclusive('\n') {
        while let Some((before, quoted, after)) = next_string(rest) {
            out.push_str(&change(before));
            match serde_json::from_str::<String>(quoted).as_deref().map(&mut change) {
                Ok(Cow::Borrowed(_)) => out.push_str(quoted),
                Ok(Cow::Owned(changed)) => out.push_str(&Value::String(changed).to_string()),
                Err(_) => out.push_str(&change(quoted)),
            }
            rest = after;
        }
        out.push_str(&change(rest));
    }
    out
}

fn next_string(line: &str) -> Option<(&str, &str, &str)> {
    let (start, mut is_escaped) = (line.find('"')?, true);
    let len = line[start..].bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })?;
    Some((&line[..start], &line[start..=start + len], &line[start + len + 1..]))
}

pub(super) fn rewrite_value(value: &mut Value, change: &mut impl FnMut(&str) -> Cow<'_, str>) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => *text = change(text).into_owned(),
            Value::Array(items) => pending.extend(items.iter_mut().rev()),
            Value::Object(members) => {
                for (key, member) in std::mem::take(members) {
                    // Two keys that were masked are equal now. As the redactor does, number the later one.
                    let (key, number) = (change(&key).into_owned(), members.len() + 1);
                    let mut names =
                        std::iter::once(key.clone()).chain((number..).map(|n| format!("{key} ({n})")));
                    members
                        .insert(names.find(|name| !members.contains_key(name)).unwrap_or_default(), member);
                }
                pending.extend(members.values_mut().rev());
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}
