//! The values of `Authorization` and `Cookie`, which have parts worth keeping.

use std::ops::Range;

use super::Search;
use super::key::{Key, Link};
use super::word::Setting;
use crate::keys::Sensitivity;
use crate::keys::harmless::{is_message_word, is_stand_in};
use crate::span::Span;
use crate::text::Peek;
use crate::text::class::{Class, URL_SAFE, is_space};
use crate::text::escapes::skip_padding;
use crate::text::quotes::Quote;
use crate::text::words::{WordSet, is_plain_word};

static SCHEMES: WordSet = WordSet::new(
    "basic bearer digest negotiate ntlm token oauth hmac hawk dpop apikey api-key key ssws splunk bot jwt
     signature aws aws4-hmac-sha256 sharedkey sharedkeylite sharedaccesssignature googlelogin klaviyo-api-key",
);

static COOKIE_NAME: Class = Class::new("0-9a-zA-Z_.%$|~-");
/// A shorter cookie is a preference, unless its name says otherwise.
const MIN_COOKIE_LEN: usize = 8;

/// Where the credentials start, after a scheme if there is one.
fn after_scheme(text: &[u8], start: usize) -> usize {
    let end = text.skip_at_most(start, 32, |byte| URL_SAFE.has(byte));
    let (scheme, next) = (&text[start..end], skip_padding(text, end));
    if SCHEMES.has(scheme) {
        return match text.at(end) {
            _ if text.has(end, "%20") => end + 3,
            b'+' => end + 1,
            b'=' | b':' | b'.' | b'/' => start,
            _ => next,
        };
    }
    let is_name = scheme.at(0).is_ascii_uppercase()
        && scheme.split(|&byte| byte == b'-').all(|part| {
            part.len() <= 12
                && part.iter().rev().skip_while(|byte| byte.is_ascii_digit()).all(u8::is_ascii_alphabetic)
        });
    let follower = &text[next..text.skip_at_most(next, 24, |byte| !is_space(byte))];
    let is_scheme =
        is_name && next > end && !follower.is_empty() && !is_plain_word(follower) && !is_message_word(scheme);
    if is_scheme { next } else { start }
}

/// The credentials in a header's value, if it starts with a known scheme.
pub(crate) fn has_scheme(value: &[u8]) -> Option<&[u8]> {
    let end = value.skip_at_most(0, 32, |byte| URL_SAFE.has(byte));
    (SCHEMES.has(&value[..end]) && is_space(value.at(end))).then(|| value.rest(value.skip_blanks(end)))
}

impl Search<'_> {
    pub(super) fn quoted_authorization(&mut self, key: &Key, value: Range<usize>) {
        let start = after_scheme(&self.text[..value.end], value.start);
        self.judge_whole(key, Span::new(start..value.end, key.rule));
    }

    pub(super) fn bare_authorization(&mut self, key: &Key, at: usize) -> Option<usize> {
        let text = self.text;
        let start = after_scheme(text, at);
        if let Some(end) = self.stand_in_end(start) {
            return Some(end);
        }
        if Quote::starting_at(text, start).is_some() && start > at && text.before(start) == b' ' {
            return self.one_value(
                &Key { sensitivity: Sensitivity::Credential, link: Link::Equals, ..key.clone() },
                start,
            );
        }
        let has_parameters =
            start > at && self.starts_field(start) && !is_stand_in(text.rest(start), &self.engine.replacer);
        let first_end = self.word_end(start, Setting::Plain);
        let is_one_word = !has_parameters || text.before(first_end) == b'=' && text.at(first_end) == b' ';
        let end = if is_one_word { first_end } else { self.word_end(start, Setting::Header) };
        self.done.key = self.done.key.max(end);
        let is_prose = if start == at {
            self.is_not_a_value(key, start, end)
        } else {
            is_message_word(&text[start..end]) && text.at(end) == b' '
        };
        if !is_prose {
            self.judge_whole(key, Span::new(start..end, key.rule));
        }
        Some(end)
    }

    /// Masks the values of `a=b; c=d`, up to `limit`. `None` if no such list starts at `at`.
    pub(super) fn cookies(&mut self, key: &Key, mut at: usize, limit: usize) -> Option<usize> {
        let (text, mut last_end) = (self.text, None);
        loop {
            let equals = text.skip_at_most(at, 128, |byte| COOKIE_NAME.has(byte));
            let start = equals + 1;
            let is_padding = text.at(start) == b'='
                || last_end.is_none() && equals - at > 16 && (start == limit || is_space(text.at(start)));
            if equals == at || start > limit || text.at(equals) != b'=' || is_padding {
                return last_end;
            }
            let string = Quote::starting_at(text, start).filter(|quote| start + quote.len() < limit);
            let (value, end) = match string.and_then(|quote| self.string(key.name.start, start, quote)) {
                Some((content, end)) if end <= limit => (content, end),
                _ => {
                    let end = self.word_end(start, Setting::Cookie).min(limit);
                    (start..end, end)
                }
            };
            if value.len() >= MIN_COOKIE_LEN
                || self.engine.keys.classify(&text[at..equals]).is_some()
                || text.has_before(equals, "sid")
            {
                self.judge_whole(
                    &Key { sensitivity: Sensitivity::Credential, ..key.clone() },
                    Span::new(value, key.rule),
                );
            }
            self.done.key = self.done.key.max(end);
            last_end = Some(end);
            // After the first, `Set-Cookie` has only attributes.
            if text.at(end) != b';' || key.sensitivity == Sensitivity::SetCookie {
                return last_end;
            }
            at = text.skip_blanks(end + 1);
        }
    }
}
