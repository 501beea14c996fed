//! How two lock files differ, for a person to read. Each value is on one line, with the path that leads to it.

use std::collections::BTreeSet;

use serde_json::Value;
use stanchion_gateway::{Definition, Lock};

pub(super) fn describe(old: &Lock, new: &Lock) -> String {
    let names: BTreeSet<_> = old.tools().chain(new.tools()).map(|(server, name, _)| (server, name)).collect();
    let mut lines = Vec::new();
    for (server, name) in names {
        let (was, is) = (old.get(server, name), new.get(server, name));
        let word = match (was, is) {
            _ if was == is => continue,
            (None, _) => "new",
            (_, None) => "removed",
            _ => "changed",
        };
        lines.push(format!("{word}: {name} of {server}"));
        let (before, after) = (values(was.filter(|_| is.is_some())), values(is));
        let mut signed: Vec<_> = before.difference(&after).map(|(path, value)| (path, '-', value)).collect();
        signed.extend(after.difference(&before).map(|(path, value)| (path, '+', value)));
        signed.sort_by_key(|(path, ..)| *path);
        if signed.is_empty() && is.is_some() {
            lines.push("  only in the order of its keys, or in a part that is masked".into());
        }
        lines.extend(signed.into_iter().map(|(path, sign, value)| format!("  {sign} {path}: {value}")));
    }
    lines.iter().map(|line| spelled_out(line) + "\n").collect()
}

fn values(definition: Option<&Definition>) -> BTreeSet<(String, String)> {
    fn walk(path: &str, value: &Value, found: &mut BTreeSet<(String, String)>) {
        match value.as_object().filter(|members| !members.is_empty()) {
            Some(members) => members.iter().for_each(|(key, it)| walk(&format!("{path}.{key}"), it, found)),
            None => _ = found.insert((path.strip_prefix('.').unwrap_or(path).to_owned(), value.to_string())),
        }
    }
    let mut found = BTreeSet::new();
    definition.iter().for_each(|it| walk("", &it.json().clone().into(), &mut found));
    found
}

/// Instructions can hide in characters that a terminal does not draw.
fn spelled_out(line: &str) -> String {
    line.chars()
        .map(|c| if "\"'\\".contains(c) { c.to_string() } else { c.escape_debug().to_string() })
        .collect()
}
