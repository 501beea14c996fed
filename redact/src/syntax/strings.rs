//! Quoted strings: where one ends, and which of a line's holds a place.
//!
//! A line of prose or a cut record has stray quotes, so a quote counts only where a string could open or close.
//! On a line of valid JSON, that pairs the quotes exactly as a parser does.

use std::ops::Range;

use crate::text::class::{ALNUM, Class, is_quote};
use crate::text::escapes::{Spelling, spliced_quote_len};
use crate::text::{Peek, find, lines};

/// What can follow a closing quote.
static AFTER_STRING: Class = Class::new("\0- ,;:)]}>.|&+=?/<*%-");

#[derive(Clone)]
pub(crate) struct Quoted {
    pub(crate) content: Range<usize>,
    pub(crate) quote: u8,
    pub(crate) spelling: Spelling,
}

impl Quoted {
    pub(crate) fn start(&self) -> usize {
        self.content.start - 1
    }

    pub(crate) fn end(&self) -> usize {
        self.content.end + 1
    }
}

/// Whether a string could have closed right before `at`.
#[inline]
pub(crate) fn can_follow_string(text: &[u8], at: usize) -> bool {
    match text.at(at) {
        b'\\' => b"nrt\"\n\r".contains(&text.at(at + 1)),
        b'$' | b'^' => lines::ends_at(text, at),
        byte => AFTER_STRING.has(byte) || !byte.is_ascii(),
    }
}

/// The string that opens at `open`, if it closes on its line.
#[inline]
pub(crate) fn string_at(text: &[u8], open: usize) -> Option<Quoted> {
    // Escaped quotes close nothing either, so each would be read to the end of its line.
    // Python quotes a list of quoted arguments, of which the first may be a path.
    if text.before(open) == b'\\' || text.has(open, "'['/") {
        return None;
    }
    let (quote, start) = (text.at(open), open + 1);
    let first = next_special(text, start, quote);
    let string = |(end, spelling)| Quoted { content: start..end, quote, spelling };
    if text.at(first) == quote && can_follow_string(text, first + 1) {
        return Some(string((first, Spelling::Plain)));
    }
    let by_backslashes = end_by_backslashes(text, first, quote);
    match by_backslashes {
        Some(end) if quote == b'"' => Some(string((end, Spelling::Backslashes))),
        // Between single quotes a backslash may be an escape or itself. The longer reading leaves less out.
        _ => end_by_doubling(text, first, quote)
            .max(by_backslashes)
            .map(|end| string((end, Spelling::Doubled(quote)))),
    }
}

/// The next `quote`, backslash or line break.
#[inline]
fn next_special(text: &[u8], at: usize, quote: u8) -> usize {
    find::first(text, at..usize::MAX, [quote, b'\\', b'\n'])
}

/// The first quote from `at` on that no backslash escapes, or else the end of the line.
#[inline]
pub(crate) fn next_unescaped(text: &[u8], mut at: usize, quote: u8) -> usize {
    loop {
        at = next_special(text, at, quote);
        if text.at(at) != b'\\' {
            return at;
        }
        at += if text.at(at + 1) == b'\n' { 1 } else { 2 };
    }
}

fn end_by_backslashes(text: &[u8], at: usize, quote: u8) -> Option<usize> {
    Some(next_unescaped(text, at, quote))
        .filter(|&end| text.at(end) == quote && can_follow_string(text, end + 1))
}

fn end_by_doubling(text: &[u8], mut at: usize, quote: u8) -> Option<usize> {
    loop {
        at += memchr::memchr2(quote, b'\n', text.rest(at))?;
        match spliced_quote_len(text, at).filter(|_| text[at] == quote) {
            Some(len) => at += len,
            None => return (text[at] == quote && can_follow_string(text, at + 1)).then_some(at),
        }
    }
}

/// Whether the quote at `at` could open a string, and is no apostrophe, escaped quote or half of a pair.
#[inline]
fn can_open(text: &[u8], at: usize) -> bool {
    match text.before(at) {
        b'b' | b'r' | b'u' | b'f' | b'E' | b'N' => {
            !ALNUM.has(text.before(at - 1)) && text.before(at - 1) != b'\\'
        }
        byte => !ALNUM.has(byte) && byte != b'\\' && byte != text[at],
    }
}

/// The first string that opens in `within`, which is a part of one line.
#[inline]
pub(crate) fn next_string(text: &[u8], mut within: Range<usize>) -> Option<Quoted> {
    loop {
        let open = Some(find::first(text, within.clone(), *b"\"'`"))
            .filter(|&open| open < within.end.min(text.len()))?;
        if let Some(string) = can_open(text, open).then(|| string_at(text, open)).flatten() {
            return Some(string);
        }
        within.start = open + 1;
    }
}

/// Tells which string holds a place. It moves on from the last answer, so a line is read once.
#[derive(Default)]
pub(crate) struct Strings {
    at: usize,
    last: Option<Quoted>,
}

impl Strings {
    /// Ask in order of position, or at least never for a place before an earlier string.
    pub(crate) fn around(&mut self, text: &[u8], at: usize) -> Option<Quoted> {
        self.at = find::last(text, self.at..at, [b'\n']).map_or(self.at, |newline| newline + 1);
        while self.at < at {
            self.last = next_string(text, self.at..at);
            self.at = self.last.as_ref().map_or(at, Quoted::end);
        }
        self.last.clone().filter(|string| string.content.contains(&at))
    }
}

/// The quote that is doubled soon after `at`, outside any string, as on the later lines of a CSV cell.
pub(crate) fn doubled_quote_near(text: &[u8], at: usize) -> Option<u8> {
    let mut first = find::first(text, at..at + 48, *b"\"'`\n");
    if text.at(first) == b'\'' && text.before(first) == b'&' {
        first = find::first(text, first..first + 48, *b"\"\n");
    }
    let (quote, run) = (text.at(first), text.skip_at_most(first, 8, |byte| byte == text.at(first)) - first);
    // Six are what a cell makes of the three that open a long string.
    let is_doubled =
        run == 6 || run == 2 && (ALNUM.has(text.before(first)) || !can_follow_string(text, first + 2));
    (is_quote(quote) && is_doubled).then_some(quote)
}
