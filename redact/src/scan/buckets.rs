//! Packs the first three bytes of every keyword into tables that a byte shuffle can read.
//!
//! Each keyword sits in one of sixteen buckets, a bit each. A place is marked if, for some bucket,
//! both halves of each of its three bytes belong to a keyword in that bucket.

use super::{Place, Trigger};

pub(super) const WIDTH: usize = 3;
/// A table has room for eight buckets. With one bank, three times as many places are marked in vain.
pub(super) const BANKS: usize = 2;

#[derive(Default)]
pub(super) struct Buckets {
    pub(super) low: [[[u8; 16]; WIDTH]; BANKS],
    pub(super) high: [[[u8; 16]; WIDTH]; BANKS],
}

/// For each byte of a keyword, the sets of low and of high halves that it accepts.
#[derive(Clone, Copy, Default, PartialEq)]
struct Halves([(u16, u16); WIDTH]);

impl Halves {
    fn of<T>(keyword: &Trigger<T>) -> Self {
        Self(std::array::from_fn(|index| match keyword.literal.get(index) {
            Some(byte) if keyword.place.is_exact() => (1 << (byte & 15), 1 << (byte >> 4)),
            Some(byte) => {
                let high = 1 << (byte.to_ascii_lowercase() >> 4) | 1 << (byte.to_ascii_uppercase() >> 4);
                (1 << (byte & 15), high)
            }
            None => (u16::MAX, u16::MAX),
        }))
    }

    fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| (self.0[at].0 | other.0[at].0, self.0[at].1 | other.0[at].1)))
    }

    /// In proportion to how often a log would set it off.
    fn cost(self) -> u64 {
        let members = |set: u16| std::iter::successors(Some(set), |s| Some(s & s.wrapping_sub(1))).take_while(|&s| s != 0);
        let share = |(low, high): (u16, u16)| -> u64 {
            let bytes = members(high & 0xff).flat_map(|h| members(low).map(move |l| h.trailing_zeros() << 4 | l.trailing_zeros()));
            bytes.map(|byte| u64::from(COMMONNESS[byte as usize])).sum()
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

impl Buckets {
    pub(super) fn new<T>(triggers: &[Trigger<T>]) -> Self {
        let keywords = triggers.iter().filter(|trigger| trigger.place != Place::LongWord);
        let mut keywords: Vec<Halves> = keywords.map(Halves::of).collect();
        keywords.sort_by_cached_key(|halves| (std::cmp::Reverse(halves.cost()), halves.0));
        keywords.dedup();
        let mut buckets = [(Halves::default(), 0); 8 * BANKS];
        for keyword in keywords {
            let grown = buckets.map(|(halves, _)| (halves.with(keyword), halves.with(keyword).cost()));
            let cheapest = (0..buckets.len()).min_by_key(|&at| grown[at].1 - buckets[at].1).unwrap_or_default();
            buckets[cheapest] = grown[cheapest];
        }
        let mut tables = Self::default();
        for (bucket, (halves, _)) in buckets.iter().enumerate() {
            let (bank, bit) = (bucket / 8, bucket % 8);
            for (index, (low, high)) in halves.0.iter().enumerate() {
                for half in 0..16 {
                    tables.low[bank][index][half] |= ((low >> half & 1) as u8) << bit;
                    tables.high[bank][index][half] |= ((high >> half & 1) as u8) << bit;
                }
            }
        }
        tables
    }
}
