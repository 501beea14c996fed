//! Removes invisible text and secrets from a value, with the redactor that the host gave.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;

use crate::error::RenderError;
use crate::invisible;
use crate::json::tree::{self, Repeats};
use crate::json::{self, Format};
use crate::prompt::SlotReport;

type RedactText = dyn Fn(&str) -> Cow<'_, str> + Send + Sync;
type RedactJson = dyn Fn(&str) -> Option<String> + Send + Sync;

pub(crate) struct Redaction {
    /// `None` if the host declined a redactor.
    pub(crate) text: Option<Box<RedactText>>,
    pub(crate) structure: Structure,
}

/// How the redactor takes JSON.
pub(crate) enum Structure {
    Text(Box<RedactJson>),
    Tree(Box<dyn Fn(&mut Value) + Send + Sync>),
}

impl Redaction {
    pub(crate) fn reads_json_text(&self) -> bool {
        matches!(self.structure, Structure::Text(_))
    }

    /// `visible` is what stripping left of `text`.
    pub(crate) fn clean_text<'a>(
        &self,
        text: &str,
        visible: Cow<'a, str>,
        report: &mut SlotReport,
    ) -> Cow<'a, str> {
        report.invisible_bytes += text.len() - visible.len();
        let Some(redact) = &self.text else { return visible };
        let redacted = redact(&visible);
        // Compared by content: a closure may well return a borrowed constant, or an unchanged copy.
        if redacted == visible {
            return visible;
        }
        report.redacted = true;
        Cow::Owned(redacted.into_owned())
    }

    /// Takes a document, or JSON Lines if the redactor [reads JSON text](Self::reads_json_text).
    pub(crate) fn clean_json(
        &self,
        json: &str,
        max_tree_bytes: usize,
        report: &mut SlotReport,
    ) -> Result<String, RenderError> {
        let visible = json::rewrite_strings(json.into(), |text| {
            let visible = invisible::strip(text);
            report.invisible_bytes += text.len() - visible.len();
            visible
        });
        self.redact_json(&visible, matches!(visible, Cow::Owned(_)), max_tree_bytes, report)
    }

    /// Trusted JSON, with its keys in the order that they have in the other slots.
    pub(crate) fn respell_json(
        &self,
        json: &str,
        max_tree_bytes: usize,
        slot: &str,
    ) -> Result<String, RenderError> {
        match self.structure {
            Structure::Text(_) => Ok(json.to_owned()),
            Structure::Tree(_) => Ok(tree::build(json, Repeats::LastWins, max_tree_bytes, slot)?.to_string()),
        }
    }

    fn redact_json(
        &self,
        json: &str,
        was_stripped: bool,
        limit: usize,
        report: &mut SlotReport,
    ) -> Result<String, RenderError> {
        let slot = report.name.clone();
        match &self.structure {
            Structure::Text(redact) => {
                let is_json = |redacted: &String| {
                    redacted == json || Format::of(redacted) != Format::Text || json::is_valid(redacted)
                };
                let redacted = redact(json).filter(is_json).ok_or(RenderError::NotRedacted { slot })?;
                report.redacted |= redacted != json;
                Ok(redacted)
            }
            Structure::Tree(redact) => {
                let repeats =
                    if was_stripped { Repeats::Gather(&mut report.merged_keys) } else { Repeats::LastWins };
                let mut value = tree::build(json, repeats, limit, &slot)?;
                // A tree is many times the size of its text, so a hash stands in for a copy.
                let hasher = RandomState::new();
                let before = hasher.hash_one(&value);
                redact(&mut value);
                report.redacted |= hasher.hash_one(&value) != before;
                Ok(value.to_string())
            }
        }
    }
}
