//! Signs that an argument was copied from a result that the gateway had changed.

use serde_json::Value;

/// Whether any string or key, at any depth, passes the test.
pub(super) fn any_text(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| any_text(item, test)),
        Value::Object(members) => members.iter().any(|(key, member)| test(key) || any_text(member, test)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

pub(super) fn holds_cut_notice(text: &str) -> bool {
    let has_lines = text.trim_end().contains('\n');
    holds_long_notice(text) || text.lines().any(|line| is_short_notice(line, has_lines))
}

/// A line that is only `[41-90]` or `[41]`, as folding writes it when room is short. In JSON Lines it is quoted.
/// With no other line, `[41]` is a JSON array.
fn is_short_notice(line: &str, has_others: bool) -> bool {
    let Some(span) = line.trim_matches('"').strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
        return false;
    };
    let line_number = |digits: &str| digits.parse::<u64>().ok().filter(|&number| number > 0);
    match span.split_once('-') {
        Some((first, last)) => {
            line_number(first).zip(line_number(last)).is_some_and(|(first, last)| first < last)
        }
        None => has_others && line_number(span).is_some(),
    }
}

/// Such as `[lines 41-90 cut]`, `[lines 41-90: 50 items cut]` or `[512 bytes cut]`.
fn holds_long_notice(text: &str) -> bool {
    text.split('[').skip(1).filter_map(|rest| rest.split_once(" cut]")).any(|(inside, _)| {
        let is_count =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_digit() || "-:".contains(c));
        let is_unit =
            |word: &str| matches!(word.trim_end_matches('s'), "line" | "byte" | "item" | "member" | "key");
        inside.split(' ').any(is_count) && inside.split(' ').all(|word| is_count(word) || is_unit(word))
    })
}
