//! Reads the keys of a gitleaks configuration as gitleaks does: in any letter case, and with one string for a list.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

const TOP: &[&str] = &["title", "description", "minversion", "extend", "rules", "allowlist", "allowlists"];
#[rustfmt::skip]
const RULE: &[&str] = &[
    "id", "description", "tags", "regex", "secretgroup", "entropy", "keywords", "path", "allowlist", "allowlists",
    "required", "skipreport",
];
const ALLOWLIST: &[&str] =
    &["description", "condition", "regexes", "regextarget", "stopwords", "paths", "commits", "targetrules"];
const LISTS: &[&str] = &["keywords", "regexes", "stopwords", "paths", "commits", "targetrules"];

/// Puts each key in lower case, and returns those that gitleaks would not know either.
pub(super) fn normalise(file: &mut DeTable<'_>) -> Vec<Spanned<String>> {
    let mut unknown = Vec::new();
    table(file, TOP, &mut unknown);
    unknown
}

fn table(own: &mut DeTable<'_>, known: &[&str], unknown: &mut Vec<Spanned<String>>) {
    for (key, mut value) in std::mem::take(own) {
        let name = key.get_ref().to_lowercase();
        if !known.contains(&name.as_str()) || own.contains_key(name.as_str()) {
            unknown.push(Spanned::new(key.span(), key.get_ref().to_string()));
            continue;
        }
        match name.as_str() {
            "rules" => tables(value.get_mut(), RULE, unknown),
            "allowlist" | "allowlists" => tables(value.get_mut(), ALLOWLIST, unknown),
            name if LISTS.contains(&name) && value.get_ref().is_str() => {
                value = Spanned::new(value.span(), DeValue::Array([value].into_iter().collect()));
            }
            _ => {}
        }
        own.insert(Spanned::new(key.span(), name.into()), value);
    }
}

fn tables(value: &mut DeValue<'_>, known: &[&str], unknown: &mut Vec<Spanned<String>>) {
    match value {
        DeValue::Table(own) => table(own, known, unknown),
        DeValue::Array(items) => items.iter_mut().for_each(|item| tables(item.get_mut(), known, unknown)),
        _ => {}
    }
}
