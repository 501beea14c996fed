//! What a stream does when its window is full and holds no safe point.
//!
//! A window starts at a safe point, or where an earlier full one left off. Both depend on the text
//! alone, so all that happens here is the same however the input was cut.

use super::{Stream, continues_block};
use crate::rules::RuleId;
use crate::span::Span;
use crate::text::class::is_continuation;
use crate::text::{Peek, lines};

/// How far the parts of a very long line overlap, on each side of a cut.
const OVERLAP: usize = 64 * 1024;
/// What ends this near the end of the window may have been cut short by it.
const NEAR_END: usize = 8;
/// How much of a line is read to tell whether it continues a block.
const LINE_SAMPLE: usize = 1024;

/// Something outgrew the window. Its mask is written, and the rest of it is being dropped.
#[derive(Clone, Copy)]
pub(super) struct Overflow {
    /// It goes on over lines, for as long as they look like a block's.
    is_block: bool,
    at_line_start: bool,
    /// The line break to write when it ends.
    line_break: &'static [u8],
}

impl Stream {
    pub(super) fn make_room(&mut self, out: &mut Vec<u8>) {
        let (mut spans, reach) = self.search(&self.held);
        let len = self.held.len();
        let is_open = |end: usize| end + NEAR_END > len;
        let open_span = spans.last().filter(|span| is_open(span.end)).map(|span| span.start);
        let open_tie = reach.ties.iter().filter(|tie| is_open(tie.end)).map(|tie| tie.start).min();
        let open_block = reach.undecided.into_iter().chain(open_tie).min();
        let first_open = open_span.into_iter().chain(open_block).fold(len - OVERLAP, usize::min);
        let mut cut =
            self.held.skip_back(first_open + 1, 3, is_continuation).saturating_sub(1).max(self.released);
        if let Some(crossing) = spans.iter().find(|span| span.start < cut && cut < span.end) {
            cut = if is_open(crossing.end) { crossing.start } else { crossing.end };
        }
        if cut >= len / 4 {
            let shift = cut - OVERLAP;
            // What lies well inside this window was found with more context than the next will have.
            let decided = spans.iter().filter(|span| span.start >= cut && span.end + OVERLAP / 2 < len);
            let carried = decided
                .map(|span| Span { start: span.start - shift, end: span.end - shift, ..*span })
                .collect();
            self.release(cut, &spans, OVERLAP, out);
            self.carried = carried;
            return;
        }
        let is_block = open_block.is_some() && self.held[cut..].contains(&b'\n');
        // The last byte stays, to be read as the start of what is dropped.
        spans.retain(|span| span.end <= cut);
        spans.push(Span::new(cut..len - 1, RuleId::Overflow));
        self.release(len - 1, &spans, 0, out);
        self.overflow = Some(Overflow { is_block, at_line_start: false, line_break: b"" });
    }

    /// Drops held text up to the end of what overflowed, if that has come.
    pub(super) fn drain_overflow(&mut self, out: &mut Vec<u8>, is_last: bool) {
        let Some(mut overflow) = self.overflow else { return };
        let (text, mut at) = (&self.held[..], 0);
        let has_ended = loop {
            let next = lines::next(text, at);
            let is_finished = next > at && text[next - 1] == b'\n';
            if overflow.at_line_start {
                if !overflow.is_block {
                    break true;
                } else if !is_finished && !is_last && next - at < LINE_SAMPLE {
                    break false;
                } else if next == at || !continues_block(&text[at..next.min(at + LINE_SAMPLE)]) {
                    break true;
                }
            }
            overflow.at_line_start = is_finished;
            if !is_finished {
                // A `\r` at the end may be half of a line break.
                at = next - usize::from(!is_last && next > at && text[next - 1] == b'\r');
                overflow.line_break = b"";
                break is_last;
            }
            overflow.line_break = if text[at..next].ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
            at = next;
        };
        if let Some(log) = &mut self.log {
            log.position.advance(&text[..at]);
        }
        self.held.drain(..at);
        out.extend_from_slice(if has_ended { overflow.line_break } else { b"" });
        self.overflow = (!has_ended).then_some(overflow);
    }
}
