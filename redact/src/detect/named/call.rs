//! A name that is a function, or one of its arguments.

use super::Name;
use crate::detect::Claims;
use crate::syntax::link::is_unlabelled;
use crate::syntax::margin::Margin;
use crate::syntax::reader::Reader;
use crate::syntax::strings::string_at;
use crate::syntax::value::{self, Value, Within};
use crate::text::Peek;
use crate::text::class::{ALNUM, DIGIT, WORD, is_quote};
use crate::text::wordiness::{is_odd, looks_generated, looks_like_password, looks_random};
use crate::text::words::{ends_with_words, is_plain_word, words_backwards};
use crate::vocab::keys::Sensitivity::{self, Authorization, Cookie, Password, SetCookie};
use crate::vocab::keys::{DIRECTIVES, USER_PAIRS};
use crate::vocab::prose::PUTTERS;
use crate::vocab::{Key, Link};

pub(super) fn read(name: &Name, sensitivity: Sensitivity, reader: &mut Reader<'_>, out: &mut dyn Claims) {
    let (text, next) = (reader.text, reader.text.skip_blanks(name.end()));
    let key = name.key(sensitivity, Link::Comparison);
    match text.at(next) {
        b'(' if name.quote.is_none() => function(&key, next + 1, reader, out),
        b',' => _ = next_argument(&key, next + 1, reader, out),
        _ => {}
    }
}

/// `setPassword("…")`, `password.equals("…")` and `BasicAuth("ada", "…")`.
fn function(key: &Key, arguments: usize, reader: &mut Reader<'_>, out: &mut dyn Claims) {
    let text = reader.text;
    let method = &text[text.skip_back(key.name.end, key.name.len(), |byte| byte != b'.')..key.name.end];
    if words_backwards(method).next().is_some_and(|last| USER_PAIRS.has(last)) {
        return user_and_password(key, arguments, reader, out);
    }
    let Some(string) = is_quote(text.at(arguments)).then(|| string_at(text, arguments)).flatten() else {
        return;
    };
    let is_setter = method.has_any(0, &["set", "with"]) || method.eq_ignore_ascii_case(b"password");
    let is_comparison = method.has_any(0, &["equals", "compare"]);
    if text.at(string.end()) == b')' && (is_setter || is_comparison) {
        let receiver = reader
            .names
            .classify(b"", &text[key.name.start..key.name.end - method.len()])
            .filter(|_| is_comparison);
        let key = Key {
            sensitivity: receiver.unwrap_or(key.sensitivity),
            link: if is_setter { Link::Equals } else { Link::Comparison },
            ..key.clone()
        };
        out.value(&key, Value::quoted(string.content));
    } else if text.at(string.end()) == b')' && looks_random(&text[string.content.clone()]) {
        out.value(
            &Key { sensitivity: Sensitivity::Doubtful, ..key.linked(Link::Equals) },
            Value::quoted(string.content),
        );
    }
}

/// The second of two arguments, if it is a string.
pub(super) fn user_and_password(key: &Key, arguments: usize, reader: &mut Reader<'_>, out: &mut dyn Claims) {
    let text = reader.text;
    let user = is_quote(text.at(arguments)).then(|| string_at(text, arguments)).flatten();
    let comma = user.as_ref().map_or(WORD.end_within(text, arguments, 32), |user| user.end());
    let second = text.skip_blanks(comma + 1);
    if text.at(comma) == b','
        && is_quote(text.at(second))
        && let Some(password) = string_at(text, second)
    {
        let is_whole = user.is_some() && text.at(password.end()) == b')';
        let word = &text[password.content.clone()];
        let is_fields_name =
            is_plain_word(word) && (word.len() < 5 || reader.names.classify(b"", word).is_some());
        let link = if is_whole && !is_fields_name { Link::Equals } else { Link::Nearby };
        out.value(&Key { sensitivity: Password, link, ..key.clone() }, Value::quoted(password.content));
    }
}

/// A call, a tuple or a flat list pairs a name with the string after it. A list of names does not.
fn next_argument(key: &Key, after_comma: usize, reader: &mut Reader<'_>, out: &mut dyn Claims) -> Option<()> {
    let (text, name) = (reader.text, key.name_in(reader.text));
    let is_constant = !name.iter().any(u8::is_ascii_lowercase);
    let is_first = text.before(key.start()) == b'(';
    if name.contains(&b' ')
        || key.quote.is_none() && !((is_constant || is_first) && text.at(after_comma) == b' ')
    {
        return None;
    }
    let start = match key.quote {
        Some(_) if is_unlabelled(text, key.start()) => {
            reader.skip_layout(&Margin::before(key.start()), after_comma)?
        }
        Some(_) => return None,
        None => text.skip_blanks(after_comma),
    };
    let open = start + usize::from(text.at(start) == b'b');
    let string = is_quote(text.at(open)).then(|| string_at(text, open))??;
    let (value, next) = (&text[string.content.clone()], text.at(text.skip_blanks(string.end())));
    let is_name = is_plain_word(value) && !name.iter().all(|byte| !byte.is_ascii_lowercase())
        || !value.contains(&b' ') && !is_odd(value) && reader.names.classify(b"", value).is_some();
    let lead = text.skip_blanks_back(key.start() - usize::from(text.before(key.start()) == b'b'));
    let is_pair = next == b')'
        && key.sensitivity != Sensitivity::Doubtful
        && (text.before(lead) == b'(' || is_constant)
        && !is_name;
    let is_header = matches!(key.sensitivity, Authorization | Cookie | SetCookie)
        && value.iter().any(|byte| b" =".contains(byte));
    let is_worded = !is_odd(value)
        && (key.quote.is_none() && !is_constant
            || value.len() < 2
            || value.iter().any(|byte| b" _.-/".contains(byte)));
    let is_generated = looks_generated(value);
    let is_token = is_generated
        && (looks_random(value) || ALNUM.covers(value) && DIGIT.meets(value) && value.len() >= 16);
    // What is generated may be an id, unless the name is a header's.
    let is_password =
        key.sensitivity.is_sure() && (!is_generated || name.contains(&b'-')) && looks_like_password(value);
    let is_entry = key.quote.is_some()
        && key.sensitivity.is_sure()
        && starts_entry(text, lead)
        && b",)".contains(&next)
        && !ends_with_words(value, name);
    // Redis lists its settings as names and values in turn.
    let is_directive = key.quote.is_some() && DIRECTIVES.has(name) && !DIRECTIVES.has(value);
    if !matches!(next, b':' | b'=')
        && (is_header || is_directive || is_entry || is_pair && !is_worded || is_token || is_password)
    {
        value::read(reader, &key.linked(Link::Equals), open, Within::Text, &mut |key, value| {
            out.value(key, value)
        });
    }
    None
}

/// Whether the bracket that ends at `end` opens a pair in a list of pairs, or the arguments of a method that stores one.
fn starts_entry(text: &[u8], end: usize) -> bool {
    let callee = WORD.start_within(text, end.saturating_sub(1), 16)..end.saturating_sub(1);
    text.has_before(end, "[(")
        || text.has_before(end, "), (")
        || text.before(end) == b'(' && PUTTERS.has(&text[callee])
}
