//! Step 3: from a place that has passed the filter to the anchors that stand there.

use std::ops::{ControlFlow, Range};

use super::anchor::{Anchor, LONG_WORD_LEN, Place, Visitor, WORD};
use super::filter::{Filter, hashed_bytes};
use super::outline::{Around, Outline, REACH, hashed};
use crate::text::Peek;
use crate::text::class::ALNUM;

struct Entry<T> {
    outline: Outline,
    anchor: Anchor<T>,
}

/// One of a chain of anchors that share a hash. The first of all links ends every chain.
struct Link {
    /// Of this anchor and the rest of the chain.
    outline: Outline,
    entry: u32,
    next: u32,
}

pub(super) struct Index<T> {
    pub(super) chains: Chains,
    entries: Vec<Entry<T>>,
    /// The first link for each low half of a mark's first byte.
    marks: [u32; 16],
}

/// The part of the index that the vector pass reads. It knows no tags, so that pass is compiled once.
pub(super) struct Chains {
    pub(super) filter: Box<Filter>,
    /// The first link for each of the filter's ranks.
    firsts: Vec<u32>,
    links: Vec<Link>,
}

impl Chains {
    #[inline(always)]
    fn first(&self, around: &Around) -> u32 {
        self.firsts[self.filter.rank(hashed(around))]
    }

    /// Tells whether an anchor may stand at a place that has passed the filter.
    #[inline(always)]
    pub(super) fn outlines(&self) -> impl Fn(&Around) -> bool {
        let (filter, firsts, links) = (&*self.filter, &self.firsts[..], &self.links[..]);
        #[inline(always)]
        move |around| links[firsts[filter.rank(hashed(around))] as usize].outline.fits(around)
    }
}

impl<T> Entry<T> {
    /// Where it stands, if the bytes within reach are known to be its own.
    #[inline(always)]
    fn found_at(&self, text: &[u8], at: usize) -> Option<Range<usize>> {
        let Anchor { literal, place, followers, .. } = &self.anchor;
        let start = self.anchor.start(at);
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
        let ((filter, ranks), mut known) = (Filter::new(&anchors), Vec::new());
        let entry = |anchor| Entry { outline: Outline::of(&anchor, &mut known), anchor };
        let entries: Vec<_> = anchors.into_iter().map(entry).collect();
        let mut links = Vec::with_capacity(2 * entries.len());
        links.push(Link { outline: Outline::NOTHING, entry: u32::MAX, next: 0 });
        let (mut firsts, mut marks) = (vec![0; ranks], [0; 16]);
        // Backwards, so that each chain is in the order of the list.
        for (entry, Entry { outline, anchor }) in entries.iter().enumerate().rev() {
            let (entry, mut alone) = (entry as u32, 0);
            let mut prepend = |first: &mut u32| {
                let (next, rest) = (*first, &links[*first as usize]);
                if next == 0 && alone != 0 {
                    // The many hashes of a short literal share one link.
                    *first = alone;
                } else if rest.entry != entry {
                    *first = links.len() as u32;
                    alone = if next == 0 { *first } else { alone };
                    let outline = if next == 0 { *outline } else { outline.or(rest.outline) };
                    links.push(Link { outline, entry, next });
                }
            };
            hashed_bytes(anchor).for_each(|four| prepend(&mut firsts[filter.rank(four)]));
            if anchor.place == Place::Mark {
                prepend(&mut marks[usize::from(anchor.literal[0] & 15)]);
            }
        }
        Self { chains: Chains { filter, firsts, links }, entries, marks }
    }

    #[cfg(any(test, fuzzing))]
    pub(super) fn anchors(&self) -> impl Iterator<Item = &Anchor<T>> {
        self.entries.iter().map(|entry| &entry.anchor)
    }

    /// Reports the marks that stand at `at`, or else the anchors of a place that has passed the filter.
    #[inline(always)]
    pub(super) fn visit(
        &self,
        (text, at): (&[u8], usize),
        around: &Around,
        is_mark: bool,
        visitor: &mut impl Visitor<T>,
    ) -> ControlFlow<()> {
        let first =
            if is_mark { self.marks[usize::from(around[REACH] & 15)] } else { self.chains.first(around) };
        let mut link = &self.chains.links[first as usize];
        while let Some(entry) = self.entries.get(link.entry as usize) {
            if entry.outline.fits(around)
                && let Some(found) = entry.found_at(text, at)
            {
                visitor.visit(found, entry.anchor.tag)?;
            }
            link = &self.chains.links[link.next as usize];
        }
        ControlFlow::Continue(())
    }
}
