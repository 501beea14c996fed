//! Arguments that a schema asks to have repeated in HTTP headers.

use std::collections::BTreeSet;

use serde_json::Value;

pub(super) const KEYWORD: &str = "x-mcp-header";

/// The protocol has a client leave out a tool whose headers could not be sent, or could be mistaken for each other.
pub(super) fn are_valid(schema: &Value, seen: &mut BTreeSet<String>) -> bool {
    let is_token = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
    };
    let is_plain = matches!(schema["type"].as_str(), Some("string" | "integer" | "boolean"));
    let own = schema.get(KEYWORD).is_none_or(|name| {
        name.as_str().is_some_and(|name| is_plain && is_token(name) && seen.insert(name.to_ascii_lowercase()))
    });
    own && schema["properties"].as_object().into_iter().flatten().all(|(_, inner)| are_valid(inner, seen))
}
