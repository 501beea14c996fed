//! Step 2: up to 64 places of one window, in order, and which of them pass the filter.

use super::anchor::HASHED;
use super::filter::Filter;
use super::masks::{DELAY, TAIL};

/// So many bytes on each side of a place are compared at once.
pub(super) const REACH: usize = 8;
/// What a window holds before its first block.
pub(super) const LEAD: usize = DELAY + REACH;
/// Bits of a queued place. A random word ends [`DELAY`] bytes after a place, which may be a mark too.
pub(super) const MARK: u16 = 1 << 14;
pub(super) const RANDOM: u16 = 1 << 15;

pub(super) struct Queue<'a> {
    /// Where the window's first block starts in the text.
    pub(super) base: usize,
    pub(super) window: &'a [u8],
    pub(super) places: &'a [u16; 64],
    /// A bit for each place that has passed the filter, and for each that needs no filter.
    pub(super) passed: u64,
    pub(super) rare: u64,
}

impl Queue<'_> {
    /// Where a place is in the text. It may lie before the text's start.
    #[inline(always)]
    pub(super) fn position(&self, place: u16) -> usize {
        (self.base + usize::from(place % MARK)).wrapping_sub(DELAY)
    }

    #[inline(always)]
    pub(super) fn around(&self, place: u16) -> &[u8; 2 * REACH] {
        let start = usize::from(place % MARK);
        self.window.get(start..start + 2 * REACH).and_then(<[u8]>::first_chunk).unwrap_or(&[0; _])
    }
}

/// A bit for each of the first `len` places that passes the filter. It neither branches nor stores.
#[inline(never)]
pub(super) fn sift<const BYTES: usize>(
    filter: &Filter,
    window: &[u8; BYTES],
    places: &[u16; 64],
    len: usize,
) -> u64 {
    let mut passed = 0;
    for &[first, second, third, fourth] in places.as_chunks().0[..len.div_ceil(4)].iter().rev() {
        for place in [fourth, third, second, first] {
            // The remainder drops the flags, and shows the compiler that the bytes are there.
            let at = REACH + usize::from(place) % (BYTES - LEAD - TAIL);
            let four = window[at..at + HASHED].first_chunk().map_or(0, |&four| u32::from_le_bytes(four));
            passed = 2 * passed + u64::from(filter.passes(four));
        }
    }
    passed & u64::MAX >> (64 - len)
}
