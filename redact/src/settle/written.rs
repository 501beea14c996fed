//! Some lines as they will be written, and the way back from a place in them to the original.

use std::ops::Range;

use crate::engine::Engine;
use crate::span::Span;

pub(super) struct Written<'a> {
    engine: &'a Engine,
    source: &'a [u8],
    pub(super) text: Vec<u8>,
    /// Where the lines start in the source.
    origin: usize,
    /// Where each span's mask ends in `text`.
    mask_ends: Vec<usize>,
}

impl<'a> Written<'a> {
    pub(super) fn new(engine: &'a Engine, source: &'a [u8]) -> Self {
        Self { engine, source, text: Vec::new(), origin: 0, mask_ends: Vec::new() }
    }

    pub(super) fn write(&mut self, lines: Range<usize>, spans: &[Span]) {
        self.text.clear();
        self.text.reserve(self.engine.redacted_len_hint(lines.len(), spans));
        self.mask_ends.clear();
        self.mask_ends.reserve(spans.len());
        self.origin = lines.start;
        let mut copied = lines.start;
        for span in spans {
            self.text.extend_from_slice(&self.source[copied..span.start]);
            self.engine.write_mask(self.source, span, &mut self.text);
            self.mask_ends.push(self.text.len());
            copied = span.end;
        }
        self.text.extend_from_slice(&self.source[copied..lines.end]);
    }

    /// What a place stands for in the source: one place, or inside a mask, the whole secret.
    pub(super) fn original(&self, at: usize, spans: &[Span]) -> Range<usize> {
        let passed = self.mask_ends.partition_point(|&end| end <= at);
        let exact = match passed.checked_sub(1) {
            None => self.origin + at,
            Some(last) => spans[last].end + at - self.mask_ends[last],
        };
        spans.get(passed).filter(|next| exact > next.start).map_or(exact..exact, Span::range)
    }
}
