//! Packs the first three bytes of every keyword into tables that a byte shuffle can read.
//!
//! Each keyword sits in one of eight buckets, a bit each. A place is marked if, for some bucket,
//! both halves of each of its three bytes belong to a keyword in that bucket.

pub(super) const WIDTH: usize = 3;

#[derive(Default)]
pub(super) struct Buckets {
    pub(super) low: [[u8; 16]; WIDTH],
    pub(super) high: [[u8; 16]; WIDTH],
}

/// For each byte of a keyword, the sets of low and of high halves that it accepts.
#[derive(Clone, Copy, Default)]
struct Halves([(u16, u16); WIDTH]);

impl Halves {
    fn of(keyword: &[u8]) -> Self {
        Self(std::array::from_fn(|index| match keyword.get(index) {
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
    pub(super) fn new<'a>(keywords: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut keywords: Vec<Halves> = keywords.map(Halves::of).collect();
        keywords.sort_by_cached_key(|halves| std::cmp::Reverse(halves.cost()));
        let mut buckets = [(Halves::default(), 0); 8];
        for keyword in keywords {
            let grown = buckets.map(|(halves, _)| (halves.with(keyword), halves.with(keyword).cost()));
            let cheapest = (0..8).min_by_key(|&at| grown[at].1 - buckets[at].1).unwrap_or_default();
            buckets[cheapest] = grown[cheapest];
        }
        let mut tables = Self::default();
        for (bit, (halves, _)) in buckets.iter().enumerate() {
            for (index, (low, high)) in halves.0.iter().enumerate() {
                for half in 0..16 {
                    tables.low[index][half] |= ((low >> half & 1) as u8) << bit;
                    tables.high[index][half] |= ((high >> half & 1) as u8) << bit;
                }
            }
        }
        tables
    }
}
