//! The string that goes on where another ends: the next of a list, or the same field of the next record.

use super::link::label_before;
use super::margin::Margin;
use super::reader::Reader;
use super::strings::{Quoted, next_string, string_at};
use crate::text::class::{is_blank, is_quote};
use crate::text::{Peek, lines};
use crate::vocab::prose::starts_text;

/// How many strings may stand between two records' fields, and over how many lines if each field has one.
const MAX_STRINGS: usize = 96;
const MAX_LINES: usize = 128;
/// So far the next string of a line is looked for.
const MAX_GAP: usize = 4096;

pub(crate) fn next_sibling(reader: &mut Reader<'_>, string: &Quoted) -> Option<Quoted> {
    let (text, label) = (reader.text, label_before(reader.text, string.start()));
    let margin = Margin::before(
        label.as_ref().map_or(string.start(), |(name, quote)| name.start - usize::from(quote.is_some())),
    );
    let joint = text.skip_at_most(string.end(), 8, |byte| {
        is_blank(byte) || b"+\\".contains(&byte) || byte == b',' && label.is_none()
    });
    let is_joined = label.is_none() || text.at(joint) != b',' && text.at(joint) != b'}';
    if is_joined && let Some(next) = adjacent(reader, &margin, joint) {
        return Some(next);
    }
    let (name, quote) = label?;
    let is_spread = text.before(name.start - usize::from(quote.is_some())) <= b' '
        && starts_text(text, name.start - usize::from(quote.is_some()))
        && quote.is_some();
    let (mut at, mut lines_left) = (string.end(), if is_spread { MAX_LINES } else { 1 });
    for _ in 0..MAX_STRINGS + lines_left {
        let end = lines::end_within(text, at, MAX_GAP);
        match next_string(text, at..end) {
            Some(next)
                if label_before(text, next.start())
                    .is_some_and(|(other, _)| text[other] == text[name.clone()]) =>
            {
                return Some(next);
            }
            Some(next) => at = next.end(),
            None if text.at(end) != b'\n' || lines_left == 0 => return None,
            None => (at, lines_left) = (reader.below(&margin, end)?.start, lines_left - 1),
        }
    }
    None
}

/// The string at `at`, or at the start of the next line if this one ends there, unless it is a key.
fn adjacent(reader: &mut Reader<'_>, margin: &Margin, at: usize) -> Option<Quoted> {
    let text = reader.text;
    let start = if lines::ends_at(text, at) { reader.below(margin, at)?.content.start } else { at };
    let open = start + usize::from(text.at(start) == b'b');
    let next = is_quote(text.at(open)).then(|| string_at(text, open))??;
    (text.at(text.skip_blanks(next.end())) != b':').then_some(next)
}
