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
            if len == 0 || self.list[start..start + len].eq_ignore_ascii_case(word) {
                return len != 0;
            }
            slot = (slot + 1) % SLOTS;
        }
    }
}

#[inline]
const fn slot_of(word: &[u8]) -> usize {
    let sample = [word[0], word[word.len() / 2], word[word.len() - 1], word.len() as u8];
    ((u32::from_le_bytes(sample) | 0x0020_2020).wrapping_mul(0x9e37_79b1) >> 22) as usize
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

/// One word in lower case, or with a capital first.
pub(crate) fn is_plain_word(text: &[u8]) -> bool {
    text.split_first().is_some_and(|(first, rest)| {
        first.is_ascii_alphabetic() && rest.len() < 16 && rest.iter().all(u8::is_ascii_lowercase)
    })
}
