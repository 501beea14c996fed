//! Layer 3: where something may start. The scanner is built from a list of [`Anchor`]s, and knows no rule.
//!
//! **The idea.** Its cost must not grow with the vocabulary. So it does not look for the anchors. It finds the ends
//! of all words and the starts of long ones, with SIMD, and looks each up in one table. Each step is rarer than the
//! last:
//!
//! 1. [`masks`] classifies 64 bytes at a time, and finds those places and a few fixed stems.
//! 2. A [`queue`] drops most places by the [`filter`]'s hash of four bytes, and most others by an [`outline`].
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
mod outline;
pub(crate) mod prefetch;
mod queue;
#[cfg(any(test, fuzzing))]
mod reference;
mod runs;
mod vector;

use std::ops::ControlFlow;

use fearless_simd::Level;

pub(crate) use self::anchor::{Anchor, LONG_WORD_LEN, Place, SIGIL, Visitor, WORD};
use self::index::Index;
pub(crate) use self::masks::{BLOCK, places};
use self::masks::{DELAY, Tables};
pub(crate) use self::runs::{MIN_RUN_LEN, Runs};
use self::vector::Window;

pub(crate) struct Scanner<T> {
    pub(crate) level: Level,
    tables: Tables,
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
        vector::scan(self.level, &self.tables, &self.index.chains, text, &mut |window| {
            self.visit(text, window, visitor)
        })
    }

    /// At one place, a random word comes first, then the marks, and then the other anchors.
    #[inline(always)]
    fn visit(&self, text: &[u8], window: &Window<'_>, visitor: &mut impl Visitor<T>) -> ControlFlow<()> {
        let (mut kept, mut rare) =
            (window.kept.iter().map(|&place| usize::from(place)).peekable(), window.rare().peekable());
        loop {
            let before_rare = rare.peek().copied().unwrap_or(usize::MAX);
            let (place, is_mark) = if let Some(place) = kept.next_if(|&place| place < before_rare) {
                (place, false)
            } else {
                let Some(place) = rare.next() else { return ControlFlow::Continue(()) };
                let is_in = |masks: &[u64]| masks[place / BLOCK] >> (place % BLOCK) & 1 == 1;
                if let Some(tag) = self.random.filter(|_| is_in(window.random)) {
                    visitor.visit(window.base + place - 1..window.base + place, tag)?;
                }
                if !is_in(window.marks) {
                    continue;
                }
                (place, true)
            };
            let around = window.bytes[place..].first_chunk().unwrap_or(&[0; _]);
            self.index.visit((text, (window.base + place).wrapping_sub(DELAY)), around, is_mark, visitor)?;
        }
    }
}
