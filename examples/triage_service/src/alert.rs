//! What comes in. All of it is untrusted and may hold secrets, so it has no `Debug`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const MAX_ALERT_BYTES: usize = 1024 * 1024;
const MAX_NAME_BYTES: usize = 1024;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Alert {
    pub id: String,
    pub service: String,
    pub summary: String,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    #[serde(default)]
    pub logs: String,
}

/// Holds positions only, because `serde_json`'s own message quotes the input.
#[derive(Debug, thiserror::Error)]
pub enum BadAlert {
    #[error(
        "an alert is at most {MAX_ALERT_BYTES} bytes, and its `id` and `service` at most {MAX_NAME_BYTES}"
    )]
    TooLong,
    #[error(
        "line {line}, column {column}: expected UTF-8 JSON with the strings `id`, `service` and `summary`, \
         and optionally a string `logs` and an object of strings `labels`"
    )]
    Malformed { line: usize, column: usize },
}

impl Alert {
    pub fn parse(body: &[u8]) -> Result<Self, BadAlert> {
        if body.len() > MAX_ALERT_BYTES {
            return Err(BadAlert::TooLong);
        }
        let alert: Self = serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))
            .map_err(|error| BadAlert::Malformed { line: error.line(), column: error.column() })?;
        if alert.id.len().max(alert.service.len()) > MAX_NAME_BYTES {
            Err(BadAlert::TooLong)
        } else {
            Ok(alert)
        }
    }
}
