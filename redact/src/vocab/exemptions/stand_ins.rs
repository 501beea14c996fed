//! What stands in for a secret, or says where it is kept.

use super::code::VARIABLES;
use super::traits::{NAMED, NO_DIGIT, PUNCTUATED};
use super::{Candidate, MAX_LEN, exemptions};
use crate::text::class::{ALNUM, Class, DOTTED, WORD, closer_of};
use crate::text::masks::MASK_OPENING;
use crate::text::wordiness::{is_odd, looks_like_password, reads_as_words};
use crate::text::words::{WordSet, words_backwards};
use crate::text::{Peek, find};
use crate::vocab::Link;
use crate::vocab::keys::Sensitivity::{Credential, Password};

#[rustfmt::skip]
exemptions! {
    "no value", 0, is_no_value, keeps "password=null", masks "password=«nul»";
    "a permission", NAMED | NO_DIGIT, is_permission, keeps "id-token: write", masks "password: «write»";
    "another tool's mask", NO_DIGIT, |it| is_note(it.value), keeps "token=******** pwd=<redacted>", masks "pwd=«**a*1*»";
    "a template", PUNCTUATED, is_template, keeps "pwd=${DB_PASSWORD} pwd={{ .Values.pwd }}",
        masks "pwd=«${A}hunter2${B}»";
    "a command's output", NAMED, |it| it.key.link == Link::Equals && it.text.before(it.range.start) == b'`' && it.word.len() < it.value.len(),
        keeps "PASSWORD=`cat file`", masks "PASSWORD=`«a1»`";
    "an interpolated call", 0, is_interpolated_call, keeps "Authorization: `Basic ${btoa(`${a}:${b}`)}`", masks "pwd=\"«a${b(c»\"";
    "a pattern", NAMED | PUNCTUATED, is_pattern, keeps r"name_token = r'[a-z]\w*'", masks r"password = r'«[a-z]\w*»'";
    "a secret store", NAMED | PUNCTUATED, is_reference, keeps "password: ref+vault://kv/db#/password",
        masks "password: «vault:1a2b3c»";
    "a path", NAMED | PUNCTUATED, is_path, keeps "password=/run/secrets/db", masks "password=«/x9Kq/2mZ»";
    "a YAML tag", NAMED | NO_DIGIT | PUNCTUATED, is_tag, keeps "password: !Ref DbPassword", masks "password: «!Refer»";
    "a Secret's name", NAMED | PUNCTUATED, names_object, keeps "secret=kube-system/regcred", masks "secret=«k8/x2Vq»";
}

static NO_VALUES: WordSet = WordSet::new(
    "true false null nil none undefined yes no on off enabled disabled empty unset n/a redacted hidden masked
     filtered required optional include omit same-origin bearer",
);

/// What tools print inside brackets in place of a value.
static STAND_INS: WordSet = WordSet::new(
    "redacted hidden masked filtered removed omitted scrubbed sensitive secret protected secure censored
     value known not set empty none null nil unset object function your stored",
);

static ROOT_FOLDERS: WordSet = WordSet::new(
    "etc run var home usr tmp opt srv app mnt root users dev proc data config secrets vault certs path keys",
);

/// How a reference to a secret begins.
const STORES: &[&str] = &[
    "http://",
    "https://",
    "file:/",
    "op://",
    "vault://",
    "s3://",
    "gs://",
    "sm://",
    "bw://",
    "keeper://",
    "berglas://",
    "ref+",
    "secretref+",
    "arn:aws",
    "vault:secret/",
    "vault:kv/",
    "ssm:/",
    "awskms:",
    "gcpkms:",
    "env://",
    "urn:",
    "@Microsoft.KeyVault(",
    "projects/",
    "classpath:",
    "secretsmanager:",
    "ENC[AES",
];

fn is_no_value(it: &Candidate<'_>) -> bool {
    let end = it.word.skip(0, |byte| ALNUM.has(byte) || b"/-".contains(&byte));
    let is_in_code = !it.is_quoted && b",;)]}>".contains(&it.word.at(end)) && it.word.len() - end < 6;
    NO_VALUES.has(it.value) || it.value.has(0, "required|") || is_in_code && NO_VALUES.has(&it.word[..end])
}

fn is_permission(it: &Candidate<'_>) -> bool {
    it.key.sensitivity == Credential && matches!(it.value, b"read" | b"write")
}

/// Whether it is what some tool prints in place of a value.
pub(crate) fn is_note(value: &[u8]) -> bool {
    let (first, inner) = (value[0], value.get(1..value.len() - 1).unwrap_or_default());
    let is_repeated = || value.iter().take(MAX_LEN).all(|&byte| byte == first);
    let word = value.skip_at_most(0, 8, |byte| !ALNUM.has(byte));
    let is_stand_in = || value.len() < 64 && STAND_INS.has(&value[word..ALNUM.end(value, word)]);
    match (first, value.before(value.len())) {
        (b'<', b'>') => is_stand_in() || reads_as_words(inner),
        (b'[', b']') | (b'(', b')') | (b'{', b'}') => {
            is_stand_in() || inner.iter().take(MAX_LEN).all(|byte| b"*.".contains(byte))
        }
        (b'*', b'*') => is_repeated() || is_stand_in(),
        (b'x' | b'X', _) => value.len() > 2 && is_repeated(),
        (b'?' | b'-' | b'~' | b'.' | b'#' | b'_', _) => is_repeated(),
        (0xe2, _) => {
            value.chunks(3).take(MAX_LEN).all(|dot| ["•", "●", "…"].iter().any(|own| own.as_bytes() == dot))
        }
        _ => false,
    }
}

/// Placeholders, with nothing between them but punctuation, or the words of a path.
fn is_template(it: &Candidate<'_>) -> bool {
    let (value, mut at, mut count) = (it.value, 0, 0);
    if it.text.before(it.range.start) == b'`' && value.windows(2).take(MAX_LEN).any(|pair| pair == b"${") {
        return !value[..value.skip(0, |byte| byte != b'$')].iter().any(u8::is_ascii_digit);
    }
    let is_path = it.key.sensitivity != Password && value.contains(&b'/');
    while at < value.len() && value.len() <= MAX_LEN {
        (at, count) = match placeholder_end(value, at) {
            Some(end) => (end, count + 1),
            None if b" :/._-|,\"'".contains(&value[at]) || is_path && value[at].is_ascii_lowercase() => {
                (at + 1, count)
            }
            None => return false,
        };
    }
    count > 0
}

fn placeholder_end(value: &[u8], at: usize) -> Option<usize> {
    let is_variable = |name: &[u8]| {
        let is_one_case = !name.iter().any(u8::is_ascii_lowercase) || !name.iter().any(u8::is_ascii_digit);
        // `$ecret` is a password.
        let is_usual =
            !name.iter().any(u8::is_ascii_lowercase) || words_backwards(name).any(|word| VARIABLES.has(word));
        !name.is_empty()
            && is_one_case
            && (name.len() < 4 || is_usual && reads_as_words(name) || name.contains(&b'_'))
    };
    static FORMAT_FIELD: Class = Class::new("0-9a-zA-Z_.:!?#()[]' -");
    let (lead, next) = (value[at], value.at(at + 1));
    let opening = at + usize::from(b"$#%".contains(&lead) && matches!(next, b'{' | b'('));
    if opening > at
        || lead == b'{'
        || value.has(at, "((")
        || lead == b'<' && next == b'%'
        || value.has(at, MASK_OPENING)
    {
        let (opener, mut depth) = (value[opening], 0);
        let closer = closer_of(opener)?;
        let end = 1
            + (opening..value.len()).find(|&at| {
                depth += i32::from(value[at] == opener) - i32::from(value[at] == closer);
                depth == 0
            })?;
        let inner = &value[opening + 1..end - 1];
        let is_known = inner.len() < 2
            || lead == b'['
            || inner[0] == b'{'
            || (lead != b'{' || FORMAT_FIELD.covers(inner))
                && (!is_odd(inner) || reads_as_words(inner))
                && (lead != b'{' || !looks_like_password(inner) || inner.starts_with(b"pass"));
        let is_conversion = lead == b'%' && opener == b'(';
        return (is_known && !has_default(&value[at..end])).then_some(end + usize::from(is_conversion));
    }
    let start = at + if value.has(at, "$env:") { 5 } else { 1 };
    let end = WORD.end(value, start);
    match lead {
        b'$' => is_variable(&value[start..end]).then_some(end),
        b'%' | b'@' if value.at(end) == lead => is_variable(&value[start..end]).then_some(end + 1),
        b'%' => (end == start + 1 && b"svqdr".contains(&next)).then_some(end),
        _ => None,
    }
}

/// `${PASSWORD:-hunter2}` holds a real value. `${PASSWORD:?unset}` and `${env:PASSWORD}` do not.
fn has_default(template: &[u8]) -> bool {
    let name_end = DOTTED.end(template, 2);
    let is_lookup = template.iter().take(name_end).all(|byte| !byte.is_ascii_uppercase() && *byte != b'.');
    let default = template.skip_at_most(name_end + 1, 1, |byte| matches!(byte, b'-' | b'='));
    template.starts_with(b"${")
        && template.at(name_end) == b':'
        && !matches!(template.at(default), b'?' | b'}' | b'$')
        && (default > name_end + 1 || !is_lookup)
}

/// JavaScript's strings nest, so what was read of this one may end inside the call.
fn is_interpolated_call(it: &Candidate<'_>) -> bool {
    static CALLEE: Class = Class::new("a-zA-Z.");
    let start = if it.value.has_any(0, &["Basic $", "Bearer $"]) { it.word.len() + 1 } else { 0 };
    it.value.has(start, "${") && it.value.at(CALLEE.end(it.value, start + 2)) == b'(' && it.is_quoted
}

/// A lexer's rule, in a raw string.
fn is_pattern(it: &Candidate<'_>) -> bool {
    let is_raw = it.is_quoted && ["r", "rf"].iter().any(|mark| it.text.has_before(it.range.start - 1, mark));
    is_raw && it.key.sensitivity != Password && it.value.iter().any(|byte| b"\\[(*?".contains(byte))
}

/// A secret inside such a URL is found as such.
fn is_reference(it: &Candidate<'_>) -> bool {
    let (start, colon) = (it.value.skip_blanks(0), find::first(it.value, 0..24, *b":+(/["));
    colon < it.value.len().min(24) && it.value.has_any(start, STORES)
}

/// `!secret name` and the alias `*db` say where to look.
fn is_tag(it: &Candidate<'_>) -> bool {
    let is_alias = it.key.link != Link::Equals
        && !it.is_quoted
        && it.value[0] == b'*'
        && DOTTED.covers(&it.value[1..])
        && reads_as_words(it.word);
    is_alias
        || it.text.has_any(
            it.range.start,
            &["!ref ", "!sub ", "!getatt ", "!secret ", "!env ", "!vault ", "!importvalue "],
        )
}

fn is_path(it: &Candidate<'_>) -> bool {
    static PATH: Class = Class::new("0-9a-zA-Z_./@~ :\\-");
    let value = it.value;
    let folder = value.skip_at_most(0, 2, |byte| matches!(byte, b'.' | b'~'));
    let is_windows = value.has(1, ":\\");
    if value.at(folder) != b'/' && !is_windows || value.len() > MAX_LEN || !PATH.covers(value) {
        return false;
    }
    let root = &value[folder + 1..value.skip(folder + 1, |byte| byte != b'/')];
    let is_working_folder = it.is_named("pwd")
        && (value.len() < 8 || value.iter().filter(|byte| b"/\\".contains(byte)).count() > 1);
    ROOT_FOLDERS.has(root)
        || is_working_folder
        || reads_as_words(value) && !root.iter().any(u8::is_ascii_digit)
}

/// Kubernetes logs a Secret as `secret=namespace/name`, and lists the one that holds a certificate.
fn names_object(it: &Candidate<'_>) -> bool {
    static OBJECT: Class = Class::new("0-9a-z./-");
    it.is_named("secret")
        && OBJECT.covers(it.word)
        && (it.word.iter().filter(|&&byte| byte == b'/').count() == 1 || it.word.ends_with(b"-tls"))
        && reads_as_words(it.word)
}
