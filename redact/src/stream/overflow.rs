//! What a stream does when its window is full and holds no safe point.
//!
//! It releases most of the window, and keeps of that only what the rest depends on: the header of the open block, and
//! the text just before the cut. The rows between them are dropped, so the header decides the next rows as it did the
//! first, at any length and in constant memory.

use std::ops::Range;

use super::window::{Outlet, WINDOW_BYTES, Window};
use crate::engine::blocks::{Desk, Rest};
use crate::syntax::reader::OVERLAP;
use crate::text::Peek;
use crate::text::class::is_continuation;
use crate::vocab::rule::RuleId;

/// What ends this near the end of the window may have been cut short by it.
const NEAR_END: usize = 8;

impl Window {
    pub(super) fn make_room(&mut self, desk: &mut Desk, out: &mut impl Outlet) {
        let len = self.held.len();
        desk.decide(&self.engine, &self.held, self.is_json, Rest::CutOff, &|point| point);
        let mut spans = desk.spans().to_vec();
        let open_span =
            spans.last().filter(|span| span.end + NEAR_END > len && !self.is_json).map(|span| span.start);
        let mut cut = self.held.skip_back(len - OVERLAP + 1, 3, is_continuation) - 1;
        cut = match spans.iter().find(|span| span.start < cut && cut < span.end) {
            _ if self.is_json => Some(out.whole_len(cut.saturating_sub(self.released)))
                .filter(|&len| len > WINDOW_BYTES / 4)
                .map_or(len, |len| self.released + len),
            Some(span) if Some(span.start) != open_span => span.end,
            Some(span) if span.start > len / 2 + self.released / 2 => span.start,
            _ => cut,
        };
        // These were found with more text before them than the next window has.
        let is_decided = |span: &&crate::engine::span::Span| {
            span.start >= cut && Some(span.start) != open_span && span.rule != RuleId::Overflow
        };
        let carried: Vec<_> = spans.iter().filter(is_decided).copied().collect();
        let anchor = desk.notes().undecided.into_iter().chain(open_span).fold(cut, usize::min);
        let kept = self.context(anchor.saturating_sub(OVERLAP)..cut, &desk.notes().spent);
        self.release(cut, &mut spans, out);
        self.keep(kept);
        self.carried = carried.into_iter().map(|span| span.moved(self.released.wrapping_sub(cut))).collect();
    }

    /// The stretches of `all` that are not spent. Of one that is still too long, such as one huge value, only the ends.
    fn context(&self, all: Range<usize>, spent: &[Range<usize>]) -> Vec<Range<usize>> {
        let spent = spent.iter().filter(|spent| all.start <= spent.start && spent.end <= all.end);
        let starts = [all.start].into_iter().chain(spent.clone().map(|spent| spent.end));
        let mut kept: Vec<_> = starts
            .zip(spent.map(|spent| spent.start).chain([all.end]))
            .map(|(start, end)| start..end.max(start))
            .collect();
        while kept.iter().map(Range::len).sum::<usize>() > WINDOW_BYTES / 4 {
            let Some(longest) = (0..kept.len()).max_by_key(|&index| kept[index].len()) else { break };
            let Range { start, end } = kept[longest];
            let side = ((end - start) / 4).min(OVERLAP + OVERLAP / 2);
            kept.splice(
                longest..=longest,
                [start..self.joint(start + side, side / 4), self.joint(end - side, side / 4)..end],
            );
        }
        kept
    }

    /// A place soon after `at` where text can be taken out: the start of a line, or else outside any escape.
    fn joint(&self, at: usize, reach: usize) -> usize {
        let is_plain = |&at: &usize| {
            !is_continuation(self.held[at]) && !self.held[at.saturating_sub(6)..at].contains(&b'\\')
        };
        let line = memchr::memchr(b'\n', &self.held[at..at + reach]).map(|len| at + len + 1);
        line.or_else(|| (at..at + reach).find(is_plain)).unwrap_or(at)
    }
}
