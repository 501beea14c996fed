//! Personal data, which is masked only on request.

mod address;
mod card;
mod email;
mod iban;
mod phone;
mod ssn;
mod vector;

use std::ops::Range;

use fearless_simd::Level;

use super::Claims;
use crate::text::Peek;
use crate::text::class::WORD;
use crate::text::escapes::trim_escape;
use crate::vocab::rule::{Pii, RuleId};

const COUNT: usize = 7;

/// What is of this kind at `at`. Each verifier says which of its bytes `at` is.
#[inline]
fn verify(kind: Pii, text: &[u8], at: usize) -> Option<Range<usize>> {
    match kind {
        Pii::Email => email::around(text, at),
        Pii::Ipv4 => address::v4(text, at),
        Pii::Ipv6 => address::v6(text, at),
        Pii::Phone => phone::at(text, at),
        Pii::PaymentCard => card::at(text, at),
        Pii::Iban => iban::at(text, at),
        Pii::UsSsn => ssn::at(text, at),
    }
}

/// The kinds that are on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Kinds([bool; COUNT]);

impl Kinds {
    pub(crate) fn insert(&mut self, kind: Pii) {
        self.0[kind as usize] = true;
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Pii> {
        Pii::ALL.iter().copied().filter(move |&kind| self.0[kind as usize])
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == [false; COUNT]
    }
}

pub(crate) fn find(kinds: Kinds, level: Level, text: &[u8], out: &mut dyn Claims) {
    fearless_simd::dispatch!(level, simd => vector::scan(simd, kinds, text, out));
}

#[inline(never)]
pub(crate) fn check(kind: Pii, text: &[u8], at: usize, out: &mut dyn Claims) {
    if let Some(range) = verify(kind, text, at) {
        out.secret(range, RuleId::Pii(kind));
    }
}

fn starts_word(text: &[u8], start: usize) -> bool {
    !WORD.has(text.before(start))
        || trim_escape(text, text.skip_back(start, 6, |byte| WORD.has(byte))) == start
}

/// Whether a number stands by itself, and is not a part of an id, a decimal or a longer number.
fn is_whole_number(text: &[u8], range: &Range<usize>) -> bool {
    let joins = |near: u8, far: u8| matches!(near, b'.' | b'-') && WORD.has(far);
    starts_word(text, range.start)
        && !WORD.has(text.at(range.end))
        && !joins(text.before(range.start), text.before(range.start.saturating_sub(1)))
        && !joins(text.at(range.end), text.at(range.end + 1))
}

/// The end of `layout` at `at`. In it, `d` is any digit.
fn layout_end(text: &[u8], at: usize, layout: &str) -> Option<usize> {
    let fits = |(offset, wanted): (usize, u8)| match wanted {
        b'd' => text.at(at + offset).is_ascii_digit(),
        wanted => text.at(at + offset) == wanted,
    };
    layout.bytes().enumerate().all(fits).then_some(at + layout.len())
}
