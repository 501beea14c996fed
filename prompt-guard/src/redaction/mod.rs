//! Removes invisible text and secrets from a value, with the redactor that the host gave.
//!
//! Whatever the redactor masks in the value as it came is masked, and so is whatever it masks once the invisible text
//! is gone. [`views`] shows how.

mod edits;
mod views;

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use serde_json::Value;

pub(crate) use self::views::Gapped;
use crate::error::RenderError;
use crate::invisible;
use crate::json::tree::{self, Repeats};
use crate::json::{self, Format};
use crate::prompt::SlotReport;

type RedactText = dyn Fn(&str) -> Cow<'_, str> + Send + Sync;
type FindSecrets = dyn Fn(&str) -> Vec<Range<usize>> + Send + Sync;
type RedactJson = dyn Fn(&str) -> Option<String> + Send + Sync;

pub(crate) struct Redaction {
    /// `None` if the host declined a redactor.
    pub(crate) text: Option<Box<RedactText>>,
    /// What `text` replaces, if the redactor can say.
    pub(crate) secrets: Option<Box<FindSecrets>>,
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

    pub(crate) fn clean_text<'a>(&self, text: &Gapped<'a>, report: &mut SlotReport) -> Cow<'a, str> {
        report.invisible_bytes += text.hidden_bytes();
        let shown = text.shown();
        let Some(redact) = &self.text else { return shown };
        let masked = self.mask_other_views(text, &shown);
        let redacted = redact(masked.as_deref().unwrap_or(&shown));
        // Compared by content: a closure may well return a borrowed constant, or an unchanged copy.
        if redacted == shown {
            return shown;
        }
        report.redacted = true;
        Cow::Owned(redacted.into_owned())
    }

    /// `None` if redacting `shown` is enough.
    fn mask_other_views(&self, text: &Gapped<'_>, shown: &str) -> Option<String> {
        let redact = self.text.as_ref()?;
        text.mask(shown, |view| match (redact(view), &self.secrets) {
            (redacted, _) if redacted == view => Vec::new(),
            (redacted, Some(secrets)) => edits::at_secrets(view, &redacted, &secrets(view)),
            (redacted, None) => edits::by_comparing(view, &redacted),
        })
    }

    /// Takes a document, or JSON Lines if the redactor [reads JSON text](Self::reads_json_text).
    pub(crate) fn clean_json(
        &self,
        json: &str,
        max_tree_bytes: usize,
        report: &mut SlotReport,
    ) -> Result<String, RenderError> {
        let (mut json, hidden_bytes) = self.mask_split_strings(json);
        report.invisible_bytes += hidden_bytes;
        report.redacted |= matches!(json, Cow::Owned(_));
        if hidden_bytes > 0 {
            let as_it_came = self.redact_json(&json, false, max_tree_bytes, report)?;
            json = json::rewrite_strings(as_it_came.into(), invisible::strip);
        }
        self.redact_json(&json, hidden_bytes > 0, max_tree_bytes, report)
    }

    /// Takes text that may have records of JSON among its lines. One line that is no JSON must not uncover what their
    /// structure would have masked. Records that hold no secret stay as they were written.
    pub(crate) fn clean_log<'a>(
        &self,
        log: &'a str,
        report: &mut SlotReport,
    ) -> Result<Cow<'a, str>, RenderError> {
        if self.text.is_none() {
            return Ok(self.clean_text(&Gapped::of(log), report));
        }
        let joined = json::rewrite_records(log.into(), |records| match self.mask_split_strings(records) {
            (Cow::Owned(masked), _) => Ok::<_, RenderError>(Some(masked)),
            (Cow::Borrowed(_), _) => Ok(None),
        })?;
        let clean = match joined {
            Cow::Borrowed(log) => self.clean_text(&Gapped::of(log), report),
            Cow::Owned(log) => {
                report.redacted = true;
                self.clean_text(&Gapped::of(&log), report).into_owned().into()
            }
        };
        if !self.reads_json_text() {
            return Ok(clean);
        }
        json::rewrite_records(clean, |records| {
            let mut changes = SlotReport::named(&report.name);
            // No tree is built for this redactor.
            let masked = self.clean_json(records, 0, &mut changes)?;
            if changes.redacted {
                report.redacted = true;
                report.invisible_bytes += changes.invisible_bytes;
            }
            Ok(changes.redacted.then_some(masked))
        })
    }

    /// Searches the strings that have gaps, in every view, and also counts the bytes in all gaps. This comes first:
    /// the structure as it came could mask half a secret.
    fn mask_split_strings<'a>(&self, json: &'a str) -> (Cow<'a, str>, usize) {
        let mut hidden_bytes = 0;
        let json = json::rewrite_strings(json.into(), |text| {
            let gapped = Gapped::of(text);
            hidden_bytes += gapped.hidden_bytes();
            let mut changes = SlotReport::default();
            let clean = (gapped.hidden_bytes() > 0).then(|| self.clean_text(&gapped, &mut changes));
            clean.filter(|_| changes.redacted).unwrap_or(text.into())
        });
        (json, hidden_bytes)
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
