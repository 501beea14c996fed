//! From a stem such as "pass" to the whole key, and to what links it with a value.

use std::ops::Range;

use super::Search;
use super::prose::link_by_words;
use super::xml::{element_end, is_element};
use crate::keys::{MAX_KEY_LEN, Sensitivity};
use crate::rules::RuleId;
use crate::span::Span;
use crate::text::class::{Class, DOTTED, is_blank, is_break};
use crate::text::escapes::{skip_colours, skip_padding, trim_escape};
use crate::text::quotes::{Quote, spelled_quote};
use crate::text::{Peek, lines};

/// What can follow a key: the start of a separator, a quote, a colour code, a tag or a line.
static AFTER_KEY: Class = Class::new("\0- \"'`\\&#^]<>=:?!,");
/// What stands between a separator and a plain value: blanks, a quote and a scheme such as `Bearer`.
static PLAIN_LEAD: Class = Class::new("a-zA-Z \"'");

/// A sensitive key in the text.
#[derive(Clone)]
pub(super) struct Key {
    pub(super) name: Range<usize>,
    pub(super) sensitivity: Sensitivity,
    pub(super) rule: RuleId,
    pub(super) link: Link,
    pub(super) quote: Option<Quote>,
}

impl Key {
    /// Where it starts, with its opening quote. A closing one does not prove that there is one.
    pub(super) fn start(&self, text: &[u8]) -> usize {
        self.name.start - self.quote.and(Quote::ending_at(text, self.name.start)).map_or(0, Quote::len)
    }
}

/// What stands between a key and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    /// `key=value`.
    Equals,
    /// `key = value`, `=>`, `:=` or `->`.
    SpacedEquals,
    Colon,
    /// `key == "value"`, or Erlang's `{key, "value"}`, where only a literal counts.
    Comparison,
    /// `<key>value`.
    Element,
    /// `("key", "value")`.
    Comma,
    /// `--key value`.
    Argument,
    /// `-pvalue`.
    Attached,
    /// `| key | value |`.
    Cell,
    /// `key value`, as in `.netrc` and in prose.
    Blank,
}

/// The separator at `at`, and its end.
pub(super) fn separator(text: &[u8], at: usize, is_spaced: bool) -> Option<(Link, usize)> {
    let equals = |end: usize| Some((if is_spaced { Link::SpacedEquals } else { Link::Equals }, end));
    match (text.at(at), text.at(at + 1)) {
        (b'=' | b'!', b'=') if is_spaced => {
            Some((Link::Comparison, text.skip_at_most(at + 2, 1, |byte| byte == b'=')))
        }
        (b'=', b'>') | (b':' | b'?', b'=') => Some((Link::SpacedEquals, at + 2)),
        (b'-', b'>') if is_spaced => Some((Link::SpacedEquals, at + 2)),
        (b'=', _) => equals(at + 1),
        (b':', b':') => None,
        (b':', _) if text.has(at, "://") => None,
        (b':', _) => Some((Link::Colon, at + 1)),
        (b'\\', b'u') if text.has(at, "\\u003d") => equals(at + 6),
        (0xef, _) if text.has(at, "：") => Some((Link::Colon, at + 3)),
        _ => None,
    }
}

/// What links a name with a value, and where that starts. `after` is past the name and its closing quote.
#[inline]
fn link(text: &[u8], name: &Range<usize>, is_quoted: bool, after: usize) -> Option<(Link, usize)> {
    let after = skip_colours(text, after + usize::from(text.at(after) == b']'));
    let (next, is_flag) = (skip_padding(text, after), text.at(name.start) == b'-');
    let by_syntax = match text.at(next) {
        _ if !is_quoted && is_element(text, name.start) => {
            element_end(text, after).map(|end| (Link::Element, end))
        }
        b',' if is_quoted => Some((if is_flag { Link::Argument } else { Link::Comma }, next + 1)),
        // An Erlang tuple, as RabbitMQ prints its settings in a crash report.
        b',' if text.before(name.start) == b'{' => Some((Link::Comparison, next + 1)),
        _ => separator(text, next, next > after),
    };
    match by_syntax {
        Some(_) => by_syntax,
        None if is_flag && (next > after || is_break(text.at(next))) => Some((Link::Argument, next)),
        None if is_quoted || next == after => None,
        None if text.at(next) == b'|' && is_cell(text, name.start) => Some((Link::Cell, next + 1)),
        None => link_by_words(text, name, next),
    }
}

impl Search<'_> {
    /// Returns whether no other mask can change the verdict, as when one secret stands right after its key.
    pub(super) fn key(&mut self, stem: Range<usize>) -> bool {
        if stem.start < self.done.key.max(self.done.value) {
            return true;
        }
        let text = self.text;
        let end = text.skip(stem.end, |byte| DOTTED.has(byte));
        self.done.key = end;
        let start = text.skip_back(stem.start, MAX_KEY_LEN, |byte| DOTTED.has(byte));
        let name = trim_escape(text, start).min(stem.start)..end;

        if text.at(end) == b']' && self.engine.replacer.is_inside_mask(text, &name) {
            return false;
        }
        let bracket = end + usize::from(text.at(end) == b'=');
        if self.idiom(&name) || text.at(bracket) == b'(' && self.call(&name, bracket) {
            return false;
        }
        if !AFTER_KEY.has(text.at(end)) && text.at(end).is_ascii() {
            return false;
        }
        let mut after = skip_colours(text, end);
        after += spelled_quote(text, after).map_or(0, str::len);
        let quote = Quote::starting_at(text, after);
        after += quote.map_or(0, Quote::len);
        if self.named_pair(&name, after) {
            return false;
        }
        let Some((link, value)) = link(text, &name, quote.is_some(), after) else { return false };
        let (Some(key), known) = (self.sensitive(name, link, quote), self.found.spans.len()) else {
            return false;
        };
        self.value(&key, value);
        let is_next = |span: &Span| {
            text.get(value..span.start).is_some_and(|lead| lead.len() < 12 && PLAIN_LEAD.covers(lead))
        };
        link != Link::Blank
            && matches!(&self.found.spans[known..], [span] if is_next(span) && span.rule != RuleId::Cookie)
    }

    /// Classifies a key, with what its surroundings add to its name.
    pub(super) fn sensitive(
        &mut self,
        mut name: Range<usize>,
        link: Link,
        quote: Option<Quote>,
    ) -> Option<Key> {
        let text = self.text;
        let is = |word: &str| name.len() == word.len() && text.has(name.start, word);
        let is_parameter = link == Link::Equals
            && (matches!(text.before(name.start), b'?' | b'&')
                || ["&amp;", "\\u0026"].iter().any(|separator| text.has_before(name.start, separator)));
        let signs = is("sig") || text.has_before(name.end, "signature");
        if link == Link::Colon && is_part_of_name(text, &name)
            || link == Link::Argument && is_switch(&text[name.clone()])
        {
            return None;
        }
        let (is_bare_key, is_bearer, is_code) = (is("key"), is("bearer"), is("code"));
        if is_bare_key && text.before(name.start) == b' ' {
            // "API key: …" is one name.
            let widened = text.skip_back(name.start - 1, 16, |byte| byte.is_ascii_alphabetic())..name.end;
            if self.engine.keys.classify(&text[widened.clone()]) == Some(Sensitivity::Credential) {
                name = widened;
            }
        }
        let sensitivity = match self.engine.keys.classify(&text[name.clone()]) {
            // `session 3f9a…` is an id.
            Some(Sensitivity::Doubtful) if link == Link::Blank => return None,
            None if !is_parameter || self.engine.keys.is_exempt(&text[name.clone()]) => return None,
            // Outside a URL, a signature proves something and opens nothing.
            None if signs => Sensitivity::Credential,
            None if is_bare_key || is_code => Sensitivity::Doubtful,
            sensitivity => sensitivity?,
        };
        let rule = match sensitivity {
            _ if signs && is_parameter => RuleId::SignedUrl,
            _ if is_bearer => RuleId::AuthorizationHeader,
            _ => sensitivity.rule(),
        };
        Some(Key { name, sensitivity, rule, link, quote })
    }
}

/// Whether `start` is the first thing in the first cell of a table's row.
fn is_cell(text: &[u8], start: usize) -> bool {
    let bar = text.skip_blanks_back(start);
    text.before(bar) == b'|' && lines::indentation(text, bar - 1).is_some()
}

/// `--no-password` takes no value.
fn is_switch(flag: &[u8]) -> bool {
    ["--no-", "--ask-", "--skip-", "--without-", "--show-", "--prompt-", "--with-registry-"]
        .iter()
        .any(|lead| flag.has(0, lead))
}

/// `/etc/passwd: denied`, `"https://…/token": EOF` and `arn:aws:…:secret:name` hold no key.
fn is_part_of_name(text: &[u8], name: &Range<usize>) -> bool {
    match text.before(name.start) {
        b'/' => match Quote::starting_at(text, name.end) {
            Some(quote) => text.at(text.skip_blanks(name.end + quote.len() + 1)).is_ascii_alphanumeric(),
            None => {
                text.before(name.start - 1) != b'/'
                    && (is_blank(text.at(name.end + 1)) || is_image_tag(text, name.end + 1))
            }
        },
        // A test runner's verdict.
        _ if text[name.clone()] == *b"PASS" => {
            text.has_before(name.start, "--- ") || text.has(name.end, ": test")
        }
        b':' => text.has(text.skip_back(name.start, 96, |byte| DOTTED.has(byte) || byte == b':'), "arn:"),
        _ => text[name.clone()].contains(&b'-') && is_port(text, name.end + 1),
    }
}

fn is_image_tag(text: &[u8], at: usize) -> bool {
    let major = at + usize::from(text.at(at) == b'v');
    let dot = text.skip_at_most(major, 3, |byte| byte.is_ascii_digit());
    text.has(at, "latest") || dot > major && text.at(dot) == b'.' && text.at(dot + 1).is_ascii_digit()
}

/// As in `dial tcp token-service:8200: refused`.
fn is_port(text: &[u8], at: usize) -> bool {
    let end = text.skip_at_most(at, 5, |byte| byte.is_ascii_digit());
    end > at + 1 && (text.has(end, ": ") || text.at(end) == b'/')
}
