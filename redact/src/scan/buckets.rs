//! Packs the first bytes of many triggers into a few [`Table`]s.
//!
//! Each trigger sits in one bucket, and a bank has eight. A place is marked if, for some bucket,
//! each of its first bytes belongs to a trigger in that bucket.

use std::cmp::Reverse;

use super::table::Table;
use super::{Place, Trigger};

/// How many bytes of a keyword are looked up.
pub(super) const WIDTH: usize = 3;

pub(super) struct Buckets {
    /// With one bank, three times as many places would be marked in vain.
    pub(super) keywords: [[Table; WIDTH]; 2],
    /// These count only at the start of a long word, so two bytes are enough.
    pub(super) prefixes: [Table; 2],
}

impl Buckets {
    pub(super) fn new<T>(triggers: &[Trigger<T>]) -> Self {
        let (prefixes, keywords) = triggers.iter().partition(|trigger| trigger.place == Place::LongWord);
        let [prefixes] = pack(prefixes);
        Self { keywords: pack(keywords), prefixes }
    }
}

/// Puts each trigger, the commonest first, into the bucket where it adds the fewest false marks.
fn pack<T, const LEN: usize, const BANKS: usize>(triggers: Vec<&Trigger<T>>) -> [[Table; LEN]; BANKS] {
    let mut starts: Vec<Start<LEN>> = triggers.into_iter().map(Start::of).collect();
    starts.sort_by_cached_key(|&start| (Reverse(start.halves().cost()), start));
    starts.dedup();
    let (mut banks, mut buckets) =
        ([[Table::EMPTY; LEN]; BANKS], vec![(Halves([(0, 0); LEN]), 0); 8 * BANKS]);
    for start in starts {
        let halves = start.halves();
        let grown = buckets
            .iter()
            .enumerate()
            .map(|(bucket, (held, cost))| (held.with(halves).cost() - cost, bucket));
        let (added, bucket) = grown.min().unwrap_or_default();
        buckets[bucket] = (buckets[bucket].0.with(halves), buckets[bucket].1 + added);
        for (table, cases) in banks[bucket / 8].iter_mut().zip(start.0) {
            match cases {
                Some(cases) => cases.into_iter().for_each(|byte| table.add(bucket % 8, byte)),
                None => (0..=u8::MAX).for_each(|byte| table.add(bucket % 8, byte)),
            }
        }
    }
    banks
}

/// Each of a trigger's first bytes in both its cases, or `None` past its end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Start<const LEN: usize>([Option<[u8; 2]>; LEN]);

impl<const LEN: usize> Start<LEN> {
    fn of<T>(trigger: &Trigger<T>) -> Self {
        let cases = |&byte: &u8| {
            if trigger.place.is_exact() {
                [byte; 2]
            } else {
                [byte.to_ascii_lowercase(), byte.to_ascii_uppercase()]
            }
        };
        Self(std::array::from_fn(|at| trigger.literal.get(at).map(cases)))
    }

    fn halves(self) -> Halves<LEN> {
        Halves(self.0.map(|cases| cases.map_or(ANY, |[a, b]| (1 << (a & 15), 1 << (a >> 4) | 1 << (b >> 4)))))
    }
}

const ANY: (u16, u16) = (u16::MAX, u16::MAX);

/// For each byte of a bucket, the sets of low and of high halves that it accepts.
#[derive(Clone, Copy)]
struct Halves<const LEN: usize>([(u16, u16); LEN]);

impl<const LEN: usize> Halves<LEN> {
    fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| (self.0[at].0 | other.0[at].0, self.0[at].1 | other.0[at].1)))
    }

    /// In proportion to how often a log would set it off.
    fn cost(self) -> u64 {
        let members = |set: u16| super::places(0, set.into());
        let share = |(low, high): (u16, u16)| -> u64 {
            members(high & 0xff)
                .flat_map(|high| members(low).map(move |low| u64::from(COMMONNESS[high << 4 | low])))
                .sum()
        };
        self.0.into_iter().map(share).product()
    }
}

/// A rough guess at each ASCII byte's share of a log, in thousandths.
const COMMONNESS: [u8; 128] = {
    let mut shares = [1; 128];
    let tiers: [(&[u8], u8); 5] =
        [(b" ", 100), (b"e01", 55), (b"tanoirs2.", 32), (b"cdlp3456789:-", 20), (b"umfghbv_/[]=,", 9)];
    let mut tier = 0;
    while tier < tiers.len() {
        let mut at = 0;
        while at < tiers[tier].0.len() {
            shares[tiers[tier].0[at] as usize] = tiers[tier].1;
            at += 1;
        }
        tier += 1;
    }
    shares
};
