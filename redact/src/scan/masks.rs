//! Step 1: from bytes to the places that are worth a look. Everything here is inlined into the vector pass.
//!
//! A mask has one bit for each byte of a block. A place is marked [`DELAY`] bytes after it starts, because only then
//! is a word known to be long. So a block needs only the masks of the block before it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::anchor::{Anchor, HASHED, LONG_WORD_LEN, Place, SIGIL};
use super::prefetch;

pub(crate) const BLOCK: usize = 64;
/// Masks are combined for as many blocks at a time as a vector holds, which is at most this.
pub(super) const MAX_LANES: usize = 8;
pub(super) const DELAY: usize = LONG_WORD_LEN - 1;
/// So many bytes after a block are read with it.
pub(super) const TAIL: usize = 4;
const STEM_LEN: usize = 4;

/// Sets of bytes that their two halves spell exactly. The order lets doubling tell each wider class by its sign.
const CLASSES: [&[u8]; 8] = [
    b"#$&",
    b"^",
    b"",
    b"+-./",
    b"_",
    b"0123456789",
    b"ABCDEFGHIJKLMNOabcdefghijklmno",
    b"PQRSTUVWXYZpqrstuvwxyz",
];
const SIGIL_BITS: u8 = 7;
/// What a [`Place::Mark`] starts with, by its low half. No byte has the half of the slot that a zero is in.
const MARKS: &[u8; 16] = b"@\0\0\0\0%\0\0\0\0\0\x1b\\\0\0\0";

pub(super) struct Tables {
    /// The [`CLASSES`] that a byte may be in, by its low and by its high half.
    classes: [[u8; 16]; 2],
    /// For each of a stem's first bytes, the buckets that accept its low half.
    stems: [[u8; 16]; STEM_LEN],
    /// All ones if a word that ends in a digit is worth a look. Only a user's key can.
    ends_at_digits: u64,
}

impl Tables {
    pub(super) fn new<T>(anchors: &[Anchor<T>]) -> Self {
        let (mut classes, mut stems) = ([[0; 16]; 2], [[0; 16]; STEM_LEN]);
        for (class, bytes) in CLASSES.iter().enumerate() {
            for byte in *bytes {
                classes[0][usize::from(byte & 15)] |= 1 << class;
                classes[1][usize::from(byte >> 4)] |= 1 << class;
            }
        }
        let needs_bucket = |anchor: &&Anchor<T>| anchor.place == Place::Stem && !SIGIL.has(anchor.literal[0]);
        // Each stem goes into the bucket that then accepts the fewest combinations more.
        let mut buckets = [[0u16; STEM_LEN]; 8];
        for Anchor { literal, .. } in anchors.iter().filter(needs_bucket) {
            let with = |bucket: [u16; STEM_LEN]| -> [u16; STEM_LEN] {
                std::array::from_fn(|at| {
                    bucket[at] | literal.get(at).map_or(u16::MAX, |byte| 1 << (byte & 15))
                })
            };
            let size =
                |bucket: [u16; STEM_LEN]| bucket.iter().map(|halves| halves.count_ones()).product::<u32>();
            if let Some(bucket) =
                buckets.iter_mut().min_by_key(|bucket| size(with(**bucket)) - size(**bucket))
            {
                *bucket = with(*bucket);
            }
        }
        for (at, half) in (0..STEM_LEN).flat_map(|at| (0..16).map(move |half| (at, half))) {
            stems[at][half] =
                (0..8).fold(0, |all, bucket| all | ((buckets[bucket][at] >> half & 1) as u8) << bucket);
        }
        let ends_in_digit = |anchor: &Anchor<T>| {
            anchor.place == Place::Ending && anchor.literal.last().is_some_and(u8::is_ascii_digit)
        };
        Self { classes, stems, ends_at_digits: if anchors.iter().any(ends_in_digit) { u64::MAX } else { 0 } }
    }
}

/// The masks of a window's blocks, as their bytes show them. The first of each is for the block before the window.
#[repr(align(64))]
pub(super) struct Masks<const LEN: usize> {
    /// Letters, and all bytes outside ASCII.
    letter: [u64; LEN],
    alnum: [u64; LEN],
    word: [u64; LEN],
    /// Bytes with the bit that makes a letter small.
    small: [u64; LEN],
    stem: [u64; LEN],
    mark: [u64; LEN],
}

impl<const LEN: usize> Masks<LEN> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            letter: [0; LEN],
            alnum: [0; LEN],
            word: [0; LEN],
            small: [0; LEN],
            stem: [0; LEN],
            mark: [0; LEN],
        }
    }

    #[inline(always)]
    fn rows(&mut self) -> [&mut [u64; LEN]; 6] {
        [&mut self.letter, &mut self.alnum, &mut self.word, &mut self.small, &mut self.stem, &mut self.mark]
    }

    /// Starts the window that follows one of `count` blocks.
    #[inline(always)]
    pub(super) fn advance(&mut self, count: usize) {
        for row in self.rows() {
            row[0] = row[count];
        }
    }
}

/// What the masks of a window mean, for each of its blocks.
#[repr(align(64))]
pub(super) struct Places<const LEN: usize> {
    /// The endings, starts and stems, which have to pass the filter.
    pub(super) hashed: [u64; LEN],
    pub(super) marks: [u64; LEN],
    /// The ends of random words.
    pub(super) random: [u64; LEN],
    /// The last block ends in a word in which cases and digits have mixed.
    is_in_mixed_word: bool,
}

impl<const LEN: usize> Places<LEN> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { hashed: [0; LEN], marks: [0; LEN], random: [0; LEN], is_in_mixed_word: false }
    }
}

/// The masks of some blocks, each with the mask of the block before it.
#[derive(Clone, Copy)]
struct Behind<S: Simd>(S::u64s, S::u64s);

impl<S: Simd> Behind<S> {
    #[inline(always)]
    fn load(simd: S, row: &[u64], first: usize) -> Self {
        let masks = &row[first..=first + S::u64s::LEN];
        Self(S::u64s::from_slice(simd, &masks[1..]), S::u64s::from_slice(simd, &masks[..S::u64s::LEN]))
    }

    /// Each bit says what the mask says of the byte `distance` before.
    #[inline(always)]
    fn back(self, distance: u32) -> S::u64s {
        self.0 << distance | self.1 >> (64 - distance)
    }

    #[inline(always)]
    fn in_last_three(self) -> S::u64s {
        self.0 | self.back(1) | self.back(2)
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0, self.1 & other.1)
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(self.0 & !other.0, self.1 & !other.1)
    }

    #[inline(always)]
    fn repeated(self, distance: u32) -> Self {
        Self(self.0 & self.back(distance), self.1 & self.1 << distance)
    }
}

#[inline(always)]
pub(super) fn table<S: Simd>(simd: S, entries: &[u8; 16]) -> S::u8s {
    S::u8s::block_splat(u8x16::from_slice(simd, entries))
}

/// What a table says of each ASCII byte's low half. For other bytes the answer may be anything.
#[inline(always)]
pub(super) fn by_low_half<S: Simd>(table: S::u8s, bytes: S::u8s) -> S::u8s {
    // The wide shuffles of x86 ignore the bits between the half and the sign.
    let ignores_rest = cfg!(target_arch = "x86_64") && S::u8s::LEN == 32;
    table.swizzle_dyn_within_blocks(if ignores_rest { bytes } else { bytes & 15 })
}

#[inline(always)]
pub(super) fn signs<S: Simd>(bytes: S::u8s) -> u64 {
    bytes.bitcast::<S::i8s>().simd_lt(0).to_bitmask()
}

/// `blocks` has [`TAIL`] bytes more than its whole blocks.
#[inline(always)]
pub(super) fn classify<S: Simd, const LEN: usize>(
    simd: S,
    tables: &Tables,
    mut blocks: &[u8],
    masks: &mut Masks<LEN>,
) {
    let (low, high, marks) =
        (table(simd, &tables.classes[0]), table(simd, &tables.classes[1]), table(simd, MARKS));
    let stems = [
        table(simd, &tables.stems[0]),
        table(simd, &tables.stems[1]),
        table(simd, &tables.stems[2]),
        table(simd, &tables.stems[3]),
    ];
    let lanes = S::u8s::LEN;
    for index in 1..LEN {
        let Some(block) = blocks.first_chunk::<{ BLOCK + TAIL }>() else { break };
        prefetch::ahead(block);
        let mut found = [0; 6];
        for part in 0..BLOCK / lanes {
            let at = part * lanes;
            let bytes = S::u8s::from_slice(simd, &block[at..at + lanes]);
            let class = by_low_half::<S>(low, bytes) & high.swizzle_dyn_within_blocks(bytes >> 4);
            let stem = by_low_half::<S>(stems[0], bytes)
                & by_low_half::<S>(stems[1], S::u8s::from_slice(simd, &block[at + 1..at + 1 + lanes]))
                & by_low_half::<S>(stems[2], S::u8s::from_slice(simd, &block[at + 2..at + 2 + lanes]))
                // A stem of three bytes may have anything after it.
                & stems[3].swizzle_dyn_within_blocks(S::u8s::from_slice(simd, &block[at + 3..at + 3 + lanes]) & 15);
            let letter = class.saturating_add(class);
            let alnum = letter.saturating_add(letter);
            let joiner = alnum.saturating_add(alnum);
            found[0] |= signs::<S>(letter | bytes) << at;
            found[1] |= signs::<S>(alnum) << at;
            found[2] |= signs::<S>(joiner.saturating_add(joiner)) << at;
            found[3] |= signs::<S>((bytes.bitcast::<S::u16s>() << 2).bitcast()) << at;
            found[4] |= signs::<S>((class & SIGIL_BITS | stem).saturating_add(127)) << at;
            found[5] |= by_low_half::<S>(marks, bytes).simd_eq(bytes).to_bitmask() << at;
        }
        let Masks { letter, alnum, word, small, stem, mark } = masks;
        [letter[index], alnum[index], word[index], small[index], stem[index], mark[index]] = found;
        blocks = &blocks[BLOCK..];
    }
}

/// For a vector's worth of the window's `blocks`. Returns a bit for each that has a mark or a random word.
#[inline(always)]
pub(super) fn combine<S: Simd, const LEN: usize>(
    simd: S,
    tables: &Tables,
    masks: &Masks<LEN>,
    blocks: Range<usize>,
    places: &mut Places<LEN>,
) -> u64 {
    const START: u32 = DELAY as u32;
    const END: u32 = (DELAY - HASHED) as u32;
    let (first, lanes) = (blocks.start, S::u64s::LEN);
    let (letter, alnum) = (Behind::load(simd, &masks.letter, first), Behind::load(simd, &masks.alnum, first));
    let (word, ascii_letter) = (Behind::load(simd, &masks.word, first), letter.and(alnum));
    let endings = (letter.back(END + 1) | alnum.back(END + 1) & tables.ends_at_digits)
        & !(word.back(END) & alnum.back(END + 1));
    let long = word.repeated(1).repeated(2).repeated(4).repeated(7);
    let starts = long.0 & ascii_letter.back(START) & !alnum.back(START + 1);
    let stems = Behind::load(simd, &masks.stem, first).back(START);
    let small = ascii_letter.and(Behind::load(simd, &masks.small, first));
    let (capital, digit) = (ascii_letter.and_not(small), alnum.and_not(letter));
    // The last byte of `aBC`, or of a small letter, a capital and a digit in any order.
    let mixed = small.in_last_three() & capital.in_last_three() & digit.in_last_three()
        | small.back(2) & capital.back(1) & capital.0;

    // In a sum over all the blocks, the carry runs from a mixed place to the byte after its word.
    let sum = word.0 + mixed;
    let (made, passed_on) = (sum.simd_lt(mixed).to_bitmask(), sum.simd_eq(u64::MAX).to_bitmask());
    let carries = ((made << 1 | u64::from(places.is_in_mixed_word)) + passed_on) ^ passed_on;
    places.is_in_mixed_word = carries >> blocks.len().min(lanes) & 1 == 1;
    let random = S::mask64s::from_bitmask(simd, carries).select(sum + 1, sum) & long.back(1) & !word.0;

    let marks = Behind::load(simd, &masks.mark, first).back(START);
    (endings | starts | stems).store_slice(&mut places.hashed[first..first + lanes]);
    marks.store_slice(&mut places.marks[first..first + lanes]);
    random.store_slice(&mut places.random[first..first + lanes]);
    (marks | random).simd_ne(0).to_bitmask()
}

/// The place of each bit of a mask, counted from `base`.
#[inline(always)]
pub(crate) fn places(base: usize, mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (mask != 0).then(|| base + mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        at
    })
}
