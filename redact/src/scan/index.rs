//! Step 3: from a place that has passed the filter to the anchors that stand there.

use std::ops::{ControlFlow, Range};

use super::anchor::{Anchor, LONG_WORD_LEN, Place, Visitor, WORD};
use super::filter::{Filter, hashed_bytes};
use super::outline::{Around, Outline, REACH, hashed};
use crate::text::Peek;
use crate::text::class::ALNUM;

/// One of a chain of anchors that share a hash. The first of all links ends every chain.
struct Link {
    anchor: u32,
    next: u32,
}

pub(super) struct Index<T> {
    pub(super) chains: Chains,
    links: Vec<Link>,
    anchors: Vec<(Outline, Anchor<T>)>,
    /// The first link for each low half of a mark's first byte.
    marks: [u32; 16],
}

/// The part of the index that the vector pass reads. It knows no tags, so that pass is compiled once.
pub(super) struct Chains {
    pub(super) filter: Box<Filter>,
    /// The first link for each of the filter's ranks.
    firsts: Vec<u32>,
    /// For each link, the outline of its anchor and the rest of the chain.
    outlines: Vec<Outline>,
}

impl Chains {
    #[inline(always)]
    fn first(&self, around: &Around) -> u32 {
        self.firsts[self.filter.rank(hashed(around))]
    }

    /// Tells whether an anchor may stand at a place that has passed the filter.
    #[inline(always)]
    pub(super) fn outlines(&self) -> impl Fn(&Around) -> bool {
        let (filter, firsts, outlines) = (&*self.filter, &self.firsts[..], &self.outlines[..]);
        #[inline(always)]
        move |around| outlines[firsts[filter.rank(hashed(around))] as usize].fits(around)
    }
}

impl<T> Anchor<T> {
    /// Where it stands, if the bytes within reach are known to be its own.
    #[inline(always)]
    fn found_at(&self, text: &[u8], at: usize) -> Option<Range<usize>> {
        let start = self.start(at);
        let found = start..start.wrapping_add(self.literal.len());
        let is_known = self.place != Place::Start && self.literal.len() <= REACH;
        (self.followers.has(text.at(found.end))
            && (is_known || self.stands_beyond_reach(text, found.clone())))
        .then_some(found)
    }

    #[inline(never)]
    fn stands_beyond_reach(&self, text: &[u8], found: Range<usize>) -> bool {
        let Some(bytes) = text.get(found.clone()) else { return false };
        if self.place == Place::Start {
            !ALNUM.has(text.before(found.start))
                && WORD.end_within(text, found.start, LONG_WORD_LEN) == found.start + LONG_WORD_LEN
                && *bytes == *self.literal
        } else {
            bytes.eq_ignore_ascii_case(&self.literal)
        }
    }
}

impl<T: Copy> Index<T> {
    pub(super) fn new(anchors: Vec<Anchor<T>>) -> Self {
        let ((filter, ranks), mut known) = (Filter::new(&anchors), Vec::new());
        let anchors: Vec<_> =
            anchors.into_iter().map(|anchor| (Outline::of(&anchor, &mut known), anchor)).collect();
        let (mut links, mut outlines) =
            (vec![Link { anchor: u32::MAX, next: 0 }], Vec::with_capacity(2 * anchors.len()));
        outlines.push(Outline::NOTHING);
        let (mut firsts, mut marks) = (vec![0; ranks], [0; 16]);
        // Backwards, so that each chain is in the order of the list.
        for (index, (own, anchor)) in anchors.iter().enumerate().rev() {
            let (index, mut alone) = (index as u32, 0);
            let mut prepend = |first: &mut u32| {
                let (next, rest) = (*first, &links[*first as usize]);
                if next == 0 && alone != 0 {
                    // The many hashes of a short literal share one link.
                    *first = alone;
                } else if rest.anchor != index {
                    *first = links.len() as u32;
                    alone = if next == 0 { *first } else { alone };
                    outlines.push(if next == 0 { *own } else { own.or(outlines[next as usize]) });
                    links.push(Link { anchor: index, next });
                }
            };
            hashed_bytes(anchor).for_each(|four| prepend(&mut firsts[filter.rank(four)]));
            if anchor.place == Place::Mark {
                prepend(&mut marks[usize::from(anchor.literal[0] & 15)]);
            }
        }
        Self { chains: Chains { filter, firsts, outlines }, links, anchors, marks }
    }

    #[cfg(any(test, fuzzing))]
    pub(super) fn anchors(&self) -> impl Iterator<Item = &Anchor<T>> {
        self.anchors.iter().map(|(_, anchor)| anchor)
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
        let mut link = &self.links[first as usize];
        while let Some((outline, anchor)) = self.anchors.get(link.anchor as usize) {
            if outline.fits(around)
                && let Some(found) = anchor.found_at(text, at)
            {
                visitor.visit(found, anchor.tag)?;
            }
            if !self.chains.outlines[link.next as usize].fits(around) {
                break;
            }
            link = &self.links[link.next as usize];
        }
        ControlFlow::Continue(())
    }
}
