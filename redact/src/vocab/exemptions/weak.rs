//! Under a weak name, or a weak link, a value has to prove that it is a secret.

use super::traits::{DIGIT_FIRST, NAMED, WEAK};
use super::{Candidate, MAX_LEN, exemptions};
use crate::text::class::{ALNUM, Class, DIGIT, DOTTED, HEX};
use crate::text::wordiness::{is_odd, looks_generated, looks_like_password, looks_random, reads_as_words};
use crate::text::words::is_plain_word;
use crate::text::{Peek, find, lines};
use crate::vocab::keys::DIRECTIVES;
use crate::vocab::keys::Sensitivity::{Credential, Doubtful, Likely, Password, Phrase, Pin};
use crate::vocab::prose::{TYPE_NAMES, is_message_word, starts_text};
use crate::vocab::{Link, evidence};

#[rustfmt::skip]
exemptions! {
    "not generated", WEAK, is_not_generated, keeps "session=checkout-7", masks "session=«9f8e7d6c5b4a3210»";
    "an id", WEAK, is_id, keeps "session=3f2504e0-4f89-41d3-9a0c-0305e82c3301",
        masks "SHOP_API=«3f2504e0-4f89-41d3-9a0c-0305e82c3301»";
    "not like a password", WEAK, is_unlike_password, keeps "community: gardening", masks "community: «garden1ng»";
    "just a literal", WEAK, |it| it.key.link == Link::Statement && !looks_like_password(it.value),
        keeps "hash(password, salt, \"Argon2id\")", masks "hash(password, salt, \"«Maple2019»\")";
    "not a PIN", WEAK, |it| it.key.sensitivity == Pin && !is_pin(it), keeps "pin: 13", masks "pin: «4711»";
    "not a phrase", WEAK, |it| it.key.sensitivity == Phrase && !is_phrase(it.value), keeps "mnemonic: mov",
        masks "mnemonic: «one two three four five six»";
    "a compared word", WEAK, is_compared_word, keeps "if token == \"end\":", masks "if password == \"«letmein»\":";
    "the next word", WEAK, is_next_word, keeps "the password expired today", masks "the password «hunter2» expired";
    "a quantity", NAMED | DIGIT_FIRST, is_quantity, keeps "token=0.4ms pass=12", masks "token=«40417365»";
    "a colour", NAMED, |it| it.key.sensitivity == Credential && it.value.len() == 7 && it.value[0] == b'#' && HEX.covers(&it.value[1..]),
        keeps "Token: '#d0d0d0'", masks "password: '«#d0d0d0»'";
    "a size", NAMED, |it| it.value[0] == b'(' && it.text.has(DIGIT.end(it.text, it.range.start + 1), " bit"),
        keeps "Private-Key: (256 bit)", masks "Private-Key: «(256)»";
    "a version", NAMED, is_version, keeps "\"jsonwebtoken\": \"^9.0.2\"", masks "\"token\": \"«9.0.a2»\"";
}

fn is_not_generated(it: &Candidate<'_>) -> bool {
    let first = || &it.value[..find::first(it.value, 0..MAX_LEN, [b','])];
    let is_punctuated_key = || {
        it.value.len() >= 12
            && !DOTTED.covers(it.value)
            && looks_like_password(it.value)
            && looks_random(it.value)
    };
    it.key.sensitivity == Doubtful
        && (!looks_generated(first()) && !is_punctuated_key() || is_dated_or_addressed(it.value))
}

/// A time, or a host with a port.
fn is_dated_or_addressed(value: &[u8]) -> bool {
    let port = DIGIT.start_within(value, value.len(), 5);
    DIGIT.end(value, 0) == 4 && value.at(4) == b'-' && value.at(7) == b'-'
        || port < value.len() && value.before(port) == b':'
}

/// Many API keys are UUIDs, and so is Vault's `secret_id`. A session's is an id, and so is a map's short key.
fn is_id(it: &Candidate<'_>) -> bool {
    if it.key.sensitivity != Doubtful {
        return false;
    }
    let is_vague =
        ["session", "sessionid", "session_id", "sid", "seed", "tokens", "primary_key", "primarykey"]
            .iter()
            .any(|end| it.name_ends(end));
    let is_bare =
        (it.is_named("key") || it.is_named("keys")) && !b"?&".contains(&it.text.before(it.key.name.start));
    let is_cache_key = || it.value.has_any(0, &["Linux-", "macOS-", "Windows-"]);
    let is_like_path = it.value.iter().filter(|byte| b":/".contains(byte)).count() > 0
        && !it.value.iter().any(u8::is_ascii_uppercase);
    // PostgreSQL names a session by its start time and its process.
    let is_numbered = || it.value.len() < 16 && it.value.at(8) == b'.' && HEX.covers(&it.value[..8]);
    is_vague && is_numbered()
        || (is_vague || is_bare && !matches!(it.key.link, Link::Equals | Link::SpacedEquals))
            && is_uuid(it.value)
        || is_bare && (it.value.len() < 16 || is_like_path || is_cache_key() || evidence::is_public(it.value))
}

fn is_uuid(value: &[u8]) -> bool {
    let is_dash = |at: usize| matches!(at, 8 | 13 | 18 | 23);
    value.len() == 36
        && value.iter().enumerate().all(|(at, &b)| if is_dash(at) { b == b'-' } else { HEX.has(b) })
}

fn is_unlike_password(it: &Candidate<'_>) -> bool {
    let is_name = || {
        let has_parts = it.value.iter().filter(|byte| b"_./:-".contains(byte)).count() > 0;
        has_parts
            && DIGIT.start_within(it.value, it.value.len(), 2) == it.value.len()
            && reads_as_words(it.value)
    };
    let credentials =
        || it.value.rsplit(|&byte| byte == b' ').next().filter(|_| it.key.sensitivity != Password);
    let is_code = it.key.link == Link::Equals
        && it.name_ends("password")
        && it.value.len() >= 6
        && DIGIT.covers(it.value);
    (it.key.sensitivity == Likely || it.key.link == Link::Nearby)
        && !is_code
        && (!is_odd(credentials().unwrap_or(it.value))
            || is_name()
            || it.value.contains(&b'{') && it.value.contains(&b'}'))
}

fn is_pin(it: &Candidate<'_>) -> bool {
    let least = if it.name_ends("cvv") || it.name_ends("cvc") { 3 } else { 4 };
    (least..=12).contains(&it.value.len()) && DIGIT.covers(it.value)
}

fn is_phrase(value: &[u8]) -> bool {
    let words = value.split(|&byte| byte == b' ');
    words.take_while(|word| is_plain_word(word) || !word.is_ascii()).count() >= 6
}

/// A parser compares tokens with words, and `typeof` compares anything with the name of a type.
fn is_compared_word(it: &Candidate<'_>) -> bool {
    let is_password = it.key.sensitivity == Password && it.value.len() > 3 && !TYPE_NAMES.has(it.value);
    let is_tuple = it.text.before(it.key.name.start) == b'{';
    it.key.link == Link::Comparison
        && !(it.is_quoted && (is_password || is_tuple || is_odd(it.value) && it.value.len() >= 8))
}

/// With only a blank before it, a value has to prove that it is not the next word of a sentence.
fn is_next_word(it: &Candidate<'_>) -> bool {
    let (text, name) = (it.text, &it.key.name);
    if it.key.link != Link::Blank || matches!(it.key.sensitivity, Pin | Phrase) {
        return false;
    }
    let is_in_column = it.range.start > name.end + 1
        && text.skip_blanks(name.end) == it.range.start
        && lines::ends_at(text, it.range.end);
    if it.key.sensitivity.is_sure()
        && (is_in_column && is_odd(it.value) && !it.is_named("secret")
            || !is_plain_word(it.name) && looks_like_password(it.value) && !is_assignment(it.value))
    {
        return false;
    }
    // A router's `secret 0 …` names the kind of hash first. Elsewhere a secret's name follows.
    let has_kind = it.range.start == name.end + 3 && text.at(name.end + 1).is_ascii_digit();
    let is_told = text.has_before(text.skip_back(it.range.start, 2, |byte| !ALNUM.has(byte)), " is");
    let is_password =
        matches!(it.key.sensitivity, Password | Likely) && (has_kind || is_told || !it.is_named("secret"));
    if !is_password
        || it.name == b"pass"
        || it.name == b"Pass"
        || it.key.sensitivity == Likely && it.name_ends("pass")
    {
        // `token 3f9a…` is as likely an id as a token, unless it is long.
        let is_plain = is_plain_word(it.name) && !it.is_named("bearer") && !is_told;
        let is_named = it.is_named("secret") && it.is_quoted || it.key.sensitivity == Doubtful && is_plain;
        return is_named
            || it.value.len() < if is_plain { 20 } else { 12 }
            || !looks_generated(it.value)
            || is_assignment(it.value);
    }
    let is_marked = is_odd(it.value)
        && ALNUM.has(it.value[0])
        && !is_assignment(it.value)
        && (is_told || !it.value.contains(&b'('));
    let is_literal = it.is_quoted
        && text.before(it.range.start) != b'`'
        && !it.value.contains(&b' ') | !is_plain_word(it.name);
    !(is_literal || is_marked || is_setting(it) && !is_message_word(it.value))
}

/// A line of `.netrc` or `redis.conf`. A capital alone marks a sentence or a heading.
fn is_setting(it: &Candidate<'_>) -> bool {
    static SETTING: Class = Class::new("!#-&*+.-9=?-Z^_a-z~-");
    let (text, name) = (it.text, &it.key.name);
    let user = text.skip_back(text.skip_blanks_back(name.start), 64, |byte| byte > b' ');
    let is_heading = it.name.at(0).is_ascii_uppercase() && it.name.at(1).is_ascii_lowercase();
    let lead = text.skip_blanks_back(name.start);
    let is_directive = DIRECTIVES.has(it.name) || it.name.len() > 2 && it.name_ends("pw");
    let is_comment = !is_directive && b"#*/\"`".contains(&text.before(lead))
        || is_plain_word(&text[ALNUM.start_within(text, lead, 16)..lead]);
    let is_method = it.name.at(0).is_ascii_lowercase()
        && it.name.iter().filter(|byte| byte.is_ascii_uppercase()).count() > 2;
    let owns_line = starts_text(text, name.start)
        && lines::is_finished(text, it.range.end)
        && !(is_heading || is_comment || is_method);
    let is_word =
        (is_directive || SETTING.covers(it.value)) && it.value.len() > 2 && it.value.last() != Some(&b'.');
    text.has_before(text.skip_blanks_back(user), "login") || owns_line && is_word
}

fn is_assignment(word: &[u8]) -> bool {
    let name_end = DOTTED.end_within(word, 0, 32);
    matches!(word.at(name_end), b'=' | b':') && !matches!(word.at(name_end + 1), b'=' | b'\n')
}

/// A duration, a count or a size.
fn is_quantity(it: &Candidate<'_>) -> bool {
    let end = it.value.skip_at_most(0, 10, |byte| byte.is_ascii_digit() || byte == b'.');
    let is_duration =
        end < 7 && matches!(&it.value[end..], b"ms" | b"ns" | b"us") && it.key.sensitivity == Credential;
    let is_counted = it.key.sensitivity == Credential && it.name_ends("token") || it.is_named("pass");
    let is_small = end == it.word.len() && end < 4 && !it.is_quoted
        || it.word.len() <= 4 && it.word.has(0, "0x")
        || it.word.len() <= 10 && it.word.has(0, "0x000");
    // `kubectl describe` prints the size of each entry.
    let is_size = end == it.word.len() && it.text.has_any(it.word_end(), &[" bytes", " bit"]);
    let is_code = it.key.sensitivity == Credential && it.key.link == Link::SpacedEquals && it.value.len() < 4;
    is_duration || is_size || is_code || is_small && (is_counted || it.key.link == Link::SpacedEquals)
}

fn is_version(it: &Candidate<'_>) -> bool {
    let number = it.value.rest(it.value.skip_at_most(0, 2, |byte| b"^~v>=".contains(&byte)));
    it.key.sensitivity == Credential
        && number.len() <= 10
        && number.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.')
        && number.iter().filter(|&&byte| byte == b'.').count() == 2
}
