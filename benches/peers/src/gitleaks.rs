//! The gitleaks rules, read without the redactor's own importer.

#[path = "../../../redact/tests/api/gitleaks_oracle.rs"]
mod oracle;

pub(crate) use oracle::plain_loop;

use crate::Result;

/// The id and the regex of each rule that has one.
pub fn rules(config: &str) -> Result<Vec<(String, String)>> {
    let config: toml::Table = config.parse()?;
    let text = |rule: &toml::Value, key: &str| Some(rule.get(key)?.as_str()?.to_owned());
    let rules = config.get("rules").and_then(toml::Value::as_array).ok_or("no rules")?;
    Ok(rules.iter().filter_map(|rule| text(rule, "id").zip(text(rule, "regex"))).collect())
}
