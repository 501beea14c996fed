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

/// Such as `[lines 41-90 cut]`, `[lines 41-90: 50 items cut]` or `[512 bytes cut]`.
pub(super) fn holds_cut_notice(text: &str) -> bool {
    text.split('[').skip(1).filter_map(|rest| rest.split_once(" cut]")).any(|(inside, _)| {
        let is_count =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_digit() || "-:".contains(c));
        let is_unit =
            |word: &str| matches!(word.trim_end_matches('s'), "line" | "byte" | "item" | "member" | "key");
        inside.split(' ').any(is_count) && inside.split(' ').all(|word| is_count(word) || is_unit(word))
    })
}
