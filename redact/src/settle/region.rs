//! The lines that have to be searched again together.

use std::borrow::Cow;
use std::ops::Range;

use crate::span::Span;
use crate::text::lines;

/// Whole lines that no span and no detector reads out of. It only ever moves forward through the text.
pub(super) struct Region<'a> {
    pub(super) text: &'a [u8],
    pub(super) lines: Range<usize>,
    /// Its own spans, which settling may add to.
    pub(super) spans: Cow<'a, [Span]>,
    /// The index of the first span after it.
    pub(super) next_span: usize,
    all_spans: &'a [Span],
    /// What detectors read beyond their own line, from this region on, in order.
    reads: &'a [Range<usize>],
    growth: usize,
}

impl<'a> Region<'a> {
    pub(super) fn new(text: &'a [u8], all_spans: &'a [Span], reads: &'a [Range<usize>]) -> Self {
        Self { text, lines: 0..0, spans: Cow::default(), next_span: 0, all_spans, reads, growth: 0 }
    }

    /// Whether a detector read the line of `span` together with another. Ask in order of position.
    #[inline]
    pub(super) fn is_read_across(&mut self, span: &Span) -> bool {
        while self.reads.first().is_some_and(|read| read.end <= span.start) {
            self.reads = &self.reads[1..];
        }
        self.reads.first().is_some_and(|read| read.start < span.end)
    }

    /// Moves to the lines around one span.
    pub(super) fn start_at(&mut self, index: usize) {
        let (span, floor) = (self.all_spans[index], self.lines.end);
        let read_start = if self.is_read_across(&span) { self.reads[0].start.max(floor) } else { span.start };
        let mut start = lines::start(self.text, span.start.min(read_start));
        self.next_span = index;
        while let Some(earlier) =
            self.all_spans[..self.next_span].last().filter(|earlier| earlier.end > start)
        {
            self.next_span -= 1;
            if earlier.start < start {
                start = lines::start(self.text, earlier.start);
            }
        }
        (self.lines, self.growth) = (start..start, 0);
        self.spans = Cow::Borrowed(&[]);
        self.reach(span.end);
    }

    /// Takes in more lines: one at first, and then twice as much each time, to keep time linear.
    /// Returns whether a longer text would have given it more.
    pub(super) fn grow(&mut self) -> bool {
        self.growth += 1;
        let wanted = self.lines.end + if self.growth > 2 { self.lines.len() } else { 0 };
        self.reach(wanted.min(self.text.len()));
        wanted >= self.text.len()
    }

    /// The end of the last line that has a span.
    pub(super) fn masked_end(&self) -> usize {
        self.spans.last().map_or(self.lines.start, |last| lines::next(self.text, last.end))
    }

    /// Takes in the line at `at`, and all that spans and reads join to what it then holds.
    fn reach(&mut self, at: usize) {
        self.lines.end = lines::next(self.text, at);
        loop {
            let last = if let Some(span) =
                self.all_spans.get(self.next_span).filter(|span| span.start < self.lines.end)
            {
                match &mut self.spans {
                    Cow::Borrowed(own) => *own = &self.all_spans[self.next_span - own.len()..=self.next_span],
                    Cow::Owned(own) => own.push(*span),
                }
                self.next_span += 1;
                span.end
            } else if let Some(read) = self.reads.first().filter(|read| read.start < self.lines.end) {
                self.reads = &self.reads[1..];
                read.end - 1
            } else {
                return;
            };
            if last >= self.lines.end {
                self.lines.end = lines::next(self.text, last);
            }
        }
    }
}
