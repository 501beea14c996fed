//! How much of a text is final. A batch and a stream both go through it block by block, with this one rule.
//!
//! A *safe point* is the start of a line that no detector has tied to an earlier one, and before which none waits for
//! more text. What is found on either side of it does not depend on the other side.

use std::ops::Range;

use super::Engine;
use super::search::{Pass, Room, is_plainly_clean, search};
use super::settle::{ROUNDS, Settler};
use super::span::Span;
use crate::syntax::reader::Notes;
use crate::text::lines;

/// Text is taken in steps of this size, so that it is written while it is still in the cache.
pub(crate) const STEP: usize = 64 * 1024;
/// Up to this length, a glance that finds nothing is worth the risk of scanning twice.
const SHORT: usize = 512;
/// The memory of a longer search is freed, so that one huge input does not stay.
const MAX_KEPT: usize = 1 << 20;

/// What is known of the text after the one that is being searched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rest {
    Nothing,
    /// More lines may come.
    Lines,
    /// More comes, of the last line too, and none of it can be waited for.
    CutOff,
}

/// The memory of one search at a time, and its result.
#[derive(Default)]
pub(crate) struct Desk {
    room: Room,
    settler: Settler,
}

impl Desk {
    /// Searches `text`, and returns its last safe point. `snap` moves a point back to where the caller can cut.
    pub(crate) fn decide(
        &mut self,
        engine: &Engine,
        text: &[u8],
        is_json: bool,
        rest: Rest,
        snap: &dyn Fn(usize) -> usize,
    ) -> usize {
        let pass = Pass::outermost(engine, is_json, rest == Rest::CutOff);
        search(engine, text, pass, &mut self.room);
        if !self.room.spans.is_empty() && (rest != Rest::Lines || self.safe_point(text, snap) > 0) {
            self.settler.settle(engine, text, pass, &mut self.room);
        }
        if rest == Rest::Lines { self.safe_point(text, snap) } else { text.len() }
    }

    pub(crate) fn spans(&self) -> &[Span] {
        &self.room.spans
    }

    pub(crate) fn notes(&self) -> &Notes {
        &self.room.notes
    }

    /// Frees its memory, if it last searched a text this long.
    pub(crate) fn tidy(&mut self, len: usize) {
        if len > MAX_KEPT {
            *self = Self::default();
        }
    }

    fn safe_point(&mut self, text: &[u8], snap: &dyn Fn(usize) -> usize) -> usize {
        let Notes { reads, undecided, .. } = &mut self.room.notes;
        let Some(anchor) = *undecided else { return text.len() };
        reads.sort_by_key(|read| read.start);
        let mut point = lines::start(text, anchor);
        // An undecided line may still get a mask, which each round of settling carries back one read further.
        for _ in 0..ROUNDS {
            let first_reader =
                reads.iter().take_while(|read| read.start < point).find(|read| read.seen > point);
            point = first_reader.map_or(point, |read| lines::start(text, read.start));
        }
        self.untied(text, point, snap)
    }

    /// The last line start up to `point` that nothing ties to an earlier line. The reads are in order.
    fn untied(&self, text: &[u8], mut point: usize, snap: &dyn Fn(usize) -> usize) -> usize {
        let ties = self.room.notes.reads.iter().map(|read| read.start..read.tied);
        let mut ties: Vec<Range<usize>> =
            ties.chain(self.room.spans.iter().map(Span::range)).filter(|tie| tie.start < point).collect();
        ties.sort_by_key(|tie| tie.end);
        point = snap(point);
        for tie in ties.iter().rev() {
            if tie.start < point && point < tie.end {
                point = snap(lines::start(text, tie.start));
            }
        }
        point
    }

    /// The safe point up to `point` from which the text has to be kept, because later lines depend on it.
    pub(crate) fn needed_from(&mut self, text: &[u8], point: usize) -> usize {
        let lasting = self.room.notes.lasting.iter().filter(|range| range.start < point && point < range.end);
        let Some(first) = lasting.map(|range| range.start).min() else { return point };
        self.untied(text, lines::start(text, first), &|point| point)
    }
}

impl Engine {
    /// Calls `release` with each stretch of a whole text in turn: where it starts, its length, and its own spans.
    #[inline]
    pub(crate) fn each_stretch(
        &self,
        text: &[u8],
        is_json: bool,
        mut release: impl FnMut(usize, usize, &[Span]),
    ) {
        if text.len() > SHORT || !is_plainly_clean(self, text) {
            self.each_searched_stretch(text, is_json, &mut release);
        }
    }

    fn each_searched_stretch(
        &self,
        text: &[u8],
        is_json: bool,
        release: &mut dyn FnMut(usize, usize, &[Span]),
    ) {
        let (mut desk, mut start, mut step, mut longest) = (self.desks.get(), 0, STEP, 0);
        while start < text.len() {
            let part = &text[start..lines::next(text, (start + step).min(text.len()))];
            let rest = if start + part.len() == text.len() { Rest::Nothing } else { Rest::Lines };
            let point = desk.decide(self, part, is_json, rest, &|point| point);
            let point = if rest == Rest::Lines { desk.needed_from(part, point) } else { point };
            release(start, point, &desk.spans()[..desk.spans().partition_point(|span| span.start < point)]);
            // What is left is searched again with much more, so that a long block costs little more than its length.
            (start, step, longest) =
                (start + point, STEP.max(8 * (part.len() - point)), longest.max(part.len()));
        }
        desk.tidy(longest);
    }

    /// The spans of a whole text.
    pub(crate) fn find(&self, text: &[u8], is_json: bool) -> Vec<Span> {
        let mut all = Vec::new();
        self.each_stretch(text, is_json, |start, _, spans| {
            all.extend(spans.iter().map(|span| span.moved(start)))
        });
        all
    }
}
