//! Step 3: from a place that has passed the filter to the anchors that stand there.

use std::ops::{ControlFlow, Range};

use super::anchor::{Anchor, HASHED, LONG_WORD_LEN, Place, Visitor, WORD};
use super::filter::hashed_bytes;
use super::masks::places;
use super::neighbours::Neighbours;
use super::queue::{MARK, Queue, REACH};
use super::short::Short;
use crate::text::Peek;
use crate::text::class::ALNUM;

const SLOT_BITS: u32 = 14;

#[inline(always)]
fn hashed(around: &[u8; 2 * REACH]) -> u32 {
    (u128::from_le_bytes(*around) >> (8 * REACH)) as u32
}

#[inline(always)]
fn hash(four: u32) -> usize {
    ((four & 0x1f1f_1f1f).wrapping_mul(0x85eb_ca6b) >> (32 - SLOT_BITS)) as usize
}

/// The part of an anchor that is within reach of its place, without the bits that do not matter to it.
struct Entry<T> {
    bytes: u128,
    mask: u128,
    anchor: Anchor<T>,
}

/// One of a chain of anchors that share a slot. The first of all links ends every chain.
struct Link {
    entry: u32,
    next: u32,
    /// Of this anchor and the rest of the chain, without the short ones.
    neighbours: Neighbours,
}

pub(super) struct Index<T> {
    entries: Vec<Entry<T>>,
    links: Vec<Link>,
    /// The first link for each hash of four bytes, and for each low half of a mark's first byte.
    slots: Box<[u32; 1 << SLOT_BITS]>,
    marks: [u32; 16],
    short: Box<Short>,
}

impl<T> Entry<T> {
    fn new(anchor: Anchor<T>) -> Self {
        let (mut bytes, mut mask) = ([0; 2 * REACH], [0; 2 * REACH]);
        let first = Self::start(&anchor, REACH);
        for (offset, &byte) in anchor.literal.iter().enumerate() {
            if let at @ 0..16 = first.wrapping_add(offset) {
                mask[at] =
                    if byte.is_ascii_alphabetic() && anchor.place != Place::Start { 0xdf } else { 0xff };
                bytes[at] = byte & mask[at];
            }
        }
        Self { bytes: u128::from_le_bytes(bytes), mask: u128::from_le_bytes(mask), anchor }
    }

    /// Where the literal starts, if its place is `at`.
    #[inline(always)]
    fn start(anchor: &Anchor<T>, at: usize) -> usize {
        if anchor.place == Place::Ending {
            at.wrapping_add(HASHED).wrapping_sub(anchor.literal.len())
        } else {
            at
        }
    }

    /// Where it stands, if the bytes within reach are known to be its own.
    #[inline(always)]
    fn found_at(&self, text: &[u8], at: usize) -> Option<Range<usize>> {
        let Anchor { literal, place, followers, .. } = &self.anchor;
        let start = Self::start(&self.anchor, at);
        let end = start.wrapping_add(literal.len());
        let found = text.get(start..end).filter(|_| followers.has(text.at(end)))?;
        let stands = if *place == Place::Start {
            !ALNUM.has(text.before(start))
                && WORD.end_within(text, start, LONG_WORD_LEN) == start + LONG_WORD_LEN
                && (found.len() <= REACH || *found == **literal)
        } else {
            found.len() <= REACH || found.eq_ignore_ascii_case(literal)
        };
        stands.then_some(start..end)
    }
}

impl<T: Copy> Index<T> {
    pub(super) fn new(anchors: Vec<Anchor<T>>) -> Self {
        let mut links = vec![Link { entry: u32::MAX, next: 0, neighbours: Neighbours::default() }];
        let (mut slots, mut marks, mut known) = (Box::new([0; 1 << SLOT_BITS]), [0; 16], Vec::new());
        // Backwards, so that each chain is in the order of the list.
        for (entry, anchor) in anchors.iter().enumerate().rev().map(|(index, anchor)| (index as u32, anchor))
        {
            let own = if anchor.literal.len() < HASHED {
                Neighbours::default()
            } else {
                Neighbours::of(anchor, &mut known)
            };
            let mut alone = 0;
            let mut prepend = |first: &mut u32| {
                let (next, rest) = (*first, &links[*first as usize]);
                if next == 0 && alone != 0 {
                    // The many slots of a short literal share one link.
                    *first = alone;
                } else if rest.entry != entry {
                    *first = links.len() as u32;
                    alone = if next == 0 { *first } else { alone };
                    links.push(Link { entry, next, neighbours: own.or(rest.neighbours) });
                }
            };
            hashed_bytes(anchor).for_each(|four| prepend(&mut slots[hash(four)]));
            if anchor.place == Place::Mark {
                prepend(&mut marks[usize::from(anchor.literal[0] & 15)]);
            }
        }
        Self {
            short: Short::new(&anchors),
            entries: anchors.into_iter().map(Entry::new).collect(),
            links,
            slots,
            marks,
        }
    }

    #[cfg(any(test, fuzzing))]
    pub(super) fn anchors(&self) -> impl Iterator<Item = &Anchor<T>> {
        self.entries.iter().map(|entry| &entry.anchor)
    }

    /// The places that have passed the filter and have the right neighbours. No branch waits for a lookup.
    #[inline(always)]
    pub(super) fn narrow(&self, queue: &Queue<'_>) -> u64 {
        places(0, queue.passed).fold(0, |kept, index| {
            let around = queue.around(queue.places[index]);
            let link = &self.links[self.slots[hash(hashed(around))] as usize];
            kept | u64::from(link.neighbours.allow(around) | self.short.has(hashed(around))) << index
        })
    }

    /// Reports the anchors that stand at a place: marks first, if it may be one.
    #[inline(always)]
    pub(super) fn visit(
        &self,
        text: &[u8],
        queue: &Queue<'_>,
        place: u16,
        visitor: &mut impl Visitor<T>,
    ) -> ControlFlow<()> {
        let around = queue.around(place);
        let mut visit_chain = |mut link: u32| {
            while let Some((entry, next)) = self.next_alike(link, u128::from_le_bytes(*around)) {
                if let Some(found) = entry.found_at(text, queue.position(place)) {
                    visitor.visit(found, entry.anchor.tag)?;
                }
                link = next;
            }
            ControlFlow::Continue(())
        };
        if place >= MARK {
            visit_chain(self.marks[usize::from(around[REACH] & 15)])?;
        }
        visit_chain(self.slots[hash(hashed(around))])
    }

    /// The first entry from `link` on whose bytes are those `around` a place, and the link after it.
    #[inline(always)]
    fn next_alike(&self, mut link: u32, around: u128) -> Option<(&Entry<T>, u32)> {
        loop {
            let &Link { entry, next, .. } = self.links.get(link as usize)?;
            let entry = self.entries.get(entry as usize)?;
            if around & entry.mask == entry.bytes {
                return Some((entry, next));
            }
            link = next;
        }
    }
}
