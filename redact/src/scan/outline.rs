//! What some anchors have in common around their place. It tells `INFO` from the end of `systeminfo` without a branch.

use super::anchor::{Anchor, HASHED, Place};
use crate::text::class::Class;

/// So many bytes on each side of a place are compared at once.
pub(super) const REACH: usize = 8;

/// The bytes on both sides of a place.
pub(super) type Around = [u8; 2 * REACH];

#[derive(Clone, Copy)]
pub(super) struct Outline {
    /// The bits that the anchors agree on, and their values.
    mask: u128,
    bytes: u128,
    /// The bytes that may follow the hashed ones, by their low six bits.
    after: u64,
}

#[inline(always)]
pub(super) fn hashed(around: &Around) -> u32 {
    around[REACH..].first_chunk().map_or(0, |&four| u32::from_le_bytes(four))
}

#[inline(always)]
fn after_bit(byte: u8) -> u64 {
    1 << (byte % 64)
}

impl Outline {
    pub(super) const NOTHING: Self = Self { mask: 0, bytes: 0, after: 0 };

    /// `known` keeps what each class allows, since anchors share a few.
    pub(super) fn of<T>(anchor: &Anchor<T>, known: &mut Vec<(&'static Class, u64)>) -> Self {
        let Anchor { literal, place, followers, .. } = anchor;
        let (mut bytes, mut mask, first) = ([0; 2 * REACH], [0; 2 * REACH], anchor.start(REACH));
        for (offset, &byte) in literal.iter().enumerate() {
            if let at @ 0..16 = first.wrapping_add(offset) {
                mask[at] = if byte.is_ascii_alphabetic() && *place != Place::Start { 0xdf } else { 0xff };
                bytes[at] = byte & mask[at];
            }
        }
        let after = match literal.get(HASHED) {
            _ if *place == Place::Ending || literal.len() == HASHED => after_bits(followers, known),
            Some(byte) => after_bit(byte.to_ascii_lowercase()) | after_bit(byte.to_ascii_uppercase()),
            None => u64::MAX,
        };
        Self { mask: u128::from_le_bytes(mask), bytes: u128::from_le_bytes(bytes), after }
    }

    /// An outline that all that fits either of the two fits.
    pub(super) fn or(self, other: Self) -> Self {
        let mask = self.mask & other.mask & !(self.bytes ^ other.bytes);
        Self { mask, bytes: self.bytes & mask, after: self.after | other.after }
    }

    #[inline(always)]
    pub(super) fn fits(&self, around: &Around) -> bool {
        (u128::from_le_bytes(*around) & self.mask == self.bytes)
            & (self.after & after_bit(around[REACH + HASHED]) != 0)
    }
}

fn after_bits(class: &'static Class, known: &mut Vec<(&'static Class, u64)>) -> u64 {
    known.iter().find(|known| std::ptr::eq(known.0, class)).map(|known| known.1).unwrap_or_else(|| {
        let bits = (0..=255).filter(|&byte| class.has(byte)).fold(0, |all, byte| all | after_bit(byte));
        known.push((class, bits));
        bits
    })
}
