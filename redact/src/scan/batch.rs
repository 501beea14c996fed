//! Steps 1 and 2 for a long text. Each runs in a tight loop of its own, so that few branches are mispredicted.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::vector::{ALNUM, BLOCK, KEYWORD, LONG_WORD, PREFIX, QUAD_START, READ, Tables, classify};
use super::{Scanner, Visitor, places, prefetch};

/// Blocks are classified in batches, and their masks are then combined four at a time.
const BATCH: usize = 16;
const GROUP: usize = 4;
/// A batch reads the block after it too.
pub(super) const MIN_LEN: usize = BATCH * BLOCK + READ;
const QUEUE: usize = 384;
/// Marks are followed up while their text is still in the cache.
const QUEUE_REACH: usize = 8192;
const WRITES: usize = 3;

/// Each mask of a batch, from index 1 on. Index 0 has the block before, and the last has the one after.
struct Batch([[u64; BATCH + 2]; 5]);

/// The masks of four blocks, each with the mask of the block after it.
#[derive(Clone, Copy)]
struct Ahead<S: Simd>(u64x4<S>, u64x4<S>);

impl<S: Simd> Ahead<S> {
    #[inline(always)]
    fn load(simd: S, masks: &[u64; BATCH + 2], index: usize) -> Self {
        Self(group(simd, masks, index), group(simd, masks, index + 1))
    }

    /// Keeps the bits for which `other` has a bit `distance` bytes further on.
    #[inline(always)]
    fn and(self, other: Self, distance: u32) -> Self {
        Self(self.0 & (other.0 >> distance | other.1 << (64 - distance)), self.1 & other.1 >> distance)
    }

    #[inline(always)]
    fn repeated(self, distance: u32) -> Self {
        self.and(self, distance)
    }
}

#[inline(always)]
fn group<S: Simd>(simd: S, masks: &[u64; BATCH + 2], index: usize) -> u64x4<S> {
    u64x4::from_slice(simd, &masks[index..index + GROUP])
}

impl Batch {
    #[inline(always)]
    fn classify<S: Simd>(&mut self, simd: S, tables: &Tables<S>, index: usize, text: &[u8]) {
        if let Some(block) = text.first_chunk() {
            self.0.iter_mut().zip(classify(simd, tables, block)).for_each(|(row, mask)| row[index] = mask);
        }
    }

    /// Moves on to the batch at the start of `text`, whose first block has been classified.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, tables: &Tables<S>, text: &[u8; MIN_LEN]) {
        self.0.iter_mut().for_each(|row| (row[0], row[1]) = (row[BATCH], row[BATCH + 1]));
        for block in 1..=BATCH {
            prefetch::ahead(&text[block * BLOCK..]);
            self.classify(simd, tables, block + 1, &text[block * BLOCK..]);
        }
    }

    /// For four blocks: where a keyword or a long word may start, and where the base64 of ASCII text may.
    #[inline(always)]
    fn marks<S: Simd>(&self, simd: S, index: usize) -> ([u64; GROUP], [u64; GROUP]) {
        let alnum = Ahead::load(simd, &self.0[ALNUM], index);
        let word_starts = alnum.0 & !(alnum.0 << 1 | group(simd, &self.0[ALNUM], index - 1) >> 63);
        let long =
            Ahead::load(simd, &self.0[LONG_WORD], index).repeated(1).repeated(2).repeated(4).repeated(8);
        // Only the last digit of such a quad can be `+` or `/`.
        let quads =
            Ahead::load(simd, &self.0[QUAD_START], index).and(alnum, 1).and(alnum, 2).repeated(4).repeated(8);
        (
            (group(simd, &self.0[KEYWORD], index)
                | group(simd, &self.0[PREFIX], index) & word_starts & long.0)
                .into(),
            quads.0.into(),
        )
    }
}

/// Marks that wait for step 2, as offsets from `origin`.
struct Queue {
    offsets: [u16; QUEUE + WRITES],
    len: usize,
    origin: usize,
}

impl Queue {
    /// Writes several offsets at a time, wanted or not, because a loop over each bit would be mispredicted.
    #[inline(always)]
    fn push(&mut self, base: usize, mut marks: u64) {
        let (mut at, offset) = (self.len, (base - self.origin) as u16);
        self.len += marks.count_ones() as usize;
        loop {
            for slot in &mut self.offsets[at..][..WRITES] {
                *slot = offset + marks.trailing_zeros() as u16;
                marks &= marks.wrapping_sub(1);
            }
            at += WRITES;
            if marks == 0 {
                return;
            }
        }
    }

    #[inline(always)]
    fn drain<T>(&mut self, scanner: &Scanner<T>, text: &[u8], visitor: &mut impl Visitor<T>) {
        let rest = &text[self.origin..];
        for offset in self.offsets[..self.len].iter().map(|&offset| usize::from(offset)) {
            let bytes = rest.get(offset..offset + 4).and_then(<[u8]>::first_chunk);
            if bytes.is_none_or(|bytes| scanner.heads.may_match(bytes)) {
                scanner.confirm(text, self.origin + offset, visitor);
            }
        }
        self.len = 0;
    }
}

/// Scans as many whole batches as the text has, and returns where they end.
#[inline(always)]
pub(super) fn scan<S: Simd, T>(
    simd: S,
    scanner: &Scanner<T>,
    text: &[u8],
    visitor: &mut impl Visitor<T>,
) -> usize {
    let (mut batch, mut origin) = (Batch([[0; BATCH + 2]; 5]), 0);
    let mut queue = Queue { offsets: [0; QUEUE + WRITES], len: 0, origin: 0 };
    batch.classify(simd, &Tables::load(simd, &scanner.buckets), BATCH + 1, text);
    while let Some(blocks) = text[origin..].first_chunk() {
        batch.advance(simd, &Tables::load(simd, &scanner.buckets), blocks);
        for first in (0..BATCH).step_by(GROUP) {
            let ((triggers, encoded), base) = (batch.marks(simd, first + 1), origin + first * BLOCK);
            if queue.len > QUEUE - GROUP * BLOCK || base - queue.origin > QUEUE_REACH {
                queue.drain(scanner, text, visitor);
                queue.origin = base;
            }
            for (block, marks) in triggers.into_iter().enumerate() {
                queue.push(base + block * BLOCK, marks);
            }
            if encoded != [0; GROUP] {
                for (block, marks) in encoded.into_iter().enumerate() {
                    places(base + block * BLOCK, marks).for_each(|at| visitor.base64(at));
                }
            }
        }
        origin += BATCH * BLOCK;
    }
    queue.drain(scanner, text, visitor);
    origin
}
