//! Writes one value within its room, and says in the text what is gone.
//!
//! Sizes are measured and never predicted: whatever is returned has been tried against the caps. `text` keeps head
//! and tail, `folded` writes the lines that folding chose, and `json` uses either inside a document.

mod folded;
mod json;
mod text;

use std::cell::OnceCell;

pub(crate) use self::folded::Written;
use self::folded::{Log, Notation};
use self::json::Folding;
use self::text::Cut;
pub(crate) use self::text::long_lines;
use crate::cap::{Cap, Meter};
use crate::fold::{Digest, Source};
use crate::json::{Document, Format};

/// Cuts one value to any room. It keeps what it learns, since a prompt takes several drafts.
#[derive(Default)]
pub(crate) struct Cutter {
    folds: bool,
    /// Set for a range of a longer text.
    pub(crate) first_line: Option<usize>,
    document: OnceCell<Option<(Document, Option<Folding>)>>,
    digest: OnceCell<Digest>,
}

impl Cutter {
    pub(crate) fn new(folds: bool) -> Self {
        Self { folds, ..Self::default() }
    }

    /// `None` if no cut is enough.
    pub(crate) fn text<'a>(
        &self,
        text: &'a str,
        whole: Cap,
        line: Cap,
        meter: &Meter,
    ) -> Option<Written<'a>> {
        let fits = || meter.fits(text, whole) && long_lines(text, line, meter).is_empty();
        let notation = (self.folds && !fits()).then(|| Notation::of(text));
        if notation.is_some() && self.first_line.is_none() && self.is_document(text) {
            return self.json(text, whole, line, meter);
        }
        let by_line = Cut::by_line(text, line, meter)?;
        let needs_folding =
            |&notation: &Notation| notation == Notation::JsonLines || !by_line.fits(whole, meter);
        let folded =
            notation.filter(|it| needs_folding(it) && folded::has_lines(text)).and_then(|notation| {
                let digest = self.digest.get_or_init(|| Digest::of(Source::Lines(text)));
                let log = Log { text, digest, notation, first_line: self.first_line.unwrap_or(1) };
                log.within(whole, line, meter, |line, cap| shorten(line, notation, cap, meter))
            });
        folded.or_else(|| {
            let (kept, cut_bytes) = by_line.within(whole, meter)?;
            let first = self.first_line.unwrap_or(1);
            let all_lines = || first..=first + text.lines().count().saturating_sub(1);
            let cut_lines = (self.folds && cut_bytes > 0).then(all_lines).into_iter().collect();
            Some(Written { text: kept, cut_bytes, cut_items: 0, cut_lines })
        })
    }

    pub(crate) fn json(&self, json: &str, whole: Cap, line: Cap, meter: &Meter) -> Option<Written<'static>> {
        let (document, folding) = self.document.get_or_init(|| self.index(json)).as_ref()?;
        json::write(document, folding.as_ref(), whole, line, meter)
    }

    fn is_document(&self, text: &str) -> bool {
        let index = || (Format::of(text) == Format::Document).then(|| self.index(text)).flatten();
        self.document.get_or_init(index).is_some()
    }

    fn index(&self, json: &str) -> Option<(Document, Option<Folding>)> {
        let document = Document::parse(json)?;
        let folding = self.folds.then(|| Folding::of(&document));
        Some((document, folding))
    }
}

/// Cuts one line. A record of JSON Lines stays valid.
fn shorten(line: &str, notation: Notation, cap: Cap, meter: &Meter) -> Option<Written<'static>> {
    if notation == Notation::JsonLines && Format::of(line) == Format::Document {
        return json::write(&Document::parse(line)?, None, cap, Cap::NONE, meter);
    }
    folded::shorten_text(line, cap, meter)
}
