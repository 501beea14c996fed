//! Whether a line is the header of a table, and which cells of a later line stand under its sensitive headings.

use std::ops::Range;

use super::Name;
use crate::syntax::cells::{Delimiter, cells, unquoted};
use crate::syntax::margin::Line;
use crate::syntax::reader::Reader;
use crate::text::Peek;
use crate::text::class::{Class, DIGIT, WORD, is_space};
use crate::text::wordiness::is_odd;
use crate::text::words::words_backwards;
use crate::vocab::keys::is_usual_heading;
use crate::vocab::{Key, Link};

/// The sensitive columns, each with its place among the cells.
type Keys = [(usize, Key)];

/// A time with a comma before its milliseconds makes two cells.
const MAX_MARGIN_CELLS: usize = 2;

pub(super) struct Header {
    pub(super) line: Range<usize>,
    delimiter: Delimiter,
    count: usize,
    /// Blanks stand beside its delimiters.
    is_spaced: bool,
    /// The name comes first, so the line may as well be a name and its value.
    pub(super) may_be_row: bool,
}

fn is_heading(cell: &[u8]) -> bool {
    static HEADING: Class = Class::new("0-9a-zA-Z_.()#/$^* -");
    let is_spelled = cell.iter().all(|&byte| HEADING.has(byte) || !byte.is_ascii())
        && !DIGIT.has(cell.at(0))
        && cell.at(0) != b')';
    let has_few_digits = !DIGIT.meets(&cell[..cell.len().saturating_sub(2)])
        && (!is_odd(cell) || cell.contains(&b'_') || cell.has(0, "address"));
    cell.len() <= 48 && is_spelled && has_few_digits && cell.split(|&byte| byte == b' ').count() <= 4
}

fn is_message(cell: &[u8]) -> bool {
    cell.iter().take(256).filter(|&&byte| byte == b' ').count() >= 4
}

impl Header {
    /// `None` if the line is plainly something else.
    pub(super) fn read(
        line: Range<usize>,
        name: &Name,
        delimiter: Delimiter,
        reader: &Reader<'_>,
        keys: &mut Vec<(usize, Key)>,
    ) -> Option<Self> {
        let text = reader.text;
        let (mut count, mut headings, mut before, mut odd, mut last) = (0, 0, 0, 0, 0..0);
        let mut numbers = 0;
        keys.clear();
        for (index, cell) in cells(text, line.clone(), delimiter).enumerate() {
            // The cells before the name may hold a margin, and so may its own.
            let own = if cell.contains(&name.range.start) {
                name.range.clone()
            } else {
                unquoted(text, cell.clone())
            };
            let start = if index == 0 {
                text.skip_back(own.end, own.len(), |byte| WORD.has(byte) || byte == b'*' || !byte.is_ascii())
            } else {
                own.start
            };
            let is_named = !cell.is_empty() && is_heading(&text[start..own.end]);
            numbers += usize::from(DIGIT.has(text.at(own.start)) && cell.end <= name.range.start);
            // A record of a log has a message where a header has a heading, and more numbers than a margin has.
            let is_phrase = own == name.range && name.quote.is_some() && text[own.clone()].contains(&b' ');
            if is_phrase && (numbers > MAX_MARGIN_CELLS || !is_named && is_message(&text[own.clone()])) {
                return None;
            }
            headings += usize::from(is_named);
            before += usize::from(is_named && cell.end <= name.range.start);
            odd += usize::from(cell.start > name.range.start && !cell.is_empty() && !is_named);
            let lead = text
                .skip_back(own.start.saturating_sub(1), 16, |byte| byte.is_ascii_alphabetic())
                .max(cell.start)
                .min(own.start);
            let sensitivity = reader
                .names
                .classify(text[lead..own.start].trim_ascii_end(), &text[own.clone()])
                .filter(|_| cell.end >= name.range.end);
            keys.extend(sensitivity.map(|sensitivity| (index, Key::new(own, sensitivity, Link::Cell))));
            (count, last) = (count + 1, cell);
        }
        let is_spaced = text.before(name.start()) == b' '
            && text.before(name.start() - 1) != b'\n'
            && keys.first()?.0 > 0
            || text.has_any(name.end(), &[" |", " │", "** ", ", ", "; ", "  "]);
        let is_known = words_backwards(&text[name.range.end..line.end]).next().is_some_and(is_usual_heading);
        let may_be_row = before == 0 && headings == 2 && !is_known;
        let is_list = match delimiter {
            // Alternatives, whose last bar has no border to match it.
            Delimiter::Bar => last.is_empty() && !is_spaced && text.at(text.skip_blanks(line.start)) != b'|',
            // Parameters or names, with a blank after each comma or a comma at the end.
            Delimiter::Byte(b',' | b';') => {
                let is_indented = text.has(line.start, "  ");
                headings < 2
                    || last.is_empty() && (is_spaced || is_indented)
                    || is_spaced && (headings < count || is_indented)
            }
            _ => headings < 2,
        };
        (!is_list && odd <= 2 * before).then_some(Self { line, delimiter, count, is_spaced, may_be_row })
    }

    /// How surely its cells are values, now that it is known whether a rule follows. `None` if it is no header after all.
    pub(super) fn link(&self, text: &[u8], name: &Name, is_ruled: bool) -> Option<Link> {
        let is_shouted = !text[name.range.start..self.line.end].iter().any(u8::is_ascii_lowercase);
        let starts_line = text.skip_blanks(self.line.start) == name.start();
        match self.delimiter {
            _ if is_ruled => Some(Link::Cell),
            _ if self.may_be_row => None,
            Delimiter::Bar if self.is_spaced => None,
            Delimiter::Gap if starts_line && (!is_shouted || self.count == 2) => None,
            Delimiter::Gap if !is_shouted => Some(Link::Nearby),
            Delimiter::Byte(b',' | b';') if self.is_spaced => Some(Link::Nearby),
            _ => Some(Link::Cell),
        }
    }

    pub(super) fn has_row(&self, text: &[u8], line: &Line, row: Range<usize>, keys: &Keys) -> bool {
        let found = cells(text, row.clone(), self.delimiter).count();
        match self.delimiter {
            Delimiter::Gap => {
                found > 1
                    && (found.abs_diff(self.count) <= 1
                        || keys.iter().any(|(_, key)| aligned(text, &self.line, key, line).is_some()))
            }
            Delimiter::Bar => found >= self.count,
            // A last cell may be missing, and a cell may hold a delimiter. A sentence has a blank after each of its commas.
            Delimiter::Byte(byte) => {
                let tight =
                    text[row.clone()].windows(2).filter(|pair| pair[0] == byte && pair[1] != b' ').count();
                let is_near = self.count > 2
                    && (self.count - 1..self.count + 3).contains(&found)
                    && tight + 2 >= self.count;
                found == self.count || is_near || self.opens_cell(&text[row])
            }
        }
    }

    /// Whether the line starts output of another kind: a table with borders, or JSON.
    pub(super) fn is_ended_by(&self, text: &[u8], line: &Line) -> bool {
        let start =
            text.skip_back(line.content.start, line.content.start - line.start, |byte| !byte.is_ascii());
        self.delimiter != Delimiter::Bar && text.has_any(start, &["┌", "╭", "{\"", "[{\""])
    }

    /// Whether a line that is no row may be a part of a cell, so that more rows may follow.
    pub(super) fn allows_strays(&self, is_ruled: bool, line: &Line) -> bool {
        match self.delimiter {
            Delimiter::Byte(_) => !self.is_spaced,
            Delimiter::Bar => !is_ruled && !line.content.is_empty(),
            Delimiter::Gap => is_ruled && !line.content.is_empty(),
        }
    }

    fn opens_cell(&self, row: &[u8]) -> bool {
        let Delimiter::Byte(delimiter) = self.delimiter else { return false };
        let is_open = memchr::memchr_iter(b'"', row).count() % 2 == 1;
        is_open && (row.at(0) == b'"' || row.windows(2).any(|pair| pair == [delimiter, b'"']))
    }

    /// Claims the sensitive cells of a line. `open` is the column whose quoted cell goes on in it, and so is the result
    /// for the next line.
    pub(super) fn claim_row(
        &self,
        text: &[u8],
        line: &Line,
        mut row: Range<usize>,
        open: Option<usize>,
        keys: &Keys,
        claim: &mut dyn FnMut(&Key, Range<usize>),
    ) -> Option<usize> {
        if let Some(column) = open {
            let close = closing_quote(text, line.content.clone());
            keys.iter()
                .filter(|(index, _)| *index == column)
                .for_each(|(_, key)| claim(key, line.content.start..close));
            if close == line.content.end {
                return open;
            }
            row.start = close + 1;
        }
        let (first, found) = (open.unwrap_or(0), cells(text, row.clone(), self.delimiter).count());
        let extra = (first + found).saturating_sub(self.count);
        let mut row_cells = (first..).zip(cells(text, row.clone(), self.delimiter));
        for (index, key) in keys.iter().filter(|(index, _)| open.is_none_or(|column| *index > column)) {
            let mut cell = row_cells.find(|(at, _)| at == index).map(|(_, cell)| cell);
            if self.delimiter == Delimiter::Gap {
                cell = aligned(text, &self.line, key, line).or(cell.filter(|_| found == self.count));
            } else if extra > 0 && keys.len() == 1 {
                // The extra delimiters may be the secret's own.
                cell = cell.zip(row_cells.nth(extra - 1)).map(|(first, (_, last))| first.start..last.end);
            } else if cell.is_none() {
                break;
            }
            cell.into_iter()
                .for_each(|cell| claim(key, cell.start.max(line.content.start).min(cell.end)..cell.end));
        }
        let is_open = |cell: &Range<usize>| {
            text.at(cell.start) == b'"' && closing_quote(text, cell.start + 1..row.end) == row.end
        };
        self.opens_cell(&text[row.clone()])
            .then(|| {
                cells(text, row.clone(), self.delimiter)
                    .position(|cell| cell.start < row.end && is_open(&cell))
            })?
            .map(|column| first + column)
    }
}

/// The first quote that is not doubled, or else the end.
fn closing_quote(text: &[u8], Range { start: mut at, end }: Range<usize>) -> usize {
    while at < end && !(text[at] == b'"' && text.at(at + 1) != b'"') {
        at += 1 + usize::from(text[at] == b'"');
    }
    at.min(end)
}

/// The word that starts or ends in the same column as the heading does.
fn aligned(text: &[u8], header: &Range<usize>, key: &Key, line: &Line) -> Option<Range<usize>> {
    let (start, end) = (line.start + key.name.start - header.start, line.start + key.name.end - header.start);
    let is_edge = |at: usize| at <= line.content.end && at >= line.content.start;
    if is_edge(start) && is_space(text.before(start)) && !is_space(text.at(start)) {
        cells(text, start..line.content.end, Delimiter::Gap).next()
    } else {
        let is_flush = is_edge(end) && is_space(text.at(end)) && !is_space(text.before(end));
        is_flush.then(|| text.skip_back(end, end - line.content.start, |byte| !is_space(byte))..end)
    }
}
