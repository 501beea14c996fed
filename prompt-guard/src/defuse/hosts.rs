//! Judges an address as it is written.
//!
//! Only the plainest spelling passes. An address with a user name, an escape, an entity or any other oddity before
//! its path is refused without being understood, so there is nothing to misread.

use crate::error::BuildError;

/// No address is judged by more than this, which keeps a run of addresses linear.
const MAX_JUDGED_BYTES: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Hosts(Vec<String>);

impl Hosts {
    pub(super) fn new(hosts: Vec<String>) -> Result<Self, BuildError> {
        match hosts.iter().position(|host| !is_host_name(host.strip_prefix("*.").unwrap_or(host))) {
            Some(index) => Err(BuildError::Host { index }),
            None => Ok(Self(hosts.iter().map(|host| host.to_ascii_lowercase()).collect())),
        }
    }

    pub(super) fn allows(&self, host: &str) -> bool {
        let host = host.to_ascii_lowercase();
        let matches =
            |allowed: &String| allowed.strip_prefix('*').map_or(host == *allowed, |end| host.ends_with(end));
        is_host_name(&host) && self.0.iter().any(matches)
    }

    /// Whether a link may lead to what `text` begins with.
    pub(super) fn allows_destination(&self, text: &str) -> bool {
        if let Some(inside) = text.strip_prefix('<') {
            return self.allows_angled(inside);
        }
        let Some(word) = first_word(text, |c| !is_url_character(c)) else { return false };
        let is_whole = text[word.len()..].chars().next().is_none_or(|c| c.is_ascii_whitespace() || c == ')');
        match after_scheme(word) {
            Some(rest) => match rest.split_once(['/', '?', '#']) {
                Some((authority, _)) => self.allows_authority(authority),
                None => is_whole && self.allows_authority(rest),
            },
            None => is_whole && is_relative(word),
        }
    }

    /// Whether `text` begins with an allowed address and a `>`.
    pub(super) fn allows_angled(&self, text: &str) -> bool {
        first_word(text, |c| !is_url_character(c)).is_some_and(|url| {
            text[url.len()..].starts_with('>') && after_scheme(url).is_some() && self.allows_destination(url)
        })
    }

    /// Whether a link may be made of the bare address that `text` begins with.
    pub(super) fn allows_bare(&self, text: &str) -> bool {
        let rest = after_scheme(text).unwrap_or(text);
        let Some(start) = first_word(rest, |c| "/?#<[]".contains(c)) else { return false };
        let authority = match &rest.as_bytes()[start.len()..] {
            [b'/' | b'?' | b'#', ..] | [b']', b'(', ..] => start,
            [b'[' | b']' | b'<', ..] => return false,
            _ => start.trim_end_matches(['.', ',', ':', ';', '!', '*', '_', '~', ')', '"', '\'']),
        };
        // A link would swallow these, and so bring to life what they escape or make code of.
        self.allows_authority(authority)
            && first_word(text, |_| false).is_some_and(|word| !word.contains(['\\', '`']))
    }

    fn allows_authority(&self, authority: &str) -> bool {
        let (host, port) = authority.split_once(':').unwrap_or((authority, ""));
        port.bytes().all(|byte| byte.is_ascii_digit()) && self.allows(host)
    }
}

/// The characters at which no renderer ends a bare address.
pub(super) fn is_url_character(c: char) -> bool {
    c.is_alphanumeric() || "-._~:/?#@$&+,;=%".contains(c)
}

/// `None` if it is too long to judge.
fn first_word(text: &str, is_end: impl Fn(char) -> bool) -> Option<&str> {
    let judged = &text[..text.floor_char_boundary(MAX_JUDGED_BYTES)];
    let len = judged.find(|c: char| c.is_ascii_whitespace() || is_end(c));
    len.or((judged.len() == text.len()).then_some(text.len())).map(|len| &text[..len])
}

fn after_scheme(url: &str) -> Option<&str> {
    ["https://", "http://"].into_iter().find_map(|scheme| {
        url.split_at_checked(scheme.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(scheme))
            .map(|(_, rest)| rest)
    })
}

fn is_host_name(host: &str) -> bool {
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    host.split('.').all(is_label)
}

/// A path or an anchor, which names no host.
fn is_relative(word: &str) -> bool {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-._~/#?=%+,".contains(c));
    is_plain && !word.contains("//") && !word.to_ascii_lowercase().contains("www.")
}
