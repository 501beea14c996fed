//! The text that a stream holds back, and when it is searched.

use std::ops::Range;
use std::sync::Arc;

use super::memory::{self, Memory};
use crate::engine::Engine;
use crate::engine::blocks::{Desk, Rest, STEP};
use crate::engine::span::{self, Span};
use crate::text::class::{BASE64, is_blank};
use crate::text::{Peek, lines};

pub(crate) const WINDOW_BYTES: usize = 2 << 20;

/// Held text up to this length is searched again whenever a line ends.
const SHORT_HOLD: usize = 4096;
/// Beyond that, each new byte pays for searching this many held ones, which keeps time linear.
const CREDIT_PER_BYTE: usize = 2;
/// Somebody may be waiting for a piece as short as a line, so the first bytes of each piece pay for many more.
const LINE_BYTES: usize = 128;
const LINE_CREDIT_PER_BYTE: usize = 30;
/// A line that is unlikely to end a block leaves this many searches' worth of credit for one that may.
const RESERVE: usize = 16;

/// Takes what a window releases.
pub(crate) trait Outlet {
    /// `spans` lie in `text`. If the first starts at 0 and `is_masking`, its mask has been written already.
    fn take(&mut self, text: &[u8], spans: &[Span], is_masking: bool);

    /// The greatest length up to `len` that can be taken in one piece.
    fn whole_len(&self, len: usize) -> usize {
        len
    }
}

pub(crate) struct Window {
    pub(super) engine: Arc<Engine>,
    pub(super) is_json: bool,
    pub(super) held: Vec<u8>,
    /// How much of `held` was released already, and is kept only because the rest depends on it.
    pub(super) released: usize,
    /// Spans in `held` that were found with text that is gone.
    pub(super) carried: Vec<Span>,
    /// What was released ends inside a value, whose mask has been written.
    pub(super) is_masking: bool,
    pub(crate) memory: Option<Memory>,
    credit: usize,
}

impl Window {
    pub(crate) fn new(engine: Arc<Engine>, is_json: bool) -> Self {
        Self {
            engine,
            is_json,
            held: Vec::new(),
            released: 0,
            carried: Vec::new(),
            is_masking: false,
            memory: None,
            credit: 0,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.held.len() - self.released
    }

    /// Takes any piece of text.
    pub(crate) fn push(&mut self, mut input: &[u8], out: &mut impl Outlet) {
        while !input.is_empty() {
            let step;
            (step, input) = input.split_at(input.len().min(STEP).min(WINDOW_BYTES - self.held.len()));
            self.push_whole(step, out);
        }
    }

    /// Takes a piece that is not cut, however long it is.
    pub(crate) fn push_whole(&mut self, step: &[u8], out: &mut impl Outlet) {
        self.held.extend_from_slice(step);
        let earned = step.len() * CREDIT_PER_BYTE + step.len().min(LINE_BYTES) * LINE_CREDIT_PER_BYTE;
        self.credit = (self.credit + earned).min(4 * RESERVE * WINDOW_BYTES);
        let engine = Arc::clone(&self.engine);
        let mut desk = engine.desks.get();
        let len = self.held.len();
        if len >= WINDOW_BYTES || self.is_worth_searching(step) {
            self.release_lines(&mut desk, out);
        }
        if self.held.len() >= WINDOW_BYTES {
            self.make_room(&mut desk, out);
        }
        desk.tidy(len / 4);
    }

    /// Releases all that is held, as if the input ended.
    pub(crate) fn release_all(&mut self, out: &mut impl Outlet) {
        if self.len() > 0 {
            let mut spans = self.engine.find(&self.held, self.is_json);
            self.release(self.held.len(), &mut spans, out);
        }
        self.keep([]);
    }

    fn is_worth_searching(&mut self, step: &[u8]) -> bool {
        let Some(newline) = memchr::memrchr(b'\n', step) else { return false };
        if self.len() <= SHORT_HOLD + step.len() && self.released <= 4 * SHORT_HOLD {
            return true;
        }
        let end = self.held.len() - step.len() + newline;
        let line = &self.held[lines::start_within(&self.held, end, SHORT_HOLD)..end];
        let can_pay = self.credit >= self.held.len() * if continues_block(line) { RESERVE } else { 1 };
        self.credit -= if can_pay { self.held.len() } else { 0 };
        can_pay
    }

    /// Releases the finished lines up to the last safe point.
    fn release_lines(&mut self, desk: &mut Desk, out: &mut impl Outlet) {
        let finished = &self.held
            [..if self.is_json { self.held.len() } else { lines::start(&self.held, self.held.len()) }];
        if finished.len() <= self.released {
            return;
        }
        let snap = |point: usize| {
            point.checked_sub(self.released).map_or(point, |len| self.released + out.whole_len(len))
        };
        let point = desk.decide(&self.engine, finished, self.is_json, Rest::Lines, &snap);
        if point > self.released {
            let needed = desk.needed_from(finished, point).max(point.saturating_sub(WINDOW_BYTES / 4));
            self.release(point, &mut desk.spans().to_vec(), out);
            self.keep(std::iter::once(needed..point));
        }
    }

    /// Gives the held text up to `end` to the outlet. A span that crosses `end` is cut there.
    pub(super) fn release(&mut self, end: usize, spans: &mut Vec<Span>, out: &mut impl Outlet) {
        let start = self.released;
        spans.append(&mut self.carried);
        span::merge(spans);
        if let Some(memory) = self.memory.as_ref().filter(|_| start < end) {
            let range = if self.is_json { start..end } else { memory::whole_lines(&self.held, start..end) };
            memory.apply(&self.held, range, self.is_json, spans);
        }
        let is_masking = self.is_masking && spans.iter().any(|span| span.start < start && start < span.end);
        self.is_masking = spans.iter().any(|span| span.start < end && end < span.end);
        spans.retain_mut(|span| {
            let is_inside = span.end > start && span.start < end;
            (span.start, span.end) =
                (span.start.saturating_sub(start), span.end.min(end).saturating_sub(start));
            is_inside
        });
        out.take(&self.held[start..end], spans, is_masking);
        self.released = end;
    }

    /// Drops what was released, apart from these stretches of it, which are in order.
    pub(super) fn keep(&mut self, stretches: impl IntoIterator<Item = Range<usize>>) {
        let mut len = 0;
        for stretch in stretches {
            self.held.copy_within(stretch.clone(), len);
            len += stretch.len();
        }
        self.held.drain(len..self.released);
        self.released = len;
    }
}

/// Whether a line looks like one more of a block: indented, empty, a row of a list, or base64.
fn continues_block(line: &[u8]) -> bool {
    let content = line.trim_ascii_end();
    is_blank(line.at(0))
        || content.is_empty()
        || content.ends_with(b",")
        || content.len() - BASE64.start_within(content, content.len(), 16) == 16
}
