//! The pass that finds the places of a text and queues them. It is compiled once for each SIMD level.
//!
//! Each step runs over a whole window in a tight loop of its own, since a loop for each block would be mispredicted.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::filter::Filter;
use super::masks::{BLOCK, DELAY, MAX_LANES, Masks, Places, TAIL, Tables, classify, combine, places};
use super::queue::{LEAD, MARK, Queue, RANDOM, sift};
use crate::text::Peek;

/// The blocks of a window in the middle of a long text, and at its edge.
const WIDE: usize = 64;
const EDGE: usize = 4;
const WIDE_BYTES: usize = LEAD + WIDE * BLOCK + TAIL;
const EDGE_BYTES: usize = LEAD + EDGE * BLOCK + TAIL;

/// So many places of a block are queued, present or not: one at a time, and by one instruction.
const BATCH: usize = 8;
const PACKED: usize = 32;

type Confirm<'a> = dyn FnMut(&Queue<'_>) -> ControlFlow<()> + 'a;

pub(super) fn scan(
    level: Level,
    tables: &Tables,
    filter: &Filter,
    text: &[u8],
    confirm: &mut Confirm<'_>,
) -> ControlFlow<()> {
    // A line should not pay for clearing the memory that a long text needs.
    if text.len() < WIDE * BLOCK {
        dispatch!(level, simd => windows::<_, { 1 + MAX_LANES }, { 1 + EDGE }>(simd, tables, filter, text, confirm))
    } else {
        dispatch!(level, simd => windows::<_, { 1 + WIDE }, { 1 + WIDE }>(simd, tables, filter, text, confirm))
    }
}

/// The text's edges are copied between line breaks.
#[inline(always)]
fn windows<S: Simd, const MASKS: usize, const CHUNKS: usize>(
    simd: S,
    tables: &Tables,
    filter: &Filter,
    text: &[u8],
    confirm: &mut Confirm<'_>,
) -> ControlFlow<()> {
    let (mut masks, mut found) = (Masks::<MASKS>::new(), Places::new());
    let (mut queue, mut rare) = ([[0; 64]; CHUNKS], [0; CHUNKS]);
    let (mut base, most) = (0, CHUNKS - 1);
    while base < text.len() + DELAY {
        let (mut padded, rest) = ([b'\n'; EDGE_BYTES], text.rest(base.wrapping_sub(LEAD)));
        let wide = rest.first_chunk::<WIDE_BYTES>().filter(|_| most == WIDE);
        let edge = rest.first_chunk().unwrap_or_else(|| {
            let part = &text[base.max(LEAD) - LEAD..text.len().min(base + EDGE * BLOCK + TAIL)];
            padded[LEAD - base.min(LEAD)..][..part.len()].copy_from_slice(part);
            &padded
        });
        let (window, count): (&[u8], _) = match wide {
            Some(wide) => (wide, most),
            None => (edge, (text.len() + DELAY - base).div_ceil(BLOCK).min(EDGE)),
        };
        classify(simd, tables, &window[LEAD..LEAD + count * BLOCK + TAIL], &mut masks);
        let mut first = 0;
        while first < count {
            combine(simd, tables, &masks, first..count, &mut found);
            first += S::u64s::LEN;
        }

        let mut len = 0;
        for block in 0..count {
            // The remainder changes nothing, and shows the compiler that there is room.
            let (all, room) =
                (found.all[block], &mut queue.as_flattened_mut()[len % (most * BLOCK)..][..BLOCK]);
            enqueue(simd, room, (block * BLOCK) as u16, all);
            for bit in places(0, found.rare[block]) {
                let index = (all & ((1 << bit) - 1)).count_ones() as usize;
                room[index] |= if found.random[block] >> bit & 1 == 1 { RANDOM } else { MARK };
                rare[(len + index) / 64] |= 1 << ((len + index) % 64);
            }
            len += all.count_ones() as usize;
        }
        for (places, rare) in queue.iter().zip(&mut rare).take(len.div_ceil(64)) {
            let live = len.min(64);
            let passed = wide
                .map_or_else(|| sift(filter, edge, places, live), |wide| sift(filter, wide, places, live));
            if passed | *rare != 0 {
                confirm(&Queue { base, window, places, passed, rare: std::mem::take(rare) })?;
            }
            len -= live;
        }
        base += count * BLOCK;
        masks.advance(count);
    }
    ControlFlow::Continue(())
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
        let packed = simd.compress_u8x64(u8x64::from_slice(simd, &OFFSETS), simd.from_bitmask_mask8x64(mask));
        return (simd.widen_u8x64(packed).0 + base).store_slice(&mut queue[..PACKED]);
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
