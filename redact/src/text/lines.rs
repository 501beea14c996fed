//! Where lines begin and end. `\n` ends a line, and a `\r` before it belongs to the break.

use std::ops::Range;

use super::class::{Class, is_blank, is_break};
use super::{Peek, find};

pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";

#[inline]
pub(crate) fn start(text: &[u8], at: usize) -> usize {
    find::last(text, 0..at, [b'\n']).map_or(0, |newline| newline + 1)
}

/// The start of the line that holds `at`, or the place `limit` bytes back if that is nearer.
#[inline]
pub(crate) fn start_within(text: &[u8], at: usize, limit: usize) -> usize {
    let floor = at.saturating_sub(limit);
    find::last(text, floor..at, [b'\n']).map_or(floor, |newline| newline + 1)
}

/// The start of the line after the one that holds `at`, or the end of the text.
#[inline]
pub(crate) fn next(text: &[u8], at: usize) -> usize {
    text.len().min(end_within(text, at, usize::MAX) + 1)
}

/// The `\n` that ends the line which holds `at`, or the place `limit` bytes on if that is nearer.
#[inline]
pub(crate) fn end_within(text: &[u8], at: usize, limit: usize) -> usize {
    find::first(text, at..at.saturating_add(limit), [b'\n'])
}

/// `at`, or the place after a BOM that stands there.
#[inline]
pub(crate) fn skip_bom(text: &[u8], at: usize) -> usize {
    if text.rest(at).starts_with(BOM) { at + BOM.len() } else { at }
}

/// Whether a line starts at `at`.
#[inline]
pub(crate) fn starts_at(text: &[u8], at: usize) -> bool {
    is_break(text.before(at))
        || text.before(at) == 0
        || text.get(..at).is_some_and(|lead| lead.ends_with(BOM))
}

/// The rest of the line from `at`, without white space at either end.
#[inline]
pub(crate) fn content(text: &[u8], at: usize) -> Range<usize> {
    let start = text.skip_blanks(skip_bom(text, at));
    let end = next(text, start).max(start);
    start..text.skip_back(end, end - start, |byte| byte.is_ascii_whitespace())
}

/// What a viewer draws at the end of each line: `cat -A`, an editor, or the right side of a box.
const SUFFIXES: [&str; 4] = ["^M$", "^M", "$", "│"];

/// Whether nothing but blanks and such a suffix is left of the line.
#[inline(always)]
pub(crate) fn ends_at(text: &[u8], at: usize) -> bool {
    static IN_LINE: Class = Class::new("!-#%-]_-~");
    !IN_LINE.has(text.at(at)) && ends_after_blanks(text, at)
}

fn ends_after_blanks(text: &[u8], at: usize) -> bool {
    let next = text.skip_blanks(at);
    let is_last = |suffix: &&str| text.has(next, suffix) && is_break(text.at(next + suffix.len()));
    is_break(text.at(next)) || matches!(text.at(next), b'^' | b'$' | 0xe2) && SUFFIXES.iter().any(is_last)
}

/// Whether nothing but that or a comment is left of it.
#[inline]
pub(crate) fn is_finished(text: &[u8], at: usize) -> bool {
    let next = text.skip_blanks(at);
    let is_comment = text.at(next) == b'#' && text.at(next + 1) <= b' ' || text.has(next, "// ");
    ends_at(text, next) || is_comment && is_blank(text.before(next))
}

/// The suffix of the line whose content ends at `end`, if it has one.
pub(crate) fn suffix(text: &[u8], end: usize) -> Option<&'static str> {
    SUFFIXES.into_iter().find(|suffix| text.has_before(end, suffix))
}
