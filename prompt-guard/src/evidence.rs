//! Output that has been made safe once, as a whole, and can be rendered any number of times.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use crate::engine::Engine;
use crate::error::RenderError;
use crate::json::{self, Document, Format, Outline};
use crate::neutralize::Ending;
use crate::prompt::SlotReport;

/// A log, a JSON document or other output, without its secrets and invisible text, and not yet cut.
///
/// Made by [`Guard::evidence`](crate::Guard::evidence), and put in a prompt by
/// [`Values::evidence`](crate::Values::evidence). It holds nothing of the original, and is cheap to clone.
#[derive(Clone)]
pub struct Evidence {
    text: Arc<String>,
    pub(crate) is_document: bool,
    /// Set for a part of a longer text.
    pub(crate) first_line: Option<usize>,
    pub(crate) report: SlotReport,
    maker: Arc<()>,
}

impl Evidence {
    pub(crate) fn new(engine: &Engine, slot: &str, output: &str) -> Result<Self, RenderError> {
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
            let clean = redaction.clean_log(output, &mut report)?;
            engine.neutralizer.neutralize(clean, Ending::Open, &mut report)
        } else {
            let clean = redaction.clean_json(json, limits.tree, &mut report)?;
            neutralize_json(engine, clean.into(), &mut report)
        };
        let (text, is_document) = (Arc::new(text.into_owned()), format == Format::Document);
        Ok(Self { text, is_document, first_line: None, report, maker: engine.identity.clone() })
    }

    /// The text as it stands. Its length is the memory that the evidence holds.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Some of its lines, by the numbers that notices and [`SlotReport::cut_lines`] give. They are redacted as they
    /// were in the whole, and keep their numbers if they are folded in turn. Lines that do not exist are left out.
    ///
    /// The lines of a JSON document are those of its outline, which has one entry of each large array or object on a
    /// line. They are plain text.
    #[must_use]
    pub fn lines(&self, numbers: impl RangeBounds<usize>) -> Self {
        let outline =
            self.is_document.then(|| Document::parse(&self.text)).flatten().map(|it| Outline::text(&it));
        let (text, first) = (outline.as_deref().unwrap_or(&self.text), self.first_line.unwrap_or(1));
        let (start, end) = ends(&numbers);
        let lines =
            text.split_inclusive('\n').take(end.saturating_sub(first)).skip(start.saturating_sub(first));
        self.part(lines.collect(), start.max(first))
    }

    /// Some of the bytes of [`as_str`](Self::as_str), for reading a line that no prompt can hold. An offset inside a
    /// character counts as the start of it.
    #[must_use]
    pub fn bytes(&self, offsets: impl RangeBounds<usize>) -> Self {
        let (start, end) = ends(&offsets);
        let [start, end] = [start, end.max(start)].map(|at| self.text.floor_char_boundary(at));
        let first_line = self.first_line.unwrap_or(1) + self.text[..start].matches('\n').count();
        self.part(self.text[start..end].to_owned(), first_line)
    }

    fn part(&self, text: String, first_line: usize) -> Self {
        Self { text: Arc::new(text), is_document: false, first_line: Some(first_line), ..self.clone() }
    }

    /// Another guard may know other secrets and other markers, so it guards the text afresh.
    pub(crate) fn guarded_by(&self, engine: &Engine, slot: &str) -> Result<Self, RenderError> {
        if Arc::ptr_eq(&self.maker, &engine.identity) {
            return Ok(self.clone());
        }
        let own = Self::new(engine, slot, &self.text)?;
        Ok(Self { first_line: self.first_line, is_document: own.is_document && self.is_document, ..own })
    }
}

impl fmt::Debug for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evidence").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}

/// The first number in a range, and the first after it.
fn ends(range: &impl RangeBounds<usize>) -> (usize, usize) {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    match range.end_bound() {
        Bound::Included(&last) => (start, last.saturating_add(1)),
        Bound::Excluded(&end) => (start, end),
        Bound::Unbounded => (start, usize::MAX),
    }
}

pub(crate) fn neutralize_json<'a>(
    engine: &Engine,
    json: Cow<'a, str>,
    report: &mut SlotReport,
) -> Cow<'a, str> {
    json::rewrite_strings(json, |text| engine.neutralizer.neutralize(text.into(), Ending::Closed, report))
}
