//! Layer 1: bytes, lines, words and escapes. Nothing here knows what a secret is.
//!
//! **The idea.** Every later layer reads bytes through [`Peek`], for which a text has no edges: before its start
//! and past its end, it reads as a line break. So a line gives the same answers alone as it does among others.
//!
//! **The invariant.** No function here can index out of bounds, whatever position it is given.
//!
//! For example, `b"pwd=a".at(5)` and `b"pwd=a\nnext".at(5)` are both `\n`, and a reader that stops at a line break
//! needs no second test for the end of the text.

pub(crate) mod base64;
pub(crate) mod class;
pub(crate) mod escapes;
pub(crate) mod find;
pub(crate) mod lines;
pub(crate) mod masks;
pub(crate) mod view;
pub(crate) mod wordiness;
pub(crate) mod words;

/// Reads that cannot go out of bounds. Past either end a text reads as a line break.
pub(crate) trait Peek {
    fn at(&self, index: usize) -> u8;
    fn before(&self, index: usize) -> u8;
    fn rest(&self, index: usize) -> &[u8];
    /// Whether `word` starts at `index`, in any letter case.
    fn has(&self, index: usize, word: &str) -> bool;
    /// Whether `word` ends at `index`, in any letter case.
    fn has_before(&self, index: usize, word: &str) -> bool;
    /// The first index from `index` on whose byte fails `test`.
    fn skip(&self, index: usize, test: impl Fn(u8) -> bool) -> usize;
    /// The start of the bytes that pass `test` and end at `index`, at most `limit` of them.
    fn skip_back(&self, index: usize, limit: usize, test: impl Fn(u8) -> bool) -> usize;

    #[inline]
    fn skip_blanks(&self, index: usize) -> usize {
        self.skip(index, class::is_blank)
    }

    #[inline]
    fn skip_blanks_back(&self, index: usize) -> usize {
        self.skip_back(index, usize::MAX, class::is_blank)
    }

    /// Whether any of `words` starts at `index`, in any letter case.
    #[inline]
    fn has_any(&self, index: usize, words: &[&str]) -> bool {
        let first = self.at(index) | 0x20;
        words.iter().any(|word| {
            word.as_bytes().first().is_none_or(|byte| byte | 0x20 == first) && self.has(index, word)
        })
    }

    /// As [`skip`](Self::skip), over at most `limit` bytes.
    #[inline]
    fn skip_at_most(&self, index: usize, limit: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.rest(index);
        let bytes = &rest[..limit.min(rest.len())];
        index + bytes.iter().position(|&byte| !test(byte)).unwrap_or(bytes.len())
    }
}

impl Peek for [u8] {
    #[inline]
    fn at(&self, index: usize) -> u8 {
        self.get(index).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn before(&self, index: usize) -> u8 {
        self.at(index.wrapping_sub(1))
    }

    #[inline]
    fn rest(&self, index: usize) -> &[u8] {
        self.get(index..).unwrap_or_default()
    }

    /// The word is nearly always a constant, and then each of its bytes costs one comparison.
    #[inline(always)]
    fn has(&self, index: usize, word: &str) -> bool {
        let is_same = |(&found, wanted): (&u8, u8)| {
            let case = if wanted.is_ascii_alphabetic() { 0x20 } else { 0 };
            found | case == wanted | case
        };
        let found = self.get(index..index.wrapping_add(word.len()));
        found.map_or(word.is_empty(), |found| found.iter().zip(word.bytes()).all(is_same))
    }

    #[inline(always)]
    fn has_before(&self, index: usize, word: &str) -> bool {
        index >= word.len() && self.has(index - word.len(), word)
    }

    #[inline]
    fn skip(&self, mut index: usize, test: impl Fn(u8) -> bool) -> usize {
        while self.get(index).is_some_and(|&byte| test(byte)) {
            index += 1;
        }
        index
    }

    #[inline]
    fn skip_back(&self, index: usize, limit: usize, test: impl Fn(u8) -> bool) -> usize {
        let floor = index.saturating_sub(limit);
        let Some(bytes) = self.get(floor..index) else { return index };
        floor + bytes.iter().rposition(|&byte| !test(byte)).map_or(0, |last| last + 1)
    }
}
