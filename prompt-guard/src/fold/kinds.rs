//! Groups shapes into kinds, by finding the words that are names or ids.
//!
//! A place in a line is a *slot* if many different words are seen there. `user ada logged in` and `user bob logged
//! in` are one kind once enough names have stood between `user` and `logged`. Two words are never enough, so
//! `connection refused` stays apart from `connection accepted`.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::source::{Source, Unit};
use super::trace;
use super::vocabulary::{self, Sense};
use super::words::{Reader, mix};

/// Of a longer unit, the words in the middle are taken as one.
const MAX_WORDS: usize = 1024;
/// Each way to describe a place, as the offsets of two neighbours, and how many words make it a slot. Neighbours on
/// one side say less, but find two ids in a row. The numbers are high because the first word of a message is such a
/// place too, and to take two events for one is the worse mistake.
const PLACES: [([isize; 2], u32); 3] = [([-1, 1], 32), ([-2, -1], 128), ([1, 2], 128)];
const MAX_SLOTS: usize = 1 << 16;
/// A shape that is this many times rarer than the others of its kind is an event of its own.
const SURPRISE: usize = 32;

/// A word's hash, with two flags in its lowest bits.
pub(super) type Word = u32;
/// The word is never a name or an id.
const FIXED: Word = 1;
/// The word stands where values do.
pub(super) const VALUE: Word = 2;

/// All the units of one shape.
#[derive(Clone)]
pub(super) struct Specimen {
    pub(super) shape: u64,
    pub(super) words: Box<[Word]>,
    pub(super) newest: Unit,
    pub(super) shortest: Unit,
    pub(super) count: usize,
    /// The gravest of its words.
    pub(super) sense: Sense,
    pub(super) may_begin_trace: bool,
    pub(super) is_trace: bool,
}

impl Specimen {
    pub(super) fn read(
        reader: Reader,
        shape: u64,
        source: Source<'_>,
        unit: Unit,
        part: Range<usize>,
    ) -> Self {
        let text = source.text(unit);
        let (all, mut words) = (source.all().as_bytes(), Vec::with_capacity(16));
        let mut gravest = vocabulary::sense_of_level(text.as_bytes());
        reader.fold(all, part, (), |(), word| {
            let (hash, at) = (word.hash(0), word.range());
            let is_value = at.start > unit.start && vocabulary::introduces_value(all[at.start - 1]);
            let sense = vocabulary::sense(&all[at]);
            gravest = gravest.max(sense);
            match sense {
                Sense::Noise => {}
                Sense::Plain => words.push((hash as Word) << 2 | if is_value { VALUE } else { 0 }),
                Sense::Trouble | Sense::Error => words.push((hash as Word) << 2 | FIXED),
            }
        });
        if words.len() > MAX_WORDS {
            let middle = MAX_WORDS / 2..words.len() - MAX_WORDS / 2 + 1;
            let as_one = (hash(&words[middle.clone()]) >> 32) as Word | FIXED;
            words.splice(middle, [as_one]);
        }
        let is_text = matches!(source, Source::Lines(_));
        let is_trace = is_text && text.contains('\n');
        let may_begin_trace = is_text && !is_trace && trace::may_begin(text);
        Self {
            shape,
            words: words.into(),
            newest: unit,
            count: 0,
            shortest: unit,
            sense: gravest,
            may_begin_trace,
            is_trace,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, unit: Unit) {
        (self.newest, self.count) = (unit, self.count + 1);
        if unit.len() <= self.shortest.len() {
            self.shortest = unit;
        }
    }
}

fn hash(words: &[Word]) -> u64 {
    words.iter().fold(0, |hash, &word| mix(hash, word.into()))
}

/// The places that have proved to be slots. They stay known when the shapes that showed them are gone.
#[derive(Default)]
pub(super) struct Slots(HashSet<u64>);

impl Slots {
    fn learn<'a>(&mut self, specimens: impl Iterator<Item = &'a Specimen>) {
        let (mut seen, mut variety) = (HashSet::default(), HashMap::<u64, u32>::default());
        for Specimen { words, .. } in specimens {
            for (at, &word) in words.iter().enumerate() {
                for (place, enough) in places(words, at) {
                    if self.0.contains(&place) {
                        break;
                    }
                    if seen.insert(mix(place, word.into())) {
                        let variety = variety.entry(place).or_default();
                        *variety += 1;
                        if *variety == enough && self.0.len() < MAX_SLOTS {
                            self.0.insert(place);
                        }
                    }
                }
            }
        }
    }

    /// The words that stand in no slot.
    fn fixed_words(&self, words: &[Word]) -> Vec<Word> {
        let is_fixed = |&at: &usize| {
            words[at] & FIXED != 0 || !places(words, at).any(|(place, _)| self.0.contains(&place))
        };
        (0..words.len()).filter(is_fixed).map(|at| words[at]).collect()
    }
}

fn places(words: &[Word], at: usize) -> impl Iterator<Item = (u64, u32)> {
    let word = move |offset| words.get(at.wrapping_add_signed(offset)).map_or(0, |&word| u64::from(word));
    PLACES.into_iter().map(move |([a, b], enough)| (mix(mix(a as u64, word(a) << 32), word(b)), enough))
}

pub(super) struct Kind {
    /// The shape that has its newest unit.
    pub(super) specimen: usize,
    pub(super) shortest: Unit,
    /// Its other shapes, newest first.
    pub(super) variants: Vec<usize>,
    pub(super) words: Vec<Word>,
    pub(super) count: usize,
}

pub(super) struct Grouping {
    pub(super) kinds: Vec<Kind>,
    by_words: HashMap<u64, usize>,
    pub(super) by_specimen: Vec<Option<usize>>,
}

impl Grouping {
    pub(super) fn of(specimens: &[Specimen], slots: &mut Slots) -> Self {
        let counted = || specimens.iter().enumerate().filter(|(_, specimen)| specimen.count > 0);
        slots.learn(counted().map(|(_, specimen)| specimen));
        let (mut kinds, mut by_words) = (Vec::<Kind>::new(), HashMap::default());
        for (index, specimen) in counted() {
            let words = slots.fixed_words(&specimen.words);
            let kind = *by_words.entry(hash(&words)).or_insert(kinds.len());
            if kind == kinds.len() {
                kinds.push(Kind {
                    specimen: index,
                    shortest: specimen.shortest,
                    variants: Vec::new(),
                    words,
                    count: 0,
                });
            }
            kinds[kind].variants.push(index);
            kinds[kind].count += specimen.count;
        }
        let surprises: Vec<_> =
            kinds.iter_mut().flat_map(|kind| kind.split_off_surprises(specimens)).collect();
        kinds.extend(surprises);
        let mut by_specimen = vec![None; specimens.len()];
        for (index, kind) in kinds.iter_mut().enumerate() {
            kind.variants.iter().for_each(|&variant| by_specimen[variant] = Some(index));
            kind.choose_specimen(specimens);
        }
        Self { kinds, by_words, by_specimen }
    }

    /// For a shape that is no longer in the table.
    pub(super) fn kind_of(&self, specimen: &Specimen, slots: &Slots) -> Option<usize> {
        self.by_words.get(&hash(&slots.fixed_words(&specimen.words))).copied()
    }
}

impl Kind {
    fn split_off_surprises(&mut self, specimens: &[Specimen]) -> Vec<Self> {
        // Shapes that differ only in times and generated ids have the same words, and are judged together.
        let mut counts = HashMap::<&[Word], usize>::default();
        if self.count >= SURPRISE && self.variants.len() > 1 {
            self.variants
                .iter()
                .for_each(|&it| *counts.entry(&specimens[it].words).or_default() += specimens[it].count);
        }
        let mut sorted: Vec<_> = counts.values().copied().collect();
        sorted.sort_unstable();
        let Some(&usual) = sorted.get(sorted.len() / 2) else { return Vec::new() };
        let surprises =
            self.variants.extract_if(.., |&mut it| counts[&*specimens[it].words] * SURPRISE <= usual);
        let alone = |index: usize| {
            let Specimen { ref words, count, shortest, .. } = specimens[index];
            Self { specimen: index, shortest, variants: vec![index], words: words.to_vec(), count }
        };
        let surprises: Vec<_> = surprises.map(alone).collect();
        self.count -= surprises.iter().map(|kind| kind.count).sum::<usize>();
        surprises
    }

    fn choose_specimen(&mut self, specimens: &[Specimen]) {
        self.variants.sort_by_key(|&it| std::cmp::Reverse(specimens[it].newest.end));
        let shortest = self.variants.iter().map(|&it| specimens[it].shortest).min_by_key(|unit| unit.len());
        (self.specimen, self.shortest) = (self.variants.remove(0), shortest.unwrap_or(self.shortest));
    }
}
