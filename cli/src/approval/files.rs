//! The files that these commands read.

use std::path::Path;

use serde::de::DeserializeOwned;
use stanchion_approval::Envelope;

use super::Gate;
use crate::failure::Failure;
use crate::{input, settings};

const MAX_FILE_BYTES: u64 = 16 << 20;

/// An envelope that does not parse is a refusal, as a changed one is. An unreadable file is an error.
pub(super) fn envelope(path: Option<&Path>) -> Result<Envelope, Failure> {
    let text = input::read_text(path, MAX_FILE_BYTES)?;
    text.parse().map_err(|cause| Failure::refused(format!("{}: {cause}", input::name(path).display())))
}

/// An argument of hex digits is an id, unless there is a file of that name.
pub(super) fn as_id(argument: Option<&Path>) -> Option<&str> {
    let text = argument.filter(|path| !path.exists())?.to_str()?;
    text.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(text)
}

/// The envelope in a file, or the one that the ledger holds under an id.
pub(super) fn envelope_or_id(argument: Option<&Path>, gate: &Gate) -> Result<Envelope, Failure> {
    as_id(argument).map_or_else(|| envelope(argument), |id| stored(id, gate))
}

pub(super) fn stored(id: &str, gate: &Gate) -> Result<Envelope, Failure> {
    Ok(gate.case(gate.resolve(id)?)?.envelope().clone())
}

pub(super) fn toml_or_json<T: DeserializeOwned>(path: Option<&Path>) -> Result<T, Failure> {
    let (text, name) = (input::read_text(path, MAX_FILE_BYTES)?, input::name(path));
    if !text.trim_start().starts_with('{') {
        return settings::from_toml(name, &text);
    }
    // A parser's message can quote the evidence, which has not been redacted yet.
    let redacted = |error: serde_json::Error| {
        stanchion_redact::Redactor::default().redact(&error.to_string()).into_owned()
    };
    serde_json::from_str(&text).map_err(|error| Failure::in_file(name, redacted(error)))
}

pub(super) fn text(path: &Path) -> Result<String, Failure> {
    input::read_text(Some(path), MAX_FILE_BYTES)
}
