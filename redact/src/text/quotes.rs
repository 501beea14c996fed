//! Quotes at any depth of escaping: `"` is level 0, `\"` level 1, `\\\"` level 2.

use super::class::{is_break, is_quote};
use super::{Peek, lines};

const MAX_LEVEL: u32 = 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Quote {
    pub(crate) mark: u8,
    pub(crate) level: u8,
}

impl Quote {
    /// The quote whose backslashes start at `at`.
    #[inline]
    pub(crate) fn starting_at(text: &[u8], at: usize) -> Option<Self> {
        let mark = text.skip_at_most(at, 1 << MAX_LEVEL, |byte| byte == b'\\');
        let is_whole = is_quote(text.at(mark)) && (mark - at + 1).is_power_of_two();
        is_whole.then(|| Self { mark: text.at(mark), level: (mark - at).trailing_ones() as u8 })
    }

    /// The quote whose mark is the last byte before `end`.
    pub(crate) fn ending_at(text: &[u8], end: usize) -> Option<Self> {
        is_quote(text.before(end)).then(|| Self::of_mark(text, end - 1))
    }

    /// Backslashes in pairs belong to the content, so only the odd ones count.
    pub(crate) fn of_mark(text: &[u8], mark: usize) -> Self {
        let backslashes = mark - text.skip_back(mark, usize::MAX, |byte| byte == b'\\');
        Self { mark: text.at(mark), level: backslashes.trailing_ones().min(MAX_LEVEL) as u8 }
    }

    /// Its length in bytes, backslashes included.
    pub(crate) fn len(self) -> usize {
        1 << self.level
    }
}

/// The quote at `at`, if it is spelled out, as HTML and some JSON encoders do.
#[inline]
pub(crate) fn spelled_quote(text: &[u8], at: usize) -> Option<&'static str> {
    const SPELLINGS: [&str; 7] = ["&quot;", "&#34;", "&#39;", "&#x27;", "&apos;", "\\u0022", "\\u0027"];
    matches!(text.at(at), b'&' | b'\\').then(|| SPELLINGS.into_iter().find(|quote| text.has(at, quote)))?
}

/// Whether what follows a quote is what follows a string in JSON.
pub(crate) fn is_json_boundary(text: &[u8], after_quote: usize) -> bool {
    let next = text.at(text.skip_blanks(after_quote));
    matches!(next, b',' | b'}' | b']' | b':') || is_break(next)
}

/// Tells which double-quoted strings are open at a place, counting from the start of its line.
///
/// It moves from the last answer to the next, so many questions about one line stay linear.
#[derive(Default)]
pub(crate) struct OpenStrings {
    at: usize,
    levels: u16,
}

impl OpenStrings {
    /// One bit for each level that is open at `at`.
    pub(crate) fn levels(&mut self, text: &[u8], at: usize) -> u16 {
        let mut between = self.at.min(at)..self.at.max(at);
        if memchr::memrchr(b'\n', &text[between.clone()]).is_some() {
            (between, self.levels) = (lines::start(text, at)..at, 0);
        }
        for offset in memchr::memchr_iter(b'"', &text[between.clone()]) {
            self.levels ^= 1 << Quote::of_mark(text, between.start + offset).level;
        }
        self.at = at;
        self.levels
    }

    pub(crate) fn is_open(&mut self, text: &[u8], at: usize, level: u8) -> bool {
        self.levels(text, at) >> level & 1 == 1
    }
}
