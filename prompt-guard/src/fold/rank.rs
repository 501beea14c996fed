//! Puts kinds in the order in which they deserve room.
//!
//! The next kind is always the one that says most for its length, given those before it. What it says is counted in
//! words and pairs of words that no earlier kind has. So `lock released by gc` is worth little once `lock released by
//! sync` is in, and `disk full` is worth as much as ever.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use foldhash::HashMap;

use super::kinds::{Kind, Specimen, VALUE, Word};
use super::vocabulary::Sense;
use super::words::mix;

/// What a line costs besides its text: a count, and a notice of the gap before it.
const LINE_OVERHEAD: usize = 12;
/// A longer trace is priced as if it were this long, since it can be abridged.
const TRACE_PRICE: usize = 200;
/// A kind is rare if the mean kind has this many times its lines, or if it has words of its own and only one in this
/// many kinds does.
const RARE: usize = 32;
/// A kind is put back in the queue no more often, which bounds the work.
const MAX_RETRIES: u8 = 8;

// What raises a kind's worth, each at its greatest.
const FOR_TROUBLE: f32 = 0.4;
const FOR_ONE_LINE: f32 = 0.2;
const FOR_NEWEST: f32 = 0.1;
const FOR_OWN_WORDS: f32 = 0.15;

/// How much a new word counts if it stands where values do. It counts less with each kind that was told before and
/// differs only in such words, so that a long list of settings cannot take all the room.
const VALUE_WEIGHT: f32 = 0.4;
/// It takes this much that is new, and more for each pair that is not, to make a new event as likely as not.
const DOUBT: f32 = 0.75;
const DOUBT_PER_TOLD_PAIR: f32 = 0.35;

/// Indices of kinds, best first.
#[derive(Default)]
pub(super) struct Ranking {
    /// Those that get room before all others: traces, then rare kinds, then errors.
    pub(super) urgent: Vec<usize>,
    pub(super) telling: Vec<usize>,
    /// Those that have no word or pair that the telling ones lack.
    pub(super) redundant: Vec<usize>,
}

impl Ranking {
    pub(super) fn of(kinds: &[Kind], specimens: &[Specimen]) -> Self {
        let (mut ranking, mut features) = (Self::default(), Features::of(kinds));
        let has_own_words: Vec<_> = (0..kinds.len()).map(|index| features.has_own_words(index)).collect();
        let specimen = |index: usize| &specimens[kinds[index].specimen];
        let end = (0..kinds.len()).map(|index| specimen(index).newest.end).max().unwrap_or(0);
        let worth = |features: &Features, index: usize| {
            let (kind, specimen) = (&kinds[index], specimen(index));
            let len = kind.shortest.len().min(if specimen.is_trace { TRACE_PRICE } else { usize::MAX });
            let trouble = FOR_TROUBLE * f32::from(specimen.sense >= Sense::Trouble);
            let recency = FOR_NEWEST * specimen.newest.end as f32 / end.max(1) as f32;
            let weight = 1.0 + trouble + FOR_ONE_LINE / kind.count as f32 + recency;
            // Floats that are not negative are ordered as their bits are.
            (features.news(index, kind) * weight / (len + LINE_OVERHEAD) as f32).to_bits()
        };
        let mut queue: BinaryHeap<_> =
            (0..kinds.len()).map(|index| (worth(&features, index), index, 0)).collect();
        while let Some((_, index, retries)) = queue.pop() {
            // Worth only falls, so a kind that still leads when it is worked out again is the best.
            let now = worth(&features, index);
            if now == 0 {
                ranking.redundant.push(index);
            } else if retries < MAX_RETRIES && queue.peek().is_some_and(|&(next, ..)| next > now) {
                queue.push((now, index, retries + 1));
            } else {
                features.tell(index);
                ranking.telling.push(index);
            }
        }
        let mean = kinds.iter().map(|kind| kind.count).sum::<usize>() / kinds.len().max(1);
        let few_have_own_words = has_own_words.iter().filter(|&&has| has).count() * RARE <= kinds.len();
        let is_rare =
            |index: usize| kinds[index].count * RARE <= mean || few_have_own_words && has_own_words[index];
        let urgency = |&index: &usize| {
            (specimen(index).is_trace, is_rare(index), specimen(index).sense == Sense::Error)
        };
        let is_urgent = |index: &&usize| urgency(index) != (false, false, false);
        ranking.urgent = ranking.telling.iter().filter(is_urgent).copied().collect();
        ranking.urgent.sort_by_key(|index| Reverse(urgency(index)));
        ranking
    }

    /// The order in which to remember kinds when there are too many. A common one is kept for the sake of its count.
    pub(super) fn by_worth_keeping(self, kinds: &[Kind]) -> Vec<usize> {
        let mut places = vec![usize::MAX; kinds.len()];
        self.urgent.iter().enumerate().for_each(|(place, &index)| places[index] = place);
        let mut all = [self.telling, self.redundant].concat();
        all.sort_by_key(|&index| (kinds[index].count < RARE, places[index]));
        all
    }
}

/// The words and pairs of words in each kind.
struct Features {
    /// For each word of each kind, the indices in `owners` of the word and of the pair that it begins.
    ids: Vec<[u32; 2]>,
    starts: Vec<usize>,
    /// How often each occurs in all kinds, or 0 once it has been told.
    owners: Vec<u32>,
    /// For each kind, the index in `told` of the kinds that differ from it only in values.
    families: Vec<usize>,
    told: Vec<u32>,
}

impl Features {
    fn of(kinds: &[Kind]) -> Self {
        let (mut ids, mut starts, mut owners) = (Vec::new(), vec![0], Vec::new());
        let (mut known, mut known_families, mut families) =
            (HashMap::default(), HashMap::default(), Vec::new());
        for (index, kind) in kinds.iter().enumerate() {
            let frame = kind
                .words
                .iter()
                .filter(|&word| word & VALUE == 0)
                .fold(0, |hash, &word| mix(hash, word.into()));
            families.push(*known_families.entry(frame).or_insert(index));
            for (&word, &next) in kind.words.iter().zip(kind.words.iter().skip(1).chain(&[1])) {
                ids.push([u64::from(word), u64::from(word) << 32 | u64::from(next)].map(|feature| {
                    let id = *known.entry(feature).or_insert(owners.len() as u32);
                    owners.resize(owners.len().max(id as usize + 1), 0);
                    owners[id as usize] += 1;
                    id
                }));
            }
            starts.push(ids.len());
        }
        Self { ids, starts, owners, families, told: vec![0; kinds.len()] }
    }

    fn of_kind(&self, index: usize) -> Range<usize> {
        self.starts[index]..self.starts[index + 1]
    }

    fn has_own_words(&self, index: usize) -> bool {
        self.ids[self.of_kind(index)].iter().any(|&[word, _]| self.owners[word as usize] == 1)
    }

    /// How likely the kind is to be an event that has not been told, with a bonus for words that are its alone.
    fn news(&self, index: usize, kind: &Kind) -> f32 {
        let (mut new, mut own, mut told) = (0.0, 0.0, 0.0);
        let value_weight = VALUE_WEIGHT / (1 + self.told[self.families[index]]) as f32;
        let weight_of = |word: Word| if word & VALUE == 0 { 1.0 } else { value_weight };
        for (at, ids) in self.ids[self.of_kind(index)].iter().enumerate() {
            let [word, pair] = ids.map(|id| self.owners[id as usize]);
            let (weight, next) = (weight_of(kind.words[at]), kind.words.get(at + 1).copied().unwrap_or(0));
            new += weight * f32::from(word > 0) + weight.min(weight_of(next)) * f32::from(pair > 0);
            told += f32::from(pair == 0);
            own += weight * f32::from(word == 1);
        }
        let odds = new / (DOUBT + DOUBT_PER_TOLD_PAIR * told);
        odds * odds / (1.0 + odds * odds) + FOR_OWN_WORDS * own / (1.0 + own)
    }

    fn tell(&mut self, index: usize) {
        self.told[self.families[index]] += 1;
        for &id in self.ids[self.of_kind(index)].as_flattened() {
            self.owners[id as usize] = 0;
        }
    }
}
