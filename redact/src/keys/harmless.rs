//! Values that stand under a sensitive key and are no secrets. Each test reads a bounded number of bytes.

use super::Sensitivity;
use crate::replace::Replacer;
use crate::text::Peek;
use crate::text::class::{ALNUM, Class, DOTTED, HEX, WORD, is_quote};
use crate::text::wordiness::reads_as_words;
use crate::text::words::{WordSet, is_plain_word};

/// Longer values are never taken for a template, a path or a mask.
const MAX_HARMLESS_LEN: usize = 200;

static NO_VALUES: WordSet = WordSet::new(
    "true false null nil none undefined yes no on off enabled disabled empty unset n/a redacted hidden masked
     filtered required optional include omit same-origin",
);

/// What tools print inside brackets in place of a value.
static STAND_INS: WordSet = WordSet::new(
    "redacted hidden masked filtered removed omitted scrubbed sensitive secret protected secure censored
     value known not set empty none null nil unset object function your stored",
);

static ROOT_FOLDERS: WordSet = WordSet::new(
    "etc run var home usr tmp opt srv app mnt root users dev proc data config secrets vault certs path keys",
);

static PATH: Class = Class::new("0-9a-zA-Z_./@~ -");
static GENERATED: Class = Class::new("0-9a-zA-Z_.+/=~%:!-");

/// Whether a value under a key of this sensitivity has to be masked.
pub(crate) fn is_secret(key: &[u8], sensitivity: Sensitivity, value: &[u8], replacer: &Replacer) -> bool {
    if sensitivity == Sensitivity::Doubtful {
        // Vault's `secret_id` is a UUID, and so are many API keys. A session's is an id.
        let takes_uuid = key.has_before(key.len(), "key") || key.has(0, "secret");
        return looks_generated(value) && (takes_uuid || !is_uuid(value)) && !is_reference(value);
    }
    let is_folder = key.eq_ignore_ascii_case(b"pwd") && (value.at(0) == b'/' || value.has(1, ":\\"));
    let is_tally =
        key.eq_ignore_ascii_case(b"pass") && value.len() < 4 && value.iter().all(u8::is_ascii_digit);
    let is_other =
        sensitivity == Sensitivity::Credential && (is_quantity(value) || matches!(value, b"read" | b"write"));
    !((is_folder && reads_as_path(value))
        || is_tally
        || is_other
        || names_object(key, value)
        || is_stand_in(value, replacer)
        || is_reference(value))
}

/// A version or a duration, as in `jsonwebtoken: ^9.0.2` and `token=0.4ms`.
fn is_quantity(value: &[u8]) -> bool {
    let start = usize::from(matches!(value.at(0), b'^' | b'~' | b'v'));
    let end = value.skip_at_most(start, 10, |byte| byte.is_ascii_digit() || byte == b'.');
    let is_version = end == value.len() && value.iter().filter(|&&byte| byte == b'.').count() == 2;
    value.at(start).is_ascii_digit()
        && (is_version || end < 7 && matches!(&value[end..], b"ms" | b"ns" | b"us"))
}

/// Kubernetes logs a Secret as `secret=namespace/name`.
fn names_object(key: &[u8], value: &[u8]) -> bool {
    static OBJECT: Class = Class::new("0-9a-z./-");
    key.eq_ignore_ascii_case(b"secret")
        && value.len() <= MAX_HARMLESS_LEN
        && OBJECT.covers(value)
        && value.iter().filter(|&&byte| byte == b'/').count() == 1
        && reads_as_words(value)
}

fn reads_as_path(value: &[u8]) -> bool {
    value.len() < 8
        || value.iter().filter(|byte| matches!(byte, b'/' | b'\\')).count() > 1
        || reads_as_words(value)
}

/// Nothing, a flag, a mask or a template.
pub(crate) fn is_stand_in(value: &[u8], replacer: &Replacer) -> bool {
    let Some((&first, &last)) = value.first().zip(value.last()) else { return true };
    if value.len() > MAX_HARMLESS_LEN {
        return false;
    }
    let inner = value.get(1..value.len() - 1).unwrap_or_default();
    let is_variable = |name: &[u8]| {
        let is_one_case = !name.iter().any(u8::is_ascii_lowercase) || !name.iter().any(u8::is_ascii_digit);
        WORD.covers(name) && is_one_case && (name.len() < 4 || reads_as_words(name) || name.contains(&b'_'))
    };
    let is_placeholder = match (first, last) {
        (b'$', b'}') => value.at(1) == b'{' && !has_default(value),
        (b'$', b')') => value.at(1) == b'(',
        (b'$', _) => is_variable(value.rest(if value.has(1, "env:") { 5 } else { 1 })),
        (b'{', b'}') => value.at(1) == b'{' || is_variable(inner),
        (b'#' | b'%', b'}') => value.at(1) == b'{',
        (b'%', b'%') | (b'@', b'@') => is_variable(inner),
        (b'%', b's' | b'v' | b'q' | b'd') => value.len() == 2 || value.at(1) == b'(',
        (b'<', b'>') => {
            is_stand_in_word(inner) || reads_as_words(inner) && !inner.iter().any(u8::is_ascii_digit)
        }
        (b'[', b']') | (b'(', b')') => inner.is_empty() || is_stand_in_word(inner),
        (b'*', b'*') => inner.iter().all(|&byte| byte == b'*') || STAND_INS.has(trim_stars(value)),
        (b'x' | b'X', _) => value.len() > 2 && value.iter().all(|&byte| byte == first),
        (b'?' | b'-' | b'~' | b'.' | b'#' | b'_', _) => value.iter().all(|&byte| byte == first),
        (0xe2, _) => {
            value.chunks(3).all(|dot| matches!(dot, b"\xe2\x80\xa2" | b"\xe2\x97\x8f" | b"\xe2\x80\xa6"))
        }
        _ => false,
    };
    is_placeholder || NO_VALUES.has(value) || replacer.is_mask(value)
}

/// `${PASSWORD:-hunter2}` holds a real value. `${PASSWORD:?unset}` and `${env:PASSWORD}` do not.
fn has_default(template: &[u8]) -> bool {
    let name_end = template.skip(2, |byte| DOTTED.has(byte));
    let is_lookup = template[..name_end].iter().all(|byte| !byte.is_ascii_uppercase() && *byte != b'.');
    let default = template.skip_at_most(name_end + 1, 1, |byte| matches!(byte, b'-' | b'='));
    template.at(name_end) == b':'
        && !matches!(template.at(default), b'?' | b'}' | b'$')
        && (default > name_end + 1 || !is_lookup)
}

fn trim_stars(value: &[u8]) -> &[u8] {
    let start = value.skip(0, |byte| byte == b'*');
    &value[start..value.skip(start, |byte| byte != b'*')]
}

fn is_stand_in_word(inner: &[u8]) -> bool {
    let end = inner.skip(0, |byte| ALNUM.has(byte));
    let is_phrase = end == inner.len() || inner.at(end) == b' ' && !inner.contains(&b']');
    is_phrase && STAND_INS.has(&inner[..end]) || inner.iter().all(|&byte| byte == b'*')
}

/// Says where the secret is kept. A secret inside a URL is found as such.
fn is_reference(value: &[u8]) -> bool {
    let scheme = value.skip_at_most(0, 16, |byte| byte.is_ascii_lowercase());
    if value.at(scheme) == b':' {
        let is_store =
            matches!(&value[..scheme], b"http" | b"https" | b"file" | b"op" | b"vault" | b"s3" | b"gs");
        return is_store && value.has(scheme, "://")
            || value.has(0, "arn:aws")
            || value.has(0, "vault:secret/");
    }
    let folder = value.skip_at_most(0, 2, |byte| matches!(byte, b'.' | b'~'));
    if value.at(folder) != b'/' || value.len() > MAX_HARMLESS_LEN || !PATH.covers(value) {
        return false;
    }
    let root = &value[folder + 1..value.skip(folder + 1, |byte| byte != b'/')];
    ROOT_FOLDERS.has(root) || folder > 0 && reads_as_words(value)
}

/// One long word of letters and digits in no order.
pub(crate) fn looks_generated(value: &[u8]) -> bool {
    if value.len() < 12 || value.has(0, "0x") && value.len() < 34 {
        return false;
    }
    let sample = &value[..value.len().min(48)];
    let (mut digits, mut capitals, mut small) = (0, 0, 0);
    for &byte in sample {
        if !GENERATED.has(byte) {
            return false;
        }
        digits += usize::from(byte.is_ascii_digit());
        capitals += usize::from(byte.is_ascii_uppercase());
        small += usize::from(byte.is_ascii_lowercase());
    }
    let is_mixed = capitals + small > 2 && (digits > 0 || capitals > 2 && small > 2);
    is_mixed && !reads_as_words(sample)
}

fn is_uuid(value: &[u8]) -> bool {
    let is_dash = |at: usize| matches!(at, 8 | 13 | 18 | 23);
    value.len() == 36
        && value.iter().enumerate().all(|(at, &b)| if is_dash(at) { b == b'-' } else { HEX.has(b) })
}

/// What source code reads a secret from.
static CODE_ROOTS: WordSet = WordSet::new(
    "os process env environ system self this config cfg conf settings options opts args params req request
     var local data module secrets props ctx form user credentials creds import random_password random_string",
);

static TYPE_NAMES: WordSet =
    WordSet::new("string str &str bytes bool boolean int secretstr secretstring any");

pub(crate) fn is_type_name(word: &[u8]) -> bool {
    TYPE_NAMES.has(word) || word.has(0, "Option<") || word.has(0, "Optional[str") || word.has(0, "Secret<")
}

/// Whether the unquoted value at `start` is an expression or the dump of an object.
pub(crate) fn is_code(text: &[u8], start: usize) -> bool {
    let root = text.skip_at_most(start, 32, |byte| byte.is_ascii_alphabetic() || byte == b'_');
    if root == start || !matches!(text.at(root), b'.' | b'(' | b'[' | b'{' | b':' | b' ') {
        return false;
    }
    let end =
        text.skip_at_most(root, 64, |byte| byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'.' | b':'));
    let (name, next) = (&text[start..end], text.at(end + 1));
    let ends_cleanly = !WORD.has(text.at(end));
    match text.at(end) {
        _ if text.at(root) == b'.' && CODE_ROOTS.has(&text[start..root]) => {
            ends_cleanly || text.has(start, "process.env.")
        }
        b'(' | b'[' if is_quote(next) || next == b'\\' => true,
        b'(' => {
            let close =
                text.skip_at_most(end + 1, 64, |byte| DOTTED.has(byte) || matches!(byte, b',' | b' '));
            text.at(close) == b')' && !ALNUM.has(text.at(close + 1)) && reads_as_words(&text[start..close])
        }
        b'{' => name.at(0).is_ascii_uppercase() && name.len() > 3 && reads_as_words(name),
        b'@' => {
            name.iter().filter(|&&byte| byte == b'.').count() > 1 && HEX.has(next) && reads_as_words(name)
        }
        b' ' => matches!(name, b"await" | b"new") || next == b'{' && name.at(0).is_ascii_uppercase(),
        _ => false,
    }
}

/// Words that start the rest of a message, as in "invalid password: must be longer".
static MESSAGE_WORDS: WordSet = WordSet::new(
    "a an the this that it its is was are were be been has have had not no must should cannot can could does
     did do will would may for from of to in on at by with and or if too please see use using unable failed
     failure error errors invalid incorrect wrong bad missing expired expires required denied rejected refused
     revoked unknown unexpected unauthorized forbidden permission access context connection timeout timed
     open read write get put post dial stat rpc secret secrets password token user value field file key
     authentication authorization signature length minimum maximum contains already only ok success
     successful successfully valid accepted changed updated reset set found provided present mismatch needs
     none empty cached loaded created deleted skipping retrying request response server client operation
     policy prompt login change check does expiry verification validation hash manager store less",
);

pub(crate) fn is_message_word(word: &[u8]) -> bool {
    is_plain_word(word) && MESSAGE_WORDS.has(word)
}
