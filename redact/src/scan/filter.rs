//! Tells by a hash of four bytes whether any anchor could end or start with them, and numbers the hashes that can.

use super::anchor::{Anchor, HASHED, Place};

const SLOT_BITS: u32 = 13;
const SLOTS: usize = 1 << SLOT_BITS;

/// All four bytes choose a slot, and the first a bit in it. A log has few different words, so it uses few lines of the
/// cache.
pub(super) struct Filter {
    bits: [u32; SLOTS],
    /// How many bits are set in the slots before each.
    before: [u32; SLOTS],
}

/// By the low five bits of each byte, which are the same in both cases.
#[inline(always)]
fn slot_of(four: u32) -> usize {
    ((four & 0x1f1f_1f1f).wrapping_mul(0x85eb_ca6b) >> (32 - SLOT_BITS)) as usize
}

/// The four bytes at an anchor's place. A short literal has one for each way to fill the bytes beside it.
pub(super) fn hashed_bytes<T>(Anchor { literal, place, .. }: &Anchor<T>) -> impl Iterator<Item = u32> {
    let len = literal.len().min(HASHED);
    let (own, own_at, fill_at) = match place {
        Place::Ending => (&literal[literal.len() - len..], HASHED - len, 0),
        _ => (&literal[..len], 0, len as u32),
    };
    let is_hashed = !matches!(place, Place::Mark | Place::Random);
    debug_assert!(len >= 2 || !is_hashed, "one byte would fill the table");
    let own = own.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u32::from(byte)) << (8 * own_at);
    let fills = 0..if is_hashed { 1u32 << (5 * (HASHED - len)) } else { 0 };
    fills.map(move |fill| own | (fill & 31 | fill >> 5 << 8).wrapping_shl(8 * fill_at))
}

impl Filter {
    /// Also says how many hashes pass.
    pub(super) fn new<T>(anchors: &[Anchor<T>]) -> (Box<Self>, usize) {
        let mut filter = Box::new(Self { bits: [0; SLOTS], before: [0; SLOTS] });
        anchors.iter().flat_map(hashed_bytes).for_each(|four| filter.bits[slot_of(four)] |= 1 << (four % 32));
        let mut count = 0;
        for (bits, before) in filter.bits.iter().zip(&mut filter.before) {
            (*before, count) = (count, count + bits.count_ones());
        }
        (filter, count as usize)
    }

    /// The lowest bit says whether the bytes pass. Clearing the others is left to a vector.
    #[inline(always)]
    pub(super) fn verdict(&self, four: u32) -> u8 {
        (self.bits[slot_of(four)] >> (four % 32)) as u8
    }

    /// The number of a hash that passes. No two share one, so a table by it has no gaps and no collisions.
    #[inline(always)]
    pub(super) fn rank(&self, four: u32) -> usize {
        let slot = slot_of(four);
        (self.before[slot] + (self.bits[slot] & ((1 << (four % 32)) - 1)).count_ones()) as usize
    }
}
