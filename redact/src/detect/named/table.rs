//! A name that is a cell: the heading of a column, or the first cell of a row.

use std::ops::Range;

use super::Name;
use crate::detect::Claims;
use crate::syntax::cells::{Delimiter, cells, is_rule, unquoted};
use crate::syntax::margin::{Line, Margin, text_start};
use crate::syntax::reader::Reader;
use crate::syntax::value::{self, Value, Within};
use crate::text::class::{Class, DIGIT, is_space};
use crate::text::wordiness::is_odd;
use crate::text::{Peek, find, lines};
use crate::vocab::keys::Sensitivity;
use crate::vocab::prose::{is_message_word, starts_text};
use crate::vocab::{Key, Link};

/// So far from the start of its line a heading is looked for.
const MAX_HEADER_LEN: usize = 8192;

#[derive(Default)]
pub(super) struct Columns {
    /// The sensitive ones, each with its place among the cells.
    keys: Vec<(usize, Key)>,
    /// The last line that was tried as a header, and if it was one, the rows after it.
    tried: Range<usize>,
    is_table: bool,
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
    let Some(delimiter) = Delimiter::beside(text, name.start()..name.end()) else {
        return lines::ends_at(text, name.end())
            && starts_text(text, name.start())
            && alone(&name.key(sensitivity, Link::Cell), reader, out).is_some();
    };
    let first = text_start(text, name.start(), MAX_HEADER_LEN);
    let start = first.unwrap_or(name.start());
    let end = lines::end_within(text, name.end(), MAX_HEADER_LEN);
    if !columns.tried.contains(&name.start()) {
        // No header ends as a statement does.
        let is_whole = first.is_some() && text.at(end) == b'\n' && !text.has_before(end, ");");
        let header = lines::content(text, start);
        let rows_end =
            is_whole.then(|| table(columns, start..header.end, name, delimiter, reader, out)).flatten();
        (columns.tried, columns.is_table) = (start..rows_end.unwrap_or(end), rows_end.is_some());
        reader.tie(columns.tried.end);
    }
    let is_heading = columns.is_table && start == columns.tried.start;
    is_heading || row(&name.key(sensitivity, Link::Cell), name.end(), delimiter, reader, out).is_some()
}

fn is_heading(cell: &[u8]) -> bool {
    static HEADING: Class = Class::new("0-9a-zA-Z_.()#/$^ -");
    let is_spelled = cell.iter().all(|&byte| HEADING.has(byte) || !byte.is_ascii())
        && !DIGIT.has(cell.at(0))
        && cell.at(0) != b')';
    let has_few_digits = !DIGIT.meets(&cell[..cell.len().saturating_sub(2)])
        && (!is_odd(cell) || cell.contains(&b'_') || cell.has(0, "address"));
    cell.len() <= 48 && is_spelled && has_few_digits && cell.split(|&byte| byte == b' ').count() <= 4
}

/// Reads the rows under `header`, if it is one, and returns where they end.
fn table(
    columns: &mut Columns,
    header: Range<usize>,
    name: &Name,
    delimiter: Delimiter,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) -> Option<usize> {
    let text = reader.text;
    let (mut count, mut headings, mut last_is_empty) = (0, 0, false);
    columns.keys.clear();
    for (index, cell) in cells(text, header.clone(), delimiter).enumerate() {
        // The cells before the name may hold a margin, and so may its own.
        let own =
            if cell.contains(&name.range.start) { name.range.clone() } else { unquoted(text, cell.clone()) };
        let word = text.skip_back(own.end, own.len(), |byte| byte != b' ');
        if cell.start > name.range.start && !is_heading(&text[own.clone()]) {
            return None;
        }
        (count, last_is_empty) = (count + 1, cell.is_empty());
        headings += usize::from(
            !cell.is_empty() && is_heading(&text[if index == 0 { word } else { own.start }..own.end]),
        );
        let lead = &text[text
            .skip_back(own.start.saturating_sub(1), 16, |byte| byte.is_ascii_alphabetic())
            .max(cell.start)
            .min(own.start)..own.start];
        let sensitivity = reader
            .names
            .classify(lead.trim_ascii_end(), &text[own.clone()])
            .filter(|_| cell.end >= name.range.end);
        columns.keys.extend(sensitivity.map(|sensitivity| (index, Key::new(own, sensitivity, Link::Cell))));
    }
    // A list of parameters or of names has a blank after each comma, or a comma at its end.
    let is_comma = matches!(delimiter, Delimiter::Byte(b',' | b';'));
    let is_spaced = text.before(name.start()) == b' '
        && text.before(name.start() - 1) != b'\n'
        && count > 1
        && columns.keys.first()?.0 > 0
        || text.at(name.end() + 1) == b' ';
    // So has a list of alternatives, whose last bar has no border to match it.
    let is_pattern = delimiter == Delimiter::Bar
        && last_is_empty
        && !is_spaced
        && text.at(text.skip_blanks(header.start)) != b'|';
    if is_pattern
        || headings < 2 && delimiter != Delimiter::Bar
        || is_comma && (last_is_empty || is_spaced && (headings < count || text.has(header.start, "  ")))
    {
        return None;
    }
    let margin = Margin::before(name.start());
    let mut line = reader.below(&margin, header.end)?;
    let is_ruled = draws_rule(text, &line);
    let is_shouted = !text[name.range.start..header.end].iter().any(u8::is_ascii_lowercase);
    let is_sure = match delimiter {
        Delimiter::Bar if is_spaced && !is_ruled => return None,
        Delimiter::Gap if !is_ruled && columns.keys.first()?.0 == 0 && (!is_shouted || count == 2) => {
            return None;
        }
        Delimiter::Gap => is_ruled || is_shouted,
        _ => !(is_comma && is_spaced),
    };
    // The rule is a part of the header, which later rows need.
    let (first, mut end) = (if is_ruled { lines::next(text, line.start) } else { line.start }, None);
    loop {
        let row = line.start..if delimiter == Delimiter::Bar {
            lines::content(text, line.start).end
        } else {
            line.content.end
        };
        reader.spend(first..line.start.max(first));
        if !draws_rule(text, &line) {
            let found = cells(text, row.clone(), delimiter).count();
            let is_same = text[row.clone()] == text[header.clone()];
            let is_row = match delimiter {
                Delimiter::Gap => {
                    found > 1 && found.abs_diff(count) <= 1
                        || columns
                            .keys
                            .iter()
                            .any(|(_, key)| aligned(text, &header, key, &line).is_some() && found > 1)
                }
                Delimiter::Bar => found >= count,
                Delimiter::Byte(_) => {
                    found == count
                        || (count..count + 3).contains(&found)
                            && count > 2
                            && !text[row.clone()].windows(2).any(|pair| pair == b", ")
                }
            };
            // A quoted cell may hold line breaks.
            let is_broken =
                is_comma && !is_row && memchr::memchr_iter(b'"', &text[row.clone()]).count() % 2 == 1;
            if is_same || line.content.is_empty() || !is_row && !is_broken {
                return end;
            }
            let mut row_cells = cells(text, row, delimiter).enumerate();
            for (index, key) in &columns.keys {
                let mut cell = row_cells.find(|(at, _)| at == index).map(|(_, cell)| cell);
                if delimiter == Delimiter::Gap {
                    cell = aligned(text, &header, key, &line).or(cell.filter(|_| found == count));
                } else if found > count && columns.keys.len() == 1 {
                    // The extra delimiters may be the secret's own.
                    cell = cell
                        .zip(row_cells.nth(found - count - 1))
                        .map(|(first, (_, last))| first.start..last.end);
                }
                let Some(cell) = cell.map(|cell| {
                    if *index == 0 {
                        cell.start.max(line.content.start).min(cell.end)..cell.end
                    } else {
                        cell
                    }
                }) else {
                    continue;
                };
                out.value(
                    &key.linked(if is_sure { Link::Cell } else { Link::Nearby }),
                    Value::quoted(unquoted(text, cell)),
                );
            }
        }
        end = Some(line.content.end);
        let Some(next) = reader.below(&margin, line.start) else { return end };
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

/// Whether the name is the first cell of a row that ends at `end`, or one that a border sets off.
fn starts_row(text: &[u8], key: &Key, end: usize, delimiter: Delimiter) -> bool {
    let (name, lead) = (
        key.name_in(text),
        text.skip_back(key.start(), 32, |byte| byte.is_ascii_alphabetic() || byte == b' '),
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
    let is_declared = is_type || b":>=".contains(&text.before(text.skip_blanks_back(key.start())));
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
    if !starts_row(text, key, rest.end, delimiter) || text.at(after) == b',' && key.quote.is_some() {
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
                        || !text[cell.clone()].contains(&b' '))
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
fn alone(key: &Key, reader: &mut Reader<'_>, out: &mut dyn Claims) -> Option<()> {
    let (text, margin) = (reader.text, Margin::before(key.start()));
    let rule = key.sensitivity.is_sure().then(|| reader.below(&margin, key.name.end))??;
    let content = &text[rule.content.start..rule.content.end.min(rule.content.start + MAX_HEADER_LEN)];
    if let Some(label) = memchr::memmem::find(content, b"input_value=") {
        let at = rule.content.start + label + "input_value=".len();
        value::read(reader, &key.linked(Link::Equals), at, Within::Brackets, &mut |key, value| {
            out.value(key, value)
        });
        return Some(());
    }
    let (mut at, first) = (draws_rule(text, &rule).then_some(rule.start)?, lines::next(text, rule.start));
    // The heading of a document has a rule under it too, and then sentences.
    while let Some(line) = reader
        .below(&margin, at)
        .filter(|line| !line.content.is_empty() && !text[line.content.clone()].contains(&b' '))
    {
        reader.spend(first..line.start);
        if draws_rule(text, &line) {
            break;
        }
        at = line.start;
        out.value(key, Value::quoted(line.content));
    }
    Some(())
}
