//! Known values that change while text is searched. An automaton would have to be built again for each, so their
//! spellings stand in an ordered map, behind a filter on their first eight bytes.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::ops::{Bound, Range};
use std::sync::Arc;

use super::{MAX_LEN, MIN_LEN, base64_spellings, percent_encoded, text_spellings};

const FILTER_BITS: u32 = 17;
/// What the allocator and a collection add to one entry, roughly.
const ENTRY_OVERHEAD: usize = 96;
/// How many spellings that share only a start are tried at one place. Past that, the shared start counts as found.
const MAX_TRIES: usize = 64;

pub(crate) struct Remembered {
    values: HashSet<Arc<[u8]>>,
    pinned: HashSet<Arc<[u8]>>,
    /// The values that may be forgotten, oldest first, each with its cost.
    learned: VecDeque<(Arc<[u8]>, usize)>,
    /// Each spelling, and whether it is base64.
    spellings: BTreeMap<Box<[u8]>, bool>,
    filter: Vec<u64>,
    bytes: usize,
    pinned_bytes: usize,
    max_bytes: usize,
    forgotten: u64,
}

/// The parts of a value that are looked for. A log may put a prefix before each line, so each line is one.
pub(crate) fn parts(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = value.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| (MIN_LEN..=MAX_LEN).contains(&line.len()) && !line.starts_with(b"-----"))
}

fn spellings(value: &[u8]) -> BTreeMap<Box<[u8]>, bool> {
    let mut all = BTreeMap::new();
    if let Ok(text) = std::str::from_utf8(value) {
        all.extend(base64_spellings(text).map(|spelling| (spelling.into_bytes().into(), true)));
        // Most tokens have nothing to escape, and trying each way costs more than all the rest.
        let is_plain = value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(byte));
        let escaped = match is_plain {
            true => [false, true].map(|in_capitals| percent_encoded(text, "", in_capitals)).into(),
            false => text_spellings(text),
        };
        all.extend(escaped.into_iter().map(|spelling| (spelling.into_bytes().into(), false)));
    }
    all.insert(value.into(), false);
    all
}

fn cost(value: &[u8], spellings: &BTreeMap<Box<[u8]>, bool>) -> usize {
    spellings.keys().map(|spelling| spelling.len()).chain([value.len()]).map(|len| len + ENTRY_OVERHEAD).sum()
}

/// A word of the filter, and two bits in it.
#[inline]
fn slot(start: &[u8; MIN_LEN]) -> (usize, u64) {
    let hash = u64::from_le_bytes(*start).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((hash >> (64 - FILTER_BITS)) as usize, 1 << (hash >> 41 & 63) | 1 << (hash >> 35 & 63))
}

impl Remembered {
    pub(crate) fn new(max_bytes: usize) -> Self {
        Self {
            values: HashSet::new(),
            pinned: HashSet::new(),
            learned: VecDeque::new(),
            spellings: BTreeMap::new(),
            filter: vec![0; 1 << FILTER_BITS],
            bytes: 0,
            pinned_bytes: 0,
            max_bytes,
            forgotten: 0,
        }
    }

    pub(crate) fn forgotten(&self) -> u64 {
        self.forgotten
    }

    pub(crate) fn holds(&self, value: &[u8]) -> bool {
        self.values.contains(value) || self.pinned.contains(value)
    }

    pub(crate) fn learn(&mut self, value: &[u8]) {
        if self.holds(value) {
            return;
        }
        let spellings = spellings(value);
        let cost = cost(value, &spellings);
        if self.make_room(cost) {
            let value: Arc<[u8]> = value.into();
            self.values.insert(Arc::clone(&value));
            self.learned.push_back((value, cost));
            self.index(spellings);
        } else {
            self.forgotten += 1;
        }
    }

    /// Adds a value for good. False if there is no room for it.
    pub(crate) fn pin(&mut self, value: &[u8]) -> bool {
        if self.pinned.contains(value) {
            return true;
        }
        let spellings = spellings(value);
        let cost = cost(value, &spellings);
        let fits = self.make_room(cost);
        if fits {
            self.pinned.insert(value.into());
            self.pinned_bytes += cost;
            self.index(spellings);
        }
        fits
    }

    /// Books `cost` more bytes. It forgets many values at once, since the index is then built again.
    fn make_room(&mut self, cost: usize) -> bool {
        let Some(spare) = self.max_bytes.checked_sub(self.pinned_bytes + cost) else { return false };
        if self.bytes + cost > self.max_bytes {
            while self.bytes - self.pinned_bytes > spare / 2
                && let Some((oldest, cost)) = self.learned.pop_front()
            {
                self.values.remove(&oldest);
                (self.bytes, self.forgotten) = (self.bytes - cost, self.forgotten + 1);
            }
            self.spellings.clear();
            self.filter.fill(0);
            for value in self.values.iter().chain(&self.pinned).cloned().collect::<Vec<_>>() {
                self.index(spellings(&value));
            }
        }
        self.bytes += cost;
        true
    }

    fn index(&mut self, spellings: BTreeMap<Box<[u8]>, bool>) {
        for (spelling, is_base64) in spellings {
            let Some((word, bits)) = spelling.first_chunk().map(slot) else { continue };
            self.filter[word] |= bits;
            // One value's base64 may be another value. The order in which they came must not matter.
            *self.spellings.entry(spelling).or_default() |= is_base64;
        }
    }

    /// The first spelling from `from` on, the longest at that place, and whether it is base64.
    pub(super) fn next(&self, text: &[u8], from: usize) -> Option<(Range<usize>, bool)> {
        let may_start = |start: &[u8; MIN_LEN]| {
            let (word, bits) = slot(start);
            self.filter[word] & bits == bits
        };
        let starts = text.get(from..).filter(|_| !self.spellings.is_empty())?.array_windows();
        (from..).zip(starts).filter(|(_, start)| may_start(start)).find_map(|(at, _)| {
            self.longest_start_of(&text[at..]).map(|(len, is_base64)| (at..at + len, is_base64))
        })
    }

    /// The spelling that sorts just before a text is a start of it, or shows how long one can be at most.
    fn longest_start_of(&self, mut text: &[u8]) -> Option<(usize, bool)> {
        for _ in 0..MAX_TRIES {
            let before = (Bound::Unbounded, Bound::Included(text));
            let (spelling, &is_base64) = self.spellings.range::<[u8], _>(before).next_back()?;
            if text.starts_with(spelling) {
                return Some((spelling.len(), is_base64));
            }
            text = &text[..shared_len(spelling, text)];
            if text.len() < MIN_LEN {
                return None;
            }
        }
        Some((text.len(), false))
    }
}

fn shared_len(a: &[u8], b: &[u8]) -> usize {
    let whole = a.chunks_exact(64).zip(b.chunks_exact(64)).take_while(|(a, b)| a == b).count() * 64;
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}
