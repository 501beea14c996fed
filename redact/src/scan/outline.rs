//! What some anchors have in common around their place. It tells `INFO` from the end of `systeminfo` without a branch.

use super::anchor::{Anchor, HASHED, Place};
use crate::text::class::Class;

/// So many bytes on each side of a place are compared at once.
pub(super) const REACH: usize = 8;

/// The bytes on both sides of a place.
pub(super) type Around = [u8; 2 * REACH];

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Outline {
    /// The bits that the anchors agree on, and their values.
    mask: [u64; 2],
    bytes: [u64; 2],
    /// The bytes that may follow the hashed ones, as a bit for each.
    after: [u32; 8],
}

#[inline(always)]
pub(super) fn hashed(around: &Around) -> u32 {
    around[REACH..].first_chunk().map_or(0, |&four| u32::from_le_bytes(four))
}

#[inline(always)]
fn halves(around: &Around) -> [u64; 2] {
    let halves = around.as_chunks().0;
    [u64::from_le_bytes(halves[0]), u64::from_le_bytes(halves[1])]
}

impl Outline {
    pub(super) const NOTHING: Self = Self { mask: [0; 2], bytes: [0; 2], after: [0; 8] };

    /// `known` keeps what each class allows, since anchors share a few.
    pub(super) fn of<T>(anchor: &Anchor<T>, known: &mut Vec<(&'static Class, [u32; 8])>) -> Self {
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
            Some(byte) => bits_of([byte.to_ascii_lowercase(), byte.to_ascii_uppercase()]),
            None => [u32::MAX; 8],
        };
        Self { mask: halves(&mask), bytes: halves(&bytes), after }
    }

    /// An outline that all that fits either of the two fits.
    pub(super) fn or(self, other: Self) -> Self {
        let mask =
            [0, 1].map(|half| self.mask[half] & other.mask[half] & !(self.bytes[half] ^ other.bytes[half]));
        Self {
            mask,
            bytes: [self.bytes[0] & mask[0], self.bytes[1] & mask[1]],
            after: std::array::from_fn(|at| self.after[at] | other.after[at]),
        }
    }

    #[inline(always)]
    pub(super) fn fits(&self, around: &Around) -> bool {
        let [before, rest] = halves(around);
        let misfits = (before & self.mask[0] ^ self.bytes[0]) | (rest & self.mask[1] ^ self.bytes[1]);
        let next = around[REACH + HASHED];
        misfits | u64::from(!self.after[usize::from(next / 32)] >> (next % 32) & 1) == 0
    }
}

fn bits_of(bytes: impl IntoIterator<Item = u8>) -> [u32; 8] {
    let mut bits = [0; 8];
    bytes.into_iter().for_each(|byte| bits[usize::from(byte / 32)] |= 1 << (byte % 32));
    bits
}

fn after_bits(class: &'static Class, known: &mut Vec<(&'static Class, [u32; 8])>) -> [u32; 8] {
    known.iter().find(|known| std::ptr::eq(known.0, class)).map(|known| known.1).unwrap_or_else(|| {
        let bits = bits_of((0..=255).filter(|&byte| class.has(byte)));
        known.push((class, bits));
        bits
    })
}
