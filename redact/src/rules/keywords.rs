//! Finds hundreds of keywords at once, with one table lookup a byte and one branch for eight.
//!
//! This is shift-or over pairs of bytes. Each byte of a table entry stands for a distance from a keyword's
//! end, and each bit in it for a bucket of keywords. A bit that is clear at a place, once the entries
//! of the pairs before it are shifted there, says that they all fit some keyword of that bucket.

use std::ops::Range;

use crate::scan::prefetch;
use crate::text::Peek;

/// How many pairs at the end of a keyword are checked.
const PAIRS: usize = 4;
/// A pair's slot is its two codes, a byte each.
const SLOTS: usize = 0x3f3f + 1;
const EACH_BYTE: u64 = u64::MAX / 255;

struct Keyword {
    word: Vec<u8>,
    rule: u16,
    /// The codes of its last eight bytes, and which of them it has.
    ending: u64,
    mask: u64,
}

/// What eight bytes leave to the next eight.
#[derive(Default)]
struct Carried {
    misfits: u64,
    code: u64,
}

pub(crate) struct Keywords {
    misfits: Box<[u32; SLOTS]>,
    /// By the code of their last byte and their bucket.
    groups: Vec<[Vec<Keyword>; 8]>,
}

/// Six bits of each of eight bytes, without the one that tells letter case.
#[inline(always)]
fn codes(bytes: [u8; 8]) -> u64 {
    let bytes = u64::from_le_bytes(bytes);
    bytes & (31 * EACH_BYTE) | bytes >> 1 & (32 * EACH_BYTE)
}

fn code(byte: u8) -> usize {
    usize::from(codes([byte; 8]) as u8)
}

#[inline]
fn ending(text: &[u8]) -> u64 {
    codes(
        text.last_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| text.at((text.len() + at).wrapping_sub(8)))),
    )
}

impl Keywords {
    pub(crate) fn new(mut keywords: Vec<(Vec<u8>, u16)>) -> Self {
        // A short keyword accepts anything before it, so it must not share a bucket with long ones.
        keywords
            .sort_by_key(|(word, _)| (word.len().min(PAIRS + 1), word.last().map(u8::to_ascii_lowercase)));
        let short = keywords.partition_point(|(word, _)| word.len() <= PAIRS);
        let long = (keywords.len() - short).max(1);
        let mut misfits = Box::new([u32::MAX; SLOTS]);
        let mut groups: Vec<[Vec<Keyword>; 8]> = std::iter::repeat_with(Default::default).take(64).collect();
        for (index, (word, rule)) in keywords.into_iter().enumerate() {
            let bucket =
                if index < short { word.len().saturating_sub(2) } else { 3 + (index - short) * 5 / long };
            let codes = |back: usize| {
                word.len().checked_sub(back + 1).map_or(0..64, |at| code(word[at])..code(word[at]) + 1)
            };
            for distance in 0..PAIRS {
                for slot in codes(distance + 1)
                    .flat_map(|first| codes(distance).map(move |second| second << 8 | first))
                {
                    misfits[slot] &= !(1 << (distance * 8 + bucket));
                }
            }
            let (last, mask) = (codes(0).start, u64::MAX << (8 * 8usize.saturating_sub(word.len())));
            groups[last][bucket].push(Keyword { ending: ending(&word) & mask, mask, word, rule });
        }
        Self { misfits, groups }
    }

    /// Calls `found` with the place of each keyword and its rule, in order of their ends.
    pub(crate) fn find(&self, text: &[u8], mut found: impl FnMut(Range<usize>, u16)) {
        let (words, rest) = text.as_chunks::<8>();
        let mut carried = Carried::default();
        for (index, word) in words.iter().enumerate() {
            prefetch::ahead(word);
            let fits = self.fits(*word, &mut carried);
            if fits != 0 {
                self.confirm(text, 8 * index, fits, &mut found);
            }
        }
        let fits = self.fits(std::array::from_fn(|at| rest.at(at)), &mut carried);
        self.confirm(text, 8 * words.len(), fits, &mut found);
    }

    /// For each of eight bytes, the buckets that may have a keyword end there.
    #[inline(always)]
    fn fits(&self, word: [u8; 8], carried: &mut Carried) -> u64 {
        let codes = codes(word);
        let misfit = |pair: u64| u64::from(self.misfits[pair as usize & (SLOTS - 1)]);
        let low = carried.misfits
            | misfit(codes << 8 | carried.code)
            | misfit(codes) << 8
            | misfit(codes >> 8) << 16
            | misfit(codes >> 16) << 24;
        let high = misfit(codes >> 24)
            | misfit(codes >> 32) << 8
            | misfit(codes >> 40) << 16
            | misfit(codes >> 48) << 24;
        *carried = Carried { misfits: high >> 32, code: codes >> 56 };
        !(low | high << 32)
    }

    #[inline(never)]
    fn confirm(&self, text: &[u8], base: usize, mut fits: u64, found: &mut impl FnMut(Range<usize>, u16)) {
        while fits != 0 {
            let (at, bucket) =
                (base + fits.trailing_zeros() as usize / 8, fits.trailing_zeros() as usize % 8);
            let Some(before) = text.get(..=at) else { return };
            let ending = ending(before);
            for keyword in self.groups[(ending >> 56) as usize][bucket]
                .iter()
                .filter(|keyword| ending & keyword.mask == keyword.ending)
            {
                let start = before.len().checked_sub(keyword.word.len());
                if let Some(start) =
                    start.filter(|&start| before[start..].eq_ignore_ascii_case(&keyword.word))
                {
                    found(start..before.len(), keyword.rule);
                }
            }
            fits &= fits - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(128))]
        #[test]
        fn finds_what_trying_each_keyword_at_each_byte_finds(words in vec("[abAé_!]{1,7}", 1..12), text in "[abABé_!\n]{0,80}") {
            let keywords = words.iter().zip(0..).map(|(word, rule)| (word.clone().into_bytes(), rule)).collect();
            let mut found = Vec::new();
            Keywords::new(keywords).find(text.as_bytes(), |place, rule| found.push((place.end - 1, rule)));
            found.sort();
            let lower = text.to_ascii_lowercase().into_bytes();
            let all = (0..lower.len()).flat_map(|at| (0..words.len() as u16).map(move |rule| (at, rule)));
            let ends = |&(at, rule): &(usize, u16)| lower[..=at].ends_with(words[rule as usize].to_ascii_lowercase().as_bytes());
            prop_assert_eq!(found, all.filter(ends).collect::<Vec<_>>());
        }
    }
}
