//! Steps 1 and 2 for a line, or the end of a long text. It has nothing to set up, and stays in registers.

use fearless_simd::prelude::*;

use super::LONG_WORD_LEN;
use super::buckets::Buckets;
use super::heads::Heads;
use super::vector::{ALNUM, BLOCK, KEYWORD, LONG_WORD, Masks, PREFIX, QUAD_START, READ, Tables, classify};
use crate::text::Peek;

/// Blocks overlap by a long word, so that no block needs anything from the next.
pub(crate) const STRIDE: usize = BLOCK - LONG_WORD_LEN;
/// So many marks are looked up at a time, present or not, because a loop over each would be mispredicted.
const PROBES: usize = 2;

/// What is left of one block after step 2, as a bit for each byte from `base` on.
pub(crate) struct Marks {
    pub(super) base: usize,
    pub(super) triggers: u64,
    pub(super) encoded: u64,
    /// Where the next block starts.
    pub(super) next: usize,
}

/// Where a keyword or a long word may start, and where the base64 of ASCII text may.
///
/// A shift brings in zeros, so what lies past the block counts as no gap.
#[inline(always)]
fn starts(masks: &Masks, after_alnum: bool) -> (u64, u64) {
    let spread = |gaps: u64, distance: u32| gaps | gaps >> distance;
    let word_starts = masks[PREFIX] & !(masks[ALNUM] << 1 | u64::from(after_alnum));
    let short = spread(spread(spread(spread(!masks[LONG_WORD], 1), 2), 4), 8);
    // Only the last digit of such a quad can be `+` or `/`.
    let not_quads = spread(spread(!masks[QUAD_START] | spread(!masks[ALNUM], 1) >> 1, 4), 8);
    let has_room = u64::MAX >> (BLOCK + LONG_WORD_LEN - READ - 1);
    (masks[KEYWORD] | word_starts & !short & has_room, !not_quads & has_room)
}

/// Keeps the marks whose four bytes can start a trigger.
#[inline(always)]
fn probe(heads: &Heads, block: &[u8; READ], marks: u64) -> u64 {
    // The last place has only three bytes to read, and passes untested.
    const LAST: u64 = 1 << (BLOCK - 1);
    let (mut rest, mut passed) = (marks & !LAST, LAST);
    loop {
        for _ in 0..PROBES {
            let at = (rest | LAST >> 1).trailing_zeros() as usize;
            passed |=
                u64::from(heads.may_match(&[block[at], block[at + 1], block[at + 2], block[at + 3]])) << at;
            rest &= rest.wrapping_sub(1);
        }
        if rest == 0 {
            return passed & marks;
        }
    }
}

/// The first block with any mark at or after `from`.
#[inline(always)]
pub(super) fn next_marks<S: Simd>(
    simd: S,
    buckets: &Buckets,
    heads: &Heads,
    text: &[u8],
    from: usize,
) -> Option<Marks> {
    let tables = Tables::load(simd, buckets);
    let (mut rest, mut after_alnum) =
        (text.get(from..).filter(|rest| !rest.is_empty())?, text.before(from).is_ascii_alphanumeric());
    while let Some(block) = rest.first_chunk() {
        let (masks, base) = (classify(simd, &tables, block), text.len() - rest.len());
        let (starts, encoded) = starts(&masks, after_alnum);
        let (triggers, encoded) = (probe(heads, block, starts % (1 << STRIDE)), encoded % (1 << STRIDE));
        if triggers | encoded != 0 {
            return Some(Marks { base, triggers, encoded, next: base + STRIDE });
        }
        (rest, after_alnum) = (&rest[STRIDE..], masks[ALNUM] >> (STRIDE - 1) & 1 == 1);
    }
    // Reading some bytes twice is faster than padding. What starts in the last two has no secret after it.
    let mut padded;
    let (block, base) = if let Some(last) = text.last_chunk() {
        (last, text.len() - READ)
    } else {
        padded = [0; READ];
        padded[..text.len()].copy_from_slice(text);
        (&padded, 0)
    };
    let unseen = u64::MAX << (text.len() - rest.len() - base);
    let (starts, encoded) = starts(&classify(simd, &tables, block), false);
    let (triggers, encoded) = (probe(heads, block, starts & unseen), encoded & unseen);
    (triggers | encoded != 0).then_some(Marks { base, triggers, encoded, next: text.len() })
}
