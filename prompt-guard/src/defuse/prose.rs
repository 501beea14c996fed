//! Makes bare addresses and mentions inert.
//!
//! GitHub looks for these after escapes and entities are decoded, so `&#64;ada` notifies and `\@ada` does too. They
//! are therefore found in the text as it reads, and changed in the text as it is written.

use std::ops::Range;

use pulldown_cmark::{Event, Parser};

use super::chat::BROADCASTS;
use super::edit::{Change, Edit};
use super::hosts::{Hosts, is_url_character};
use crate::invisible::is_invisible;

/// What renderers make a link of, with no brackets around it.
const LINK_STARTS: [&str; 7] = ["https://", "http://", "ftp://", "mailto:", "xmpp:", "www.", "//"];
const MAX_ENTITY_BYTES: usize = 34;

/// A stretch as it reads.
struct Prose<'a> {
    markdown: &'a str,
    text: String,
    /// For each byte of `text`, and for its end, the offset in `markdown` of the character's spelling.
    offsets: Vec<usize>,
}

pub(super) fn addresses_and_mentions(
    markdown: &str,
    stretch: Range<usize>,
    hosts: &Hosts,
    edits: &mut Vec<Edit>,
) {
    let prose = Prose::read(markdown, stretch, edits);
    // Up to where the text is already dealt with, and up to where it is inside an allowed address.
    let (mut done, mut allowed) = (0, 0);
    for (at, c) in prose.text.char_indices() {
        if at < done {
            continue;
        }
        let address = match c {
            '@' if at < allowed => {
                edits.push(Edit::respell(prose.written(at..at + 1), "%40"));
                None
            }
            '@' => match prose.email_at(at, done) {
                Some((start, domain)) => (!hosts.allows(domain)).then_some(start),
                None => {
                    edits
                        .extend(prose.is_mention(at).then(|| Edit::respell(prose.written(at..at + 1), "＠")));
                    None
                }
            },
            _ if at < allowed || !begins_some_link(c) || !prose.is_link_start(at) => None,
            _ if is_allowed(markdown.split_at(prose.offsets[at]), hosts) => {
                allowed = prose.end_of_allowed(at);
                None
            }
            _ => Some(at),
        };
        if let Some(start) = address {
            done = prose.end_of_address(at);
            edits.extend(prose.unlink(start, hosts));
            edits.push(Edit {
                range: prose.written(start..done),
                change: Change::Code(prose.text[start..done].into()),
            });
        }
    }
}

fn begins_some_link(c: char) -> bool {
    LINK_STARTS.iter().any(|start| char::from(start.as_bytes()[0]) == c.to_ascii_lowercase())
}

fn is_allowed((before, address): (&str, &str), hosts: &Hosts) -> bool {
    hosts.allows_bare(address)
        || before.ends_with('<') && !before.ends_with("\\<") && hosts.allows_angled(address)
}

impl<'a> Prose<'a> {
    /// An entity that stands for something invisible is escaped on the way, so that it shows.
    fn read(markdown: &'a str, stretch: Range<usize>, edits: &mut Vec<Edit>) -> Self {
        let (mut text, mut offsets, mut at) = (String::new(), Vec::new(), stretch.start);
        while let Some(first) = markdown[at..stretch.end].chars().next() {
            let rest = &markdown[at..stretch.end];
            let (c, len) = match (first, rest.as_bytes().get(1)) {
                ('\\', Some(&next)) if next.is_ascii_punctuation() => (char::from(next), 2),
                ('&', _) => match entity(rest) {
                    Some((c, _)) if is_invisible(c) => {
                        edits.push(Edit::respell(at..at + 1, "&amp;"));
                        ('&', 1)
                    }
                    decoded => decoded.unwrap_or(('&', 1)),
                },
                _ => (first, first.len_utf8()),
            };
            text.push(c);
            offsets.resize(text.len(), at);
            at += len;
        }
        offsets.push(at);
        Self { markdown, text, offsets }
    }

    fn written(&self, range: Range<usize>) -> Range<usize> {
        self.offsets[range.start]..self.offsets[range.end]
    }

    /// An allowed destination can still have to become code. Its link is broken with it, or else the backticks would
    /// be read as a part of the destination.
    fn unlink(&self, address: usize, hosts: &Hosts) -> Option<Edit> {
        let (stretch, start) = (self.offsets[0], self.offsets[address]);
        let before = self.markdown[stretch..start].trim_ascii_end();
        let (_, spelling) = [("](", r"\("), ("]:", r"\:")].into_iter().find(|it| before.ends_with(it.0))?;
        let end = stretch + before.len();
        hosts.allows_destination(&self.markdown[start..]).then(|| Edit::respell(end - 1..end, spelling))
    }

    fn is_link_start(&self, at: usize) -> bool {
        let (before, rest) = self.text.split_at(at);
        let begins = |start: &&str| rest.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
        match LINK_STARTS.into_iter().find(begins) {
            None => false,
            Some("www.") => !before.ends_with(|c: char| c.is_ascii_alphanumeric()),
            Some("//") => {
                let host =
                    rest[2..].split(|c: char| c == '/' || c.is_whitespace()).next().unwrap_or_default();
                !before.ends_with(|c: char| c.is_alphanumeric() || ":/".contains(c)) && is_domain(host)
            }
            Some(scheme) => rest[scheme.len()..].starts_with(|c: char| !c.is_ascii_whitespace()),
        }
    }

    /// The start and the domain of the e-mail address with its `@` here.
    fn email_at(&self, at: usize, floor: usize) -> Option<(usize, &str)> {
        let before =
            self.text[floor..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || ".+-_".contains(c));
        let rest = &self.text[at + 1..];
        let (domain, after) = rest.split_at(rest.find(|c| !is_domain_character(c)).unwrap_or(rest.len()));
        let has_name = self.text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        // With a second `@` the host is another, and an empty one is never allowed.
        let host = if after.starts_with('@') { "" } else { domain.trim_end_matches(['.', '_']) };
        let name = self.text[floor + before.len()..at].trim_start_matches('_');
        (has_name && is_domain(domain)).then_some((at - name.len(), host))
    }

    fn is_mention(&self, at: usize) -> bool {
        let (before, name) = (&self.text[..at], &self.text[at + 1..]);
        let begins_word = !before.ends_with(|c: char| c.is_ascii_alphanumeric());
        begins_word && name.starts_with(|c: char| c.is_alphanumeric() || "._-".contains(c))
            || BROADCASTS.iter().any(|all| name.starts_with(all))
    }

    /// Where the address ends that has a character at `at`, without the punctuation of the sentence around it.
    fn end_of_address(&self, at: usize) -> usize {
        let rest = &self.text[at..];
        let mut open = 0_usize;
        let is_end = |c: char| match c {
            '(' => {
                open += 1;
                false
            }
            ')' => open.checked_sub(1).map(|fewer| open = fewer).is_none(),
            _ => c.is_whitespace() || is_invisible(c) || "`|<>[]\"".contains(c),
        };
        let address = &rest[..rest.find(is_end).unwrap_or(rest.len())];
        let shortest = if address.starts_with(['w', 'W']) { "www.".len() } else { 1 };
        at + address.trim_end_matches(['.', ',', ':', ';', '!', '?', '*', '_', '~', '\'']).len().max(shortest)
    }

    /// How far every renderer takes an allowed address as one link, so that another address inside it is none.
    fn end_of_allowed(&self, at: usize) -> usize {
        let written = &self.markdown[self.offsets[at]..];
        let begins_word =
            self.text[..at].chars().next_back().is_none_or(|c| c.is_ascii_whitespace() || "(<".contains(c));
        let mut parts = written.split(|c| c == '/' || !is_url_character(c));
        let has_public_name = written.starts_with("http") && parts.nth(2).is_some_and(is_domain);
        let belongs = |c: char| {
            if begins_word && has_public_name { is_url_character(c) } else { c.is_alphabetic() || c == ':' }
        };
        self.text[at..].find(|c| !belongs(c)).map_or(self.text.len(), |len| at + len)
    }
}

fn is_domain_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '-' | '_')
}

/// A version such as `4.17.21` is none.
fn is_domain(word: &str) -> bool {
    word.split_once('.').is_some_and(|(_, rest)| rest.contains(char::is_alphabetic))
}

/// The character that the entity at the start of `text` stands for, and the entity's length.
fn entity(text: &str) -> Option<(char, usize)> {
    let len = 2 + text
        .bytes()
        .skip(1)
        .take(MAX_ENTITY_BYTES)
        .position(|byte| !byte.is_ascii_alphanumeric() && byte != b'#')?;
    let name = text.get(1..len)?.strip_suffix(';')?;
    let decoded = match name.strip_prefix('#') {
        // Renderers differ on how many digits they read, so any number counts.
        Some(number) => {
            let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |hex| (hex, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
        }
        None => Parser::new(&text[..len]).find_map(|event| match event {
            Event::Text(decoded) if decoded.len() < len || !decoded.starts_with('&') => {
                decoded.chars().next()
            }
            _ => None,
        })?,
    };
    Some((decoded, len))
}
