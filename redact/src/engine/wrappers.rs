//! Text inside other text: it is unescaped, searched as a text of its own, and its spans are mapped back.
//!
//! If a detector in there wants another line, it gets the wrapper's next sibling: the next string of a list, the same
//! field of the next record, or the next line. So a key that Docker has put into a record for each line is still one key.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::Engine;
use super::claims::record;
use super::search::{Pass, Room, Search, search};
use super::span::Span;
use crate::syntax::json::{self, Token};
use crate::syntax::margin::Margin;
use crate::syntax::reader::{Read, Reader, Setting};
use crate::syntax::siblings::next_sibling;
use crate::syntax::strings::Quoted;
use crate::text::escapes::Spelling;
use crate::text::lines;
use crate::text::view::View;
use crate::vocab::rule::RuleId;

/// The memory for one wrapper at a time.
#[derive(Default)]
pub(super) struct Inner {
    view: View,
    digits: Vec<u8>,
    room: Option<Box<Room>>,
    /// The starts of the strings ahead that have been searched as siblings of an earlier one.
    gathered: BinaryHeap<Reverse<usize>>,
    /// Tokens of a known format that the user wants kept.
    pub(super) spared: Vec<Range<usize>>,
}

impl Inner {
    pub(super) fn reset(&mut self) {
        self.gathered.clear();
        self.spared.clear();
    }

    pub(super) fn parts(&mut self) -> (&mut View, &mut Vec<u8>, &mut Room) {
        (&mut self.view, &mut self.digits, self.room.get_or_insert_default())
    }
}

/// The ends of what has been unescaped last, since a wrapper has many anchors.
#[derive(Default)]
pub(super) struct Wrapped {
    string: usize,
    /// For loose escapes, and for doubled quotes: the last line that was unescaped alone, and the last with others.
    lines: [[usize; 2]; 2],
}

/// What a mask's quotes need to stay inside a wrapper.
#[derive(Clone, Copy)]
enum Quoting {
    Same,
    Escaped,
    Dropped,
}

impl Pass {
    /// The pass for a wrapper's content.
    pub(super) fn inside(self, engine: &Engine) -> Self {
        let setting = Setting { is_string: true, is_cut_short: false };
        Self {
            setting,
            runs_anchored: true,
            runs_listed: engine.has_listed_rules(),
            is_uncoloured: false,
            ..self
        }
    }
}

impl Search<'_> {
    pub(super) fn string(&mut self, string: &Quoted) {
        if std::mem::replace(&mut self.wrapped.string, string.end()) == string.end() {
            return;
        }
        let quoting = match (string.quote, string.spelling) {
            (b'"', Spelling::Doubled(_)) => Quoting::Dropped,
            (b'"', _) => Quoting::Escaped,
            _ => Quoting::Same,
        };
        let pass = Pass { strings: self.out.pass.strings - 1, ..self.out.pass.inside(self.out.engine) };
        self.listed_inside(string.content.clone(), string.spelling, pass, quoting);
        let gathered = &mut self.out.inner.gathered;
        while let Some(Reverse(start)) = gathered.peek().copied().filter(|start| start.0 <= string.start()) {
            gathered.pop();
            if start == string.start() {
                return;
            }
        }
        let (mut last, mut starts) = (string.clone(), Vec::new());
        let end = self.gather((string.content.clone(), string.spelling), pass, quoting, |reader| {
            last = next_sibling(reader, &last)?;
            starts.push(last.start());
            Some((last.content.clone(), last.spelling))
        });
        self.out.inner.gathered.extend(starts.into_iter().filter(|&start| start < end).map(Reverse));
    }

    /// The line that holds `at`, whose escapes stand in no string.
    pub(super) fn line(&mut self, at: usize, spelling: Spelling) {
        let (text, kind) = (self.out.text, usize::from(spelling != Spelling::Loose));
        let [alone, with_others] = self.wrapped.lines[kind];
        // Doubled quotes are the outermost wrapper of a line, which bounds how many readings it can have.
        let Some(lines) =
            self.out.pass.lines.checked_sub(1).filter(|&lines| at >= alone && (kind == 0 || lines > 0))
        else {
            return;
        };
        let line = lines::start(text, at)..lines::next(text, at);
        let pass = Pass { lines, ..self.out.pass.inside(self.out.engine) };
        let is_backslashed = kind == 0 && memchr::memmem::find(&text[line.clone()], b"\\\"").is_some();
        let quoting = if is_backslashed { Quoting::Escaped } else { Quoting::Dropped };
        self.listed_inside(line.clone(), spelling, pass, quoting);
        let (mut end, margin) = (line.end, Margin::before(line.start));
        if at >= with_others {
            end = self.gather((line.clone(), spelling), pass, quoting, |reader| {
                let start = reader.below(&margin, end - 1)?.start;
                end = lines::next(text, start);
                Some((start..end, spelling))
            });
        }
        self.wrapped.lines[kind] = [line.end, end.max(with_others)];
    }

    pub(super) fn percent_encoded(&mut self, word: Range<usize>) {
        if let Some(encodings) = self.out.pass.encodings.checked_sub(1) {
            let pass = Pass { encodings, ..self.out.pass.inside(self.out.engine) };
            self.alone(word, Spelling::Percent, pass, Quoting::Dropped);
        }
    }

    /// A colour code may cut a word in two, or be all that parts two words. So the text is read both ways.
    pub(super) fn without_colours(&mut self) {
        let (all, pass) = (0..self.out.text.len(), Pass { is_uncoloured: true, ..self.out.pass });
        self.alone(all.clone(), Spelling::Colours, pass, Quoting::Same);
        self.copy_notes();
        let text = self.out.text;
        let mut escapes =
            std::iter::successors(Spelling::PartingColours.next_escape(text, 0), |(at, escape)| {
                Spelling::PartingColours.next_escape(text, at + escape.len)
            });
        if escapes.any(|(_, escape)| !escape.decoded().is_empty()) {
            self.alone(all, Spelling::PartingColours, pass, Quoting::Same);
            self.copy_notes();
        }
    }

    /// Runs users' rules on each string of each line of JSON, and on the other lines as they are.
    pub(super) fn each_string_alone(&mut self) {
        let (text, mut start) = (self.out.text, 0);
        let pass = Pass { is_json: false, runs_anchored: false, ..self.out.pass.inside(self.out.engine) };
        while start < text.len() {
            let end = lines::next(text, start);
            if json::is_json_line(text, start) && text[start..end].contains(&b'"') {
                // A string with an escape has an anchor, which has led there already.
                for token in json::tokens(&text[..end], lines::skip_bom(text, start)) {
                    if let Token::String(content) = token
                        && !text[content.clone()].contains(&b'\\')
                    {
                        self.alone(content, Spelling::Plain, pass, Quoting::Escaped);
                    }
                }
            } else {
                self.alone(start..end, Spelling::Plain, pass, Quoting::Same);
            }
            start = end;
        }
    }

    /// The rules that find their own places have seen the wrapper's text, unless it has escapes.
    fn listed_inside(&mut self, range: Range<usize>, spelling: Spelling, pass: Pass, quoting: Quoting) {
        if pass.runs_listed && spelling != Spelling::Plain {
            self.alone(range, spelling, Pass { runs_anchored: false, ..pass }, quoting);
        }
    }

    fn alone(&mut self, range: Range<usize>, spelling: Spelling, pass: Pass, quoting: Quoting) {
        let (view, _, room) = self.out.inner.parts();
        view.clear();
        view.push(self.out.text, range, spelling);
        search(self.out.engine, &view.text, pass, room);
        self.copy_spans(quoting);
    }

    /// Searches `first`, with as many of its siblings as its detectors wait for. Returns where the last of those ends.
    fn gather(
        &mut self,
        (first, spelling): (Range<usize>, Spelling),
        pass: Pass,
        quoting: Quoting,
        mut next: impl FnMut(&mut Reader<'_>) -> Option<(Range<usize>, Spelling)>,
    ) -> usize {
        let (text, (view, _, room)) = (self.out.text, self.out.inner.parts());
        let (mut pass, mut has_more) = (Pass { runs_listed: false, ..pass }, true);
        view.clear();
        view.push(text, first.clone(), spelling);
        self.reader.begin(first.start);
        search(self.out.engine, &view.text, pass, room);
        let (mut ends, mut end) = (Vec::new(), first.end);
        while has_more && room.notes.undecided.is_some() {
            // Doubling keeps the work linear.
            let searched = view.text.len();
            while has_more && view.text.len() < 2 * searched {
                has_more = next(&mut self.reader)
                    .inspect(|(range, spelling)| {
                        view.end_line();
                        ends.push(view.text.len());
                        view.push(text, range.clone(), *spelling);
                    })
                    .is_some();
            }
            pass.setting.is_cut_short = self.reader.is_out_of_room();
            if view.text.len() > searched || pass.setting.is_cut_short {
                search(self.out.engine, &view.text, pass, room);
                ends.push(view.text.len());
                end = view.byte(text, room.keep_block(&ends).saturating_sub(1)).end.max(first.end);
                ends.pop();
            }
        }
        // It is the detectors inside that have read other lines, each from its own anchor.
        let (seen, is_waiting) = self.reader.forget();
        if let Some(anchor) = room.notes.undecided.take_if(|_| !is_waiting) {
            let start = view.byte(text, anchor).start;
            self.reader.notes.reads.push(Read { start, tied: start, seen: seen.max(first.end) });
        }
        self.copy_spans(quoting);
        if seen > first.start || is_waiting {
            self.copy_notes();
        }
        end
    }

    fn copy_spans(&mut self, quoting: Quoting) {
        let (engine, text, (view, _, room)) = (self.out.engine, self.out.text, self.out.inner.parts());
        // The lines of a key that one string holds get one mask.
        room.spans.dedup_by(|next, kept| {
            let is_next_line = matches!(&view.text[kept.end..next.start], b"\n" | b"\r\n")
                && view.byte(text, kept.end).len() > 1;
            let joins = is_next_line && kept.rule == RuleId::PrivateKey && next.rule == kept.rule;
            kept.end = if joins { next.end } else { kept.end };
            joins
        });
        for span in &room.spans {
            let quotes = span.quotes.and_then(|level| match quoting {
                Quoting::Same => Some(level),
                Quoting::Escaped => Some(level + 1),
                Quoting::Dropped => None,
            });
            view.stretches(text, span.range(), |range| {
                record(engine, text, Span { quotes, ..Span::new(range, span.rule) }, self.out.spans)
            });
        }
    }

    fn copy_notes(&mut self) {
        let (text, (view, _, room), notes) = (self.out.text, self.out.inner.parts(), &mut *self.reader.notes);
        let (start, end) =
            (|at: usize| view.byte(text, at).start, |at: usize| view.byte(text, at.saturating_sub(1)).end);
        notes.reads.extend(room.notes.reads.iter().map(|read| Read {
            start: start(read.start),
            tied: end(read.tied),
            seen: end(read.seen),
        }));
        let lasting = room.notes.lasting.iter();
        notes.lasting.extend(lasting.map(|range| {
            start(range.start)..if range.end == usize::MAX { range.end } else { end(range.end) }
        }));
        if let Some(anchor) = room.notes.undecided {
            notes.wait_at(
                start(anchor),
                room.notes.spent.iter().map(|spent| start(spent.start)..start(spent.end)),
            );
        }
    }
}
