//! The cells of a table's row: CSV, TSV, or what database clients, Markdown and box drawing make of one.

use std::ops::Range;

use super::strings::string_at;
use crate::text::Peek;
use crate::text::class::{ALNUM, is_blank, is_quote};

/// What parts cells. Two blanks stand for two or more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Delimiter {
    Byte(u8),
    /// `|`, or any upright line of a box.
    Bar,
    Gap,
}

impl Delimiter {
    /// The length of this delimiter at `at`, or 0.
    #[inline]
    fn len_at(self, text: &[u8], at: usize) -> usize {
        match (self, text.rest(at)) {
            (Self::Byte(own), [byte, ..]) => usize::from(*byte == own),
            (Self::Bar, [b'|', ..]) => usize::from(text.before(at) != b'\\'),
            (Self::Bar, [0xe2, 0x94, 0x82 | 0x83 | 0x86 | 0x8a, ..] | [0xe2, 0x95, 0x91, ..]) => 3,
            (Self::Gap, [b' ', b' ', ..]) => text.skip_blanks(at) - at,
            _ => 0,
        }
    }

    pub(crate) fn ends_at(self, text: &[u8], end: usize) -> bool {
        [1, 3].into_iter().any(|len| end >= len && self.len_at(text, end - len) == len)
    }

    /// The delimiter that follows `end`, or if the line ends there, the one before `start`.
    pub(crate) fn beside(text: &[u8], Range { start, end }: Range<usize>) -> Option<Self> {
        let all = [Self::Bar, Self::Byte(b'\t'), Self::Byte(b','), Self::Byte(b';')];
        let (next, lead) =
            (text.skip(end, |byte| byte == b' '), text.skip_back(start, 256, |byte| byte == b' '));
        if !crate::text::lines::ends_at(text, next) || Self::Bar.len_at(text, next) > 0 {
            return all
                .into_iter()
                .find(|it| it.len_at(text, next) > 0)
                .or((next > end + 1).then_some(Self::Gap));
        }

        all.into_iter()
            .find(|it| it.ends_at(text, lead))
            .or((lead + 1 < start && text.before(lead) > b' ').then_some(Self::Gap))
    }
}

/// Each cell of a line, without the blanks round it.
pub(crate) fn cells(
    text: &[u8],
    line: Range<usize>,
    delimiter: Delimiter,
) -> impl Iterator<Item = Range<usize>> {
    let (text, mut next) = (&text[..line.end], Some(line.start));
    std::iter::from_fn(move || {
        let start = text.skip(next?, |byte| byte == b' ');
        let quoted = (text.at(start) == b'"').then(|| string_at(text, start)).flatten();
        let mut end = quoted.map_or(start, |string| string.end());
        while end < text.len() && delimiter.len_at(text, end) == 0 {
            end += 1;
        }
        next = (end < text.len()).then(|| end + delimiter.len_at(text, end));
        Some(start..text.skip_back(end, end - start, is_blank))
    })
}

/// A cell without the quotes round it.
pub(crate) fn unquoted(text: &[u8], cell: Range<usize>) -> Range<usize> {
    let is_quoted = cell.len() > 1 && is_quote(text[cell.start]) && text[cell.start] == text[cell.end - 1];
    if is_quoted { cell.start + 1..cell.end - 1 } else { cell }
}

/// Whether a line only draws a rule across a table.
pub(crate) fn is_rule(line: &[u8]) -> bool {
    let sample = &line[..line.len().min(256)];
    let is_drawn = |three: &[u8]| {
        matches!(three, b"---" | b"===" | b"-|-" | b"-+-" | [0xe2, 0x94, 0x80 | 0x81] | [0xe2, 0x95, 0x90])
    };
    let is_markdown =
        sample.contains(&b'|') && sample.contains(&b'-') && sample.iter().all(|byte| b"|:- ".contains(byte));
    !ALNUM.meets(sample) && (is_markdown || sample.windows(3).any(is_drawn))
}
