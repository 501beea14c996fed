//! Words: splitting names into them, and looking them up.

use std::ops::Range;

use super::Peek;

const SLOTS: usize = 1024;

/// A fixed set of lower-case words, written as one string and hashed at compile time.
pub(crate) struct WordSet {
    list: &'static [u8],
    /// Offset and length in `list`. A length of zero marks a free slot.
    slots: [(u16, u8); SLOTS],
}

impl WordSet {
    pub(crate) const fn new(list: &'static str) -> Self {
        let (list, mut slots, mut start) = (list.as_bytes(), [(0, 0); SLOTS], 0);
        while start < list.len() {
            let mut end = start;
            while end < list.len() && list[end] > b' ' {
                end += 1;
            }
            if end > start {
                let mut slot = slot_of(list.split_at(end).0.split_at(start).1);
                while slots[slot].1 != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                slots[slot] = (start as u16, (end - start) as u8);
            }
            start = end + 1;
        }
        Self { list, slots }
    }

    /// Ignores letter case.
    #[inline]
    pub(crate) fn has(&self, word: &[u8]) -> bool {
        if word.is_empty() {
            return false;
        }
        let mut slot = slot_of(word);
        loop {
            let (start, len) = (usize::from(self.slots[slot].0), usize::from(self.slots[slot].1));
            if len == 0 || is_same_word(&self.list[start..start + len], word) {
                return len != 0;
            }
            slot = (slot + 1) % SLOTS;
        }
    }
}

/// Ignores the bit that tells ASCII letter case. Most words are compared in two overlapping loads.
#[inline]
pub(crate) fn is_same_word(own: &[u8], word: &[u8]) -> bool {
    fn has_same_ends<const N: usize>(own: &[u8], word: &[u8]) -> bool {
        let folded = |chunk: Option<&[u8; N]>| {
            let mut bytes = [0; 8];
            bytes[..N].copy_from_slice(chunk.unwrap_or(&[0; N]));
            u64::from_ne_bytes(bytes) | u64::from_ne_bytes([0x20; 8])
        };
        folded(own.first_chunk()) == folded(word.first_chunk())
            && folded(own.last_chunk()) == folded(word.last_chunk())
    }
    own.len() == word.len()
        && match word.len() {
            0 => true,
            2..4 => has_same_ends::<2>(own, word),
            4..8 => has_same_ends::<4>(own, word),
            8..=16 => has_same_ends::<8>(own, word),
            _ => own.eq_ignore_ascii_case(word),
        }
}

#[inline]
const fn slot_of(word: &[u8]) -> usize {
    let sample = [word[0], word[word.len() / 2], word[word.len() - 1], word.len() as u8];
    ((u32::from_le_bytes(sample) | 0x0020_2020).wrapping_mul(0x9e37_79b1) >> 22) as usize
}

/// A table from a word, or from a word and the one before it, to what it means. It ignores ASCII letter case.
pub(crate) struct WordMap<T> {
    /// For each slot, one more than the index of its entry, or zero.
    slots: Box<[u16; 4 * SLOTS]>,
    entries: Vec<([&'static [u8]; 2], T)>,
}

impl<T> Default for WordMap<T> {
    fn default() -> Self {
        Self { slots: Box::new([0; _]), entries: Vec::new() }
    }
}

impl<T: Default> WordMap<T> {
    /// `before` is empty for a word alone.
    #[inline]
    pub(crate) fn get(&self, before: &[u8], word: &[u8]) -> Option<&T> {
        let slot = (!word.is_empty()).then(|| self.slot(before, word))?;
        self.entries.get(usize::from(self.slots[slot]).checked_sub(1)?).map(|(_, meaning)| meaning)
    }

    pub(crate) fn entry(&mut self, before: &'static [u8], word: &'static [u8]) -> &mut T {
        let slot = self.slot(before, word);
        if self.slots[slot] == 0 {
            debug_assert!(self.entries.len() < self.slots.len() / 2, "a table this full is slow");
            self.entries.push(([before, word], T::default()));
            self.slots[slot] = self.entries.len() as u16;
        }
        &mut self.entries[usize::from(self.slots[slot]) - 1].1
    }

    #[inline]
    fn slot(&self, before: &[u8], word: &[u8]) -> usize {
        let mut slot = 4 * slot_of(word) + if before.is_empty() { 0 } else { 3 * slot_of(before) };
        loop {
            slot %= self.slots.len();
            let Some(index) = usize::from(self.slots[slot]).checked_sub(1) else { return slot };
            let [first, second] = self.entries[index].0;
            if is_same_word(second, word) && is_same_word(first, before) {
                return slot;
            }
            slot += 1;
        }
    }
}

fn is_small(byte: u8) -> bool {
    byte.is_ascii_lowercase() || !byte.is_ascii()
}

/// The last word of a name in any spelling: `APIKey2`, `api-key` and `API_KEY` all end in "key".
#[inline]
pub(crate) fn last_word(name: &[u8]) -> Option<Range<usize>> {
    let end = name.iter().rposition(|&byte| is_small(byte) || byte.is_ascii_uppercase())? + 1;
    let small = name.skip_back(end, end, is_small);
    let capitals = if small == end { end } else { 1 };
    Some(name.skip_back(small, capitals, |byte| byte.is_ascii_uppercase())..end)
}

/// The words of a name, from the last to the first.
pub(crate) fn words_backwards(mut name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let word = last_word(name)?;
        let (before, from_word) = name.split_at(word.start);
        name = before;
        Some(&from_word[..word.len()])
    })
}

/// Whether the letters of `name` end with those of `end`, in any spelling, and there at the start of a word.
pub(crate) fn ends_with_words(name: &[u8], end: &[u8]) -> bool {
    let is_significant = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let mut letters = name.iter().enumerate().rev().filter(|(_, byte)| is_significant(byte));
    let mut start = name.len();
    for wanted in end.iter().rev().filter(|byte| is_significant(byte)) {
        match letters.next() {
            Some((at, byte)) if byte.eq_ignore_ascii_case(wanted) => start = at,
            _ => return false,
        }
    }
    let is_capital = |at: usize| name.at(at).is_ascii_uppercase();
    let is_inside_capitals =
        is_capital(start.wrapping_sub(1)) && (is_capital(start + 1) || start + 1 == name.len());
    !name.before(start).is_ascii_alphabetic() || is_capital(start) && !is_inside_capitals
}

/// One word in lower case, or with a capital first.
pub(crate) fn is_plain_word(text: &[u8]) -> bool {
    text.split_first().is_some_and(|(first, rest)| {
        first.is_ascii_alphabetic() && rest.len() < 16 && rest.iter().all(u8::is_ascii_lowercase)
    })
}
