//! Whether the word after a key is its value, or the rest of a sentence.

use std::ops::Range;

use super::Search;
use super::key::{Key, Link};
use crate::keys::Sensitivity;
use crate::keys::harmless::{is_message_word, is_type_name, looks_generated};
use crate::text::class::{ALNUM, DOTTED, URL_SAFE, is_blank, is_break, is_space};
use crate::text::wordiness::reads_as_words;
use crate::text::words::{WordSet, is_plain_word};
use crate::text::{Peek, lines};

/// Message words that are a whole message, as in "token: expired".
static VERDICTS: WordSet = WordSet::new(
    "invalid incorrect wrong missing expired denied rejected refused revoked unknown unauthorized forbidden
     failed error ok valid accepted changed updated mismatch success set present provided",
);

/// What libraries put before the text of an error.
static ERROR_LABELS: WordSet = WordSet::new("x509: asn1: pkcs8: pkcs12: oauth2: base64:");

impl Search<'_> {
    /// Whether the word after a key is the rest of a sentence, a type or the next field.
    pub(super) fn is_not_a_value(&self, key: &Key, start: usize, end: usize) -> bool {
        let text = self.text;
        let (name, word) = (&text[key.name.clone()], &text[start..end]);
        match key.link {
            Link::Blank => return !self.is_value_after_blank(key, start..end, false),
            Link::Argument => return is_usage_word(name, word),
            // `self.password = password`.
            Link::SpacedEquals if name.has(0, "self.") || name.has(0, "this.") => {
                return name.ends_with(word) || word.contains(&b'_') && reads_as_words(word);
            }
            // `secret "db-password": not found`.
            Link::Colon if key.quote.is_some() => {
                return is_message_word(word) && text.at(end) == b' ' && is_blank(text.before(start));
            }
            Link::Colon if is_blank(text.before(start)) => {}
            _ => return false,
        }
        let is_field = self.starts_field(end + 1) && !text.has(end, " error: ");
        let goes_on =
            text.at(end) == b' ' && !is_space(text.at(end + 1)) && !is_field && text.at(end + 1) != b'#';
        let is_status = word.len() == 3
            && matches!(word[0], b'4' | b'5')
            && goes_on
            && text.at(end + 1).is_ascii_uppercase();
        // `kubectl describe` prints the size of each entry.
        let is_figure = word.iter().all(u8::is_ascii_digit) && (is_status || text.has(end, " bytes"));
        let owns_line = lines::indentation(text, key.name.start).is_some();
        let letters = word.strip_suffix(b".").unwrap_or(word);
        let starts_passphrase = owns_line && matches!(word, b"a" | b"an" | b"the" | b"this" | b"open");
        let is_label = word.last() == Some(&b':')
            && word[..word.len() - 1].iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
        // Go prints an empty field as `Password: Host:db`.
        let is_next_field = word.at(0).is_ascii_uppercase()
            && name.at(0).is_ascii_uppercase()
            && !owns_line
            && text.at(text.skip_at_most(start, 16, |byte| byte.is_ascii_alphabetic())) == b':';
        let is_wordy =
            letters.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'/' || *byte == b'-')
                && (is_plain_word(letters) || reads_as_words(letters));
        let names_object = name == b"secret" && word.contains(&b'/');
        let is_noun = (key.sensitivity != Sensitivity::Password || names_object)
            && name.iter().all(u8::is_ascii_alphabetic)
            && is_plain_word(name);
        is_label
            || is_figure
            || ERROR_LABELS.has(word)
            || name == b"passwd" && matches!(word, b"files" | b"compat")
            || is_next_field
            || is_type_name(word)
            || VERDICTS.has(letters)
            || goes_on && is_message_word(word) && !starts_passphrase
            || is_noun && is_wordy && (goes_on || !owns_line)
    }

    /// With only a blank before it, a value has to prove that it is not the next word of a sentence.
    pub(super) fn is_value_after_blank(&self, key: &Key, value: Range<usize>, is_quoted: bool) -> bool {
        let (text, name) = (self.text, &self.text[key.name.clone()]);
        let word = &text[value.clone()];
        // A router's `secret 0 …` names the kind of hash first. Elsewhere a secret's name follows.
        let has_kind = value.start == key.name.end + 3 && text.at(key.name.end + 1).is_ascii_digit();
        let is_password =
            key.sensitivity == Sensitivity::Password && (has_kind || !name.eq_ignore_ascii_case(b"secret"));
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
        is_quoted || is_odd || is_setting && !is_message_word(word)
    }
}

/// Whether the word after a flag belongs to a message or a usage line, as in `--token string`.
fn is_usage_word(flag: &[u8], word: &[u8]) -> bool {
    let last_word = &flag[flag.skip_back(flag.len(), flag.len(), |byte| byte.is_ascii_alphabetic())..];
    let is_metavariable = word.len() > 2
        && word.has_before(word.len(), str::from_utf8(last_word).unwrap_or_default())
        && word.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_')
        && word.len() <= flag.len();
    is_message_word(word) && !word.has(0, "secret") && !word.has(0, "password")
        || matches!(word, b"flag" | b"option" | b"string" | b"stringArray")
        || is_metavariable
        || word.has(0, "id=")
}

fn is_assignment(word: &[u8]) -> bool {
    let name_end = word.skip_at_most(0, 32, |byte| DOTTED.has(byte));
    matches!(word.at(name_end), b'=' | b':') && !matches!(word.at(name_end + 1), b'=' | b'\n')
}

/// Where the value is, if a blank and no separator follows the key, and `next` is past that blank.
pub(super) fn link_by_words(text: &[u8], name: &Range<usize>, next: usize) -> Option<(Link, usize)> {
    static FILLERS: WordSet = WordSet::new("is was provided given used supplied");
    let end = text.skip_at_most(next, 16, |byte| byte.is_ascii_lowercase());
    let (word, is_digit) = (&text[next.min(end)..end], text.at(next).is_ascii_digit());
    if follows_setter(text, name) {
        Some((Link::Argument, next))
    } else if is_digit && text.has(next + 1, ": ") {
        // `Unseal Key 1: …`.
        Some((Link::Colon, next + 2))
    } else if is_digit && text.at(next + 1) == b' ' && matches!(text.at(next), b'0' | b'5' | b'7'..=b'9') {
        // A router's configuration names the kind of hash first.
        Some((Link::Blank, next + 2))
    } else if text.has(end, ": ") && FILLERS.has(word) {
        Some((Link::Colon, end + 1))
    } else if word == b"for" && text.at(end) == b' ' {
        let user_end = text.skip_at_most(end + 1, 32, |byte| byte > b' ');
        text.has(user_end, " is ").then_some((Link::Blank, user_end))
    } else {
        may_follow_blank(text, name, next).then_some((Link::Blank, next))
    }
}

/// The cheap test that spares "session opened for root" all further work.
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
