//! Decides which lines of a log to keep when it does not fit: one of each kind, before two of any.
//!
//! ```text
//! 1 GET /health 200            [1-2 cut]
//! 2 GET /health 200            disk full on /var
//! 3 disk full on /var    →     [4 cut]
//! 4 GET /health 200            GET /health 200 [x4]
//! 5 GET /health 200
//! ```
//!
//! Every step is a line of the source or a range of the others, in order, and together they cover it exactly. Nothing
//! depends on the order of a hash table, so the same input gives the same steps.
//!
//! The source is read once into a [`Digest`], which then serves any budget. From the bottom: `source` and
//! `vocabulary`; `words`; `trace`; `kinds`; `rank`; `shapes`; `plan`.

mod kinds;
mod plan;
mod rank;
mod shapes;
mod source;
mod trace;
mod vocabulary;
mod words;

use self::kinds::{Grouping, Kind, Specimen};
pub(crate) use self::plan::{Kept, Prices, Step};
use self::plan::{Pick, Picks, Plan};
use self::rank::Ranking;
use self::shapes::Shapes;
pub(crate) use self::source::Source;

/// So many other shapes of a kind may be shown, as the word in a slot can matter.
const MAX_VARIANTS: usize = 16;

/// What is known about one source.
pub(crate) struct Digest {
    shapes: Shapes,
    grouping: Grouping,
    picks: Picks,
}

impl Digest {
    pub(crate) fn of(source: Source<'_>) -> Self {
        let mut shapes = Shapes::count(source);
        let grouping = Grouping::of(&shapes.specimens, &mut shapes.slots);
        let (kinds, specimens) = (&grouping.kinds, &shapes.specimens);
        let Ranking { urgent, telling, redundant } = Ranking::of(kinds, specimens);
        let pick = |kind: usize| {
            let Kind { specimen, shortest, count, .. } = kinds[kind];
            let Specimen { newest: unit, is_trace, .. } = specimens[specimen];
            Pick { unit, shortest, kind: Some(kind), count, is_trace }
        };
        let variant = |kind: usize, nth: usize| {
            let (variant, first) =
                (&specimens[*kinds[kind].variants.get(nth)?], &specimens[kinds[kind].specimen]);
            let Specimen { newest: unit, shortest, is_trace, .. } = *variant;
            (variant.words != first.words).then(|| Pick {
                unit,
                shortest,
                kind: None,
                is_trace,
                ..pick(kind)
            })
        };
        let variants =
            (0..MAX_VARIANTS).flat_map(|nth| telling.iter().filter_map(move |&kind| variant(kind, nth)));
        let picks = Picks {
            urgent: urgent.into_iter().map(pick).collect(),
            kinds: telling.iter().copied().map(pick).collect(),
            variants: redundant.into_iter().map(pick).chain(variants).collect(),
        };
        Self { shapes, grouping, picks }
    }

    /// The bytes in one line of every kind, with `overhead` for each.
    pub(crate) fn bytes_of_kinds(&self, overhead: usize) -> usize {
        self.picks.kinds.iter().map(|pick| pick.unit.len() + overhead).sum()
    }

    /// What to write of `source`, which is the one that was read, in `budget` bytes.
    pub(crate) fn plan(&self, source: Source<'_>, prices: Prices, budget: usize) -> Vec<Step> {
        let kind_of = |line| {
            self.shapes
                .kind_of(&self.grouping, source, line)
                .map(|kind| (kind, self.grouping.kinds[kind].count))
        };
        Plan::new(source, self.shapes.len, kind_of, prices, budget).fill(&self.picks)
    }
}
