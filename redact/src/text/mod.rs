//! Small readers of bytes that the detectors share. None of them knows what a secret is.

pub(crate) mod class;
pub(crate) mod escapes;
pub(crate) mod lines;
pub(crate) mod quotes;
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

    fn skip_blanks(&self, index: usize) -> usize {
        self.skip(index, class::is_blank)
    }

    fn skip_blanks_back(&self, index: usize) -> usize {
        self.skip_back(index, usize::MAX, class::is_blank)
    }

    /// As [`skip`](Self::skip), over at most `limit` bytes.
    fn skip_at_most(&self, index: usize, limit: usize, test: impl Fn(u8) -> bool) -> usize {
        index + self.rest(index).iter().take(limit).take_while(|&&byte| test(byte)).count()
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

    #[inline]
    fn has(&self, index: usize, word: &str) -> bool {
        self.rest(index).get(..word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes()))
    }

    #[inline]
    fn has_before(&self, index: usize, word: &str) -> bool {
        index.checked_sub(word.len()).is_some_and(|start| self.has(start, word))
    }

    #[inline]
    fn skip(&self, mut index: usize, test: impl Fn(u8) -> bool) -> usize {
        while self.get(index).is_some_and(|&byte| test(byte)) {
            index += 1;
        }
        index
    }

    #[inline]
    fn skip_back(&self, mut index: usize, limit: usize, test: impl Fn(u8) -> bool) -> usize {
        let floor = index.saturating_sub(limit);
        while index > floor && test(self.before(index)) {
            index -= 1;
        }
        index
    }
}
