//! Recognises one marker in any spelling.

use crate::reading::{self, Reading};

/// The folded stem of a marker, such as `[/evidence`, as a bit-parallel automaton. Bit `n` of a state set means
/// that `n` characters have been matched.
pub(crate) struct Spelling {
    stem: Vec<char>,
    ascii_positions: [u64; 128],
    ends_in_word: bool,
}

impl Spelling {
    const START: u64 = 1;

    /// `None` if the stem folds to nothing, or to more than a state set holds.
    pub(crate) fn new(text: &str) -> Option<Self> {
        let mut stem = Vec::new();
        text.chars().for_each(|c| Reading::Lowercased.fold(c, &mut |folded| stem.push(folded)));
        // `--- END` reads like `----- END`, so one of a run is enough.
        stem.dedup_by(|a, b| a == b && a.is_ascii_punctuation());
        if !(1..u64::BITS as usize).contains(&stem.len()) {
            return None;
        }
        let ascii_positions = std::array::from_fn(|byte| positions(&stem, char::from(byte as u8)));
        Some(Self { stem, ascii_positions, ends_in_word: text.ends_with(char::is_alphanumeric) })
    }

    /// For each position in turn, the ASCII bytes that a spelling, or the text after a short one, can have there.
    /// It does not cover what follows a backslash.
    pub(crate) fn ascii_by_position(&self) -> impl Iterator<Item = [bool; 128]> {
        let mut states = Self::START;
        std::iter::repeat_with(move || {
            let before = std::mem::take(&mut states);
            std::array::from_fn(|byte| {
                let after = self.read(before, char::from(byte as u8)) & !Self::START;
                states |= after;
                after != 0
            })
        })
    }

    pub(crate) fn can_begin_with(&self, c: char) -> bool {
        // Spares most of the world's text the cost of folding.
        let letter_for_bracket = matches!(self.stem[0], '[' | '<') && c.is_alphabetic();
        if letter_for_bracket && reading::missing_from_skeletons(c).is_none() {
            return false;
        }
        self.read(Self::START, c) > Self::START
    }

    /// The length of the spelling that `text` begins with.
    pub(crate) fn match_len(&self, text: &str) -> Option<usize> {
        let mut states = Self::START;
        let mut after_backslash = false;
        for (at, c) in text.char_indices() {
            let before = states;
            states = self.read(before, c) & !Self::START;
            // Inside JSON, white space is written `\n`, `\r` or `\t`.
            if after_backslash && matches!(c, 'n' | 'r' | 't') && c != self.stem[0] {
                states |= before;
            }
            if states & self.matched() != 0 {
                let end = at + c.len_utf8();
                if !(self.ends_in_word && continues_word(&text[end..])) {
                    return Some(end);
                }
                states &= !self.matched();
            }
            if states == 0 {
                break;
            }
            after_backslash = c == '\\';
        }
        None
    }

    fn matched(&self) -> u64 {
        1 << self.stem.len()
    }

    #[inline]
    fn read(&self, states: u64, c: char) -> u64 {
        if !c.is_ascii() {
            return self.read_every_way(states, c);
        }
        let mut next = states;
        reading::fold_ascii(c, &mut |folded| next = self.step(next, folded));
        next
    }

    fn read_every_way(&self, states: u64, c: char) -> u64 {
        if reading::is_blank(c) {
            return states;
        }
        Reading::ALL.into_iter().fold(0, |all, reading| {
            let mut next = states;
            reading.fold(c, &mut |folded| next = self.step(next, folded));
            all | next
        })
    }

    fn step(&self, states: u64, c: char) -> u64 {
        let expected =
            self.ascii_positions.get(c as usize).copied().unwrap_or_else(|| positions(&self.stem, c));
        // Stray slashes are passed over. The stem's first character never is, so that attempts cannot pile up on
        // one stretch of text, and the scan stays linear.
        let is_stray = matches!(c, '/' | '\\') && c != self.stem[0];
        ((states & expected) << 1) | if is_stray { states } else { states & self.matched() }
    }
}

fn positions(stem: &[char], c: char) -> u64 {
    stem.iter().rev().fold(0, |bits, &expected| (bits << 1) | u64::from(expected == c))
}

/// `[evidenced]` and `[evidence-store]` are other words.
fn continues_word(rest: &str) -> bool {
    rest.strip_prefix(['-', '_']).unwrap_or(rest).starts_with(|c: char| c.is_ascii_alphanumeric())
}
