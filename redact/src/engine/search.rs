//! One pass of every detector over one text.

use std::ops::{ControlFlow, Range};

use super::claims::Claimed;
use super::span::{self, Span};
use super::wrappers::{Inner, Wrapped};
use super::{Engine, fit};
use crate::detect::{COLOUR, Claims, Hit, Kind, States, Tag, pii};
use crate::scan::Visitor;
use crate::syntax::reader::{Notes, Reader, Setting};
use crate::syntax::strings::{Strings, doubled_quote_near};
use crate::text::class::DOTTED;
use crate::text::escapes::Spelling;

/// What is searched for, and how much further wrappers may nest.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub(super) setting: Setting,
    /// The caller reads JSON, so a secret that is a string's own takes all of it, and users' rules see strings alone.
    pub(super) is_json: bool,
    /// The rules that start from anchors, and those that find their own places.
    pub(super) runs_anchored: bool,
    pub(super) runs_listed: bool,
    pub(super) is_uncoloured: bool,
    pub(super) strings: u8,
    pub(super) lines: u8,
    pub(super) encodings: u8,
}

impl Pass {
    pub(super) fn outermost(engine: &Engine, is_json: bool, is_cut_short: bool) -> Self {
        Self {
            setting: Setting { is_string: false, is_cut_short },
            is_json,
            runs_anchored: true,
            runs_listed: engine.has_listed_rules(),
            is_uncoloured: false,
            strings: 8,
            lines: 2,
            encodings: engine.decode_depth,
        }
    }
}

/// What one search found, and the memory that it worked in.
#[derive(Default)]
pub(super) struct Room {
    /// In order, apart, and on character boundaries.
    pub(super) spans: Vec<Span>,
    pub(super) notes: Notes,
    states: States,
    inner: Inner,
}

impl Room {
    /// Drops what was found beyond the block that the first part of a text starts, and returns that block's end.
    /// `ends` has the end of each part.
    ///
    /// How many more lines were searched with it is an accident, and must not change what is found in them.
    pub(super) fn keep_block(&mut self, ends: &[usize]) -> usize {
        let Notes { reads, undecided, .. } = &mut self.notes;
        reads.sort_by_key(|read| read.start);
        let last = ends[ends.len() - 1];
        let part_end = |at: usize| ends.get(ends.partition_point(|&end| end < at)).copied().unwrap_or(last);
        let mut end = ends[0];
        for read in reads.iter() {
            if read.start < end && read.seen > end {
                end = part_end(read.seen);
            }
        }
        if undecided.is_some_and(|anchor| anchor < end) {
            return last;
        }
        *undecided = None;
        reads.retain(|read| read.start < end);
        self.spans.retain(|span| span.start < end);
        end
    }
}

pub(super) struct Search<'a> {
    pub(super) reader: Reader<'a>,
    pub(super) out: Claimed<'a>,
    pub(super) wrapped: Wrapped,
    states: &'a mut States,
    strings: Strings,
}

pub(super) fn search(engine: &Engine, text: &[u8], pass: Pass, room: &mut Room) {
    let Room { spans, notes, states, inner } = room;
    spans.clear();
    notes.clear();
    states.reset();
    inner.reset();
    let mut search = Search {
        reader: Reader::new(text, &engine.names, &engine.masks, pass.setting, notes),
        out: Claimed { engine, text, pass, spans, inner, escaped: None },
        wrapped: Wrapped::default(),
        states,
        strings: Strings::default(),
    };
    if pass.runs_anchored && engine.scanner.scan(text, &mut search).is_break() {
        search.out.spans.clear();
        search.reader.notes.clear();
        search.without_colours();
    }
    search.out.spare();
    if pass.runs_listed {
        search.listed();
    }
    if !spans.is_empty() {
        span::merge(spans);
        fit::to_syntax(&engine.masks, text, pass.setting.is_string, spans);
    }
}

/// Whether a short text has no anchor that is worth a look, as most lines of a log have not.
#[inline]
pub(super) fn is_plainly_clean(engine: &Engine, text: &[u8]) -> bool {
    struct Glance<'a>(&'a [u8]);
    impl Visitor<Tag> for Glance<'_> {
        #[inline]
        fn visit(&mut self, found: Range<usize>, Tag { kind, row }: Tag) -> ControlFlow<()> {
            if kind.glance(self.0, &found, row) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }
    }
    !engine.has_listed_rules() && engine.scanner.scan(text, &mut Glance(text)).is_continue()
}

impl Visitor<Tag> for Search<'_> {
    /// Stops at a colour code, since then the text is searched without them.
    #[inline]
    fn visit(&mut self, found: Range<usize>, Tag { kind, row }: Tag) -> ControlFlow<()> {
        if !kind.glance(self.out.text, &found, row) {
            return ControlFlow::Continue(());
        } else if kind == Kind::Escaped && row == COLOUR {
            return if self.out.pass.is_uncoloured {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            };
        }
        self.follow(kind, found, row);
        ControlFlow::Continue(())
    }
}

impl Search<'_> {
    #[inline(never)]
    fn follow(&mut self, kind: Kind, found: Range<usize>, row: u16) {
        let (text, at) = (self.out.text, found.end - 1);
        let string = (self.out.pass.strings > 0).then(|| self.strings.around(text, at)).flatten();
        if let Some(string) = &string {
            // That a masked value looks random adds nothing.
            if kind == Kind::Random && self.out.has_masked(&string.content) {
                return;
            }
            let is_only_name = kind.reads_names()
                && string.content.len() < 64
                && DOTTED.covers(&text[string.content.clone()]);
            if !is_only_name {
                self.string(string);
            }
            if !kind.reads_names() {
                return;
            }
        } else if let Some(quote) = doubled_quote_near(text, found.end) {
            self.line(at, if quote == b'"' { Spelling::Cells } else { Spelling::Doubled(quote) });
        }
        let before = self.out.spans.len();
        self.reader.begin(found.start);
        kind.detect(self.states, Hit { found, row, string }, &mut self.reader, &mut self.out);
        self.reader.end(self.out.spans[before..].iter().map(|span| span.end).max().unwrap_or_default());
        match self.out.escaped.take() {
            Some((word, Spelling::Percent)) => self.percent_encoded(word),
            Some((escape, spelling)) => self.line(escape.start, spelling),
            None => {}
        }
    }

    fn listed(&mut self) {
        let Claimed { engine, text, pass, .. } = self.out;
        if let Some(known) = &engine.known {
            known.find(&mut self.reader, &mut self.out);
        }
        if !engine.pii.is_empty() {
            #[cfg(any(test, fuzzing))]
            if engine.scanner.uses_reference {
                (0..text.len()).for_each(|at| {
                    engine.pii.iter().for_each(|kind| pii::check(kind, text, at, &mut self.out))
                });
            }
            pii::find(engine.pii, engine.scanner.level, text, &mut self.out);
        }
        match engine.custom.rules.is_empty() {
            true => {}
            false if pass.is_json => {
                self.each_string_alone();
                engine.custom.find_by_lasting_keywords(&mut self.reader, &mut self.out);
            }
            false => engine.custom.find(&mut self.reader, &mut self.out),
        }
    }
}
