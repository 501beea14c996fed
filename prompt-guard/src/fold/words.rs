//! Finds and hashes the words of a line. This is the only code of folding that touches every byte.
//!
//! A word is a run of letters that touches no digit, which leaves out nearly all times, ids and numbers at once.
//! The shape of a line is the hash of its words.
//!
//! ```text
//! 10:04:07Z GET /orders/7f3a status=503 took 12ms
//!           GET  orders      status 503 took
//! ```

use std::ops::Range;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::vocabulary::{BEFORE_A_CODE, CodeIs};

const BLOCK: usize = 64;
/// A block, and room to load eight bytes from any offset in it with no check of bounds.
type Window = [u8; BLOCK + 8];

const MAX_CODE_DIGITS: usize = 3;
/// A path is followed this far, which keeps a line of `GET GET GET` linear.
const MAX_PATH_BYTES: usize = 256;

/// For each length of a word: the offset of its last eight bytes, and which of eight bytes are its own.
const LAYOUTS: [(u8, u64); BLOCK] = {
    let (mut table, mut len) = ([(0, u64::MAX); BLOCK], 0);
    while len < BLOCK {
        table[len] = (len.saturating_sub(8) as u8, !u64::MAX.unbounded_shl(8 * len as u32));
        len += 1;
    }
    table
};

/// [`BEFORE_A_CODE`], each at the [`slot`] of its first eight bytes.
const CODE_WORDS: [(u64, CodeIs); 64] = {
    let (mut table, mut index) = ([(0, CodeIs::Next); 64], 0);
    while index < BEFORE_A_CODE.len() {
        let (word, place) = BEFORE_A_CODE[index];
        let head = head_of(word.as_bytes());
        assert!(table[slot(head)].0 == 0, "two words share a slot: change the factor in `slot`");
        table[slot(head)] = (head, place);
        index += 1;
    }
    table
};

const fn slot(head: u64) -> usize {
    (head.wrapping_mul(0x91b7_584a_2265_b1f5) >> 58) as usize
}

const fn head_of(word: &[u8]) -> u64 {
    let (mut bytes, len) = ([0; 8], if word.len() < 8 { word.len() } else { 8 });
    bytes.split_at_mut(len).0.copy_from_slice(word.split_at(len).0);
    u64::from_le_bytes(bytes)
}

/// A word, as its length and eight bytes at each end.
#[derive(Clone, Copy)]
pub(super) struct Word {
    head: u64,
    tail: u64,
    start: usize,
    len: usize,
}

impl Word {
    pub(super) fn range(self) -> Range<usize> {
        self.start..self.start + self.len
    }

    /// The hash of this word after those that gave `before`.
    #[inline(always)]
    pub(super) fn hash(self, before: u64) -> u64 {
        let factor = self.tail.wrapping_add(self.len as u64) ^ 0xd6e8_feb8_6659_fd93;
        let product = u128::from(before ^ self.head) * u128::from(factor);
        (product >> 64) as u64 ^ product as u64
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader(Level);

impl Reader {
    pub(super) fn new() -> Self {
        Self(Level::new())
    }

    /// Gives `visit` the shape and place of each line from the first, up to its CR or LF. It says where to go on.
    #[inline(always)]
    pub(super) fn lines(self, text: &[u8], mut visit: impl FnMut(u64, Range<usize>) -> usize) {
        fearless_simd::dispatch!(self.0, simd => {
            let mut start = 0;
            while start < text.len() {
                let (shape, end) = scan::<_, _, true>(simd, text, start..text.len(), 0, |shape, word| word.hash(shape));
                start = visit(shape, start..end);
            }
        });
    }

    pub(super) fn shape(self, text: &[u8], range: Range<usize>) -> u64 {
        self.fold(text, range, 0, |shape, word| word.hash(shape))
    }

    pub(super) fn fold<T>(
        self,
        text: &[u8],
        range: Range<usize>,
        first: T,
        next: impl FnMut(T, Word) -> T,
    ) -> T {
        fearless_simd::dispatch!(self.0, simd => scan::<_, _, false>(simd, text, range, first, next)).0
    }
}

pub(super) const fn mix(hash: u64, next: u64) -> u64 {
    (hash.rotate_left(23) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// One bit for each byte of a block.
#[derive(Default)]
struct Classes {
    ascii_letter: u64,
    /// Other scripts count as letters, and in them a digit may well touch a word.
    not_ascii: u64,
    digit: u64,
    line_end: u64,
}

#[inline(always)]
fn classify<S: Simd>(simd: S, window: &Window) -> Classes {
    // Moves a range to the bottom of the signed bytes, where one comparison tests it.
    let among = |bytes: S::u8s, first: u8, count: u8| {
        let moved: S::i8s = (bytes + (0x80 - first)).bitcast();
        moved.simd_lt((0x80 + count).cast_signed())
    };
    let mut classes = Classes::default();
    for part in 0..BLOCK / S::u8s::LEN {
        let at = part * S::u8s::LEN;
        let bytes = S::u8s::from_slice(simd, &window[at..at + S::u8s::LEN]);
        classes.ascii_letter |= among(bytes | 0x20, b'a', 26).to_bitmask() << at;
        classes.not_ascii |= bytes.bitcast::<S::i8s>().simd_lt(0).to_bitmask() << at;
        classes.digit |= among(bytes, b'0', 10).to_bitmask() << at;
        classes.line_end |= (bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask() << at;
    }
    classes
}

/// Folds over the words in `range`, and also returns where it stopped.
///
/// Each block begins where the last one's unfinished word did, so no word lies across two. A word that fills a whole
/// block is taken in pieces.
#[inline(always)]
fn scan<S: Simd, T, const ONE_LINE: bool>(
    simd: S,
    text: &[u8],
    range: Range<usize>,
    mut state: T,
    mut next: impl FnMut(T, Word) -> T,
) -> (T, usize) {
    let (mut at, mut follows_digit, mut padded) = (range.start, 0, None);
    loop {
        let window: &Window = text[at..].first_chunk().unwrap_or_else(|| padded.insert(pad(&text[at..])));
        let Classes { ascii_letter, not_ascii, digit, line_end } = classify(simd, window);
        let past_range = if range.end - at < BLOCK { u64::MAX << (range.end - at) } else { 0 };
        let stops = past_range | if ONE_LINE { line_end } else { 0 };
        let mut letter = (ascii_letter | not_ascii) & !stops & stops.wrapping_sub(1);
        let mut unfinished = letter.leading_ones() as usize;
        if unfinished == BLOCK {
            (letter, unfinished) = (letter >> 1, 1);
        }
        let starts = letter & !(letter << 1) & !(ascii_letter & (digit << 1 | follows_digit));
        // Adding a run's first bit to the run carries to the bit after it.
        let mut ends = letter.wrapping_add(starts) & !letter & !(digit & ascii_letter << 1);
        while ends != 0 {
            let (start, end) =
                ((starts & (ends ^ (ends - 1)) | 1).ilog2() as usize, ends.trailing_zeros() as usize);
            let word = word_in(window, start, end, at);
            state = next(state, word);
            let (code_word, place) = &CODE_WORDS[slot(word.head)];
            if *code_word == word.head
                && let Some(code) = code_after(&text[..range.end], at + end, *place)
            {
                state = next(state, code);
            }
            ends &= ends - 1;
        }
        if stops != 0 {
            return (state, at + stops.trailing_zeros() as usize);
        }
        (at, follows_digit) = (at + BLOCK - unfinished, digit << unfinished >> 63);
    }
}

#[cold]
fn pad(rest: &[u8]) -> Window {
    std::array::from_fn(|offset| rest.get(offset).copied().unwrap_or(0))
}

#[inline(always)]
fn word_in(window: &Window, start: usize, end: usize, offset: usize) -> Word {
    let len = (end - start) % BLOCK;
    let (to_tail, own) = LAYOUTS[len];
    let load =
        |at: usize| window[at % BLOCK..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes) & own);
    Word { head: load(start), tail: load(start + usize::from(to_tail)), start: offset + start, len }
}

#[inline(never)]
fn code_after(text: &[u8], word_end: usize, place: CodeIs) -> Option<Word> {
    let skip = |at: usize, most: usize, is_skipped: fn(u8) -> bool| {
        at + text[at..].iter().take(most).take_while(|&&byte| is_skipped(byte)).count()
    };
    let at = match (place, text.get(word_end)) {
        (CodeIs::AfterVersion, Some(b'/')) => skip(word_end, 4, |byte| matches!(byte, b'.'..=b'9')),
        (CodeIs::AfterPath, Some(b' ')) => skip(word_end + 1, MAX_PATH_BYTES, |byte| byte > b' '),
        _ => word_end,
    };
    let start = skip(at, 4, |byte| matches!(byte, b' ' | b'"' | b':' | b'='));
    let end = skip(start, MAX_CODE_DIGITS, |byte| byte.is_ascii_digit());
    let goes_on = text.get(end).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'.');
    let head = head_of(&text[start..end]);
    (start < end && !goes_on).then_some(Word { head, tail: head, start, len: end - start })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_the_runs_of_letters_that_touch_no_digit() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3_000 {
            let pieces = ["a", "Zebra", "abcdefghijklmnopq", "7", " ", "-", "é", "`", "{", "@"];
            let text: String = (0..rng.usize(..60)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let runs = text.split(|c: char| !c.is_alphanumeric()).flat_map(|run| {
                let parts: Vec<_> = run.split('7').collect();
                let is_ascii = |c: char| c.is_ascii();
                (0..parts.len())
                    .filter(|&n| n == 0 || !parts[n].starts_with(is_ascii))
                    .filter(|&n| n + 1 == parts.len() || !parts[n].ends_with(is_ascii))
                    .map(|n| parts[n].as_bytes().to_vec())
                    .collect::<Vec<_>>()
            });
            let expected: Vec<_> = runs.filter(|word| !word.is_empty()).collect();
            if text.split(|c: char| !c.is_alphabetic()).any(|run| run.len() >= BLOCK) {
                continue;
            }
            for reader in [Reader::new(), Reader(Level::baseline())] {
                let words = reader.fold(text.as_bytes(), 0..text.len(), Vec::new(), |mut words, word| {
                    let letters = &text.as_bytes()[word.range()];
                    assert_eq!(
                        [word.head, word.tail],
                        [letters, &letters[word.len.saturating_sub(8)..]].map(head_of)
                    );
                    words.push(letters.to_vec());
                    words
                });
                assert_eq!(words, expected, "{text}");
                reader.lines(format!("{text}\rmore").as_bytes(), |shape, line| {
                    assert_eq!((shape, line), (reader.shape(text.as_bytes(), 0..text.len()), 0..text.len()));
                    usize::MAX
                });
            }
        }
    }
}
