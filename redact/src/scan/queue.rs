//! Step 2: from the places of one window to the few at which an anchor may stand.
//!
//! Most places are the ends of ordinary words. No branch here depends on one of them, since it would be mispredicted.

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x16};

use super::index::Chains;
use super::masks::{BLOCK, DELAY, TAIL, places};
use super::outline::{Around, REACH, hashed};

/// What a window holds before its first block.
pub(super) const LEAD: usize = DELAY + REACH;
/// So many places are handled together, present or not: one at a time, and by one instruction.
const BATCH: usize = 8;
const PACKED: usize = 16;

/// The places of a window, in order. It has room for one block more than a window has.
#[repr(C, align(64))]
pub(super) struct Queue<const CHUNKS: usize> {
    places: [[u16; 64]; CHUNKS],
    verdicts: [[u8; 64]; CHUNKS],
    len: usize,
}

#[inline(always)]
fn around<const BYTES: usize>(window: &[u8; BYTES], place: u16) -> &Around {
    // The remainder changes nothing, and shows the compiler that the bytes are there.
    window[usize::from(place) % (BYTES - LEAD - TAIL)..].first_chunk().unwrap_or(&[0; _])
}

impl<const CHUNKS: usize> Queue<CHUNKS> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { places: [[0; _]; _], verdicts: [[0; _]; _], len: 0 }
    }

    /// Takes the places of each block.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, blocks: &[u64]) {
        let mut len = 0;
        for (block, &mask) in blocks.iter().enumerate() {
            let room = &mut self.places.as_flattened_mut()[len % ((CHUNKS - 1) * BLOCK)..][..BLOCK];
            enqueue(simd, room, (block * BLOCK) as u16, mask);
            len += mask.count_ones() as usize;
        }
        self.len = len;
    }

    /// The places at which an anchor may stand.
    #[inline(always)]
    pub(super) fn sift<S: Simd, const BYTES: usize>(
        &mut self,
        simd: S,
        chains: &Chains,
        window: &[u8; BYTES],
    ) -> &[u16] {
        let (queue, filter, outlines) = (self.places.as_flattened_mut(), &*chains.filter, chains.outlines());
        let verdicts = self.verdicts.as_flattened_mut().as_chunks_mut::<BATCH>().0;
        for (batch, verdicts) in
            queue.as_chunks::<BATCH>().0.iter().zip(verdicts).take(self.len.div_ceil(BATCH))
        {
            for (&place, verdict) in batch.iter().zip(verdicts) {
                *verdict = filter.verdict(hashed(around(window, place)));
            }
        }
        let mut kept = 0;
        for (chunk, verdicts) in self.verdicts.iter().enumerate().take(self.len.div_ceil(64)) {
            let passed = (u8x64::from_slice(simd, verdicts) & 1).simd_eq(1).to_bitmask();
            for index in places(64 * chunk, passed & u64::MAX >> (64 - (self.len - 64 * chunk).min(64))) {
                let place = queue[index];
                queue[kept % ((CHUNKS - 1) * BLOCK)] = place;
                kept += usize::from(outlines(around(window, place)));
            }
        }
        &queue[..kept]
    }
}

/// Writes the place of each bit, and after them some that mean nothing.
#[inline(always)]
fn enqueue<S: Simd>(simd: S, queue: &mut [u16], base: u16, mut mask: u64) {
    const OFFSETS: [u8; BLOCK] = {
        let (mut offsets, mut at) = ([0; BLOCK], 0);
        while at < BLOCK {
            (offsets[at], at) = (at as u8, at + 1);
        }
        offsets
    };
    if S::u8s::LEN == BLOCK && mask.count_ones() as usize <= PACKED {
        // With zeros for the rest, AMD's processors would wait for the last block's result.
        let offsets = u8x64::from_slice(simd, &OFFSETS);
        let packed = simd.compress_merge_u8x64(offsets, simd.from_bitmask_mask8x64(mask), offsets);
        let first: u16x16<S> = simd.widen_u8x32(simd.split_u8x64(packed).0).0;
        return (first + base).store_slice(&mut queue[..PACKED]);
    }
    for batch in queue.as_chunks_mut::<BATCH>().0 {
        // Four places fill a word, which one addition moves and one store writes.
        for four in batch.as_chunks_mut::<4>().0 {
            let mut offsets = 0;
            for index in 0..four.len() {
                offsets |= u64::from(mask.trailing_zeros()) << (16 * index);
                mask &= mask.wrapping_sub(1);
            }
            let moved = offsets + u64::from(base) * 0x0001_0001_0001_0001;
            *four = [moved as u16, (moved >> 16) as u16, (moved >> 32) as u16, (moved >> 48) as u16];
        }
        if mask == 0 {
            return;
        }
    }
}
