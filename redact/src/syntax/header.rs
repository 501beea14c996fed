//! The values of `Authorization` and `Cookie`, which have parts worth keeping.

use std::ops::Range;

use super::reader::Reader;
use super::strings::string_at;
use crate::text::Peek;
use crate::text::class::{Class, URL_SAFE, is_space};
use crate::text::words::is_plain_word;
use crate::vocab::keys::SCHEMES;
use crate::vocab::prose::is_message_word;

/// A shorter cookie is a preference, unless its name says otherwise.
const MIN_COOKIE_LEN: usize = 8;

/// Where the credentials start, after a scheme if there is one.
pub(super) fn after_scheme(text: &[u8], start: usize) -> usize {
    let end = URL_SAFE.end_within(text, start, 32);
    let (scheme, next) = (&text[start.min(end)..end], text.skip_blanks(end));
    if SCHEMES.has(scheme) {
        return match text.at(end) {
            _ if text.has(end, "%20") => end + 3,
            b'+' => end + 1,
            b'=' | b':' | b'.' | b'/' => start,
            _ => next,
        };
    }
    let is_part = |part: &[u8]| {
        part.len() <= 12
            && part.iter().rev().skip_while(|byte| byte.is_ascii_digit()).all(u8::is_ascii_alphabetic)
    };
    let is_name = scheme.at(0).is_ascii_uppercase() && scheme.split(|&byte| byte == b'-').all(is_part);
    let follower = &text[next..text.skip_at_most(next, 24, |byte| !is_space(byte))];
    let is_followed = next > end && !follower.is_empty() && !is_plain_word(follower);
    if is_name && is_followed && !is_message_word(scheme) { next } else { start }
}

/// Calls `found` with the secret values of `a=b; c=d`, and returns where the list ends. `None` if none starts there.
pub(super) fn cookies(
    reader: &Reader<'_>,
    within: Range<usize>,
    is_one: bool,
    mut found: impl FnMut(Range<usize>),
) -> Option<usize> {
    static NAME: Class = Class::new("0-9a-zA-Z_.%$|~-");
    static ENDS_VALUE: Class = Class::new("\0- ;,\"\\");
    let (text, mut at, mut last_end) = (&reader.text[..within.end], within.start, None);
    loop {
        let equals = NAME.end_within(text, at, 128);
        let start = equals + 1;
        let is_padding =
            text.at(start) == b'=' || last_end.is_none() && equals - at > 16 && is_space(text.at(start));
        if equals == at || text.at(equals) != b'=' || is_padding {
            return last_end;
        }
        let (value, end) = match (text.at(start) == b'"').then(|| string_at(text, start)).flatten() {
            Some(string) => (string.content.clone(), string.end()),
            None => {
                let mask = reader.masks.end(text, start).unwrap_or(start);
                let end = text.skip(mask, |byte| !ENDS_VALUE.has(byte));
                let end = text.skip_back(end, end - mask, |byte| b")]}'".contains(&byte));
                (start..end, end)
            }
        };
        if value.len() >= MIN_COOKIE_LEN
            || reader.names.classify(b"", &text[at..equals]).is_some()
            || text.has_before(equals, "sid")
        {
            found(value);
        }
        last_end = Some(end);
        // After the first, `Set-Cookie` has only attributes.
        if text.at(end) != b';' || is_one {
            return last_end;
        }
        at = text.skip_blanks(end + 1);
    }
}
