//! Finds the places where a detector has to look, in three steps, each far rarer than the last:
//!
//! 1. [`vector`] marks, 64 bytes at a time, where a long word or some keyword may start.
//! 2. [`heads`] drops most marks by their first four bytes, with one table lookup.
//! 3. What is left is compared with the triggers that start alike.
//!
//! [`batch`] runs these over long texts, and [`stride`] over short ones. The scanner knows no rule. It is
//! built from a list of [`Trigger`]s.

mod batch;
mod buckets;
mod heads;
pub(crate) mod prefetch;
#[cfg(any(test, fuzzing))]
pub(crate) mod reference;
pub(crate) mod stride;
mod table;
pub(crate) mod vector;

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};

use self::buckets::Buckets;
use self::heads::Heads;
use self::stride::Marks;
use crate::text::Peek;
use crate::text::class::{ALNUM, Class};

/// The bytes that a long word is made of.
pub(crate) static LONG_WORD: Class = Class::new("0-9a-zA-Z_./+=~!-");
/// How many of them make one.
pub(crate) const LONG_WORD_LEN: usize = 16;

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
    /// Letter for letter.
    Exact,
    /// Letter for letter, at the start of a long word. These cost the vector pass nothing.
    LongWord,
}

impl Place {
    fn is_exact(self) -> bool {
        matches!(self, Self::Exact | Self::LongWord)
    }
}

impl<T> Trigger<T> {
    /// Whether it is at `at`, given that its first `known` bytes are.
    #[inline(always)]
    fn is_at(&self, text: &[u8], at: usize, known: usize) -> bool {
        let end = at + self.literal.len();
        let Some(found) = text.get(at..end) else { return false };
        let mut pairs = found.rest(known).iter().zip(self.literal.rest(known));
        match self.place {
            Place::Exact => pairs.all(|(a, b)| a == b),
            Place::LongWord => pairs.all(|(a, b)| a == b) && !ALNUM.has(text.before(at)),
            Place::WordEnd if text.at(end).is_ascii_lowercase() => false,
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

/// How far [`Scanner::begin`] came.
pub(crate) enum Begun {
    Clean,
    Marked(Marks),
    Long,
}

/// A trigger's first eight bytes, without the bits that do not matter to it.
#[derive(Clone, Copy)]
struct Entry {
    bytes: u64,
    mask: u64,
    trigger: usize,
}

impl Entry {
    fn new<T>(trigger: usize, Trigger { literal, place, .. }: &Trigger<T>) -> Self {
        let bits = |byte: &u8| if place.is_exact() || !byte.is_ascii_alphabetic() { 0xff } else { 0xdf };
        let mask = u64::from_le_bytes(std::array::from_fn(|at| literal.get(at).map_or(0, bits)));
        Self { bytes: eight_bytes(literal, 0) & mask, mask, trigger }
    }
}

pub(crate) struct Scanner<T> {
    pub(crate) level: Level,
    buckets: Buckets,
    heads: Heads,
    /// In order of the slot of their first two bytes, and then of the triggers.
    entries: Vec<Entry>,
    /// For each slot, where its entries start.
    starts: Box<[u32; heads::SLOTS + 1]>,
    triggers: Vec<Trigger<T>>,
}

impl<T> Scanner<T> {
    pub(crate) fn new(triggers: Vec<Trigger<T>>) -> Self {
        let slots = |(index, trigger)| heads::slots_of(trigger).map(move |slot| (slot, index));
        let mut slots: Vec<(usize, usize)> = triggers.iter().enumerate().flat_map(slots).collect();
        slots.sort_unstable();
        slots.dedup();
        let mut starts = Box::new([0; heads::SLOTS + 1]);
        slots.iter().for_each(|&(slot, _)| starts[slot + 1] += 1);
        (0..heads::SLOTS).for_each(|slot| starts[slot + 1] += starts[slot]);
        let entries = slots.iter().map(|&(_, index)| Entry::new(index, &triggers[index])).collect();
        Self {
            level: Level::new(),
            buckets: Buckets::new(&triggers),
            heads: Heads::new(&triggers),
            entries,
            starts,
            triggers,
        }
    }

    pub(crate) fn scan(&self, text: &[u8], visitor: &mut impl Visitor<T>) {
        self.resume(text, self.begin(text), visitor);
    }

    /// Scans as far as it can without a visitor, which for most lines is to their end.
    #[inline]
    pub(crate) fn begin(&self, text: &[u8]) -> Begun {
        if text.len() < batch::MIN_LEN {
            self.next_marks(text, 0).map_or(Begun::Clean, Begun::Marked)
        } else {
            Begun::Long
        }
    }

    #[inline]
    pub(crate) fn resume(&self, text: &[u8], begun: Begun, visitor: &mut impl Visitor<T>) {
        let mut next = match begun {
            Begun::Clean => None,
            Begun::Marked(marks) => Some(marks),
            Begun::Long => {
                self.next_marks(text, dispatch!(self.level, simd => batch::scan(simd, self, text, visitor)))
            }
        };
        while let Some(marks) = next {
            places(marks.base, marks.triggers).for_each(|at| self.confirm(text, at, visitor));
            places(marks.base, marks.encoded).for_each(|at| visitor.base64(at));
            next = self.next_marks(text, marks.next);
        }
    }

    #[inline]
    fn next_marks(&self, text: &[u8], from: usize) -> Option<Marks> {
        dispatch!(self.level, simd => stride::next_marks(simd, &self.buckets, &self.heads, text, from))
    }

    /// The triggers whose first eight bytes fit. Also serves word starts that the vector pass cannot see.
    #[inline(always)]
    pub(crate) fn likely_at(&self, text: &[u8], at: usize) -> impl Iterator<Item = &Trigger<T>> {
        let bytes = eight_bytes(text, at);
        let slot = heads::slot_of(bytes as u8, (bytes >> 8) as u8);
        let entries = self.entries[self.starts[slot] as usize..self.starts[slot + 1] as usize].iter();
        entries
            .filter(move |entry| bytes & entry.mask == entry.bytes)
            .map(|entry| &self.triggers[entry.trigger])
    }

    /// Step 3.
    #[inline(never)]
    fn confirm(&self, text: &[u8], at: usize, visitor: &mut impl Visitor<T>) {
        for trigger in self.likely_at(text, at).filter(|trigger| trigger.is_at(text, at, 8)) {
            visitor.trigger(at, trigger);
        }
    }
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

#[inline(always)]
fn eight_bytes(text: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(
        text.rest(at).first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|n| text.at(at + n))),
    )
}
