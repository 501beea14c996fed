//! The rest of a message, a label, or the next field.

use super::traits::{BARE, NAMED, NO_DIGIT, PUNCTUATED};
use super::{Candidate, MAX_LEN, exemptions, follows_flag};
use crate::text::class::{ALNUM, DIGIT, LETTER, WORD, is_blank, is_space};
use crate::text::wordiness::{reads_as_name, reads_as_words};
use crate::text::words::{WordSet, ends_with_words, is_plain_word, words_backwards};
use crate::text::{Peek, lines};
use crate::vocab::Link;
use crate::vocab::keys::Sensitivity::{Password, Phrase};
use crate::vocab::keys::is_usual_heading;
use crate::vocab::prose::{VERDICTS, is_message_word, starts_text};

#[rustfmt::skip]
exemptions! {
    "a verdict", BARE | NO_DIGIT, is_verdict, keeps "token: expired.", masks "token=«expired»";
    "the rest of a message", BARE | NO_DIGIT, is_rest_of_message, keeps "invalid password: must be longer",
        masks "password: «open sesame»";
    "a description", NAMED | NO_DIGIT, is_description, keeps "password: The password of the account.",
        masks "password: «correct horse battery»";
    "a word after a noun", BARE | NO_DIGIT, follows_noun, keeps "parsing token: malformed input", masks "token: «abcdef»";
    "the next label", BARE | PUNCTUATED, is_next_label, keeps "private key: x509: malformed", masks "password: «x5o9:»";
    "a status", BARE, is_status, keeps "fetch token: 401 Unauthorized", masks "password: «401»";
    "a request's protocol", BARE | PUNCTUATED, |it| it.key.link == Link::Blank && it.word.starts_with(b"HTTP/"),
        keeps "POST /reset-password HTTP/1.1", masks "password «HTTP1.1»";
    "a usage line", BARE | NO_DIGIT, is_usage, keeps "--token string", masks "--token «strong»";
    "the next flag", BARE | PUNCTUATED, is_next_flag, keeps "--password --verbose", masks "--password «-Xk9w2»";
    "a heading", NAMED | NO_DIGIT, is_heading, keeps "| Password | Expires |", masks "| password | «letmein» |";
    "its own name", NAMED | NO_DIGIT, is_own_name, keeps "ACCESS_TOKEN = \"access_token\"", masks "PASSWORD = \"«password»\"";
    "a choice", NAMED | NO_DIGIT, |it| it.key.quote.is_some() && it.text.has_before(it.key.start(), "? "),
        keeps "implicit ? 'id_token' : 'code'", masks "{ 'id_token' : '«code»' }";
    "a name service", BARE | NO_DIGIT, |it| it.name == b"passwd" && matches!(it.word, b"files" | b"compat"),
        keeps "passwd: files systemd", masks "passwd: «flies»";
}

static SENSITIVE_WORDS: WordSet = WordSet::new(
    "password passwords passphrase secret token tokens key keys credential credentials authorization cookie",
);

/// A colon and a blank are how a sentence goes on.
fn follows_colon(it: &Candidate<'_>) -> bool {
    it.key.link == Link::Colon && is_blank(it.text.before(it.range.start))
}

/// Whether another word follows that is no field.
fn goes_on(it: &Candidate<'_>) -> bool {
    let (text, end) = (it.text, it.word_end());
    let end = end + usize::from(text.at(end) == b',');
    text.at(end) == b' '
        && !is_space(text.at(end + 1))
        && text.at(end + 1) != b'#'
        && text.at(WORD.end_within(text, end + 1, 32)) != b'='
}

fn letters(word: &[u8]) -> &[u8] {
    &word[..word.skip_back(word.len(), 3, |byte| b".,;!".contains(&byte))]
}

fn is_verdict(it: &Candidate<'_>) -> bool {
    follows_colon(it) && VERDICTS.has(letters(it.word))
}

fn is_rest_of_message(it: &Candidate<'_>) -> bool {
    let starts_passphrase =
        matches!(it.word, b"a" | b"an" | b"the" | b"this" | b"open") && starts_text(it.text, it.key.start());
    (follows_colon(it) || it.text.has_before(it.range.start, " -> "))
        && is_message_word(letters(it.word))
        && goes_on(it)
        && !starts_passphrase
}

/// A sentence, as in a docstring, a form's label or an error's text.
fn is_description(it: &Candidate<'_>) -> bool {
    let (text, start) = (it.text, it.range.start);
    let is_variable = || it.key.link == Link::Equals && !it.name.iter().any(u8::is_ascii_lowercase);
    let is_bare_text = is_blank(text.before(start)) && !follows_flag(text, it.key, start);
    if it.key.sensitivity == Phrase || !(it.is_quoted && !is_variable() || is_bare_text) {
        return false;
    }
    let end = if it.is_quoted {
        it.range.end.min(start + MAX_LEN)
    } else {
        lines::end_within(text, start, MAX_LEN)
    };
    let words = || text[start..end].split(|&byte| byte == b' ').map(letters);
    let count = 1 + text[start..end].iter().filter(|&&byte| byte == b' ').count();
    let is_capitalised = it.value[0].is_ascii_uppercase();
    let is_about_secret = || {
        (count > 3 && !it.is_quoted || is_capitalised && count > 1)
            && words().any(|word| SENSITIVE_WORDS.has(word))
    };
    let is_sentence = || {
        count > 3
            && (!it.is_quoted || is_capitalised || is_message_word(it.word))
            && is_plain_word(letters(it.word))
            && words().filter(|word| is_plain_word(word)).count() * 3 >= count * 2
            && words().filter(|word| is_message_word(word)).count() > if is_capitalised { 0 } else { 2 }
    };
    let is_documented = || {
        let mut lead = lines::start_within(text, it.key.name.start, 24)..it.key.name.start;
        lead.any(|at| text.has_any(at, &[":param ", ":type ", "@param ", ":ivar ", ":keyword ", ":arg "]))
    };
    let is_several = || {
        it.is_quoted
            && count > 1
            && it.name_ends("token")
            && it.key.quote.is_none()
            && words().all(is_plain_word)
    };
    let is_complaint =
        it.is_quoted && it.value.has_any(0, &["is too ", "is not ", "can't be ", "must be ", "doesn't "]);
    is_complaint || is_several() || is_about_secret() || is_sentence() || is_documented()
}

/// A token is no word, so a word after "token:" is a sentence's.
fn follows_noun(it: &Candidate<'_>) -> bool {
    let word = letters(it.word);
    let is_wordy = word.iter().all(|byte| LETTER.has(*byte) || b"/-'`".contains(byte))
        && (is_plain_word(word) || reads_as_words(word));
    let is_noun = !matches!(it.key.sensitivity, Password | Phrase) || it.is_named("pass");
    follows_colon(it)
        && is_noun
        && is_wordy
        && (goes_on(it)
            || is_message_word(word) && word.len() < 5
            || it.key.quote.is_none() && !starts_text(it.text, it.key.start()) && is_plain_word(word))
}

/// What libraries put before the text of an error, and Go's next field after an empty one: `Password: Host:db`.
fn is_next_label(it: &Candidate<'_>) -> bool {
    static LABELS: WordSet = WordSet::new("x509: asn1: pkcs8: pkcs12: oauth2: base64:");
    let end = it.word.skip(0, |byte| LETTER.has(byte) || byte == b'_');
    let is_field = || {
        it.word[0].is_ascii_uppercase()
            && it.name.at(0).is_ascii_uppercase()
            && is_plain_word(&it.word[..end])
            && end > 2
            && it.text[lines::start_within(it.text, it.key.name.start, MAX_LEN)..it.key.name.start]
                .contains(&b'{')
    };
    follows_colon(it)
        && (LABELS.has(it.word)
            || end > 0 && it.word.at(end) == b':' && (end + 1 == it.word.len() || is_field()))
}

fn is_status(it: &Candidate<'_>) -> bool {
    matches!(it.word, [b'4' | b'5', _, _]) && DIGIT.covers(it.word) && follows_colon(it) && goes_on(it)
}

/// Whether the word after a flag belongs to a message or a usage line.
fn is_usage(it: &Candidate<'_>) -> bool {
    let word = letters(it.word);
    let is_metavariable = word.len() > 2
        && word.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_')
        && (ends_with_words(it.name, word) || matches!(word, b"TEXT" | b"STRING" | b"VALUE"));
    let is_message = is_message_word(word) && !word.has_any(0, &["secret", "password"]);
    let is_term = matches!(
        word,
        b"flag" | b"flags" | b"argument" | b"parameter" | b"credential" | b"string" | b"stringArray"
    );
    it.key.link == Link::Argument && (is_message || is_term || is_metavariable || word.has(0, "id="))
}

fn is_next_flag(it: &Candidate<'_>) -> bool {
    let dashes = it.word.skip_at_most(0, 2, |byte| byte == b'-');
    if it.key.link != Link::Argument || dashes == 0 {
        return false;
    }
    let name = &it.word[dashes..it.word.skip(dashes, |byte| byte != b'=')];
    name.len() < 3
        || name
            .split(|&byte| byte == b'-')
            .all(|part| is_plain_word(part) || reads_as_name(part) && !DIGIT.meets(part))
}

fn is_heading(it: &Candidate<'_>) -> bool {
    let is_titled = it.value[0].is_ascii_uppercase() && is_usual_heading(it.word);
    it.key.link == Link::Cell && (is_titled || is_message_word(it.word) && it.word.len() < it.value.len())
}

/// A constant or a table that spells out a name. One word is not enough, since some passwords are "password".
fn is_own_name(it: &Candidate<'_>) -> bool {
    static WEAK: WordSet = WordSet::new("secret my dev super test dummy fake change changeme very prod");
    let is_name =
        it.value.len() < 64 && it.value.iter().all(|byte| ALNUM.has(*byte) || b"_.-/+:".contains(byte));
    if !it.is_quoted || !is_name {
        return false;
    }
    let is_own = |word: &[u8]| words_backwards(it.name).any(|own| own.eq_ignore_ascii_case(word));
    let is_long = words_backwards(it.value).nth(1).is_some();
    let is_weak = words_backwards(it.value).any(|word| WEAK.has(word) && !is_own(word));
    let is_same = ends_with_words(it.name, it.value)
        || ends_with_words(it.value, it.name) && !is_plain_word(it.name) && !is_weak;
    let is_constant = !it.name.iter().any(u8::is_ascii_lowercase) && it.key.link == Link::SpacedEquals
        || it.key.quote.is_some() && it.value.contains(&b'_');
    let is_related =
        words_backwards(it.value).any(|word| SENSITIVE_WORDS.has(word) || is_own(word)) && !is_weak;
    let is_field =
        is_related && (is_constant && is_long || is_plain_word(it.value) || it.value.contains(&b'/'));
    if it.key.sensitivity == Password {
        is_same && (is_long || it.key.link == Link::Comparison)
            || is_field && is_constant && it.key.quote.is_none() && it.value.contains(&b'_')
    } else {
        is_same || is_field
    }
}
