//! Reads JSON text token by token, and changes its strings where they stand.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer as _, IgnoredAny, Visitor};
use serde_json::{Deserializer, Value};

/// What a text turns out to be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Text,
    /// One object or array.
    Document,
    /// Several, as in JSON Lines.
    Records,
}

impl Format {
    pub(crate) fn of(text: &str) -> Self {
        let (mut values, mut format) = (Deserializer::from_str(text).into_iter::<IgnoredAny>(), Self::Text);
        loop {
            let is_container = text[values.byte_offset()..].trim_ascii_start().starts_with(['{', '[']);
            format = match values.next() {
                None => return format,
                Some(Ok(_)) if is_container && format == Self::Text => Self::Document,
                Some(Ok(_)) if is_container => Self::Records,
                Some(_) => return Self::Text,
            };
        }
    }
}

pub(crate) fn is_valid(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    Array,
    Object,
    Close,
    String,
    /// A number, `true`, `false` or `null`.
    Scalar,
}

/// The tokens of `json`, but for commas and colons.
pub(super) fn tokens(json: &str) -> impl Iterator<Item = (Token, Range<usize>)> {
    let (bytes, mut end) = (json.as_bytes(), 0);
    let is_filler = |byte: &u8| matches!(byte, b',' | b':' | ..=b' ');
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|byte| !is_filler(byte))?;
        let rest = &bytes[start..];
        let (token, len) = match rest[0] {
            b'[' => (Token::Array, 1),
            b'{' => (Token::Object, 1),
            b']' | b'}' => (Token::Close, 1),
            b'"' => (Token::String, string_len(rest)),
            _ => (Token::Scalar, rest.iter().take_while(|b| !is_filler(b) && !b"]}".contains(b)).count()),
        };
        end = start + len;
        Some((token, start..end))
    })
}

fn string_len(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(len) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if bytes[at + len] == b'"' {
            return at + len + 1;
        }
        at += len + 2;
    }
    bytes.len()
}

/// What a string says. Half a surrogate pair, which JSON allows and Rust does not, is replaced.
pub(super) fn unquote(quoted: &str) -> Cow<'_, str> {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }
    if quoted.contains('\\') {
        Cow::Owned(Deserializer::from_str(quoted).deserialize_bytes(Lossy).unwrap_or_default())
    } else {
        Cow::Borrowed(quoted.trim_matches('"'))
    }
}

/// JSON allows Unicode's line and paragraph separators in a string, but they would end a single line.
pub(crate) fn quote(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    if quoted.is_ascii() {
        quoted
    } else {
        quoted.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
    }
}

/// Passes every string and key through `change`. All else stays as it was written.
pub(crate) fn rewrite_strings<'a>(
    json: Cow<'a, str>,
    mut change: impl FnMut(&str) -> Cow<'_, str>,
) -> Cow<'a, str> {
    let (mut rewritten, mut copied) = (String::new(), 0);
    for (_, range) in tokens(&json).filter(|(token, range)| *token == Token::String && range.len() > 2) {
        if let Cow::Owned(changed) = change(&unquote(&json[range.clone()])) {
            rewritten.extend([&json[copied..range.start], &quote(&changed)]);
            copied = range.end;
        }
    }
    if copied == 0 { json } else { Cow::Owned(rewritten + &json[copied..]) }
}
