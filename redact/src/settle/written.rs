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
    /// Where each span's mask stands in `text`.
    masks: Vec<Range<usize>>,
}

impl<'a> Written<'a> {
    pub(super) fn new(engine: &'a Engine, source: &'a [u8]) -> Self {
        Self { engine, source, text: Vec::new(), origin: 0, masks: Vec::new() }
    }

    pub(super) fn write(&mut self, lines: Range<usize>, spans: &[Span]) {
        self.text.clear();
        self.text.reserve(self.engine.redacted_len_hint(lines.len(), spans));
        self.masks.clear();
        self.origin = lines.start;
        let mut copied = lines.start;
        for span in spans {
            self.text.extend_from_slice(&self.source[copied..span.start]);
            let start = self.text.len();
            self.engine.write_mask(self.source, span, &mut self.text);
            self.masks.push(start..self.text.len());
            copied = span.end;
        }
        self.text.extend_from_slice(&self.source[copied..lines.end]);
    }

    /// What a place stands for in the source: one place, or inside a mask, the whole secret.
    pub(super) fn original(&self, at: usize, spans: &[Span]) -> Range<usize> {
        let exact = match self.masks.partition_point(|mask| mask.start < at) {
            0 => self.origin + at,
            count if at < self.masks[count - 1].end => return spans[count - 1].range(),
            count => spans[count - 1].end + at - self.masks[count - 1].end,
        };
        exact..exact
    }
}
