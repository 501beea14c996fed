//! The exact test for anchors that are shorter than a hash. They fill many slots, and would spoil the neighbours' test
//! for every longer anchor that shares one.

use super::anchor::{Anchor, HASHED, Place};
use super::filter::hashed_bytes;

/// A bit for each three bytes, by their low five bits: those that such an anchor starts with, and those that it ends with.
pub(super) struct Short([[u32; 1024]; 2]);

#[inline(always)]
fn word_and_bit(three: u32) -> (usize, u32) {
    ((three >> 8 & 31 | three >> 11 & 31 << 5) as usize, three & 31)
}

impl Short {
    pub(super) fn new<T>(anchors: &[Anchor<T>]) -> Box<Self> {
        let mut short = Box::new(Self([[0; _]; _]));
        for anchor in anchors.iter().filter(|anchor| anchor.literal.len() < HASHED) {
            let is_ending = anchor.place == Place::Ending;
            for (word, bit) in
                hashed_bytes(anchor).map(|four| word_and_bit(if is_ending { four >> 8 } else { four }))
            {
                short.0[usize::from(is_ending)][word] |= 1 << bit;
            }
        }
        short
    }

    #[inline(always)]
    pub(super) fn has(&self, four: u32) -> bool {
        let ((start, start_bit), (end, end_bit)) = (word_and_bit(four), word_and_bit(four >> 8));
        (self.0[0][start] >> start_bit | self.0[1][end] >> end_bit) & 1 == 1
    }
}
