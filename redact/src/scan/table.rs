//! Eight sets of bytes, a bit each, laid out for a byte shuffle to read.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

/// Stands in for itself and for every byte above it.
const LAST_ASCII: u8 = 127;

/// A lookup may give a set that a byte is not in, and never misses one that it is in.
#[derive(Clone, Copy)]
pub(super) struct Table {
    /// By the two halves of a byte, which is as much as most shuffles can read.
    low: [u8; 16],
    high: [u8; 16],
    /// By the whole byte, which one shuffle of two 64-byte vectors can.
    whole: [u8; 128],
}

impl Table {
    pub(super) const EMPTY: Self = Self { low: [0; 16], high: [0; 16], whole: [0; 128] };

    /// Each set is a string of bytes.
    pub(super) const fn of(sets: &[&[u8]]) -> Self {
        let (mut table, mut set) = (Self::EMPTY, 0);
        while set < sets.len() {
            let mut at = 0;
            while at < sets[set].len() {
                table.add(set, sets[set][at]);
                at += 1;
            }
            set += 1;
        }
        table
    }

    pub(super) const fn add(&mut self, set: usize, byte: u8) {
        self.low[(byte & 15) as usize] |= 1 << set;
        self.high[(byte >> 4) as usize] |= 1 << set;
        self.whole[if byte < LAST_ASCII { byte } else { LAST_ASCII } as usize] |= 1 << set;
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> Loaded<S> {
        if S::u8s::LEN == 64 {
            Loaded(S::u8s::from_slice(simd, &self.whole[..64]), S::u8s::from_slice(simd, &self.whole[64..]))
        } else {
            Loaded(
                S::u8s::block_splat(u8x16::from_slice(simd, &self.low)),
                S::u8s::block_splat(u8x16::from_slice(simd, &self.high)),
            )
        }
    }
}

pub(super) struct Loaded<S: Simd>(S::u8s, S::u8s);

impl<S: Simd> Loaded<S> {
    #[inline(always)]
    pub(super) fn look_up(&self, bytes: S::u8s) -> S::u8s {
        if S::u8s::LEN == 64 {
            self.0.concat_swizzle_dyn(self.1, bytes.min(LAST_ASCII))
        } else {
            self.0.swizzle_dyn_within_blocks(bytes & 15) & self.1.swizzle_dyn_within_blocks(bytes >> 4)
        }
    }
}
