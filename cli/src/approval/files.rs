//! The files that these commands read.

use std::path::Path;

use serde::de::DeserializeOwned;
use stanchion_approval::{Envelope, Error, Refusal};

use super::Gate;
use crate::failure::Failure;
use crate::{input, settings};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// A shorter name, such as `a` or `2026`, could begin an id by chance.
const MIN_ID_LIKE_NAME: usize = 6;

/// An envelope that does not parse is a refusal, as a changed one is. An unreadable file is an error.
pub(super) fn envelope(path: Option<&Path>) -> Result<Envelope, Failure> {
    let text = input::read_text(path, MAX_FILE_BYTES)?;
    text.parse().map_err(|cause| Failure::refused(format!("{}: {cause}", input::name(path).display())))
}

/// The argument, if it could be an id or the beginning of one.
pub(super) fn as_id(argument: Option<&Path>) -> Option<&str> {
    let text = argument?.to_str()?;
    let is_hex = text.len() <= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hex && (text.len() >= MIN_ID_LIKE_NAME || !Path::new(text).exists())).then_some(text)
}

/// The envelope in a file, or the one that the ledger holds under an id.
///
/// If the argument names both, they must agree. An agent could have left a file in the working folder under the id
/// that a person is about to show, claim or revoke.
pub(super) fn envelope_or_id(argument: Option<&Path>, gate: &Gate) -> Result<Envelope, Failure> {
    let Some(id) = as_id(argument) else { return envelope(argument) };
    if !Path::new(id).exists() {
        return stored(id, gate);
    }
    let in_file = envelope(argument)?;
    match gate.resolve(id).and_then(|id| gate.case(id)) {
        Ok(case) if case.envelope().digest() != in_file.digest() => Err(Failure::error(format!(
            "{id} is an id in the ledger, and also a file that holds something else; move the file, or write ./{id}"
        ))),
        Ok(_) | Err(Error::Refused(Refusal::NotFound)) => Ok(in_file),
        Err(error) => Err(error.into()),
    }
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
