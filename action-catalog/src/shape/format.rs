//! The values of `format` that are enforced on strings.

use std::net::{Ipv4Addr, Ipv6Addr};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Format {
    pub(super) name: &'static str,
    pub(super) in_words: &'static str,
    pub(super) admits: fn(&str) -> bool,
}

const fn format(name: &'static str, in_words: &'static str, admits: fn(&str) -> bool) -> Format {
    Format { name, in_words, admits }
}

const EMAIL: &str = "an email address";
const URI: &str = "a URL with its scheme";

pub(super) const DECLARED: &[Format] = &[
    format("date-time", "a date and time such as 2026-03-01T14:02:00Z", is_date_time),
    format("date", "a date such as 2026-03-01", is_date),
    format("time", "a time such as 14:02:00Z", is_time),
    format("email", EMAIL, is_email),
    format("hostname", "a host name", is_hostname),
    format("ipv4", "an IPv4 address", |text| text.parse::<Ipv4Addr>().is_ok()),
    format("ipv6", "an IPv6 address", |text| text.parse::<Ipv6Addr>().is_ok()),
    format("uri", URI, is_uri),
    format("uuid", "a UUID", is_uuid),
    format("byte", "base64", is_base64),
];

/// A Rust type such as `url::Url` has these formats too, and takes more than the standards do. So these tests refuse
/// only what is plainly something else.
pub(super) const DERIVED: &[Format] =
    &[format("email", EMAIL, resembles_email), format("uri", URI, resembles_url)];

/// These say how a string is used, and allow any.
pub(super) const WITHOUT_RULE: &[&str] = &["password", "binary", "path", "file-path", "directory-path"];

/// The number that exactly `width` digits spell.
fn digits(text: &str, width: usize) -> Option<u32> {
    (text.len() == width && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}

fn numbers<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[u32; N]> {
    let (mut parts, mut numbers) = (text.split(separator), [0; N]);
    for (number, width) in numbers.iter_mut().zip(widths) {
        *number = digits(parts.next()?, width)?;
    }
    parts.next().is_none().then_some(numbers)
}

fn is_date(text: &str) -> bool {
    let Some([year, month, day]) = numbers(text, '-', [4, 2, 2]) else { return false };
    let last = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    (1..=12).contains(&month) && (1..=last).contains(&day)
}

/// A leap second is refused.
fn is_time(text: &str) -> bool {
    let (clock, offset) = match text.strip_suffix(['Z', 'z']) {
        Some(clock) => (clock, "00:00"),
        None => text.split_once(['+', '-']).unwrap_or_default(),
    };
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    matches!(numbers(clock, ':', [2, 2, 2]), Some([..24, ..60, ..60]))
        && matches!(numbers(offset, ':', [2, 2]), Some([..24, ..60]))
        && !fraction.is_empty()
        && fraction.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_date_time(text: &str) -> bool {
    text.split_once(['T', 't']).is_some_and(|(date, time)| is_date(date) && is_time(time))
}

fn is_made_of(text: &str, others: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn is_hostname(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len()) && is_made_of(label, "-") && label.trim_matches('-') == label
    };
    text.len() <= 253 && text.split('.').all(is_label)
}

/// A quoted local part and a literal address are refused.
fn is_email(text: &str) -> bool {
    let is_atom = |atom: &str| !atom.is_empty() && is_made_of(atom, "!#$%&'*+-/=?^_`{|}~");
    let (local, domain) = text.split_once('@').unwrap_or_default();
    local.len() <= 64 && local.split('.').all(is_atom) && is_hostname(domain)
}

fn resembles_email(text: &str) -> bool {
    let (local, domain) = text.rsplit_once('@').unwrap_or_default();
    let is_quoted = local.starts_with('"') && local.ends_with('"');
    let is_word = |part: &str| !part.is_empty() && !part.contains(|c: char| c.is_whitespace() || c == '@');
    (is_quoted || is_word(local)) && is_word(domain) && !text.contains(char::is_control)
}

/// The authority, if there is one, and what follows it.
fn after_scheme(text: &str) -> Option<(Option<&str>, &str)> {
    let (scheme, rest) = text.split_once(':')?;
    (scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && is_made_of(scheme, "+-.")).then_some(())?;
    let Some(rest) = rest.strip_prefix("//") else { return Some((None, rest)) };
    let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    Some((Some(authority), rest))
}

fn resembles_url(text: &str) -> bool {
    after_scheme(text).is_some_and(|(authority, _)| !authority.unwrap_or_default().contains(' '))
        && !text.contains(char::is_control)
}

/// RFC 3986.
fn is_uri(text: &str) -> bool {
    fn is_encoded(text: &str, extra: &[char]) -> bool {
        let is_escape =
            |after: &str| after.get(..2).is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
        text.split(extra).all(|part| is_made_of(part, "-._~!$&'()*+,;=%"))
            && text.split('%').skip(1).all(is_escape)
    }
    let Some((authority, rest)) = after_scheme(text) else { return false };
    let authority = authority.unwrap_or_default();
    let (user, address) = authority.split_once('@').unwrap_or(("", authority));
    let (host, port) = address.rsplit_once(':').filter(|_| !address.ends_with(']')).unwrap_or((address, ""));
    let is_host = match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
        Some(literal) => literal.parse::<Ipv6Addr>().is_ok(),
        None => is_encoded(host, &[]),
    };
    is_encoded(user, &[':'])
        && is_host
        && port.bytes().all(|byte| byte.is_ascii_digit())
        && rest.splitn(2, '#').all(|part| is_encoded(part, &[':', '@', '/', '?']))
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    text.len().is_multiple_of(4) && text.len() - digits.len() <= 2 && is_made_of(digits, "+/")
}
