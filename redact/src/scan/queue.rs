//! Step 2: the places of one window, in order, and which of them pass the filter.

use super::anchor::HASHED;
use super::filter::Filter;
use super::masks::DELAY;

/// So many bytes on each side of a place are compared at once.
pub(super) const REACH: usize = 8;
/// What a window holds before its first block.
pub(super) const LEAD: usize = DELAY + REACH;
/// Bits of a queued place. Either puts it outside the window, which lets it pass the filter.
pub(super) const MARK: u16 = 1 << 14;
/// A random word ends [`DELAY`] bytes after it, and it may be a mark too.
pub(super) const RANDOM: u16 = 1 << 15;

pub(super) struct Queue<'a> {
    /// Where the window's first block starts in the text.
    pub(super) base: usize,
    pub(super) window: &'a [u8],
    /// At least three more than `len`, which mean nothing.
    pub(super) places: &'a [u16],
    pub(super) len: usize,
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

    /// A bit for each of the 64 places from `first` on that passes. It stores nothing, and seldom branches.
    #[inline(never)]
    pub(super) fn sift(&self, filter: &Filter, first: usize) -> u64 {
        let (live, bytes) = ((self.len - first).min(64), &self.window[REACH..]);
        let mut passed = 0u64;
        for &[first, second, third, fourth] in self.places[first..first + live + 3].as_chunks().0.iter().rev()
        {
            for at in [fourth, third, second, first].map(usize::from) {
                let four = bytes.get(at..at + HASHED).and_then(<[u8]>::first_chunk);
                let passes = four.is_none_or(|&four| filter.passes(u32::from_le_bytes(four)));
                passed = passed.carrying_add(passed, passes).0;
            }
        }
        passed & u64::MAX >> (64 - live)
    }
}
