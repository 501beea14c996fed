//! Finds the places where a detector has to look, in three steps, each far rarer than the last:
//!
//! 1. [`vector`] marks, 64 bytes at a time, where a long word or some keyword may start.
//! 2. A hash of the first four bytes drops most marks, without a branch.
//! 3. What is left is compared with the triggers that share the hash.
//!
//! The scanner knows no rule. It is built from a list of [`Trigger`]s.

mod buckets;
#[cfg(any(test, fuzzing))]
pub(crate) mod reference;
pub(crate) mod vector;

use std::borrow::Cow;

use fearless_simd::Level;

use crate::text::Peek;
use crate::text::class::{ALNUM, Class};

/// The bytes that a long word is made of.
pub(crate) static LONG_WORD: Class = Class::new("0-9a-zA-Z_./+=~!-");
/// How many of them make one.
pub(crate) const LONG_WORD_LEN: usize = 16;

const SLOT_BITS: u32 = 13;

/// A literal of two bytes or more that makes a detector look.
pub(crate) struct Trigger<T> {
    pub(crate) literal: Cow<'static, [u8]>,
    pub(crate) place: Place,
    pub(crate) detector: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// In any letter case.
    Anywhere,
    /// In any letter case, and not followed by a small letter.
    WordEnd,
    /// Letter for letter, at the start of a long word. These cost the vector pass nothing.
    LongWord,
}

impl<T> Trigger<T> {
    #[inline]
    pub(crate) fn is_at(&self, text: &[u8], at: usize) -> bool {
        let Some(found) = text.get(at..at + self.literal.len()) else { return false };
        let mut pairs = found.iter().zip(self.literal.iter());
        match self.place {
            Place::LongWord => pairs.all(|(a, b)| a == b) && !ALNUM.has(text.before(at)),
            Place::WordEnd if text.at(at + found.len()).is_ascii_lowercase() => false,
            Place::WordEnd | Place::Anywhere => pairs.all(|(a, b)| a.eq_ignore_ascii_case(b)),
        }
    }
}

/// What the scanner reports to. Each kind of call comes in order of position.
pub(crate) trait Visitor<T> {
    fn trigger(&mut self, at: usize, trigger: &Trigger<T>);
    /// Sixteen bytes from `at` may be the base64 of plain text.
    fn base64(&mut self, at: usize);
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Bit `n` is set if a fourth byte whose low three bits are `n` can match.
    fourth: u8,
    group: u8,
}

pub(crate) struct Scanner<T> {
    pub(crate) level: Level,
    buckets: buckets::Buckets,
    slots: Box<[Slot; 1 << SLOT_BITS]>,
    /// Indices into `triggers`, ascending.
    groups: Vec<Vec<usize>>,
    triggers: Vec<Trigger<T>>,
}

impl<T> Scanner<T> {
    pub(crate) fn new(triggers: Vec<Trigger<T>>) -> Self {
        let keywords = triggers.iter().filter(|trigger| trigger.place != Place::LongWord);
        let buckets = buckets::Buckets::new(keywords.map(|trigger| &*trigger.literal));
        let mut slots = Box::new([Slot::default(); 1 << SLOT_BITS]);
        let mut groups = vec![Vec::new(); 256];
        let mut next_group = 0u8;
        for (index, Trigger { literal, .. }) in triggers.iter().enumerate() {
            for third in literal.get(2).map_or(0..=31, |&byte| byte..=byte) {
                let slot = &mut slots[slot_of(u32::from_le_bytes([literal.at(0), literal.at(1), third, 0]))];
                if slot.fourth == 0 {
                    // Past 256 groups, slots share them. That costs time and changes no result.
                    (slot.group, next_group) = (next_group, next_group.wrapping_add(1));
                }
                slot.fourth |= literal.get(3).map_or(0xff, |byte| 1 << (byte & 7));
                let group = &mut groups[usize::from(slot.group)];
                if group.last() != Some(&index) {
                    group.push(index);
                }
            }
        }
        Self { level: Level::new(), buckets, slots, groups, triggers }
    }

    #[inline]
    pub(crate) fn scan(&self, text: &[u8], visitor: &mut impl Visitor<T>) {
        fearless_simd::dispatch!(self.level, simd => vector::scan(simd, self, text, visitor));
    }

    /// Step 2, for the four bytes at a mark.
    #[inline(always)]
    fn may_match(&self, bytes: u32) -> bool {
        u32::from(self.slots[slot_of(bytes)].fourth) >> (bytes >> 24 & 7) & 1 == 1
    }

    /// Step 3. Also serves detectors that know of a word start which the vector pass cannot see.
    #[inline]
    pub(crate) fn sharing_hash(&self, text: &[u8], at: usize) -> impl Iterator<Item = &Trigger<T>> {
        let bytes = four_bytes(text, at);
        let group = &self.groups[usize::from(self.slots[slot_of(bytes)].group)];
        let group = if self.may_match(bytes) { &group[..] } else { &[] };
        group.iter().map(|&index| &self.triggers[index])
    }

    #[inline(never)]
    fn confirm(&self, text: &[u8], at: usize, visitor: &mut impl Visitor<T>) {
        for trigger in self.sharing_hash(text, at) {
            if trigger.is_at(text, at) {
                visitor.trigger(at, trigger);
            }
        }
    }
}

/// Five bits of each of three bytes, so letter case does not matter.
#[inline(always)]
fn slot_of(bytes: u32) -> usize {
    ((bytes & 0x001f_1f1f).wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize
}

#[inline(always)]
fn four_bytes(text: &[u8], at: usize) -> u32 {
    match text.get(at..at + 4).and_then(|bytes| bytes.try_into().ok()) {
        Some(bytes) => u32::from_le_bytes(bytes),
        None => u32::from_le_bytes([text.at(at), text.at(at + 1), text.at(at + 2), 0]),
    }
}
