//! Payment card numbers.

use std::ops::{Range, RangeInclusive};

use super::{is_whole_number, layout_end};
use crate::text::Peek;

/// The first four digits, and the lengths that go with them.
const ISSUERS: &[(RangeInclusive<u32>, &[usize])] = &[
    (4000..=4999, &[13, 16, 19]), // Visa
    (5100..=5599, &[16]),         // Mastercard
    (2221..=2720, &[16]),         // Mastercard
    (3400..=3499, &[15]),         // American Express
    (3700..=3799, &[15]),         // American Express
    (3000..=3059, &[14, 16]),     // Diners Club
    (3600..=3699, &[14, 16]),     // Diners Club
    (3800..=3999, &[14, 16]),     // Diners Club
    (3528..=3589, &[16, 19]),     // JCB
    (6011..=6011, &[16, 19]),     // Discover
    (6440..=6599, &[16, 19]),     // Discover
    (6200..=6299, &[16, 19]),     // UnionPay
    (2200..=2204, &[16]),         // Mir
];

const GROUPED: [&str; 8] = [
    "dddd dddd dddd dddd ddd",
    "dddd-dddd-dddd-dddd-ddd",
    "dddd dddd dddd dddd",
    "dddd-dddd-dddd-dddd",
    "dddd dddddd ddddd",
    "dddd-dddddd-ddddd",
    "dddd dddddd dddd",
    "dddd-dddddd-dddd",
];

/// The number that starts at `start`.
pub(super) fn at(text: &[u8], start: usize) -> Option<Range<usize>> {
    let lead = text.before(start);
    if !matches!(text.at(start), b'2'..=b'6') || lead.is_ascii_digit() || matches!(lead, b'_' | b'-') {
        return None;
    }
    let is_card = |range: &Range<usize>| is_whole_number(text, range) && is_valid(&text[range.clone()]);
    match text.skip_at_most(start, 20, |byte| byte.is_ascii_digit()) - start {
        4 => GROUPED.iter().filter_map(|layout| Some(start..layout_end(text, start, layout)?)).find(is_card),
        len @ 13..=19 => Some(start..start + len).filter(is_card),
        _ => None,
    }
}

fn is_valid(number: &[u8]) -> bool {
    let digits = || number.iter().filter(|byte| byte.is_ascii_digit()).map(|digit| u32::from(digit - b'0'));
    let (prefix, len) = (digits().take(4).fold(0, |sum, digit| sum * 10 + digit), digits().count());
    let luhn = |(place, digit): (usize, u32)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit };
    ISSUERS.iter().any(|(prefixes, lengths)| prefixes.contains(&prefix) && lengths.contains(&len))
        && digits().rev().enumerate().map(luhn).sum::<u32>() % 10 == 0
}
