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

const SLOT_BITS: u32 = 15;
const GROUPS: usize = 1024;
const CASELESS: u64 = 0xdfdf_dfdf_dfdf_dfdf;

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
        let end = at + self.literal.len();
        let Some(found) = text.get(at..end) else { return false };
        let mut pairs = found.iter().zip(self.literal.iter());
        match self.place {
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

/// A trigger's first eight bytes, without the bit that tells letter case.
#[derive(Clone, Copy)]
struct Head {
    bytes: u64,
    mask: u64,
    trigger: usize,
}

pub(crate) struct Scanner<T> {
    pub(crate) level: Level,
    buckets: buckets::Buckets,
    /// By the hash of three bytes: bit `n` is set if a fourth byte whose low three bits are `n` can match.
    fourths: Box<[u8; 1 << SLOT_BITS]>,
    /// By fewer bits of that hash: the triggers, in the order given.
    groups: Box<[Vec<Head>; GROUPS]>,
    triggers: Vec<Trigger<T>>,
}

impl<T> Scanner<T> {
    pub(crate) fn new(triggers: Vec<Trigger<T>>) -> Self {
        let keywords = triggers.iter().filter(|trigger| trigger.place != Place::LongWord);
        let buckets = buckets::Buckets::new(keywords.map(|trigger| &*trigger.literal));
        let mut fourths = Box::new([0; 1 << SLOT_BITS]);
        let mut groups = Box::new([const { Vec::<Head>::new() }; GROUPS]);
        for (trigger, Trigger { literal, .. }) in triggers.iter().enumerate() {
            let mask = CASELESS >> (8 * 8usize.saturating_sub(literal.len()));
            let head = Head { bytes: eight_bytes(literal, 0) & mask, mask, trigger };
            for third in literal.get(2).map_or(0..=31, |&byte| byte..=byte) {
                let slot = slot_of(u32::from_le_bytes([literal.at(0), literal.at(1), third, 0]));
                fourths[slot] |= literal.get(3).map_or(0xff, |byte| 1 << (byte & 7));
                let group = &mut groups[slot % GROUPS];
                if group.last().is_none_or(|last| last.trigger != trigger) {
                    group.push(head);
                }
            }
        }
        Self { level: Level::new(), buckets, fourths, groups, triggers }
    }

    #[inline]
    pub(crate) fn scan(&self, text: &[u8], visitor: &mut impl Visitor<T>) {
        fearless_simd::dispatch!(self.level, simd => vector::scan(simd, self, text, visitor));
    }

    /// Step 2, for the four bytes at a mark.
    #[inline(always)]
    fn may_match(&self, bytes: u32) -> bool {
        u32::from(self.fourths[slot_of(bytes)]) >> (bytes >> 24 & 7) & 1 == 1
    }

    /// The triggers whose first eight bytes fit. Also serves word starts that the vector pass cannot see.
    #[inline]
    pub(crate) fn likely_at(&self, text: &[u8], at: usize) -> impl Iterator<Item = &Trigger<T>> {
        let bytes = eight_bytes(text, at);
        let heads = self.groups[slot_of(bytes as u32) % GROUPS].iter();
        heads.filter(move |head| bytes & head.mask == head.bytes).map(|head| &self.triggers[head.trigger])
    }

    /// Step 3.
    #[inline(never)]
    fn confirm(&self, text: &[u8], origin: usize, offsets: &[u16], visitor: &mut impl Visitor<T>) {
        for at in offsets.iter().map(|&offset| origin + usize::from(offset)) {
            for trigger in self.likely_at(text, at).filter(|trigger| trigger.is_at(text, at)) {
                visitor.trigger(at, trigger);
            }
        }
    }
}

#[inline(always)]
fn eight_bytes(text: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(text.rest(at).first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|n| text.at(at + n))))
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
