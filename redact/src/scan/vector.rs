//! The vector pass. It may mark too much, never too little.
//!
//! Everything here is inlined into one function for each SIMD level.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::buckets::WIDTH;
use super::{Scanner, Visitor, four_bytes};

pub(crate) const BLOCK: usize = 64;
/// A block and the bytes after it that a keyword's first three may reach.
const READ: usize = BLOCK + WIDTH - 1;
const QUEUE: usize = 256;

// `LONG_WORD` by halves: bits 0 to 2 are digits and letters, the others are punctuation.
const WORD_LOW: [u8; 16] = [0x05, 0x0f, 7, 7, 7, 7, 7, 7, 7, 7, 6, 0x0a, 2, 0x1a, 0x4a, 0x2a];
const WORD_HIGH: [u8; 16] = [0, 0, 0x08, 0x11, 2, 0x24, 2, 0x44, 0, 0, 0, 0, 0, 0, 0, 0];
const ALNUM_BITS: u8 = 7;

/// One bit for each byte of a block.
#[derive(Clone, Copy, Default)]
struct Masks {
    keyword: u64,
    alnum: u64,
    long_word: u64,
    /// Can be the first of four base64 digits that encode ASCII text.
    quad_start: u64,
}

struct Tables<S: Simd> {
    low: [S::u8s; WIDTH],
    high: [S::u8s; WIDTH],
    word_low: S::u8s,
    word_high: S::u8s,
}

#[inline(always)]
fn table<S: Simd>(simd: S, bytes: &[u8; 16]) -> S::u8s {
    S::u8s::block_splat(u8x16::from_slice(simd, bytes))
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
    let (mut no_keyword, mut not_alnum, mut not_word, mut quad_start) = (0, 0, 0, 0);
    for part in 0..BLOCK / lanes {
        let at = part * lanes;
        let first = S::u8s::from_slice(simd, &block[at..at + lanes]);
        let second = S::u8s::from_slice(simd, &block[at + 1..at + 1 + lanes]);
        let third = S::u8s::from_slice(simd, &block[at + 2..at + 2 + lanes]);
        let buckets = look_up::<S>(tables.low[0], tables.high[0], first)
            & look_up::<S>(tables.low[1], tables.high[1], second)
            & look_up::<S>(tables.low[2], tables.high[2], third);
        let word = look_up::<S>(tables.word_low, tables.word_high, first);
        no_keyword |= buckets.simd_eq(0).to_bitmask() << at;
        not_alnum |= (word & ALNUM_BITS).simd_eq(0).to_bitmask() << at;
        not_word |= word.simd_eq(0).to_bitmask() << at;
        quad_start |= in_range::<S>(first, b'C', b'f') << at;
    }
    Masks { keyword: !no_keyword, alnum: !not_alnum, long_word: !not_word, quad_start }
}

/// The masks of the block at `base`, which may run past the end of the text.
#[inline(always)]
fn masks_at<S: Simd>(simd: S, tables: &Tables<S>, text: &[u8], base: usize) -> Masks {
    let rest = text.get(base..).unwrap_or_default();
    if let Some(block) = rest.first_chunk() {
        return classify(simd, tables, block);
    }
    if rest.is_empty() {
        return Masks::default();
    }
    let mut padded = [0; READ];
    padded[..rest.len()].copy_from_slice(rest);
    classify(simd, tables, &padded)
}

#[inline(always)]
fn joined(this: u64, next: u64) -> u128 {
    u128::from(this) | u128::from(next) << 64
}

/// Where a keyword or a long word may start.
#[inline(always)]
fn trigger_marks(alnum_before: u64, this: Masks, next: Masks) -> u64 {
    let mut run = joined(this.long_word, next.long_word);
    run &= run >> 1;
    run &= run >> 2;
    run &= run >> 4;
    run &= run >> 8;
    let word_starts = this.alnum & !(this.alnum << 1 | alnum_before >> 63);
    this.keyword | word_starts & run as u64
}

/// Where four base64 quads of ASCII text may start. Only the last digit of such a quad can be `+` or `/`.
#[inline(always)]
fn base64_marks(this: Masks, next: Masks) -> u64 {
    let alnum = joined(this.alnum, next.alnum);
    let mut quads = joined(this.quad_start, next.quad_start) & alnum >> 1 & alnum >> 2;
    quads &= quads >> 4;
    (quads & quads >> 8) as u64
}

#[inline(always)]
pub(super) fn scan<S: Simd, T>(simd: S, scanner: &Scanner<T>, text: &[u8], visitor: &mut impl Visitor<T>) {
    let (low, high) = (&scanner.buckets.low, &scanner.buckets.high);
    let tables = Tables::<S> {
        low: [table(simd, &low[0]), table(simd, &low[1]), table(simd, &low[2])],
        high: [table(simd, &high[0]), table(simd, &high[1]), table(simd, &high[2])],
        word_low: table(simd, &WORD_LOW),
        word_high: table(simd, &WORD_HIGH),
    };
    let mut queue = [0u16; QUEUE];
    let (mut base, mut alnum_before) = (0, 0);
    let mut this = masks_at(simd, &tables, text, 0);
    while base < text.len() {
        let (origin, mut queued) = (base, 0);
        let end = text.len().min(origin + usize::from(u16::MAX) - 2 * BLOCK);
        while base < end && queued < QUEUE - BLOCK - 4 {
            let next = masks_at(simd, &tables, text, base + BLOCK);
            queued = enqueue(&mut queue, queued, (base - origin) as u16, trigger_marks(alnum_before, this, next));
            let mut encoded = base64_marks(this, next);
            while encoded != 0 {
                visitor.base64(base + encoded.trailing_zeros() as usize);
                encoded &= encoded - 1;
            }
            (alnum_before, this, base) = (this.alnum, next, base + BLOCK);
        }
        let mut kept = 0;
        for index in 0..queued {
            let offset = queue[index % QUEUE];
            queue[kept % QUEUE] = offset;
            kept += usize::from(scanner.may_match(four_bytes(text, origin + usize::from(offset))));
        }
        for &offset in &queue[..kept] {
            scanner.confirm(text, origin + usize::from(offset), visitor);
        }
    }
}

/// Writes four offsets at a time, wanted or not, because a loop over each bit would be mispredicted.
#[inline(always)]
fn enqueue(queue: &mut [u16; QUEUE], queued: usize, offset: u16, mut marks: u64) -> usize {
    let total = queued + marks.count_ones() as usize;
    let mut at = queued;
    loop {
        for slot in &mut queue[at..at + 4] {
            *slot = offset + marks.trailing_zeros() as u16;
            marks &= marks.wrapping_sub(1);
        }
        at += 4;
        if marks == 0 {
            return total;
        }
    }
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
            assert_eq!(bits & ALNUM_BITS != 0, byte.is_ascii_alphanumeric(), "{byte:#x}");
        }
    }
}
