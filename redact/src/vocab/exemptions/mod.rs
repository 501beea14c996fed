//! Values that stand where a secret would, and are none.
//!
//! Each exemption is a row with a name, a test and an example on each side, which the tests run. A row says which
//! [`traits`] a value needs to be worth its test, so a generated password meets few of them.
//! Every test reads a bounded number of bytes.

mod addresses;
mod code;
mod sentences;
mod stand_ins;
mod weak;

use std::ops::Range;

pub(crate) use self::code::is_expression;
pub(crate) use self::stand_ins::is_note;
use super::{Key, Link};
use crate::text::class::{ALNUM, DIGIT};
use crate::text::masks::Masks;
use crate::text::{Peek, find};

/// Only so much of a value is read to exempt it.
const MAX_LEN: usize = 200;

pub(crate) struct Exemption {
    needs: u8,
    test: fn(&Candidate<'_>) -> bool,
    #[cfg(test)]
    pub(crate) example: (&'static str, &'static str, &'static str),
}

/// What can be told of a value at a glance.
mod traits {
    /// It stands under a name, and not in a place that leaves no doubt.
    pub(super) const NAMED: u8 = 1;
    /// It is named, and has no quotes.
    pub(super) const BARE: u8 = 2 | NAMED;
    /// Its first word has no digit.
    pub(super) const NO_DIGIT: u8 = 4;
    /// Its first word has something besides letters and digits.
    pub(super) const PUNCTUATED: u8 = 8;
    pub(super) const DIGIT_FIRST: u8 = 16;
    /// Its name or its link is not enough alone.
    pub(super) const WEAK: u8 = 32 | NAMED;
}

macro_rules! exemptions {
    ($($name:literal, $needs:expr, $test:expr, keeps $keeps:literal, masks $masks:literal;)*) => {
        pub(super) const ROWS: &[super::Exemption] = &[$(super::Exemption {
            needs: $needs,
            test: $test,
            #[cfg(test)]
            example: ($name, $keeps, $masks),
        }),*];
    };
}
use exemptions;

pub(crate) const GROUPS: [&[Exemption]; 5] =
    [weak::ROWS, stand_ins::ROWS, addresses::ROWS, code::ROWS, sentences::ROWS];

/// A value, with what stands around it.
pub(crate) struct Candidate<'a> {
    text: &'a [u8],
    key: &'a Key,
    name: &'a [u8],
    range: Range<usize>,
    /// Its start, if it is long.
    value: &'a [u8],
    /// Its first word.
    word: &'a [u8],
    is_quoted: bool,
}

impl Candidate<'_> {
    fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.as_bytes())
    }

    fn name_ends(&self, end: &str) -> bool {
        self.name.has_before(self.name.len(), end)
    }

    fn word_end(&self) -> usize {
        self.range.start + self.word.len()
    }
}

/// Whether the word at `start` is a flag's operand. The words after it are then other arguments, and say nothing about it.
/// A program's help sets its descriptions further apart.
fn follows_flag(text: &[u8], key: &Key, start: usize) -> bool {
    key.link == Link::Argument
        && text.before(start) == b' '
        && text.at(text.skip_back(start - 1, MAX_LEN, |byte| byte > b' ')) == b'-'
}

/// Whether the value at `range` stays, although `key` names it.
#[inline]
pub(crate) fn applies(text: &[u8], key: &Key, range: Range<usize>, is_quoted: bool, masks: &Masks) -> bool {
    let value = &text[range.clone()];
    if value.is_empty() || masks.is_mask(value) {
        return true;
    }
    // No test can then take long, however long the value is.
    let value = &value[..value.len().min(MAX_LEN + 1)];
    let word = &value[..find::space(value, 0..MAX_LEN)];
    if word.is_empty() && !is_quoted {
        return false;
    }
    let (has_digit, is_punctuated) = (DIGIT.meets(word), !ALNUM.covers(word));
    let is_weak = !key.sensitivity.is_sure() || key.link.is_weak();
    let named = [(true, traits::NAMED), (!is_quoted, traits::BARE), (is_weak, traits::WEAK)];
    let own = [
        (!has_digit, traits::NO_DIGIT),
        (is_punctuated, traits::PUNCTUATED),
        (value[0].is_ascii_digit(), traits::DIGIT_FIRST),
    ];
    let sum =
        |traits: [(bool, u8); 3]| traits.iter().fold(0, |all, &(has, bits)| all | (u8::from(has) * bits));
    let has = sum(own) | if key.link == Link::Place { 0 } else { sum(named) };
    let candidate = Candidate { text, key, name: key.name_in(text), range, value, word, is_quoted };
    GROUPS.iter().any(|rows| rows.iter().any(|row| row.needs & !has == 0 && (row.test)(&candidate)))
}
