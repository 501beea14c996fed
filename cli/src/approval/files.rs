//! The files that these commands read.

use std::path::Path;

use stanchion_approval::{Approvers, Envelope, Plan};

use crate::failure::Failure;
use crate::input;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// An envelope that does not parse is a refusal, as a changed one is. An unreadable file is an error.
pub(super) fn envelope(path: Option<&Path>) -> Result<Envelope, Failure> {
    let text = input::read_text(path, MAX_FILE_BYTES)?;
    text.parse().map_err(|cause| Failure::refused(format!("{}: {cause}", input::name(path).display())))
}

pub(super) fn approvers(path: &Path) -> Result<Approvers, Failure> {
    Approvers::from_allowed_signers(&text(path)?).map_err(|cause| Failure::in_file(path, cause))
}

pub(super) fn plan(path: &Path) -> Result<Plan, Failure> {
    let text = text(path)?;
    let plan = if text.trim_start().starts_with('{') {
        serde_json::from_str(&text).map_err(|error| error.to_string())
    } else {
        toml::from_str(&text).map_err(|error| {
            let line =
                error.span().and_then(|span| text.get(..span.start)).map_or(1, |it| it.split('\n').count());
            format!("{} at line {line}", error.message())
        })
    };
    // A parser's message can quote the evidence, which has not been redacted yet.
    plan.map_err(|cause| Failure::in_file(path, stanchion_redact::Redactor::default().redact(&cause)))
}

pub(super) fn text(path: &Path) -> Result<String, Failure> {
    input::read_text(Some(path), MAX_FILE_BYTES)
}
