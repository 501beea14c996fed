//! A name that is a cell: the heading of a column, or the first cell of a row.

use std::ops::Range;

use super::Name;
use super::header::Header;
use crate::detect::Claims;
use crate::syntax::cells::{Delimiter, cells, is_rule, unquoted};
use crate::syntax::margin::{Line, Margin, text_start};
use crate::syntax::reader::Reader;
use crate::syntax::value::{self, Value, Within};

use crate::text::wordiness::{is_odd, reads_as_words};
use crate::text::{Peek, find, lines};
use crate::vocab::keys::Sensitivity;
use crate::vocab::prose::{is_message_word, starts_text};
use crate::vocab::{Key, Link};

/// So far from the start of its line a heading is looked for.
const MAX_HEADER_LEN: usize = 8192;
/// So many lines in a row that are no rows do not end a table, and a quoted cell may have so many lines.
const MAX_STRAYS: usize = 3;
const MAX_CELL_LINES: usize = 256;

#[derive(Default)]
pub(super) struct Columns {
    /// The sensitive ones, each with its place among the cells.
    keys: Vec<(usize, Key)>,
    /// The last line that was tried as a header, and if it was one, the rows after it.
    tried: Range<usize>,
    header_end: Option<usize>,
    may_be_row: bool,
}

impl Columns {
    pub(super) fn reset(&mut self) {
        self.tried = 0..0;
    }
}

/// Returns whether the name is a cell.
pub(super) fn read(
    columns: &mut Columns,
    name: &Name,
    sensitivity: Sensitivity,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) -> bool {
    let text = reader.text;
    let is_bold = |byte: u8| byte == b'*';
    let Some(delimiter) = Delimiter::beside(
        text,
        text.skip_back(name.start(), 2, is_bold)..text.skip_at_most(name.end(), 2, is_bold),
    ) else {
        return alone(&name.key(sensitivity, Link::Cell), name.end(), reader, out).is_some();
    };
    if !columns.tried.contains(&name.start()) {
        let first = text_start(text, name.start(), MAX_HEADER_LEN);
        let (start, end) =
            (first.unwrap_or(name.start()), lines::end_within(text, name.end(), MAX_HEADER_LEN));
        // No header ends as a statement does.
        let is_whole = first.is_some() && text.at(end) == b'\n' && !text.has_before(end, ");");
        let header = is_whole.then(|| start..lines::content(text, start).end);
        let rows_end = header.and_then(|header| table(columns, header, name, delimiter, reader, out));
        (columns.tried, columns.header_end) = (start..rows_end.unwrap_or(end), rows_end.map(|_| end));
        reader.tie(columns.tried.end);
    }
    let is_heading = !columns.may_be_row && columns.header_end.is_some_and(|end| name.start() < end);
    let key = name.key(sensitivity, Link::Cell);
    // A tab before the name may only indent it.
    is_heading
        || row(&key, name.end(), delimiter, reader, out)
            .or_else(|| alone(&key, name.end(), reader, out))
            .is_some()
}

/// Reads the rows under `line`, if it is a header, and returns where they end.
fn table(
    columns: &mut Columns,
    line: Range<usize>,
    name: &Name,
    delimiter: Delimiter,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) -> Option<usize> {
    let text = reader.text;
    let header = Header::read(line, name, delimiter, reader, &mut columns.keys)?;
    columns.may_be_row = header.may_be_row;
    let margin = Margin::before(name.start());
    let mut line = reader.below(&margin, header.line.end)?;
    let is_ruled = draws_rule(text, &line);
    let link = header.link(text, name, is_ruled)?;
    // The rule is a part of the header, which later rows need.
    let first = if is_ruled { lines::next(text, line.start) } else { line.start };
    let (mut end, mut strays, mut open_cell) = (None, 0, None);
    loop {
        reader.spend(first..line.start.max(first));
        let row = line.start..if delimiter == Delimiter::Bar {
            lines::content(text, line.start).end
        } else {
            line.content.end
        };
        if text[row.clone()] == text[header.line.clone()]
            || open_cell.is_none() && header.is_ended_by(text, &line)
        {
            return end;
        }
        if draws_rule(text, &line) {
            end = end.and(Some(line.content.end));
        } else if open_cell.is_some() || header.has_row(text, &line, row.clone(), &columns.keys) {
            let mut claim =
                |key: &Key, cell| out.value(&key.linked(link), Value::quoted(unquoted(text, cell)));
            open_cell = header.claim_row(text, &line, row, open_cell, &columns.keys, &mut claim);
            (end, strays) = (Some(line.content.end), if open_cell.is_some() { strays + 1 } else { 0 });
        } else if end.is_none() || !header.allows_strays(is_ruled, &line) {
            return end;
        } else {
            strays += 1;
        }
        let most = if open_cell.is_some() { MAX_CELL_LINES } else { MAX_STRAYS };
        let Some(next) = (strays <= most).then(|| reader.below(&margin, line.start)).flatten() else {
            return end;
        };
        line = next;
    }
}

/// The start of a rule may have passed for a margin or a diff's sign.
fn draws_rule(text: &[u8], line: &Line) -> bool {
    is_rule(
        &text[text.skip_back(line.content.start, line.content.start - line.start, |byte| {
            byte == b'-' || !byte.is_ascii()
        })..line.content.end],
    )
}

/// Whether the name is the first cell of a row that ends at `end`, or one that a border sets off.
fn starts_row(text: &[u8], key: &Key, end: usize, delimiter: Delimiter) -> bool {
    let (name, lead) = (
        key.name_in(text),
        text.skip_back(key.start(), 32, |byte| byte.is_ascii_alphabetic() || b" /".contains(&byte)),
    );
    if delimiter != Delimiter::Bar {
        let is_indented = lines::starts_at(text, lead) && text.skip_blanks(lead) < key.start();
        return starts_text(text, key.start()) || delimiter == Delimiter::Gap && is_indented;
    }
    // In a union of types, the names have capitals or quotes.
    let is_type =
        name.at(0).is_ascii_uppercase() && name.iter().any(u8::is_ascii_lowercase) || key.quote.is_some();
    let is_union = is_type && text.before(end) == b';'
        || key.quote.is_some() && text.has_any(key.name.end + 1, &[" | \"", " | '"]);
    let is_declared = is_type || text.has_before(key.start(), "= ") || text.has_before(key.start(), "-> ");
    Delimiter::Bar.ends_at(text, lead) && !is_union || !is_declared && starts_text(text, key.start())
}

/// The cell after the name, and the cells below it that it was wrapped into.
fn row(
    key: &Key,
    after: usize,
    delimiter: Delimiter,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) -> Option<()> {
    let text = reader.text;
    let rest = after..find::first(text, after..after + MAX_HEADER_LEN / 8, *b"\n\r");
    let is_telling = || {
        starts_text(text, key.start())
            && cells(text, rest.clone(), delimiter)
                .nth(1)
                .is_some_and(|cell| is_odd(&text[cell.clone()]) && !reads_as_words(&text[cell]))
    };
    if !(starts_row(text, key, rest.end, delimiter) || is_telling())
        || text.at(after) == b',' && key.quote.is_some()
    {
        return None;
    }
    let mut rest_cells = cells(text, rest.clone(), delimiter).skip(1);
    let (cell, has_more) =
        (rest_cells.next()?, rest_cells.any(|cell| !cell.is_empty() && !lines::ends_at(text, cell.start)));
    let is_sure = !has_more
        && match delimiter {
            Delimiter::Bar => {
                text.before(text.skip_blanks_back(key.start())) != b','
                    && text.at(after) == b' '
                    && (text.at(rest.end - 1) == b'|'
                        || !text.before(rest.end).is_ascii()
                        || !text[cell.clone()].contains(&b' ')
                        || text[cell.clone()].split(|&byte| byte == b' ').any(is_odd))
            }
            Delimiter::Byte(b',' | b';') => false,
            _ => !text[cell.clone()].contains(&b' ') && !is_message_word(&text[cell.clone()]),
        };
    let is_list = delimiter != Delimiter::Bar && has_more || text.has(after, ", ");
    if cell.is_empty() || !is_sure && is_list {
        return None;
    }
    out.value(
        &key.linked(if is_sure { Link::Cell } else { Link::Nearby }),
        Value { is_quoted: false, ..Value::quoted(unquoted(text, cell.clone())) },
    );
    let (margin, mut at) = (Margin::before(key.start()), cell.end);
    let column = cells(text, lines::start_within(text, after, MAX_HEADER_LEN / 8)..after, delimiter).count();
    // Only a cell that fills its column can have been wrapped.
    let mut is_full = delimiter == Delimiter::Bar
        && is_sure
        && text.skip_blanks(cell.end) < cell.end + 2
        && cell.len() >= 16;
    while is_full && let Some(line) = reader.below(&margin, at) {
        let mut below = cells(text, line.start..line.content.end, delimiter).skip(column - 1);
        let Some(more) =
            below.next().filter(Range::is_empty).and(below.next()).filter(|more| !more.is_empty())
        else {
            break;
        };
        (at, is_full) = (line.start, more.len() + 1 >= cell.len());
        out.value(&key.linked(Link::Place), Value::quoted(more));
    }
    Some(())
}

/// A name alone on its line: the heading of the only column, or the field that Pydantic reports on.
fn alone(key: &Key, after: usize, reader: &mut Reader<'_>, out: &mut dyn Claims) -> Option<()> {
    let (text, margin) = (reader.text, Margin::before(key.start()));
    let is_alone = lines::ends_at(text, after) && starts_text(text, key.start());
    let rule = (is_alone && key.sensitivity.is_sure()).then(|| reader.below(&margin, key.name.end))??;
    let content = &text[rule.content.start..rule.content.end.min(rule.content.start + MAX_HEADER_LEN)];
    if let Some(label) = memchr::memmem::find(content, b"input_value=") {
        let at = rule.content.start + label + "input_value=".len();
        value::read(reader, &key.linked(Link::Equals), at, Within::Brackets, &mut |key, value| {
            out.value(key, value)
        });
        return Some(());
    }
    if !draws_rule(text, &rule) {
        super::nearby::claim_line(text, key, rule.content, out);
        return None;
    }
    let (mut at, first) = (rule.start, lines::next(text, rule.start));
    // The heading of a document has a rule under it too, and then sentences.
    let is_row = |line: &Line| {
        !text[line.content.clone()].contains(&b' ')
            || text.before(line.content.start) == b' '
                && text.before(key.start()) == b' '
                && text.at(line.content.start) != b'('
    };
    while let Some(line) = reader.below(&margin, at).filter(|line| !line.content.is_empty() && is_row(line)) {
        reader.spend(first..line.start);
        if draws_rule(text, &line) {
            break;
        }
        at = line.start;
        out.value(key, Value::quoted(line.content));
    }
    Some(())
}
