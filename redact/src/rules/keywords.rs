//! Finds hundreds of keywords at once, with one table lookup a byte and no branch that depends on it.
//!
//! This is shift-or over pairs of bytes. Each byte of the state stands for a distance from a keyword's
//! end, and each bit in it for a bucket of keywords. A bit that is still clear in the last byte says
//! that the last pairs all fit some keyword of that bucket.

use crate::text::Peek;

/// How many pairs at the end of a keyword are checked.
const PAIRS: usize = 4;
const SLOT_BITS: usize = 12;

pub(super) struct Keywords {
    misfits: Box<[u32; 1 << SLOT_BITS]>,
    /// By the slot of its last pair, each keyword with its rule.
    by_ending: Vec<Vec<(Vec<u8>, u32)>>,
}

/// Six bits of each byte, without the one that tells letter case.
#[inline(always)]
fn code(byte: u8) -> usize {
    usize::from(byte & 31 | byte >> 1 & 32)
}

impl Keywords {
    pub(super) fn new(mut keywords: Vec<(Vec<u8>, u32)>) -> Self {
        // A short keyword accepts anything before it, so it must not share a bucket with long ones.
        keywords.sort_by_key(|(word, _)| (word.len().min(PAIRS + 1), word.last().map(u8::to_ascii_lowercase)));
        let short = keywords.partition_point(|(word, _)| word.len() <= PAIRS);
        let long = (keywords.len() - short).max(1);
        let mut misfits = Box::new([u32::MAX; 1 << SLOT_BITS]);
        let mut by_ending = vec![Vec::new(); 1 << SLOT_BITS];
        for (index, (word, rule)) in keywords.into_iter().enumerate() {
            let bucket = if index < short { word.len().saturating_sub(2) } else { 3 + (index - short) * 5 / long };
            let codes = |back: usize| word.len().checked_sub(back + 1).map_or(0..64, |at| code(word[at])..code(word[at]) + 1);
            for distance in 0..PAIRS {
                for slot in codes(distance + 1).flat_map(|first| codes(distance).map(move |second| first << 6 | second)) {
                    misfits[slot] &= !(1 << ((PAIRS - 1 - distance) * 8 + bucket));
                    if distance == 0 {
                        by_ending[slot].push((word.clone(), rule));
                    }
                }
            }
        }
        Self { misfits, by_ending }
    }

    /// Calls `found` with the position of each keyword's last byte, in order, and its rule.
    pub(super) fn find(&self, text: &[u8], mut found: impl FnMut(usize, u32)) {
        let (mut state, mut slot) = (0u32, 0);
        for (at, &byte) in text.iter().enumerate() {
            slot = (slot << 6 | code(byte)) % (1 << SLOT_BITS);
            state = state << 8 | self.misfits[slot];
            if state < 0xff00_0000 {
                for (word, rule) in &self.by_ending[slot] {
                    let start = (at + 1).checked_sub(word.len());
                    if start.is_some_and(|start| text.rest(start)[..word.len()].eq_ignore_ascii_case(word)) {
                        found(at, *rule);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(128))]
        #[test]
        fn finds_what_trying_each_keyword_at_each_byte_finds(words in vec("[abAé_!]{1,7}", 1..12), text in "[abABé_!\n]{0,80}") {
            let keywords = words.iter().zip(0..).map(|(word, rule)| (word.clone().into_bytes(), rule)).collect();
            let mut found = Vec::new();
            Keywords::new(keywords).find(text.as_bytes(), |at, rule| found.push((at, rule)));
            found.sort();
            let lower = text.to_ascii_lowercase().into_bytes();
            let all = (0..lower.len()).flat_map(|at| (0..words.len() as u32).map(move |rule| (at, rule)));
            let ends = |&(at, rule): &(usize, u32)| lower[..=at].ends_with(words[rule as usize].to_ascii_lowercase().as_bytes());
            prop_assert_eq!(found, all.filter(ends).collect::<Vec<_>>());
        }
    }
}
