//! The vector pass over one block. It may mark too much, never too little.
//!
//! Everything here is inlined into the loops of [`batch`](super::batch) and [`stride`](super::stride),
//! which are compiled once for each SIMD level.

use fearless_simd::prelude::*;

use super::buckets::{Buckets, WIDTH};
use super::table::{Loaded, Table};

pub(crate) const BLOCK: usize = 64;
/// A block and the bytes after it that a keyword's first three may reach.
pub(super) const READ: usize = BLOCK + WIDTH - 1;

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
pub(super) const KEYWORD: usize = 0;
pub(super) const PREFIX: usize = 1;
pub(super) const ALNUM: usize = 2;
pub(super) const LONG_WORD: usize = 3;
/// Can start four base64 digits that encode ASCII text.
pub(super) const QUAD_START: usize = 4;
pub(super) type Masks = [u64; 5];

pub(super) struct Tables<S: Simd> {
    keywords: [[Loaded<S>; WIDTH]; 2],
    prefixes: [Loaded<S>; 2],
    word: Loaded<S>,
}

impl<S: Simd> Tables<S> {
    /// Spelled out, because a closure would not be compiled for this SIMD level.
    #[inline(always)]
    pub(super) fn load(simd: S, Buckets { keywords: [a, b], prefixes }: &Buckets) -> Self {
        Self {
            keywords: [
                [a[0].load(simd), a[1].load(simd), a[2].load(simd)],
                [b[0].load(simd), b[1].load(simd), b[2].load(simd)],
            ],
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
pub(super) fn classify<S: Simd>(simd: S, tables: &Tables<S>, block: &[u8; READ]) -> Masks {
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
        masks[QUAD_START] |=
            (in_range::<S>(first, b'C', b'f') & !in_range::<S>(second, b'Y', b'f')).to_bitmask() << at;
    }
    (masks[KEYWORD], masks[PREFIX]) = (!masks[KEYWORD], !masks[PREFIX]);
    masks
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;

    #[test]
    fn the_word_table_spells_the_long_word_class_exactly() {
        for (level, byte) in [Level::new(), Level::fallback()]
            .into_iter()
            .flat_map(|level| (0..=255).map(move |byte| (level, byte)))
        {
            let buckets = Buckets::new::<()>(&[]);
            let masks = fearless_simd::dispatch!(level, simd => classify(simd, &Tables::load(simd, &buckets), &[byte; READ]));
            assert_eq!(masks[LONG_WORD] != 0, crate::scan::LONG_WORD.has(byte), "{byte:#x}");
            assert_eq!(masks[ALNUM] != 0, byte.is_ascii_alphanumeric(), "{byte:#x}");
        }
    }
}
