//! How aliases are spelled, and where text reads as one. Hiding and restoring share this one reader.

use std::fmt;
use std::num::NonZeroU16;
use std::ops::Range;

const EMAIL_DOMAIN: &str = "@example.invalid";
/// How far back an escape is looked for.
pub(super) const LOOK_BEHIND: usize = 32;
/// More than the longest alias and the bytes after it that decide whether it is one.
pub(super) const LOOK_AHEAD: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sort {
    Email,
    Ipv4,
    Ipv6,
    Host,
    Name,
}

impl Sort {
    pub(super) const ALL: [Self; 5] = [Self::Email, Self::Ipv4, Self::Ipv6, Self::Host, Self::Name];

    /// The two ranges of addresses are reserved, so acting on an alias by mistake reaches nothing.
    fn prefix(self) -> &'static str {
        ["user-", "240.0.", "2001:db8::", "host-", "name-"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Alias {
    pub(super) sort: Sort,
    pub(super) number: NonZeroU16,
}

impl fmt::Display for Alias {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, number) = (self.sort.prefix(), self.number.get());
        match self.sort {
            Sort::Email => write!(f, "{prefix}{number}{EMAIL_DOMAIN}"),
            Sort::Ipv4 => write!(f, "{prefix}{}.{}", number >> 8, number & 0xff),
            Sort::Ipv6 => write!(f, "{prefix}{number:x}"),
            Sort::Host | Sort::Name => write!(f, "{prefix}{number}"),
        }
    }
}

impl Alias {
    /// The alias that begins at `start`, and its end.
    pub(super) fn at(text: &[u8], start: usize) -> Option<(Self, usize)> {
        let (sort, rest) =
            Sort::ALL.into_iter().find_map(|sort| Some((sort, after(&text[start..], sort.prefix())?)))?;
        let (number, rest) = match sort {
            Sort::Email => {
                number(rest, 10).and_then(|(number, rest)| Some((number, after(rest, EMAIL_DOMAIN)?)))?
            }
            Sort::Ipv4 => {
                let (high, rest) = number(rest, 10)?;
                let (low, rest) = number(after(rest, ".")?, 10)?;
                (u16::from_be_bytes([high.try_into().ok()?, low.try_into().ok()?]), rest)
            }
            Sort::Ipv6 => number(rest, 16)?,
            Sort::Host | Sort::Name => number(rest, 10)?,
        };
        let goes_on = match rest {
            [b'.', next, ..] => next.is_ascii_digit(),
            [b':', next, ..] if sort == Sort::Ipv6 => next.is_ascii_hexdigit(),
            // Else `host-` before an IPv6 alias would read as `host-2001`.
            _ => after(rest, ":db8:").is_some() || rest.first().is_some_and(u8::is_ascii_alphanumeric),
        };
        let alias = Self { sort, number: NonZeroU16::new(number)? };
        (!goes_on && begins_word(&text[..start])).then_some((alias, text.len() - rest.len()))
    }

    /// Every alias that begins at `from` or later, in order.
    pub(super) fn all(text: &[u8], mut from: usize) -> impl Iterator<Item = (Self, Range<usize>)> {
        std::iter::from_fn(move || {
            let may_begin = |&at: &usize| matches!(text[at] | 0x20, b'u' | b'h' | b'n' | b'2');
            let mut starts = (from..text.len()).filter(may_begin);
            let (alias, range) =
                starts.find_map(|at| Self::at(text, at).map(|(alias, end)| (alias, at..end)))?;
            from = range.end;
            Some((alias, range))
        })
    }
}

fn after<'a>(text: &'a [u8], start: &str) -> Option<&'a [u8]> {
    let (head, rest) = text.split_at_checked(start.len())?;
    head.eq_ignore_ascii_case(start.as_bytes()).then_some(rest)
}

/// A number with no leading zero.
fn number(text: &[u8], radix: u32) -> Option<(u16, &[u8])> {
    let (digits, rest) =
        text.split_at(text.iter().take(6).take_while(|&&it| char::from(it).is_digit(radix)).count());
    let number = u16::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?;
    (digits.len() == 1 || digits[0] != b'0').then_some((number, rest))
}

/// Whether a word can begin after this text. The letter or digit that ends an escape is no part of a word.
pub(super) fn begins_word(before: &[u8]) -> bool {
    match &before[before.len().saturating_sub(LOOK_BEHIND)..] {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', b'0', b'0', _, _] => true,
        [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
        [colour @ .., b'm' | b'K'] => {
            let numbers = colour.iter().rev().take_while(|it| matches!(it, b'0'..=b'9' | b';')).count();
            colour[..colour.len() - numbers].ends_with(b"\x1b[")
        }
        near => !near.last().is_some_and(u8::is_ascii_alphanumeric),
    }
}
