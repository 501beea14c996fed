//! A second filter, on bytes beside the four that are hashed. It tells `INFO` from the end of `systeminfo`.

use super::anchor::{Anchor, HASHED, Place};
use super::queue::REACH;
use crate::text::class::Class;

/// How far before the hashed bytes the two are that it tests there.
const DISTANCES: [usize; 2] = [1, 3];

/// The bytes that some anchors allow before their place, by five bits, and right after it, two to a bit.
#[derive(Clone, Copy, Default)]
pub(super) struct Neighbours {
    before: [u32; 2],
    after: u64,
}

#[inline(always)]
fn after_bit(byte: u8) -> u64 {
    1 << (byte.min(127) / 2)
}

impl Neighbours {
    /// `known` keeps what each class allows, since anchors share a few.
    pub(super) fn of<T>(anchor: &Anchor<T>, known: &mut Vec<(&'static Class, u64)>) -> Self {
        let Anchor { literal, place, followers, .. } = anchor;
        let followers = known
            .iter()
            .find(|(class, _)| std::ptr::eq(*class, *followers))
            .map(|known| known.1)
            .unwrap_or_else(|| {
                let bits =
                    (0..=255).filter(|&byte| followers.has(byte)).fold(0, |all, byte| all | after_bit(byte));
                known.push((followers, bits));
                bits
            });
        if *place == Place::Ending {
            let byte = |distance| literal.len().checked_sub(HASHED + distance).map(|at| literal[at]);
            let before = DISTANCES.map(|distance| byte(distance).map_or(u32::MAX, |byte| 1 << (byte % 32)));
            return Self { before, after: followers };
        }
        let after = match literal.get(HASHED) {
            Some(byte) => after_bit(byte.to_ascii_lowercase()) | after_bit(byte.to_ascii_uppercase()),
            None => followers,
        };
        Self { before: [u32::MAX; 2], after }
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            before: [0, 1].map(|index| self.before[index] | other.before[index]),
            after: self.after | other.after,
        }
    }

    #[inline(always)]
    pub(super) fn allow(&self, around: &[u8; 2 * REACH]) -> bool {
        let before = |index: usize| self.before[index] >> (around[REACH - DISTANCES[index]] % 32);
        (before(0) & before(1) & 1 == 1) & (self.after & after_bit(around[REACH + HASHED]) != 0)
    }
}
