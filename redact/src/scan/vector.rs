//! The pass over a text, window by window. It is compiled once for each SIMD level.
//!
//! Each step runs over a whole window in a tight loop of its own, since a loop for each block would be mispredicted.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::index::Chains;
use super::masks::{BLOCK, DELAY, MAX_LANES, Masks, Places, TAIL, Tables, classify, combine, places};
use super::queue::{LEAD, Queue};
use crate::text::Peek;

/// The blocks of a window in a long text, and in a short one.
const WIDE: usize = 64;
const NARROW: usize = 4;
/// A text up to this length should not pay for clearing the memory that a wide window needs.
const SHORT: usize = 1024;

/// The places of a window that are worth a visit.
pub(super) struct Window<'a> {
    /// Where its first block starts in the text.
    pub(super) base: usize,
    pub(super) bytes: &'a [u8],
    /// Those that the queue has kept, in order.
    pub(super) kept: &'a [u16],
    /// A bit for each block that has a mark or a random word, and then the masks of each block.
    rare: u64,
    pub(super) marks: &'a [u64],
    pub(super) random: &'a [u64],
}

impl Window<'_> {
    /// The places of its marks and random words, in order.
    #[inline(always)]
    pub(super) fn rare(&self) -> impl Iterator<Item = usize> {
        places(0, self.rare).flat_map(|block| places(block * BLOCK, self.marks[block] | self.random[block]))
    }
}

const fn bytes_of(blocks: usize) -> usize {
    LEAD + blocks * BLOCK + TAIL
}

type Confirm<'a> = dyn FnMut(&Window<'_>) -> ControlFlow<()> + 'a;

pub(super) fn scan(
    level: Level,
    tables: &Tables,
    chains: &Chains,
    text: &[u8],
    confirm: &mut Confirm<'_>,
) -> ControlFlow<()> {
    if text.len() <= SHORT {
        dispatch!(level, simd => {
            windows::<_, { 1 + MAX_LANES }, { 1 + NARROW }, { bytes_of(NARROW) }>(simd, tables, chains, text, confirm)
        })
    } else {
        dispatch!(level, simd => {
            windows::<_, { 1 + WIDE }, { 1 + WIDE }, { bytes_of(WIDE) }>(simd, tables, chains, text, confirm)
        })
    }
}

/// The text's edges are copied between line breaks.
#[inline(always)]
fn windows<S: Simd, const MASKS: usize, const CHUNKS: usize, const BYTES: usize>(
    simd: S,
    tables: &Tables,
    chains: &Chains,
    text: &[u8],
    confirm: &mut Confirm<'_>,
) -> ControlFlow<()> {
    let (mut masks, mut found, mut queue) = (Masks::<MASKS>::new(), Places::new(), Queue::<CHUNKS>::new());
    let mut base = 0;
    loop {
        let mut padded;
        let bytes: &[u8; BYTES] =
            if let Some(whole) = text.rest(usize::wrapping_sub(base, LEAD)).first_chunk() {
                whole
            } else {
                let part = &text[base.max(LEAD) - LEAD..text.len().min(base + BYTES - LEAD)];
                padded = [b'\n'; BYTES];
                padded[LEAD - base.min(LEAD)..][..part.len()].copy_from_slice(part);
                &padded
            };
        let count = (text.len() + DELAY - base).div_ceil(BLOCK).min(CHUNKS - 1);
        classify(simd, tables, &bytes[LEAD..LEAD + count * BLOCK + TAIL], &mut masks);
        let (mut first, mut rare) = (0, 0);
        while first < count {
            rare |= combine(simd, tables, &masks, first..count, &mut found) << first;
            first += S::u64s::LEN;
        }
        rare &= u64::MAX >> (64 - count);
        queue.fill(simd, &found.hashed[..count]);
        let kept = queue.sift(simd, chains, bytes);
        if rare | kept.len() as u64 != 0 {
            confirm(&Window { base, bytes, kept, rare, marks: &found.marks, random: &found.random })?;
        }
        base += count * BLOCK;
        if base >= text.len() + DELAY {
            return ControlFlow::Continue(());
        }
        masks.advance(count);
    }
}
