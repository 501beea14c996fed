//! Walks over a structured value's strings and keys.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem;

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

/// As deep as serde_json parses.
pub(crate) const MAX_DEPTH: usize = 128;

/// Builds no tree.
pub(crate) fn is_valid(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The bytes in all strings and keys, and one for each value. `None` if it is nested deeper than `depth`.
pub(crate) fn weigh(value: &Value, depth: usize) -> Option<usize> {
    let inner = |value| weigh(value, depth.checked_sub(1)?);
    let content = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(inner).sum::<Option<usize>>()?,
        Value::Object(members) => {
            members.iter().map(|(key, value)| Some(key.len() + inner(value)?)).sum::<Option<usize>>()?
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    };
    Some(content + 1)
}

/// Rewrites every string and key, and returns how many keys became equal to another.
pub(crate) fn rewrite(value: &mut Value, change: &mut impl FnMut(&str) -> Cow<'_, str>) -> usize {
    match value {
        Value::String(text) => {
            if let Cow::Owned(changed) = change(text) {
                *text = changed;
            }
            0
        }
        Value::Array(items) => items.iter_mut().map(|item| rewrite(item, change)).sum(),
        Value::Object(members) => {
            let inside: usize = members.values_mut().map(|value| rewrite(value, change)).sum();
            inside + rewrite_keys(members, change)
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}

/// The values of keys that become equal are gathered in an array. Renaming one instead would hide a key such as
/// `password` from the redactor, and dropping one would let a look-alike key erase the real value.
fn rewrite_keys(members: &mut Map<String, Value>, change: &mut impl FnMut(&str) -> Cow<'_, str>) -> usize {
    let keys: Vec<Cow<'_, str>> = members.keys().map(|key| change(key)).collect();
    if keys.iter().all(|key| matches!(key, Cow::Borrowed(_))) {
        return 0;
    }
    let keys: Vec<String> = keys.into_iter().map(Cow::into_owned).collect();
    let count = keys.len();
    let mut repeats: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for (key, value) in keys.into_iter().zip(mem::take(members).into_values()) {
        if members.contains_key(&key) {
            repeats.entry(key).or_default().push(value);
        } else {
            members.insert(key, value);
        }
    }
    for (key, later) in repeats {
        if let Some(first) = members.get_mut(&key) {
            *first = [first.take()].into_iter().chain(later).collect();
        }
    }
    count - members.len()
}
