//! Personal data, which is masked only on request.

mod address;
mod card;
mod email;
mod iban;
mod phone;
mod ssn;
mod vector;

use std::ops::Range;

use crate::detect::Search;
use crate::rules::RuleId;
use crate::text::Peek;
use crate::text::class::WORD;
use crate::text::escapes::trim_escape;

/// A kind of personal data that a [`Redactor`](crate::Redactor) can be asked to mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Pii {
    /// An email address.
    Email,
    /// An IPv4 address.
    Ipv4,
    /// An IPv6 address.
    Ipv6,
    /// A phone number: international with `+`, or North American with separators.
    Phone,
    /// A payment card number with a known issuer prefix and a valid Luhn digit.
    PaymentCard,
    /// An IBAN of its country's length, with valid check digits.
    Iban,
    /// A US Social Security number, written with dashes or spaces.
    UsSsn,
}

const COUNT: usize = 7;

impl Pii {
    /// Every kind.
    pub const ALL: &'static [Self] =
        &[Self::Email, Self::Ipv4, Self::Ipv6, Self::Phone, Self::PaymentCard, Self::Iban, Self::UsSsn];

    /// The rule id that its findings carry, such as `payment-card`.
    pub fn id(self) -> &'static str {
        ["email", "ipv4", "ipv6", "phone", "payment-card", "iban", "us-ssn"][self as usize]
    }

    /// What is of this kind at `at`. Each verifier says which of its bytes `at` is.
    #[inline]
    fn verify(self, text: &[u8], at: usize) -> Option<Range<usize>> {
        match self {
            Self::Email => email::around(text, at),
            Self::Ipv4 => address::v4(text, at),
            Self::Ipv6 => address::v6(text, at),
            Self::Phone => phone::at(text, at),
            Self::PaymentCard => card::at(text, at),
            Self::Iban => iban::at(text, at),
            Self::UsSsn => ssn::at(text, at),
        }
    }
}

/// The kinds that are on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Kinds([bool; COUNT]);

impl Kinds {
    pub(crate) fn insert(&mut self, kind: Pii) {
        self.0[kind as usize] = true;
    }

    pub(crate) fn has(self, kind: Pii) -> bool {
        self.0[kind as usize]
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Pii> {
        Pii::ALL.iter().copied().filter(move |&kind| self.0[kind as usize])
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == [false; COUNT]
    }
}

pub(crate) fn find(search: &mut Search<'_>) {
    fearless_simd::dispatch!(search.engine.scanner.level, simd => vector::scan(simd, search));
}

#[inline(never)]
pub(crate) fn check(search: &mut Search<'_>, kind: Pii, at: usize) {
    if let Some(range) = kind.verify(search.text, at) {
        search.mask(range, RuleId::Pii(kind));
    } else if kind == Pii::UsSsn && layout_end(search.text, at, ssn::SPACED).is_some() {
        // The columns beside it may go under a mask.
        search.doubt(at);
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
