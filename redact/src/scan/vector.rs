//! The vector pass. It may mark too much, never too little.
//!
//! Everything here is inlined into one function for each SIMD level.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u64x4};

use super::buckets::{BANKS, WIDTH};
use super::{Scanner, Visitor};

pub(crate) const BLOCK: usize = 64;
/// A block and the bytes after it that a keyword's first three may reach.
const READ: usize = BLOCK + WIDTH - 1;
/// Blocks are classified in batches, and their masks are then combined four at a time.
const BATCH: usize = 16;
const GROUP: usize = 4;
const QUEUE: usize = 384;
/// Marks are followed up while their text is still in the cache.
const QUEUE_REACH: usize = 8192;
const WRITES: usize = 4;

// `LONG_WORD` by halves: the low four bits are punctuation, the next three digits and letters.
const WORD_LOW: [u8; 16] = [0x50, 0x71, 0x70, 0x70, 0x70, 0x70, 0x70, 0x70, 0x70, 0x70, 0x60, 0x21, 0x20, 0x23, 0x29, 0x25];
const WORD_HIGH: [u8; 16] = [0, 0, 0x1, 0x12, 0x20, 0x44, 0x20, 0x48, 0, 0, 0, 0, 0, 0, 0, 0];
const PUNCTUATION_BITS: i8 = 15;

/// One bit for each byte of a block.
#[derive(Clone, Copy, Default)]
struct Masks {
    keyword: u64,
    alnum: u64,
    long_word: u64,
    /// Can be the first of four base64 digits that encode ASCII text.
    quad_start: u64,
}

/// The masks of a batch, from index 1 on. Index 0 has the block before, and the last has the one after.
struct Batch {
    keyword: [u64; BATCH + 2],
    alnum: [u64; BATCH + 2],
    long_word: [u64; BATCH + 2],
    quad_start: [u64; BATCH + 2],
}

struct Tables<S: Simd> {
    low: [[S::u8s; WIDTH]; BANKS],
    high: [[S::u8s; WIDTH]; BANKS],
    word_low: S::u8s,
    word_high: S::u8s,
}

#[inline(always)]
fn table<S: Simd>(simd: S, bytes: &[u8; 16]) -> S::u8s {
    S::u8s::block_splat(u8x16::from_slice(simd, bytes))
}

#[inline(always)]
fn bank<S: Simd>(simd: S, tables: &[[u8; 16]; WIDTH]) -> [S::u8s; WIDTH] {
    [table(simd, &tables[0]), table(simd, &tables[1]), table(simd, &tables[2])]
}

#[inline(always)]
fn look_up<S: Simd>(low: S::u8s, high: S::u8s, bytes: S::u8s) -> S::u8s {
    low.swizzle_dyn_within_blocks(bytes & 15) & high.swizzle_dyn_within_blocks(bytes >> 4)
}

/// One bit for each byte from `first` to `last`.
#[inline(always)]
pub(crate) fn in_range<S: Simd>(bytes: S::u8s, first: u8, last: u8) -> u64 {
    // Shifts the range to the bottom of the signed bytes, where one comparison does.
    let shifted: S::i8s = (bytes + 0x80u8.wrapping_sub(first)).bitcast();
    shifted.simd_lt((0x81 + (last - first)).cast_signed()).to_bitmask()
}

#[inline(always)]
fn classify<S: Simd>(simd: S, tables: &Tables<S>, block: &[u8; READ]) -> Masks {
    let lanes = S::u8s::LEN;
    let (mut no_keyword, mut alnum, mut long_word, mut quad_start) = (0, 0, 0, 0);
    for part in 0..BLOCK / lanes {
        let at = part * lanes;
        let first = S::u8s::from_slice(simd, &block[at..at + lanes]);
        let second = S::u8s::from_slice(simd, &block[at + 1..at + 1 + lanes]);
        let third = S::u8s::from_slice(simd, &block[at + 2..at + 2 + lanes]);
        let mut buckets = S::u8s::splat(simd, 0);
        for (low, high) in tables.low.iter().zip(&tables.high) {
            buckets |= look_up::<S>(low[0], high[0], first) & look_up::<S>(low[1], high[1], second) & look_up::<S>(low[2], high[2], third);
        }
        let word: S::i8s = look_up::<S>(tables.word_low, tables.word_high, first).bitcast();
        no_keyword |= buckets.simd_eq(0).to_bitmask() << at;
        alnum |= word.simd_gt(PUNCTUATION_BITS).to_bitmask() << at;
        long_word |= word.simd_gt(0).to_bitmask() << at;
        quad_start |= in_range::<S>(first, b'C', b'f') << at;
    }
    Masks { keyword: !no_keyword, alnum, long_word, quad_start }
}

/// The masks of the block at `base`, which starts inside the text and runs past its end.
#[inline(always)]
fn classify_last<S: Simd>(simd: S, tables: &Tables<S>, text: &[u8], base: usize) -> Masks {
    let Some(last) = text.last_chunk() else {
        let mut padded = [0; READ];
        padded[..text.len() - base].copy_from_slice(&text[base..]);
        return classify(simd, tables, &padded);
    };
    // Reading some bytes twice is faster than padding. The last two are not classified, so they pass
    // for word bytes. A keyword that starts there has no secret after it.
    let (masks, overlap) = (classify(simd, tables, last), READ - (text.len() - base));
    let aligned = |mask: u64, last_two: u128| ((u128::from(mask) | last_two << BLOCK) >> overlap) as u64;
    Masks {
        keyword: aligned(masks.keyword, 0),
        alnum: aligned(masks.alnum, 3),
        long_word: aligned(masks.long_word, 3),
        quad_start: aligned(masks.quad_start, 0),
    }
}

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
    fn set(&mut self, index: usize, masks: Masks) {
        (self.keyword[index], self.alnum[index]) = (masks.keyword, masks.alnum);
        (self.long_word[index], self.quad_start[index]) = (masks.long_word, masks.quad_start);
    }

    /// Classifies the blocks from `origin` on, and the one after them.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, tables: &Tables<S>, text: &[u8], origin: usize) {
        let mut index = 1;
        if origin > 0 {
            const NEXT: usize = BATCH + 1;
            let (keyword, alnum, long_word, quad_start) = (self.keyword[NEXT], self.alnum[NEXT], self.long_word[NEXT], self.quad_start[NEXT]);
            self.alnum[0] = self.alnum[BATCH];
            self.set(1, Masks { keyword, alnum, long_word, quad_start });
            index = 2;
        }
        let mut rest = text.get(origin + (index - 1) * BLOCK..).unwrap_or_default();
        while index < BATCH + 2
            && let Some(block) = rest.first_chunk()
        {
            self.set(index, classify(simd, tables, block));
            (index, rest) = (index + 1, &rest[BLOCK..]);
        }
        while index < BATCH + 2 && !rest.is_empty() {
            self.set(index, classify_last(simd, tables, text, text.len() - rest.len()));
            (index, rest) = (index + 1, rest.get(BLOCK..).unwrap_or_default());
        }
        // A short first batch is still empty from here on.
        if origin > 0 {
            (index..BATCH + 2).for_each(|index| self.set(index, Masks::default()));
        }
    }

    /// For four blocks: where a keyword or a long word may start, and where the base64 of ASCII text may.
    #[inline(always)]
    fn marks<S: Simd>(&self, simd: S, index: usize) -> ([u64; GROUP], [u64; GROUP]) {
        let alnum = Ahead::load(simd, &self.alnum, index);
        let word_starts = alnum.0 & !(alnum.0 << 1 | group(simd, &self.alnum, index - 1) >> 63);
        let long = Ahead::load(simd, &self.long_word, index).repeated(1).repeated(2).repeated(4).repeated(8);
        // Only the last digit of such a quad can be `+` or `/`.
        let quads = Ahead::load(simd, &self.quad_start, index).and(alnum, 1).and(alnum, 2).repeated(4).repeated(8);
        ((group(simd, &self.keyword, index) | word_starts & long.0).into(), quads.0.into())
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

#[inline(always)]
pub(super) fn scan<S: Simd, T>(simd: S, scanner: &Scanner<T>, text: &[u8], visitor: &mut impl Visitor<T>) {
    let (low, high) = (&scanner.buckets.low, &scanner.buckets.high);
    let empty = [0; BATCH + 2];
    let mut batch = Batch { keyword: empty, alnum: empty, long_word: empty, quad_start: empty };
    let mut queue = Queue { offsets: [0; QUEUE + WRITES], len: 0, origin: 0 };
    let mut origin = 0;
    while origin < text.len() {
        let tables = Tables::<S> {
            low: [bank(simd, &low[0]), bank(simd, &low[1])],
            high: [bank(simd, &high[0]), bank(simd, &high[1])],
            word_low: table(simd, &WORD_LOW),
            word_high: table(simd, &WORD_HIGH),
        };
        batch.fill(simd, &tables, text, origin);
        let blocks = (text.len() - origin).div_ceil(BLOCK).min(BATCH);
        for first in (0..BATCH / GROUP).map(|group| group * GROUP).take_while(|&first| first < blocks) {
            let (triggers, encoded) = batch.marks(simd, first + 1);
            let base = origin + first * BLOCK;
            if queue.len > QUEUE - GROUP * BLOCK || base - queue.origin > QUEUE_REACH {
                queue.drain(scanner, text, visitor);
                queue.origin = base;
            }
            for (block, marks) in triggers.into_iter().enumerate() {
                queue.push(base + block * BLOCK, marks);
            }
            if encoded != [0; GROUP] {
                for (block, mut marks) in (first..blocks).zip(encoded) {
                    while marks != 0 {
                        visitor.base64(origin + block * BLOCK + marks.trailing_zeros() as usize);
                        marks &= marks - 1;
                    }
                }
            }
        }
        origin += BATCH * BLOCK;
    }
    queue.drain(scanner, text, visitor);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scan::LONG_WORD;

    #[test]
    fn the_half_byte_tables_spell_the_long_word_class() {
        for byte in 0..=255u8 {
            let bits = WORD_LOW[usize::from(byte & 15)] & WORD_HIGH[usize::from(byte >> 4)];
            assert_eq!(bits != 0, LONG_WORD.has(byte), "{byte:#x}");
            assert_eq!(bits.cast_signed() > PUNCTUATION_BITS, byte.is_ascii_alphanumeric(), "{byte:#x}");
        }
    }
}
