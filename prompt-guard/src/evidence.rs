//! Output that has been made safe once, as a whole, and can be rendered any number of times.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, Weak};

use crate::engine::Engine;
use crate::error::RenderError;
use crate::json::{self, Format};
use crate::neutralize::Ending;
use crate::prompt::SlotReport;
use crate::redaction::Gapped;

/// A log, a JSON document or other output, without its secrets and invisible text, and not yet cut.
///
/// Made by [`Guard::evidence`](crate::Guard::evidence), and put in a prompt by
/// [`Values::evidence`](crate::Values::evidence). It holds nothing of the original, and is cheap to clone.
#[derive(Clone)]
pub struct Evidence {
    text: Arc<String>,
    pub(crate) is_document: bool,
    pub(crate) report: SlotReport,
    maker: Weak<Engine>,
}

impl Evidence {
    pub(crate) fn new(engine: &Arc<Engine>, slot: &str, output: &str) -> Result<Self, RenderError> {
        let (redaction, limits) = (&engine.redaction, engine.limits);
        let mut report = SlotReport::named(slot);
        RenderError::check_len(slot, output.len(), limits.text)?;
        let json = output.trim_start_matches('\u{feff}');
        let format = match Format::of(json) {
            Format::Records if !redaction.reads_json_text() => Format::Text,
            format => format,
        };
        if format == Format::Document {
            RenderError::check_len(slot, output.len(), limits.json)?;
        }
        let text = if format == Format::Text {
            let clean = redaction.clean_text(&Gapped::of(output), &mut report);
            engine.neutralizer.neutralize(clean, Ending::Open, &mut report)
        } else {
            let clean = redaction.clean_json(json, limits.tree, &mut report)?;
            neutralize_json(engine, clean.into(), &mut report)
        };
        let (text, is_document) = (Arc::new(text.into_owned()), format == Format::Document);
        Ok(Self { text, is_document, report, maker: Arc::downgrade(engine) })
    }

    /// The text as it stands. Its length is the memory that the evidence holds.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Another guard may know other secrets and other markers, so it guards the text afresh.
    pub(crate) fn guarded_by(&self, engine: &Arc<Engine>, slot: &str) -> Result<Self, RenderError> {
        if self.maker.as_ptr() == Arc::as_ptr(engine) {
            return Ok(self.clone());
        }
        Self::new(engine, slot, &self.text)
    }
}

impl fmt::Debug for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evidence").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}

pub(crate) fn neutralize_json<'a>(
    engine: &Engine,
    json: Cow<'a, str>,
    report: &mut SlotReport,
) -> Cow<'a, str> {
    json::rewrite_strings(json, |text| engine.neutralizer.neutralize(text.into(), Ending::Closed, report))
}
