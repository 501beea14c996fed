//! From a stem such as "pass" to the whole key, and to what links it with a value.

use std::ops::Range;

use super::Search;
use crate::keys::harmless::looks_generated;
use crate::keys::{MAX_KEY_LEN, Sensitivity};
use crate::rules::RuleId;
use crate::span::Span;
use crate::text::class::{ALNUM, Class, DOTTED, URL_SAFE, is_blank, is_break};
use crate::text::escapes::{skip_colours, skip_padding, trim_escape};
use crate::text::quotes::{Quote, spelled_quote};
use crate::text::words::{WordSet, is_plain_word};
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

/// What stands between a key and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    /// `key=value`.
    Equals,
    /// `key = value`, `=>`, `:=` or `->`.
    SpacedEquals,
    Colon,
    /// `key == "value"`, where only a literal counts.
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
        after = skip_colours(text, after + usize::from(text.at(after) == b']'));
        let next = skip_padding(text, after);
        let is_flag = text.at(name.start) == b'-';
        let link = match text.at(next) {
            _ if quote.is_none() && is_element(text, name.start) => {
                element_end(text, after).map(|end| (Link::Element, end))
            }
            b',' if quote.is_some() => Some((if is_flag { Link::Argument } else { Link::Comma }, next + 1)),
            _ => separator(text, next, next > after),
        };
        let (link, value) = match link {
            Some(link) => link,
            None if quote.is_some() && !is_flag => return false,
            None if is_flag && (next > after || is_break(text.at(next))) => (Link::Argument, next),
            None if next == after => return false,
            None if follows_setter(text, &name) => (Link::Argument, next),
            None if text.at(next) == b'|' && is_cell(text, name.start) => (Link::Cell, next + 1),
            None if text.at(next).is_ascii_digit() && text.has(next + 1, ": ") => (Link::Colon, next + 2),
            None if may_follow_blank(text, &name, next) => (Link::Blank, next),
            None => return false,
        };
        let (Some(key), known) = (self.sensitive(name, link, quote), self.found.spans.len()) else {
            return false;
        };
        self.value(&key, value);
        let is_next = |span: &Span| {
            text.get(value..span.start).is_some_and(|lead| lead.len() < 12 && PLAIN_LEAD.covers(lead))
        };
        matches!(&self.found.spans[known..], [span] if is_next(span) && span.rule != RuleId::Cookie)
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

    /// With only a blank before it, a value has to prove that it is not the next word of a sentence.
    pub(super) fn is_value_after_blank(&self, key: &Key, value: Range<usize>, is_quoted: bool) -> bool {
        let (text, name) = (self.text, &self.text[key.name.clone()]);
        let word = &text[value.clone()];
        let is_password = key.sensitivity == Sensitivity::Password && !name.eq_ignore_ascii_case(b"secret");
        if !is_password || name.eq_ignore_ascii_case(b"pass") {
            // `token 3f9a…` is as likely an id as a token, unless it is long.
            let least = if name.eq_ignore_ascii_case(b"bearer") { 12 } else { 20 };
            let is_name = name.eq_ignore_ascii_case(b"secret") && is_quoted;
            return !is_name && word.len() >= least && looks_generated(word) && !is_assignment(word);
        }
        let is_odd = word.len() >= 6
            && word.iter().any(u8::is_ascii_alphabetic)
            && word.iter().any(|byte| byte.is_ascii_digit() || b"!@#$%^*".contains(byte))
            && ALNUM.has(word.at(0))
            && !is_assignment(word);
        let is_setting = is_setting(text, &key.name)
            && (lines::is_finished(text, value.end) || follows_login(text, key.name.start));
        is_quoted || is_odd || is_setting && !crate::keys::harmless::is_message_word(word)
    }
}

fn is_assignment(word: &[u8]) -> bool {
    let name_end = word.skip_at_most(0, 32, |byte| DOTTED.has(byte));
    matches!(word.at(name_end), b'=' | b':') && !matches!(word.at(name_end + 1), b'=' | b'\n')
}

/// The cheap test that spares "Failed password for root" all further work.
fn may_follow_blank(text: &[u8], name: &Range<usize>, next: usize) -> bool {
    let word_end = text.skip_at_most(next, 16, |byte| byte.is_ascii_lowercase());
    let is_word = word_end > next && is_blank(text.at(word_end));
    !is_break(text.at(next))
        && (!is_word || text.has(next, "is ") || text.has(next, "str") || follows_login(text, name.start))
}

/// `login ada password …`, as in `.netrc`.
fn follows_login(text: &[u8], start: usize) -> bool {
    let user = text.skip_back(text.skip_blanks_back(start), 64, |byte| byte > b' ');
    text.has_before(text.skip_blanks_back(user), "login")
}

/// A line of `.netrc` or `redis.conf`. A capital alone marks a sentence or a heading.
fn is_setting(text: &[u8], name: &Range<usize>) -> bool {
    let is_heading = text.at(name.start).is_ascii_uppercase() && text.at(name.start + 1).is_ascii_lowercase();
    follows_login(text, name.start) || !is_heading && lines::indentation(text, name.start).is_some()
}

/// `ENV NAME value`, `add_header Name value` and the like.
fn follows_setter(text: &[u8], name: &Range<usize>) -> bool {
    static SETTERS: WordSet = WordSet::new(
        "setx setenv proxy_set_header add_header grpc_set_header fastcgi_param uwsgi_param set-header add-header",
    );
    let end = text.skip_blanks_back(name.start);
    if !matches!(text.before(end) | 0x20, b'x' | b'v' | b'r' | b'm' | b't') {
        return false;
    }
    let word = &text[text.skip_back(end, 20, |byte| URL_SAFE.has(byte))..end];
    let name = &text[name.clone()];
    // "set token bucket" is prose, and `set aws_secret_access_key …` is not.
    let is_setting =
        || !is_plain_word(name) || matches!(name, b"requirepass" | b"masterauth" | b"Authorization");
    word == b"ENV" || SETTERS.has(word) || word.eq_ignore_ascii_case(b"set") && is_setting()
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
            None => text.before(name.start - 1) != b'/' && is_blank(text.at(name.end + 1)),
        },
        // A test runner's verdict.
        _ if text[name.clone()] == *b"PASS" => {
            text.has_before(name.start, "--- ") || text.has(name.end, ": test")
        }
        b':' => text.has(text.skip_back(name.start, 96, |byte| DOTTED.has(byte) || byte == b':'), "arn:"),
        _ => false,
    }
}

fn is_element(text: &[u8], start: usize) -> bool {
    let prefix = if text.before(start) == b':' {
        text.skip_back(start - 1, 16, |byte| ALNUM.has(byte))
    } else {
        start
    };
    text.before(prefix) == b'<' || text.has_before(prefix, "\\u003c")
}

/// The end of an opening tag, past any attributes.
pub(super) fn element_end(text: &[u8], at: usize) -> Option<usize> {
    if text.has(at, "\\u003e") {
        return Some(at + 6);
    }
    let end =
        if is_blank(text.at(at)) { text.skip_at_most(at, 256, |byte| !b"<>\n".contains(&byte)) } else { at };
    let has_attributes = end == at || text[at..end].contains(&b'=');
    (text.at(end) == b'>' && text.before(end) != b'/' && has_attributes).then_some(end + 1)
}
