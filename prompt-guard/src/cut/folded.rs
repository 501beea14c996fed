//! Writes the lines that folding chose, with their counts and a notice for each gap.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::text::{Cut, largest_fitting, long_lines};
use crate::cap::{Cap, Meter, Unit};
use crate::fold::{Digest, Kept, Prices, Source, Step};
use crate::json::Format;

/// About what a count and a notice in full add to a line.
const LINE_OVERHEAD: usize = " [x12]\n[lines 1200-1234 cut]\n".len();
/// Where not every kind has room, a notice is only its numbers, and this line says what they mean.
const LEGEND: &str = "[A-B] = lines cut; [xN] = N of this kind";
/// With less room, there are too few notices to pay for the legend.
const ROOM_FOR_LEGEND: usize = 1_000;

/// A value cut to size.
#[derive(Default)]
pub(crate) struct Written<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) cut_bytes: usize,
    pub(crate) cut_items: usize,
    pub(crate) cut_lines: Vec<RangeInclusive<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notation {
    Text,
    /// Each count and notice is a string on a line of its own.
    JsonLines,
}

impl Notation {
    pub(super) fn of(text: &str) -> Self {
        match text.trim_start().lines().next().map(Format::of) {
            Some(Format::Document) => Self::JsonLines,
            _ => Self::Text,
        }
    }

    fn notice(self, notice: &str) -> String {
        match self {
            Self::Text => format!("{notice}\n"),
            Self::JsonLines => format!("\"{notice}\"\n"),
        }
    }

    /// What ends a line that occurred `count` times.
    fn ending(self, count: usize) -> String {
        match (self, count) {
            (_, ..=1) => "\n".to_owned(),
            (Self::Text, _) => format!(" [x{count}]\n"),
            (Self::JsonLines, _) => format!("\n\"[x{count}]\"\n"),
        }
    }
}

/// One line has nothing to fold, unless it is a progress bar that was drawn again and again.
pub(super) fn has_lines(text: &str) -> bool {
    let text = text.trim_end();
    let is_progress = |(earlier, last): (&str, &str)| {
        let letters = |frame: &str| frame.replace(|c: char| !c.is_ascii_alphabetic(), "");
        let words = letters(last);
        last.contains('%') || earlier.split('\r').all(|frame| frame.is_empty() || letters(frame) == words)
    };
    text.contains('\n') || text.rsplit_once('\r').is_some_and(is_progress)
}

pub(super) fn span(lines: &RangeInclusive<usize>) -> String {
    if lines.start() == lines.end() {
        lines.start().to_string()
    } else {
        format!("{}-{}", lines.start(), lines.end())
    }
}

pub(super) fn shorten_text(line: &str, cap: Cap, meter: &Meter) -> Option<Written<'static>> {
    let (text, cut_bytes) = Cut::by_line(line, Cap::NONE, meter)?.within(cap, meter)?;
    Some(Written { text: text.into_owned().into(), cut_bytes, ..Written::default() })
}

pub(super) struct Log<'a> {
    pub(super) text: &'a str,
    pub(super) digest: &'a Digest,
    pub(super) notation: Notation,
    pub(super) first_line: usize,
}

impl Log<'_> {
    /// `None` if not one line of text fits. JSON Lines may be left with a notice alone, which is still valid.
    pub(super) fn within(
        &self,
        whole: Cap,
        line_cap: Cap,
        meter: &Meter,
        shorten: impl Fn(&str, Cap) -> Option<Written<'static>>,
    ) -> Option<Written<'static>> {
        // Counts can make a text longer, but not by this much.
        let most = whole.get(Unit::Bytes).min(8 * self.text.len() + ROOM_FOR_LEGEND);
        let written = largest_fitting(most + 1, whole, |budget| {
            let written = self.write(budget, line_cap, meter, &shorten);
            meter.fits(&written.text, whole).then_some(written)
        })?;
        let keeps_a_line = written.cut_bytes < self.text.len() || self.notation == Notation::JsonLines;
        (keeps_a_line && long_lines(&written.text, line_cap, meter).is_empty()).then_some(written)
    }

    pub(super) fn write(
        &self,
        budget: usize,
        line_cap: Cap,
        meter: &Meter,
        shorten: impl Fn(&str, Cap) -> Option<Written<'static>>,
    ) -> Written<'static> {
        let legend = self.notation.notice(LEGEND);
        let is_tight = (ROOM_FOR_LEGEND..self.digest.bytes_of_kinds(LINE_OVERHEAD)).contains(&budget)
            && meter.fits(&legend, line_cap);
        let notice = |span: &str| {
            self.notation.notice(&if is_tight { format!("[{span}]") } else { format!("[lines {span} cut]") })
        };
        let prices = Prices {
            count: self.notation.ending(2).len() - "2\n".len(),
            notice: notice("").len(),
            is_tight,
            longest_line: line_cap.get(Unit::Bytes),
            first_line: self.first_line,
        };
        let mut text = if is_tight { legend } else { String::new() };
        let (mut cut_bytes, mut cut_lines) = (self.text.len(), Vec::new());
        for step in self.digest.plan(Source::Lines(self.text), prices, budget - text.len()) {
            let numbers = match step {
                Step::Skip(numbers) => numbers,
                Step::Keep(Kept { line, count, room }) => {
                    let (whole, ending) = (&self.text[line.start..line.end], self.notation.ending(count));
                    let on_its_line = ending.split('\n').next().unwrap_or_default();
                    let cap =
                        meter.spend(on_its_line, line_cap).unwrap_or(Cap::bytes(0)).and(Cap::bytes(room));
                    if meter.fits(whole, cap) {
                        text.extend([whole, &ending]);
                        cut_bytes -= self.with_line_end(line.start, line.end);
                        continue;
                    }
                    if let Some(part) = shorten(whole, cap) {
                        text.extend([&part.text, &*ending]);
                        cut_bytes -=
                            self.with_line_end(line.start, line.end) - part.cut_bytes.min(whole.len());
                        cut_lines.push(self.first_line + line.number..=self.first_line + line.number);
                        continue;
                    }
                    line.number..line.number + 1
                }
            };
            let lines = self.first_line + numbers.start..=self.first_line + numbers.end - 1;
            text += &notice(&span(&lines));
            cut_lines.push(lines);
        }
        if !self.text.ends_with('\n') {
            text.pop();
        }
        Written { text: text.into(), cut_bytes, cut_items: 0, cut_lines }
    }

    fn with_line_end(&self, start: usize, end: usize) -> usize {
        let ending = ["\r\n", "\n"].into_iter().find(|ending| self.text[end..].starts_with(ending));
        end - start + ending.map_or(0, str::len)
    }
}
