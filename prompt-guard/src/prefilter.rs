//! Rules out most brackets by the bytes after them. Logs are full of `[INFO]`, `[1234]` and `<nil>`.
//!
//! Each pattern has a bit, and a table for each position says which patterns allow which byte there. A bracket is
//! worth a closer look only if some bit survives all the tables.

use crate::control;
use crate::spelling::Spelling;

const MARKER: u64 = 1;
/// The tokens that are known by a `|`, whose names can be anything.
const BARRED: u64 = 2;
const FIRST_LISTED_BIT: usize = 2;
const WIDTH: usize = 4;

/// What a bracket may be the start of.
#[derive(Clone, Copy)]
pub(crate) struct Candidates(u64);

impl Candidates {
    pub(crate) const ANY: Self = Self(u64::MAX);

    /// What can occur in `text` at all.
    pub(crate) fn within(text: &[u8], is_ascii: bool) -> Self {
        if is_ascii && memchr::memchr(b'|', text).is_none() { Self(!BARRED) } else { Self::ANY }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn has_marker(self) -> bool {
        self.0 & MARKER != 0
    }

    pub(crate) fn has_token(self) -> bool {
        self.0 & !MARKER != 0
    }
}

pub(crate) struct Prefilter(Box<[[u64; 256]; WIDTH]>);

impl Prefilter {
    pub(crate) fn new(spellings: &[Spelling]) -> Self {
        let mut tables = Box::new([[0; 256]; WIDTH]);
        // Patterns may share a bit, which only lets more through.
        for (beginning, bit) in control::beginnings().zip((FIRST_LISTED_BIT..u64::BITS as usize).cycle()) {
            for (position, table) in tables.iter_mut().enumerate() {
                match beginning.as_bytes().get(position) {
                    Some(&byte) => table[usize::from(byte)] |= 1 << bit,
                    None => table.iter_mut().for_each(|patterns| *patterns |= 1 << bit),
                }
            }
        }
        tables[0][usize::from(b'<')] |= BARRED;
        tables[1..].as_flattened_mut().iter_mut().for_each(|patterns| *patterns |= BARRED);
        for spelling in spellings {
            for (table, allowed) in tables.iter_mut().zip(spelling.ascii_by_position()) {
                table
                    .iter_mut()
                    .zip(allowed)
                    .filter(|&(_, allowed)| allowed)
                    .for_each(|(bits, _)| *bits |= MARKER);
            }
        }
        Self(tables)
    }

    /// Those of `possible` that `text` may begin with.
    pub(crate) fn narrow(&self, possible: Candidates, text: &[u8]) -> Candidates {
        let is_plain = |start: &&[u8; WIDTH]| start.iter().all(|&byte| byte.is_ascii() && byte != b'\\');
        let Some(start) = text.first_chunk().filter(is_plain) else {
            return possible;
        };
        Candidates(
            self.0.iter().zip(start).fold(possible.0, |bits, (table, &byte)| bits & table[usize::from(byte)]),
        )
    }
}
