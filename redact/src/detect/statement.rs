//! A list of columns and the rows after it: `INSERT`, `COPY`, PostgreSQL's `Key (a)=(b)`, and a dump's `CREATE TABLE`.
//! Databases log the whole statement when it fails.

use std::ops::Range;

use super::{Claims, Detector, Hit};
use crate::scan::{Anchor, Place};
use crate::syntax::cells::{Delimiter, cells};
use crate::syntax::json::number_end;
use crate::syntax::margin::Margin;
use crate::syntax::reader::Reader;
use crate::syntax::strings::{next_unescaped, string_at};
use crate::syntax::value::Value;
use crate::text::class::{BLANK, Class, WORD, is_break};
use crate::text::{Peek, find, lines};
use crate::vocab::idioms::{DUMP_LINES, STATEMENTS};
use crate::vocab::rule::RuleId;
use crate::vocab::{Key, Link};

/// Words and names, with any dialect's quotes.
static NAMES: Class = Class::new("\0-\x08\n-\x1f!#%-,/:-@\\^{-\x7f").complement();
const MAX_COLUMNS: usize = 1024;
/// The most words and names that are skipped before the columns, and before the rows, in bytes.
const MAX_LEAD: usize = 160;

pub(super) struct Statement;

#[derive(Default)]
pub(super) struct Columns {
    /// The key of each column that is sensitive.
    keys: Vec<Option<Key>>,
    /// The end of the last rows. A statement inside them stands in a string.
    end: usize,
}

impl Detector for Statement {
    type State = Columns;

    fn anchors() -> impl Iterator<Item = Anchor<u16>> {
        STATEMENTS.into_iter().map(|word| Anchor::new(word, Place::Ending, 0).before(&BLANK))
    }

    #[inline]
    fn glance(text: &[u8], found: &Range<usize>, _: u16) -> bool {
        let next = NAMES.end_within(text, found.end, if text.has(found.start, "key") { 1 } else { MAX_LEAD });
        let is_broken = is_break(text.at(next)) && text.has(found.end, " into");
        text.at(found.end) == b' '
            && !WORD.has(text.before(found.start))
            && (text.at(next) == b'(' || is_broken)
    }

    fn detect(columns: &mut Columns, Hit { found, .. }: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        if found.start >= columns.end {
            statement(columns, found, reader, out);
            reader.tie(columns.end);
        }
    }

    fn reset(columns: &mut Columns) {
        columns.end = 0;
    }
}

fn statement(
    columns: &mut Columns,
    word: Range<usize>,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) -> Option<()> {
    let (text, margin) = (reader.text, Margin::before(word.start));
    let mut at = reader.skip_layout(&margin, NAMES.end_within(text, word.end, MAX_LEAD))?;
    if text.has(word.end, " into") {
        at = reader.skip_layout(&margin, NAMES.end_within(text, at, MAX_LEAD))?;
    }
    at = Some(at).filter(|&at| text[at] == b'(')?;
    let (is_definition, open) = (text.has(word.start, "create"), at);
    columns.keys.clear();
    while text.at(at) != b')' {
        let start = reader.skip_layout(&margin, at + 1)?;
        let end = NAMES.end_within(text, start, 128);
        let name = start..if is_definition { find::space(text, start..end) } else { end };
        let key = |sensitivity| Key {
            rule: RuleId::SqlPassword,
            ..Key::new(name.clone(), sensitivity, Link::Argument)
        };
        columns.keys.push(reader.names.classify(b"", &text[name.clone()]).map(key));
        at = reader
            .skip_layout(&margin, if is_definition { definition_end(text, name.end) } else { name.end })
            .filter(|&at| b",)".contains(&text[at]) && columns.keys.len() < MAX_COLUMNS)?;
    }
    columns.keys.iter().any(Option::is_some).then_some(())?;
    if is_definition {
        return dumped_rows(columns, &margin, last_name(text, open), at, reader, out);
    }
    let next = reader.skip_layout(&margin, at + 1)?;
    if text.has(next, "from stdin") {
        copied_rows(columns, &margin, next, reader, out)
    } else if text.has(next, "=(") {
        let end = text.skip_at_most(next, 1024, |byte| !is_break(byte));
        let end = (next..end)
            .find(|&at| text.has(at, ") "))
            .or((next..end).rfind(|&at| text[at] == b')'))
            .unwrap_or(end);
        let delimiter = Delimiter::Byte(if columns.keys.len() > 1 { b',' } else { b'\n' });
        claim_cells(&columns.keys, cells(text, next + 2..end, delimiter), out);
        None
    } else {
        let end = text.skip_blanks_back(NAMES.end_within(text, next, MAX_LEAD));
        (text.has_before(end, "values") || text.has_before(end, "value")).then_some(())?;
        rows(columns, &margin, end, reader, out)
    }
}

/// The end of a column's type and constraints.
fn definition_end(text: &[u8], mut at: usize) -> usize {
    let (limit, mut depth) = (at + 4 * MAX_LEAD, 0);
    while at < limit && !is_break(text.at(at)) {
        match text[at] {
            b',' | b')' if depth == 0 => break,
            b'(' if depth == 2 => break,
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'\'' => at = string_at(text, at).map_or(at, |string| string.content.end),
            _ => {}
        }
        at += 1;
    }
    at
}

/// The name that comes last before `end`, without its quotes.
fn last_name(text: &[u8], end: usize) -> &[u8] {
    let end = text.skip_back(end, 4, |byte| !WORD.has(byte));
    &text[WORD.start_within(text, end, MAX_LEAD)..end]
}

/// The statements that a dump has after the definition of `table`, which ends at `at`. They name no columns.
fn dumped_rows(
    columns: &mut Columns,
    margin: &Margin,
    table: &[u8],
    mut at: usize,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) -> Option<()> {
    const MAX_LINES_BETWEEN: usize = 24;
    let (text, mut between, mut first) = (reader.text, 0, None);
    (text.at(lines::end_within(text, at, 4 * MAX_LEAD)) == b'\n').then_some(())?;
    while between < MAX_LINES_BETWEEN {
        let line = reader.below(margin, at)?;
        let start = line.content.start;
        if text.has_any(start, &["insert ", "replace "]) {
            let end = text.skip_blanks_back(NAMES.end_within(text, start, MAX_LEAD));
            (text.has_before(end, " values") && last_name(text, end - "values".len()) == table)
                .then_some(())?;
            reader.spend(*first.get_or_insert(line.start)..line.start);
            rows(columns, margin, end, reader, out);
            (at, between) = (columns.end, 0);
        } else {
            // The dashes of a comment may have passed for a margin.
            let is_comment = text.has(text.skip_back(start, 3, |byte| b"- ".contains(&byte)), "--");
            (line.content.is_empty() || is_comment || text.has_any(start, DUMP_LINES)).then_some(())?;
            (at, between) = (line.start, between + 1);
        }
    }
    None
}

fn claim_cells(keys: &[Option<Key>], cells: impl Iterator<Item = Range<usize>>, out: &mut dyn Claims) {
    for (key, cell) in keys.iter().zip(cells) {
        key.iter().for_each(|key| out.value(key, Value::quoted(cell.clone())));
    }
}

/// Lines with tabs between their cells, up to `\.`.
fn copied_rows(
    columns: &mut Columns,
    margin: &Margin,
    mut at: usize,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) -> Option<()> {
    let (text, first) = (reader.text, lines::next(reader.text, at));
    loop {
        let line = reader.below(margin, at)?;
        // An empty first cell looks like indentation.
        let row = text.skip_back(line.content.start, line.indent.max(0).cast_unsigned(), |byte| byte == b'\t')
            ..line.content.end;
        if text.has(row.start, "\\.")
            || columns.keys.len() > 1 && !text[line.start..lines::next(text, line.start)].contains(&b'\t')
        {
            return None;
        }
        reader.spend(first..line.start);
        let cells = cells(text, row, Delimiter::Byte(b'\t'))
            .map(|cell| if text[cell.clone()] == *b"\\N" { 0..0 } else { cell });
        claim_cells(&columns.keys, cells, out);
        (at, columns.end) = (line.start, line.content.end);
    }
}

/// Tuples with commas between them.
fn rows(
    columns: &mut Columns,
    margin: &Margin,
    mut at: usize,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) -> Option<()> {
    let (text, mut column, mut depth, mut first) = (reader.text, 0, 0, None);
    loop {
        columns.end = at;
        let may_go_on = depth > 0 || first.is_none() || text.before(at) == b',' || !text.has_before(at, ");");
        at = may_go_on.then(|| reader.skip_layout(margin, at))??;
        // In `crypt('…', gen_salt('bf'))` only the first is the secret.
        let key = columns.keys.get(column).and_then(Option::as_ref).filter(|_| depth <= 2);
        at = match text[at] {
            b'(' if depth == 0 => {
                reader.spend(*first.get_or_insert(at)..at);
                (column, depth) = (0, 1);
                at + 1
            }
            b',' => {
                column += usize::from(depth == 1);
                at + 1
            }
            b'-' if text.has(at, "-- ") => lines::end_within(text, at, usize::MAX),
            _ if depth == 0 => bound_parameters(reader, margin, at)?,
            b'(' | b'[' => {
                depth += 1;
                at + 1
            }
            b')' | b']' => {
                depth -= 1;
                at + 1
            }
            b';' => return None,
            b'\'' | b'"' => literal(reader, margin, at, &mut |range| {
                key.iter().for_each(|key| out.value(key, Value::quoted(range.clone())))
            })?,
            _ => {
                let end = text.skip(at + 1, |byte| WORD.has(byte) || byte == b'.');
                let is_literal = number_end(text, at) == Some(end) && end - at > 3 || text.has(at, "0x");
                key.iter()
                    .filter(|_| is_literal && depth == 1)
                    .for_each(|key| out.value(key, Value::bare(at..end)));
                end
            }
        };
    }
}

/// SQLAlchemy prints the statement with placeholders, and their values on the next line.
fn bound_parameters(reader: &mut Reader<'_>, margin: &Margin, at: usize) -> Option<usize> {
    const LEAD: &str = "parameters: ";
    let (text, end) = (reader.text, lines::end_within(reader.text, at, MAX_LEAD));
    let start = (text.before(text.skip_back(end, 1, |byte| byte == b'\r')) == b']' && text.at(end) == b'\n')
        .then(|| reader.below(margin, at))??
        .content
        .start;
    let start = start + usize::from(text.at(start) == b'[');
    text.has(start, LEAD).then(|| text.skip_at_most(start + LEAD.len(), 1, |byte| byte == b'['))
}

/// Gives each line of the string at `open`, and returns its end.
fn literal(
    reader: &mut Reader<'_>,
    margin: &Margin,
    open: usize,
    found: &mut dyn FnMut(Range<usize>),
) -> Option<usize> {
    const MAX_LINES: usize = 256;
    let text = reader.text;
    if let Some(string) = string_at(text, open) {
        found(string.content.clone());
        return Some(string.end());
    }
    let mut start = open + 1;
    for _ in 0..MAX_LINES {
        let mut end = next_unescaped(text, start, text[open]);
        while text.at(end) == text[open] && text.at(end + 1) == text[open] {
            end = next_unescaped(text, end + 2, text[open]);
        }
        found(start..text.skip_back(end.min(text.len()), 1, |byte| byte == b'\r').max(start));
        if text.at(end) == text[open] {
            return Some(end + 1);
        }
        start = reader.below(margin, end.min(text.len()))?.content.start;
    }
    None
}
