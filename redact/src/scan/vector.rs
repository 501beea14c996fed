//! The vector pass. It may mark too much, never too little.
//!
//! Everything here is inlined into one function for each SIMD level.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::buckets::{Buckets, WIDTH};
use super::table::{Loaded, Table};
use super::{Scanner, Visitor, places};

pub(crate) const BLOCK: usize = 64;
/// A block and the bytes after it that a keyword's first three may reach.
const READ: usize = BLOCK + WIDTH - 1;
/// Blocks are classified in batches, and their masks are then combined four at a time.
const BATCH: usize = 16;
const GROUP: usize = 4;
const QUEUE: usize = 384;
/// Marks are followed up while their text is still in the cache.
const QUEUE_REACH: usize = 8192;
const WRITES: usize = 3;

/// `LONG_WORD`, in sets that their halves spell exactly. The first four are punctuation.
static WORD: Table = Table::of(&[
    b"!+-./",
    b"=",
    b"_",
    b"~",
    b"0123456789",
    b"ABCDEFGHIJKLMNOabcdefghijklmno",
    b"PQRSTUVWXYZpqrstuvwxyz",
]);
const PUNCTUATION_BITS: i8 = 15;

/// A mask has one bit for each byte of a block. These index the masks of one.
const KEYWORD: usize = 0;
const PREFIX: usize = 1;
const ALNUM: usize = 2;
const LONG_WORD: usize = 3;
/// Can start four base64 digits that encode ASCII text.
const QUAD_START: usize = 4;
type Masks = [u64; 5];

/// Each mask of a batch, from index 1 on. Index 0 has the block before, and the last has the one after.
struct Batch([[u64; BATCH + 2]; 5]);

struct Tables<S: Simd> {
    keywords: [[Loaded<S>; WIDTH]; 2],
    prefixes: [Loaded<S>; 2],
    word: Loaded<S>,
}

impl<S: Simd> Tables<S> {
    /// Spelled out, because a closure would not be compiled for this SIMD level.
    #[inline(always)]
    fn load(simd: S, Buckets { keywords: [a, b], prefixes }: &Buckets) -> Self {
        Self {
            keywords: [[a[0].load(simd), a[1].load(simd), a[2].load(simd)], [b[0].load(simd), b[1].load(simd), b[2].load(simd)]],
            prefixes: [prefixes[0].load(simd), prefixes[1].load(simd)],
            word: WORD.load(simd),
        }
    }
}

/// Whether each byte is from `first` to `last`.
#[inline(always)]
pub(crate) fn in_range<S: Simd>(bytes: S::u8s, first: u8, last: u8) -> S::mask8s {
    // Shifts the range to the bottom of the signed bytes, where one comparison does.
    let shifted: S::i8s = (bytes + 0x80u8.wrapping_sub(first)).bitcast();
    shifted.simd_lt((0x81 + (last - first)).cast_signed())
}

#[inline(always)]
fn classify<S: Simd>(simd: S, tables: &Tables<S>, block: &[u8; READ]) -> Masks {
    let (lanes, mut masks) = (S::u8s::LEN, Masks::default());
    for part in 0..BLOCK / lanes {
        let at = part * lanes;
        let first = S::u8s::from_slice(simd, &block[at..at + lanes]);
        let second = S::u8s::from_slice(simd, &block[at + 1..at + 1 + lanes]);
        let third = S::u8s::from_slice(simd, &block[at + 2..at + 2 + lanes]);
        let mut keywords = S::u8s::splat(simd, 0);
        for bank in &tables.keywords {
            keywords |= bank[0].look_up(first) & bank[1].look_up(second) & bank[2].look_up(third);
        }
        let prefixes = tables.prefixes[0].look_up(first) & tables.prefixes[1].look_up(second);
        let word: S::i8s = tables.word.look_up(first).bitcast();
        masks[KEYWORD] |= keywords.simd_eq(0).to_bitmask() << at;
        masks[PREFIX] |= prefixes.simd_eq(0).to_bitmask() << at;
        masks[ALNUM] |= word.simd_gt(PUNCTUATION_BITS).to_bitmask() << at;
        masks[LONG_WORD] |= word.simd_gt(0).to_bitmask() << at;
        masks[QUAD_START] |= (in_range::<S>(first, b'C', b'f') & !in_range::<S>(second, b'Y', b'f')).to_bitmask() << at;
    }
    (masks[KEYWORD], masks[PREFIX]) = (!masks[KEYWORD], !masks[PREFIX]);
    masks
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
    std::array::from_fn(|kind| aligned(masks[kind], if matches!(kind, ALNUM | LONG_WORD) { 3 } else { 0 }))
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
        self.0.iter_mut().zip(masks).for_each(|(row, mask)| row[index] = mask);
    }

    /// Classifies the blocks from `origin` on, and the one after them.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, tables: &Tables<S>, text: &[u8], origin: usize) {
        let mut index = 1;
        if origin > 0 {
            self.0.iter_mut().for_each(|row| (row[0], row[1]) = (row[BATCH], row[BATCH + 1]));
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
        let alnum = Ahead::load(simd, &self.0[ALNUM], index);
        let word_starts = alnum.0 & !(alnum.0 << 1 | group(simd, &self.0[ALNUM], index - 1) >> 63);
        let long = Ahead::load(simd, &self.0[LONG_WORD], index).repeated(1).repeated(2).repeated(4).repeated(8);
        // Only the last digit of such a quad can be `+` or `/`.
        let quads = Ahead::load(simd, &self.0[QUAD_START], index).and(alnum, 1).and(alnum, 2).repeated(4).repeated(8);
        ((group(simd, &self.0[KEYWORD], index) | group(simd, &self.0[PREFIX], index) & word_starts & long.0).into(), quads.0.into())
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
    let mut batch = Batch([[0; BATCH + 2]; 5]);
    let mut queue = Queue { offsets: [0; QUEUE + WRITES], len: 0, origin: 0 };
    let mut origin = 0;
    while origin < text.len() {
        batch.fill(simd, &Tables::load(simd, &scanner.buckets), text, origin);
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
                for (block, marks) in encoded.into_iter().enumerate() {
                    places(base + block * BLOCK, marks).for_each(|at| visitor.base64(at));
                }
            }
        }
        origin += BATCH * BLOCK;
    }
    queue.drain(scanner, text, visitor);
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;

    #[test]
    fn the_word_table_spells_the_long_word_class_exactly() {
        for (level, byte) in [Level::new(), Level::fallback()].into_iter().flat_map(|level| (0..=255).map(move |byte| (level, byte))) {
            let buckets = Buckets::new::<()>(&[]);
            let masks = fearless_simd::dispatch!(level, simd => classify(simd, &Tables::load(simd, &buckets), &[byte; READ]));
            assert_eq!(masks[LONG_WORD] != 0, crate::scan::LONG_WORD.has(byte), "{byte:#x}");
            assert_eq!(masks[ALNUM] != 0, byte.is_ascii_alphanumeric(), "{byte:#x}");
        }
    }
}
