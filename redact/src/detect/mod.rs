//! Detectors: each starts from a place that the scanner found, and reads just enough to decide.
//!
//! Two rules keep a stream equal to one call on the whole text. A detector that reads another line
//! says so, with [`Search::next_line`] or [`Search::tie`]. And one that may look back from a
//! line still to come is asked, in [`wanted_by_later_lines`], which lines it would need.

mod bare;
pub(crate) mod command;
mod encoded;
pub(crate) mod header;
mod idiom;
mod insert;
mod key;
pub(crate) mod known;
pub(crate) mod kubernetes;
mod list;
pub(crate) mod pair;
mod private_key;
mod prose;
mod quoted;
mod sql;
mod token;
mod triggers;
mod url;
mod value;
mod word;
mod xml;
mod yaml;

use std::ops::Range;

pub(crate) use self::encoded::is_encoded_text;
pub(crate) use self::private_key::ends_in_base64;
pub(crate) use self::triggers::{Detector, triggers};
use crate::engine::Engine;
use crate::rules::RuleId;
use crate::rules::shape::Tail;
use crate::span::Span;
use crate::text::escapes::skip_padding;
use crate::text::quotes::OpenStrings;
use crate::text::{Peek, lines};

/// The start of the lines at the end of `text` that a line still to come could prove secret.
pub(crate) fn wanted_by_later_lines(engine: &Engine, text: &[u8]) -> usize {
    let end = text.len();
    let known = engine.known.as_ref().map_or(end, |known| known.begun(text));
    private_key::body_before(text, end)
        .min(command::first_line(text, end))
        .min(pair::value_before(text, end))
        .min(known)
}

/// What a search leaves behind.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) spans: Vec<Span>,
    /// Places where a verdict rested on the text around them, which a mask nearby could change.
    pub(crate) doubts: Vec<usize>,
    /// Whole lines that a detector read together, whatever it then decided.
    pub(crate) reads: Vec<Range<usize>>,
    /// Doubts and reads before this place may be missing. Until the first span only the latest are kept,
    /// so that clean input needs no allocation.
    pub(crate) noted_from: Option<usize>,
    /// Kept only for a stream, and for settling.
    pub(crate) reach: Option<Reach>,
}

/// How far detectors read beyond their own line.
#[derive(Default)]
pub(crate) struct Reach {
    /// Stretches that have to be searched in one piece.
    pub(crate) ties: Vec<Range<usize>>,
    /// From each anchor to the last line that it looked at, whatever it then decided.
    looks: Vec<Range<usize>>,
    /// The first place whose verdict waits for more text.
    pub(crate) undecided: Option<usize>,
}

impl Reach {
    pub(crate) fn wait_at(&mut self, anchor: usize) {
        self.undecided = Some(self.undecided.map_or(anchor, |first| first.min(anchor)));
    }

    fn look(&mut self, range: Range<usize>) {
        match self.looks.last_mut().filter(|last| last.start == range.start) {
            Some(last) => last.end = last.end.max(range.end),
            None => self.looks.push(range),
        }
    }

    /// The first line whose verdict a mask on the undecided `line` could change. It goes back one step
    /// only, so that a run of lines that each look at the next still flows.
    pub(crate) fn first_reader_of(&self, text: &[u8], line: usize) -> usize {
        let readers = self.looks.iter().filter(|look| look.contains(&line)).map(|look| look.start);
        lines::start(text, readers.fold(command::first_line(text, line), usize::min))
    }
}

/// How far earlier detectors have read, so that no input makes them read it again and again.
#[derive(Default)]
struct Progress {
    key: usize,
    value: usize,
    bare: usize,
    tails: [Range<usize>; Tail::COUNT],
    token: Range<usize>,
    jwt: usize,
    url: usize,
    base64: usize,
    percent: usize,
    private_key: usize,
    secret: usize,
    echo: usize,
    insert: usize,
    command: command::Cursor,
}

pub(crate) struct Search<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) text: &'a [u8],
    decode_depth: u8,
    found: &'a mut Found,
    /// The latest doubt, which waits here until there is a span for it to matter to.
    last_doubt: Option<usize>,
    /// Likewise, the latest lines that were read together.
    last_read: Range<usize>,
    strings: OpenStrings,
    done: Progress,
}

impl<'a> Search<'a> {
    #[inline]
    pub(crate) fn new(engine: &'a Engine, text: &'a [u8], decode_depth: u8, found: &'a mut Found) -> Self {
        let (strings, done) = Default::default();
        Self { engine, text, decode_depth, found, last_doubt: None, last_read: 0..0, strings, done }
    }

    /// Records a secret, unless the user's settings or an existing mask say otherwise.
    pub(crate) fn mask(&mut self, range: Range<usize>, rule: RuleId) -> bool {
        self.mask_span(Span::new(range, rule))
    }

    fn mask_span(&mut self, span: Span) -> bool {
        let Some(secret) = self.text.get(span.range()).filter(|secret| !secret.is_empty()) else {
            return false;
        };
        let is_new = self.engine.masks(span.rule, secret)
            && !self.engine.replacer.is_inside_mask(self.text, &span.range());
        if is_new {
            self.found.noted_from.get_or_insert(self.last_read.start.max(self.last_doubt.unwrap_or(0)));
            self.found.doubts.extend(self.last_doubt.take());
            self.found.spans.push(span);
        }
        is_new
    }

    pub(crate) fn doubt(&mut self, at: usize) {
        if self.found.noted_from.is_none() {
            self.last_doubt = self.last_doubt.max(Some(at));
        } else {
            self.found.doubts.push(at);
        }
    }

    /// The start of the line after `at`, for a verdict on `anchor`. `None` if there is none yet.
    fn next_line(&mut self, anchor: usize, at: usize) -> Option<usize> {
        let next = lines::next(self.text, at);
        if next < self.text.len() {
            self.read(anchor..next + 1);
            if let Some(reach) = &mut self.found.reach {
                reach.look(anchor..next + 1);
            }
            return Some(next);
        }
        if let Some(reach) = &mut self.found.reach {
            reach.wait_at(anchor);
        }
        None
    }

    /// Says that a mask makes one line of `range`, which brings its neighbours closer to each other.
    fn join_lines(&mut self, range: Range<usize>) {
        let first = lines::start(self.text, range.start);
        self.read(command::first_line(self.text, first)..range.end);
        if pair::leading_value(self.text, first).is_some() {
            self.next_line(range.start, range.end);
        }
        self.tie(range);
    }

    /// Notes that the lines of `range` were read together. Each line's ends are looked for once.
    fn read(&mut self, range: Range<usize>) {
        if range.start >= self.last_read.end {
            self.flush_read();
            self.last_read = range.start + 1..range.start;
        }
        if range.start < self.last_read.start {
            self.last_read.start = lines::start(self.text, range.start);
        }
        if range.end > self.last_read.end {
            self.last_read.end = lines::next(self.text, range.end - 1);
        }
    }

    /// Hands the latest read on, if there is a span for it to matter to.
    #[inline]
    pub(crate) fn flush_read(&mut self) {
        if !self.last_read.is_empty() && self.found.noted_from.is_some() {
            self.found.reads.push(self.last_read.clone());
        }
    }

    /// Says that what was found from the start of `range` holds up to its end, or the other way round.
    fn tie(&mut self, range: Range<usize>) {
        if let Some(reach) = &mut self.found.reach {
            reach.ties.push(range);
        }
    }

    /// Skips blanks, colour codes and up to two line breaks, inside what is known to be one construct.
    fn skip_layout(&mut self, anchor: usize, at: usize) -> Option<usize> {
        let end = self.look_past_layout(anchor, at)?;
        if end > at && end > skip_padding(self.text, at) {
            self.tie(anchor..end + 1);
        }
        Some(end)
    }

    /// The same, to see whether the construct goes on. If it does, the caller ties its lines.
    fn look_past_layout(&mut self, anchor: usize, at: usize) -> Option<usize> {
        let mut at = skip_padding(self.text, at);
        for _ in 0..2 {
            let backslashes = self.text.skip_at_most(at, 8, |byte| byte == b'\\');
            at = match self.text.at(backslashes) {
                b'\n' | b'\r' if backslashes == at => self.next_line(anchor, at)?,
                b'n' | b'r' if backslashes > at => backslashes + 1,
                _ => break,
            };
            at = skip_padding(self.text, at);
        }
        Some(at)
    }
}
