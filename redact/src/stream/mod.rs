//! Redaction of text that arrives in pieces.
//!
//! A stream releases text up to a *safe point*: the start of a line that no detector reads across,
//! now or once more text has come. What is found on either side of such a point does not depend on
//! the other side, so the output is that of one call on the whole text, however the input is cut.

mod overflow;
pub(crate) mod writer;

use std::fmt;
use std::ops::Range;

use self::overflow::Overflow;
use crate::detect::{self, Reach};
use crate::finding::{Finding, Position};
use crate::redactor::Redactor;
use crate::span::{self, Span};
use crate::text::class::is_blank;
use crate::text::{Peek, lines};

/// Held text up to this length is searched again whenever a line ends.
const SHORT_HOLD: usize = 4096;
/// Beyond that, each new byte pays for searching this many held ones, which keeps time linear.
const CREDIT_PER_BYTE: usize = 32;
/// A line that is unlikely to end a block leaves this many searches' worth of credit for one that may.
const RESERVE: usize = 16;
/// Input is taken in steps of this size, so that it is searched while it is in the cache.
const STEP: usize = 64 * 1024;

/// The state of one source of text, such as a container's log. Made by [`Redactor::stream`].
///
/// A finished line comes out at once, unless later lines could show it to be secret. An unfinished
/// line is held until it ends.
///
/// ```
/// let mut stream = stanchion_redact::Redactor::default().stream();
/// let mut out = Vec::new();
/// stream.push(b"ready\npassword=EXAM", &mut out);
/// assert_eq!(out, b"ready\n");
/// stream.push(b"PLE_ONLY", &mut out);
/// stream.finish(&mut out);
/// assert_eq!(out, b"ready\npassword=[REDACTED]");
/// ```
pub struct Stream {
    redactor: Redactor,
    held: Vec<u8>,
    /// How much of `held` was released already, and is kept only as context for a very long line.
    released: usize,
    /// Spans in `held` that were found with context that is gone.
    carried: Vec<Span>,
    overflow: Option<Overflow>,
    credit: usize,
    pub(crate) log: Option<Log>,
}

/// Findings that wait to be taken, and the place in the input up to which they go.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) findings: Vec<Finding>,
    pub(crate) position: Position,
}

impl Stream {
    /// The most that a stream holds back, in bytes: 2 MiB, which covers a Kubernetes Secret of 1 MiB.
    ///
    /// A longer line is searched in overlapping parts. A value or a block that is still undecided
    /// after this many bytes is masked whole, under the rule id `window-overflow`.
    pub const WINDOW_BYTES: usize = 2 << 20;

    pub(crate) fn new(redactor: Redactor) -> Self {
        Self {
            redactor,
            held: Vec::new(),
            released: 0,
            carried: Vec::new(),
            overflow: None,
            credit: 0,
            log: None,
        }
    }

    /// Keeps a [`Finding`] for each mask, until [`take_findings`](Self::take_findings) is called.
    #[must_use]
    pub fn with_findings(mut self) -> Self {
        self.log.get_or_insert_default();
        self
    }

    /// The findings in what was released since the last call. Positions count from the start of the input.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        self.log.as_mut().map(|log| std::mem::take(&mut log.findings)).unwrap_or_default()
    }

    /// Takes the next piece of input, and appends to `out` whatever is now safe to release.
    ///
    /// If the input is UTF-8, so is each piece of the output.
    pub fn push(&mut self, mut input: &[u8], out: &mut Vec<u8>) {
        while !input.is_empty() {
            let (step, rest) =
                input.split_at(input.len().min(STEP).min(Self::WINDOW_BYTES - self.held.len()));
            input = rest;
            self.held.extend_from_slice(step);
            self.credit = (self.credit + step.len() * CREDIT_PER_BYTE).min(4 * RESERVE * Self::WINDOW_BYTES);
            self.drain_overflow(out, false);
            if self.overflow.is_none()
                && (self.held.len() == Self::WINDOW_BYTES || self.is_worth_searching(step))
            {
                self.release_lines(out);
            }
            if self.held.len() == Self::WINDOW_BYTES {
                self.make_room(out);
            }
        }
    }

    /// Ends the input, and appends all that was held. The stream can then take a new input.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        self.release_all(out);
        if let Some(log) = &mut self.log {
            log.position = Position::default();
        }
    }

    pub(crate) fn release_all(&mut self, out: &mut Vec<u8>) {
        self.drain_overflow(out, true);
        let spans = self.with_carried(self.redactor.engine.find(&self.held));
        self.release(self.held.len(), &spans, 0, out);
    }

    fn is_worth_searching(&mut self, step: &[u8]) -> bool {
        let Some(newline) = memchr::memrchr(b'\n', step) else { return false };
        if self.held.len() <= SHORT_HOLD + step.len() {
            return true;
        }
        let end = self.held.len() - step.len() + newline;
        let line = &self.held[lines::start(&self.held, end)..end];
        let searches = if continues_block(line) { RESERVE } else { 1 };
        let can_pay = self.credit >= self.held.len() * searches;
        self.credit -= if can_pay { self.held.len() } else { 0 };
        can_pay
    }

    /// Releases the finished lines up to the last safe point.
    fn release_lines(&mut self, out: &mut Vec<u8>) {
        let finished = &self.held[..lines::start(&self.held, self.held.len())];
        let (spans, reach) = self.search(finished);
        let wanted = detect::wanted_by_later_lines(&self.redactor.engine, finished);
        let mut point = lines::start(finished, wanted.min(reach.undecided.unwrap_or(wanted)));
        if point < finished.len() {
            point = reach.first_reader_of(finished, point);
        }
        let mut ties: Vec<Range<usize>> =
            reach.ties.into_iter().chain(spans.iter().map(Span::range)).collect();
        ties.sort_unstable_by_key(|tie| tie.end);
        for tie in ties.iter().rev() {
            if tie.start < point && point < tie.end {
                point = lines::start(finished, tie.start);
            }
        }
        if point > self.released {
            self.release(point, &spans, 0, out);
        }
    }

    fn search(&self, text: &[u8]) -> (Vec<Span>, Reach) {
        let found = self.redactor.engine.find_with_reach(text);
        (self.with_carried(found.spans), found.reach.unwrap_or_default())
    }

    /// Adds the carried spans, and cuts off what was released already.
    fn with_carried(&self, mut spans: Vec<Span>) -> Vec<Span> {
        if self.released > 0 {
            // Only the first spans can change, and to sort them all would take as much memory again.
            let reach = self.carried.last().map_or(self.released, |last| last.end);
            let near = spans.partition_point(|span| span.start <= reach);
            let mut first = [&spans[..near], &self.carried].concat();
            first.retain(|span| span.end > self.released);
            first.iter_mut().for_each(|span| span.start = span.start.max(self.released));
            span::merge(&mut first);
            spans.splice(..near, first);
        }
        spans
    }

    /// Writes the held text up to `end`, which no span crosses, and keeps `context` bytes of it.
    fn release(&mut self, end: usize, spans: &[Span], context: usize, out: &mut Vec<u8>) {
        let (engine, start) = (&self.redactor.engine, self.released);
        let spans = &spans[..spans.partition_point(|span| span.start < end)];
        engine.write(&self.held[..], start..end, spans, out);
        if let Some(Log { findings, position }) = &mut self.log {
            let secrets = spans
                .iter()
                .map(|span| (span.start - start..span.end - start, engine.rule_name(span.rule), None));
            position.locate(&self.held[start..end], secrets, findings);
        }
        self.held.drain(..end - context);
        self.released = context;
        self.carried.clear();
    }
}

/// Whether a line looks like one more of a block: indented, empty, or base64.
fn continues_block(line: &[u8]) -> bool {
    is_blank(line.at(0)) || line.trim_ascii().is_empty() || detect::ends_in_base64(line)
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("held_bytes", &self.held.len()).finish_non_exhaustive()
    }
}
