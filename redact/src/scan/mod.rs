//! Layer 3: where something may start. The scanner is built from a list of [`Anchor`]s, and knows no rule.
//!
//! **The idea.** Its cost must not grow with the vocabulary. So it does not look for the anchors. It finds the ends
//! of all words and the starts of long ones, with SIMD, and looks each up in one table. Each step is rarer than the
//! last:
//!
//! 1. [`masks`] classifies 64 bytes at a time, and finds those places and a few fixed stems.
//! 2. [`vector`] puts the places into a [`queue`], which drops most of them by the [`filter`]'s hash of four bytes.
//! 3. [`index`] compares what is left with the anchors that end or start alike.
//!
//! **The invariant.** Every SIMD level reports exactly what the plain matcher in `reference.rs` does, in the same
//! order, and what it reports for a line does not depend on other lines.
//!
//! For example, in `user=ada senha=a1` step 1 finds the ends of `user`, `ada` and `senha`. Only `enha` is in the
//! table, and step 3 confirms the anchor `senha`.

mod anchor;
mod filter;
mod index;
mod masks;
mod neighbours;
pub(crate) mod prefetch;
mod queue;
#[cfg(any(test, fuzzing))]
mod reference;
mod short;
mod vector;

use std::ops::ControlFlow;

use fearless_simd::Level;

pub(crate) use self::anchor::{Anchor, LONG_WORD_LEN, Place, SIGIL, Visitor, WORD};
use self::filter::Filter;
use self::index::Index;
use self::masks::Tables;
pub(crate) use self::masks::{BLOCK, places};
use self::queue::RANDOM;

pub(crate) struct Scanner<T> {
    pub(crate) level: Level,
    tables: Tables,
    filter: Box<Filter>,
    index: Index<T>,
    random: Option<T>,
    /// Replaces the vector pass with the plain matcher that it has to agree with.
    #[cfg(any(test, fuzzing))]
    pub(crate) uses_reference: bool,
}

impl<T: Copy> Scanner<T> {
    pub(crate) fn new(anchors: Vec<Anchor<T>>) -> Self {
        Self {
            level: Level::new(),
            tables: Tables::new(&anchors),
            filter: Filter::new(&anchors),
            random: anchors.iter().find(|anchor| anchor.place == Place::Random).map(|anchor| anchor.tag),
            index: Index::new(anchors),
            #[cfg(any(test, fuzzing))]
            uses_reference: false,
        }
    }

    #[inline]
    pub(crate) fn scan(&self, text: &[u8], visitor: &mut impl Visitor<T>) -> ControlFlow<()> {
        #[cfg(any(test, fuzzing))]
        if self.uses_reference {
            return reference::scan(self.index.anchors(), text, visitor);
        }
        vector::scan(self.level, &self.tables, &self.filter, text, &mut |queue| {
            for place in places(0, self.index.narrow(queue) | queue.rare).map(|index| queue.places[index]) {
                if place >= RANDOM
                    && let Some(tag) = self.random
                {
                    let end = queue.position(place).wrapping_add(LONG_WORD_LEN - 1);
                    visitor.visit(end - 1..end, tag)?;
                }
                self.index.visit(text, queue, place, visitor)?;
            }
            ControlFlow::Continue(())
        })
    }
}
