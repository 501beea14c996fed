//! IP addresses.

use std::net::Ipv6Addr;
use std::ops::Range;

use super::starts_word;
use crate::text::Peek;
use crate::text::class::{ALNUM, DIGIT, HEX, WORD};
use crate::text::words::WordSet;

/// In a user agent, their versions have four parts.
static BROWSERS: WordSet =
    WordSet::new("chrome chromium headlesschrome crios edg edge edga opr yabrowser version");

/// The end of a number from 0 to 255.
#[inline]
fn octet_end(text: &[u8], start: usize) -> Option<usize> {
    let digit = |offset: usize| u32::from(text.at(start + offset).wrapping_sub(b'0'));
    let (a, b, c) = (digit(0), digit(1), digit(2));
    let len = 1 + usize::from(b < 10) + usize::from((b < 10) & (c < 10));
    ((a < 10) & ((len < 3) | (a * 100 + b * 10 + c <= 255))).then_some(start + len)
}

/// The address whose first octet has its last digit at `at`.
#[inline]
pub(super) fn v4(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = text.skip_back(at + 1, 3, |byte| byte.is_ascii_digit());
    let mut end = octet_end(text, start).filter(|&end| end == at + 1)?;
    for _ in 0..3 {
        end = octet_end(text, end + 1).filter(|_| text.at(end) == b'.')?;
    }
    // A version such as 1.2.3.4.5 or v1.2.3.4 is no address.
    let has_fifth = text.at(end) == b'.' && text.at(end + 1).is_ascii_digit();
    let goes_on = ALNUM.has(text.at(end)) || has_fifth && !is_in_packet_line(text, start..end);
    let lead = text.before(start);
    let is_inside = lead == b'.' && text.before(start - 1).is_ascii_digit()
        || ALNUM.has(lead) && !starts_word(text, start);
    let is_browser = lead == b'/'
        && BROWSERS.has(&text[text.skip_back(start - 1, 16, |byte| byte.is_ascii_alphabetic())..start - 1]);
    // These name no machine, and say how a service listens.
    let is_local = text.has(start, "127.") || text[start..end] == *b"0.0.0.0";
    (!goes_on && !is_inside && !is_browser && !is_local).then_some(start..end)
}

/// `tcpdump` writes a port after a dot, as in `10.0.0.7.5432 > 10.0.0.9.51234:`.
fn is_in_packet_line(text: &[u8], address: Range<usize>) -> bool {
    text.has_before(address.start, " > ") || text.has(DIGIT.end_within(text, address.end + 1, 5), " > ")
}

/// The address with its `::` at `at`, or with no `::` and its first colon there.
pub(super) fn v6(text: &[u8], at: usize) -> Option<Range<usize>> {
    const MAX_LEN: usize = 45;
    if text.at(at) != b':' {
        return None;
    }
    let is_short = text.at(at + 1) == b':';
    let mut start = text.skip_back(at, MAX_LEN, |byte| HEX.has(byte) || is_short && byte == b':');
    // In `addr:fe80::1`, the label is no part of it.
    if start < at && (text.at(start) == b':' || !starts_word(text, start)) {
        start = (text.skip(start, |byte| byte != b':') + 1).min(at);
    }
    let is_inside =
        !is_short && (start == at || text.before(start) == b':' && HEX.has(text.before(start - 1)));
    if is_inside || !starts_word(text, start) {
        return None;
    }
    let end = text.skip_at_most(at, MAX_LEN, |byte| HEX.has(byte) || matches!(byte, b':' | b'.'));
    let is_address = |end: &usize| {
        let candidate = &text[start..*end];
        (is_short || !candidate.windows(2).any(|pair| pair == b"::"))
            && !WORD.has(text.at(*end))
            && candidate.iter().any(u8::is_ascii_digit)
            && str::from_utf8(candidate).is_ok_and(|candidate| candidate.parse().is_ok_and(names_machine))
    };
    // A port or the end of a sentence may follow.
    let shorter =
        text[at..end].iter().rposition(|byte| matches!(byte, b':' | b'.')).map(|offset| at + offset);
    [Some(end), shorter].into_iter().flatten().find(is_address).map(|end| start..end)
}

fn names_machine(address: Ipv6Addr) -> bool {
    let address = address.to_canonical();
    !address.is_loopback() && !address.is_unspecified()
}
