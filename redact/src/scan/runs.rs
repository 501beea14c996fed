//! Finds long runs of one set of bytes. A log has few, so a slower search can keep to their surroundings.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::masks::{BLOCK, by_low_half, signs, table};
use super::prefetch;

/// A run that is looked for has at least so many bytes, and at most twice as many count.
pub(crate) const MIN_RUN_LEN: usize = 16;

pub(crate) struct Runs {
    /// For each low half of a byte, a bit for each high half that makes it one of the set.
    set: [u8; 16],
    len: usize,
}

impl Runs {
    /// `ascii` has a bit for each byte of the set. Every byte outside ASCII is in it too.
    pub(crate) fn new(ascii: u128, len: usize) -> Self {
        debug_assert!(len >= MIN_RUN_LEN);
        let highs =
            |low: usize| (0..8).fold(0, |all, high| all | ((ascii >> (16 * high + low)) as u8 & 1) << high);
        Self { set: std::array::from_fn(highs), len: len.min(2 * MIN_RUN_LEN) }
    }

    /// Calls `found` with ranges, in order and apart, that hold every place at which a run starts.
    pub(crate) fn find(&self, level: Level, text: &[u8], found: &mut dyn FnMut(Range<usize>)) {
        dispatch!(level, simd => self.each_block(simd, text, found));
    }

    #[inline(always)]
    fn each_block<S: Simd>(&self, simd: S, text: &[u8], found: &mut dyn FnMut(Range<usize>)) {
        let (blocks, rest) = text.as_chunks::<BLOCK>();
        let mut last = [b'\n'; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        let mut before = 0;
        for index in 0..=blocks.len() {
            let block = blocks.get(index).unwrap_or(&last);
            prefetch::ahead(block);
            let members = self.members(simd, block);
            // A run that ends in the first half of a block may start in the second half of the one before.
            let across = members << (BLOCK / 2) | std::mem::replace(&mut before, members) >> (BLOCK / 2);
            let ends = self.ends(members) | self.ends(across) >> (BLOCK / 2);
            if ends != 0 {
                let (first, end) = (ends.trailing_zeros() as usize, BLOCK - ends.leading_zeros() as usize);
                found(index * BLOCK + first + 1 - self.len..index * BLOCK + end + 1 - self.len);
            }
        }
    }

    /// The last bit of each run that a mask holds whole.
    #[inline(always)]
    fn ends(&self, members: u64) -> u64 {
        let least = [1, 2, 4, 8].iter().fold(members, |ends, distance| ends & ends << distance);
        least & least << (self.len - MIN_RUN_LEN)
    }

    #[inline(always)]
    fn members<S: Simd>(&self, simd: S, block: &[u8; BLOCK]) -> u64 {
        let (lows, highs) =
            (table(simd, &self.set), table(simd, &[1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]));
        let mut members = 0;
        for (part, bytes) in block.chunks_exact(S::u8s::LEN).enumerate() {
            let bytes = S::u8s::from_slice(simd, bytes);
            let bit = by_low_half::<S>(lows, bytes) & highs.swizzle_dyn_within_blocks(bytes >> 4);
            members |= signs::<S>(bit.saturating_add(127) | bytes) << (part * S::u8s::LEN);
        }
        members
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]
        #[test]
        fn every_start_of_a_run_is_in_a_range_that_has_one_at_each_end(
            text in "([a7é]{0,40}[ bA\n]){0,6}[a7]{0,40}",
            len in MIN_RUN_LEN..=2 * MIN_RUN_LEN,
        ) {
            let text = text.as_bytes();
            let is_start = |at: usize| text.get(at..at + len).is_some_and(|run| !run.iter().any(|byte| b" bA\n".contains(byte)));
            for level in crate::differential::levels() {
                let mut ranges = Vec::new();
                Runs::new(1 << b'a' | 1 << b'7', len).find(level, text, &mut |range| ranges.push(range));
                prop_assert!(ranges.is_sorted_by(|first, second| first.end <= second.start));
                prop_assert!(ranges.iter().all(|range| is_start(range.start) && is_start(range.end - 1)));
                prop_assert!((0..text.len()).all(|at| !is_start(at) || ranges.iter().any(|range| range.contains(&at))));
            }
        }
    }
}
