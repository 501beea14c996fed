//! Rules out most brackets by the bytes after them. Logs are full of `[INFO]`, `[1234]` and `<nil>`.
//!
//! Each pattern has a bit, and a table for each position says which patterns allow which byte there. A bracket is
//! worth a closer look only if some bit survives all the tables.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use crate::control;
use crate::spelling::Spelling;

const MARKER: u64 = 1;
/// The tokens that are known by a `|`, whose names can be anything.
const BARRED: u64 = 2;
const FIRST_LISTED_BIT: usize = 2;
const WIDTH: usize = 4;
const BLOCK: usize = 64;

/// What a bracket may be the start of.
#[derive(Clone, Copy)]
pub(crate) struct Candidates(u64);

impl Candidates {
    pub(crate) const ANY: Self = Self(u64::MAX);

    fn is_empty(self) -> bool {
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

    /// Visits each `[` and `<` that may begin something, and says whether the text is all ASCII.
    pub(crate) fn scan(&self, text: &[u8], mut visit: impl FnMut(usize, Candidates)) -> bool {
        let (mut is_ascii, mut may_have_bar) = (true, None);
        let mut look_closer = |at: usize, mut candidates: Candidates| {
            if candidates.0 & BARRED != 0
                && !*may_have_bar
                    .get_or_insert_with(|| !text.is_ascii() || memchr::memchr(b'|', text).is_some())
            {
                candidates.0 &= !BARRED;
            }
            if !candidates.is_empty() {
                visit(at, candidates);
            }
        };
        let (blocks, rest) = text.as_chunks::<BLOCK>();
        fearless_simd::dispatch!(Level::new(), simd => for (index, block) in blocks.iter().enumerate() {
            let (mut brackets, high_bits) = classify(simd, block);
            is_ascii &= high_bits == 0;
            while brackets != 0 {
                let at = index * BLOCK + brackets.trailing_zeros() as usize;
                let candidates = self.narrow(&text[at..]);
                if !candidates.is_empty() {
                    look_closer(at, candidates);
                }
                brackets &= brackets - 1;
            }
        });
        for at in memchr::memchr2_iter(b'[', b'<', rest).map(|at| blocks.len() * BLOCK + at) {
            look_closer(at, self.narrow(&text[at..]));
        }
        is_ascii && rest.is_ascii()
    }

    /// What `text` may begin with.
    #[inline(always)]
    fn narrow(&self, text: &[u8]) -> Candidates {
        let Some(start) = text.first_chunk::<WIDTH>() else { return Candidates::ANY };
        let (mut allowed, mut is_unusual) = (u64::MAX, false);
        for (table, &byte) in self.0.iter().zip(start) {
            allowed &= table[usize::from(byte)];
            is_unusual |= !byte.is_ascii() | (byte == b'\\');
        }
        if is_unusual { Candidates::ANY } else { Candidates(allowed) }
    }
}

/// One bit for each bracket in a block, and one for each byte that is not ASCII.
#[inline(always)]
fn classify<S: Simd>(simd: S, block: &[u8; BLOCK]) -> (u64, u64) {
    let (mut brackets, mut high_bits) = (0, 0);
    for part in 0..BLOCK / S::u8s::LEN {
        let at = part * S::u8s::LEN;
        let bytes = S::u8s::from_slice(simd, &block[at..at + S::u8s::LEN]);
        brackets |= (bytes.simd_eq(b'[') | bytes.simd_eq(b'<')).to_bitmask() << at;
        high_bits |= bytes.bitcast::<S::i8s>().simd_lt(0).to_bitmask() << at;
    }
    (brackets, high_bits)
}
