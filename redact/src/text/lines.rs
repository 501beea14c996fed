//! Where lines begin and end. `\n` ends a line, and a `\r` before it belongs to the break.

use std::ops::Range;

use super::Peek;

pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";

pub(crate) fn start(text: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

/// The start of the line that holds `at`, or the place `limit` bytes back if that is nearer.
pub(crate) fn start_within(text: &[u8], at: usize, limit: usize) -> usize {
    let floor = at.saturating_sub(limit);
    floor + start(&text[floor..], at - floor)
}

/// The start of the line after the one that holds `at`, or the end of the text.
pub(crate) fn next(text: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', text.rest(at)).map_or(text.len(), |offset| at + offset + 1)
}

/// The first byte from `at` on that is neither a BOM nor a blank.
pub(crate) fn first_visible(text: &[u8], at: usize) -> usize {
    text.skip_blanks(if text.rest(at).starts_with(BOM) { at + BOM.len() } else { at })
}

/// The rest of the line from `at`, without white space at either end.
pub(crate) fn content(text: &[u8], at: usize) -> Range<usize> {
    let start = first_visible(text, at);
    let end = next(text, start);
    start..text.skip_back(end, end.saturating_sub(start), |byte| byte.is_ascii_whitespace())
}

/// The start of the line before the one that starts at `line`.
pub(crate) fn previous(text: &[u8], line: usize) -> Option<usize> {
    line.checked_sub(1).map(|newline| start(text, newline))
}

/// The column of `at`, if only indentation and list marks stand before it on its line.
pub(crate) fn indentation(text: &[u8], at: usize) -> Option<usize> {
    let start = text.skip_back(at, 256, |byte| matches!(byte, b' ' | b'\t' | b'-'));
    let line = if text[..start].ends_with(BOM) { start - BOM.len() } else { start };
    (text.before(line) == b'\n').then_some(at - start)
}

/// Whether nothing but blanks and a comment follows on the line.
pub(crate) fn is_finished(text: &[u8], at: usize) -> bool {
    let next = text.skip_blanks(at);
    super::class::is_break(text.at(next)) || (next > at && text.at(next) == b'#')
}
