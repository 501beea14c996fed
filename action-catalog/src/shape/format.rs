//! The values of `format` that are enforced on strings.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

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
    format("duration", "a duration such as PT5M", is_duration),
    format("byte", "base64", is_base64),
    // Pydantic's.
    format("base64", "base64", is_base64),
    format("uuid4", "a UUID of version 4", |text| is_uuid_of(text, b'4')),
    format("uuid7", "a UUID of version 7", |text| is_uuid_of(text, b'7')),
    format("ipvanyaddress", "an IP address", |text| text.parse::<IpAddr>().is_ok()),
    format("ipv4network", "a network such as 192.0.2.0/24", |text| is_network(text) && !text.contains(':')),
    format("ipv6network", "a network such as 2001:db8::/32", |text| is_network(text) && text.contains(':')),
    format("ipvanynetwork", "a network such as 192.0.2.0/24", is_network),
];

/// Zod writes these beside a `pattern` that is their whole rule.
pub(super) const NAMES_OF_PATTERNS: &[&str] = &[
    "starts_with",
    "ends_with",
    "includes",
    "lowercase",
    "uppercase",
    "cuid",
    "cuid2",
    "ulid",
    "nanoid",
    "xid",
    "ksuid",
    "e164",
    "cidrv4",
    "mac",
    "hex",
    "emoji",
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

/// RFC 3339, appendix A: whole numbers, and no unit left out between two others.
fn is_duration(text: &str) -> bool {
    let counts = |text: &str, units: &str| {
        let is_unit = |c: char| !c.is_ascii_digit();
        text.ends_with(is_unit)
            && text.split_inclusive(is_unit).all(|count| count.len() > 1)
            && units.contains(&text.matches(is_unit).collect::<String>())
    };
    text.strip_prefix('P').is_some_and(|text| match text.split_once('T') {
        Some((date, time)) => (date.is_empty() || counts(date, "YMD")) && counts(time, "HMS"),
        None => counts(text, "YMD") || counts(text, "W"),
    })
}

/// An address and the length of its prefix, with no bit set after that.
fn is_network(text: &str) -> bool {
    let (address, prefix) = text.split_once('/').unwrap_or_default();
    let (bits, width) = match address.parse() {
        Ok(IpAddr::V4(address)) => (address.to_bits().into(), 32),
        Ok(IpAddr::V6(address)) => (address.to_bits(), 128),
        Err(_) => return false,
    };
    digits(prefix, prefix.len())
        .is_some_and(|prefix| prefix <= width && bits.trailing_zeros() >= width - prefix)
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

/// Whether it begins with `SCHEME://`.
pub(crate) fn has_authority(text: &str) -> bool {
    matches!(after_scheme(text), Some((Some(_), _)))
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

fn is_uuid_of(text: &str, version: u8) -> bool {
    is_uuid(text) && text.as_bytes()[14] == version && b"89abAB".contains(&text.as_bytes()[19])
}

fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    text.len().is_multiple_of(4) && text.len() - digits.len() <= 2 && is_made_of(digits, "+/")
}
