//! The words that a sensitive name is found by, and the glance that tells most of those in a log to be prose.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use crate::scan::{Anchor, Place};
use crate::syntax::link::{self, told_for};
use crate::text::Peek;
use crate::text::class::{Class, DIGIT, HEX, LETTER, is_blank, is_break};
use crate::text::words::{WordMap, is_plain_word, words_backwards};
use crate::vocab::keys::{COMMON_WORDS, OTHER_CALLS, PARAMETERS, ROWS, STEMS, Sensitivity};
use crate::vocab::prose::{FILLERS, OWNERS};
use crate::vocab::records;

/// The kinds of anchor: a name's last word, one that holds a secret only sometimes, and the start of a word that has a stem.
const WORD: u16 = 0;
const DOUBTFUL_WORD: u16 = 1;
const STEM: u16 = 2;
/// A field of a record, and an escape that may spell a name.
pub(super) const FIELD: u16 = 3;
pub(super) const ESCAPE: u16 = 4;
/// A function that is given a secret, though its name is not sensitive.
pub(super) const CALL: u16 = 5;

/// What can follow a name: the start of a separator, a quote, a bracket, a tag, a cell or a line.
static AFTER_NAME: Class = Class::new("\0- \"'`([]<>=:?!,;|*$^");
/// After a stem, the name may also go on, but not with a small letter.
static AFTER_STEM: Class = Class::new("a-z#%&+/@\\}~\x7f").complement();
static BRACKET: Class = Class::new("(");
static AFTER_FIELD: Class = Class::new(" \t\"'`:=>");

/// Each sensitive word, with the words that it has to come after and its kind of anchor.
fn sensitive() -> impl Iterator<Item = (&'static str, &'static str, u16)> {
    ROWS.iter().filter(|row| row.means.is_some()).flat_map(|row| {
        let kind = if row.means == Some(Sensitivity::Doubtful) { DOUBTFUL_WORD } else { WORD };
        row.words.split_ascii_whitespace().map(move |word| (row.after, word, kind))
    })
}

/// What is left of a word from each stem in it on.
fn from_stems(word: &'static str) -> impl Iterator<Item = &'static [u8]> {
    let word = word.as_bytes();
    (0..word.len())
        .map(|at| &word[at..])
        .filter(|rest| STEMS.iter().any(|stem| rest.starts_with(stem.as_bytes())))
}

/// A stem ends a word, or goes on with a letter that some sensitive word does. That rules out most other words.
fn stems() -> impl Iterator<Item = Anchor<u16>> {
    let goes_on = |word: &'static [u8]| {
        let len = STEMS.iter().find(|stem| word.starts_with(stem.as_bytes()))?.len();
        word.at(len).is_ascii_lowercase().then(|| &word[..=len])
    };
    let longer: BTreeSet<_> =
        sensitive().flat_map(|(_, word, _)| from_stems(word)).filter_map(goes_on).collect();
    let whole = STEMS.into_iter().map(|stem| Anchor::new(stem, Place::Stem, WORD).before(&AFTER_STEM));
    whole.chain(longer.into_iter().map(|start| Anchor::of_bytes(start, Place::Stem, STEM)))
}

pub(super) fn anchors() -> impl Iterator<Item = Anchor<u16>> {
    let endings = sensitive().filter(|(_, word, _)| from_stems(word).next().is_none()).flat_map(
        |(after, word, kind)| {
            spellings(after, word)
                .into_iter()
                .map(move |literal| Anchor::of_bytes(literal, Place::Ending, kind))
        },
    );
    let parameters = PARAMETERS.iter().flat_map(|(name, ..)| {
        ["?", "&", ";", "-"]
            .map(|lead| Anchor::of_bytes([lead, name].concat().into_bytes(), Place::Ending, WORD))
    });
    let fields = records::ANCHORS
        .split(' ')
        .map(|field| Anchor::new(field, Place::Ending, FIELD).before(&AFTER_FIELD));
    let calls = OTHER_CALLS
        .split_ascii_whitespace()
        .map(|name| Anchor::new(name, Place::Ending, CALL).before(&BRACKET));
    stems().chain(endings).chain(parameters).chain(fields).chain(calls).chain([Anchor::new(
        "\\u",
        Place::Mark,
        ESCAPE,
    )])
}

/// Every spelling of a name ends in its last word, or in the digits after that.
pub(in crate::detect) fn anchors_of(name: &str) -> impl Iterator<Item = Anchor<u16>> {
    let name =
        name.trim_end_matches(|last: char| last.is_ascii() && !last.is_ascii_alphanumeric()).as_bytes();
    let digits = &name[name.skip_back(name.len(), name.len(), |byte| byte.is_ascii_digit())..];
    let literal = if digits.is_empty() { words_backwards(name).next().unwrap_or(name) } else { digits };
    // One byte is too little to look for, so there is an anchor for each that may stand before it.
    let letter = name[..name.len() - literal.len()]
        .iter()
        .rfind(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    let literals = match *literal {
        [last] => letter.into_iter().chain(b"_-. ").map(|&lead| vec![lead, last]).collect(),
        _ => vec![literal.to_vec()],
    };
    literals.into_iter().map(|literal| Anchor::of_bytes(literal, Place::Ending, WORD))
}

/// The ways to write a word that the scanner cannot tell to be the same. A common word is found only with its lead.
fn spellings(after: &'static str, word: &'static str) -> Vec<Cow<'static, [u8]>> {
    if !word.is_ascii() {
        let first = word.chars().next().map_or(0, char::len_utf8);
        let mut cases =
            vec![word.to_owned(), word[..first].to_uppercase() + &word[first..], word.to_uppercase()];
        cases.dedup();
        return cases.into_iter().map(|case| case.into_bytes().into()).collect();
    } else if !COMMON_WORDS.contains(&word) {
        return vec![word.as_bytes().into()];
    }
    let leads = after.split_ascii_whitespace();
    leads
        .flat_map(|lead| {
            ["", "_", "-", ".", " "].map(|joint| [lead, joint, word].concat().into_bytes().into())
        })
        .collect()
}

/// Chinese, Japanese and Korean put nothing between a name and what follows, so there it ends with its anchor.
#[inline]
pub(super) fn name_end(text: &[u8], found: &Range<usize>) -> usize {
    if text[found.start] > 0xe2 && text.at(found.end).is_ascii_alphanumeric() {
        found.end
    } else {
        link::name_end(text, found.end)
    }
}

/// Whether the word at `found` is in a name that may have a value.
#[inline]
pub(super) fn glance(text: &[u8], found: &Range<usize>, kind: u16) -> bool {
    if kind == STEM && !starts_known_word(text, found) {
        return false;
    }
    let end = name_end(text, found);
    let is_followed = match text.at(end) {
        b' ' => !is_in_sentence(text, found.start..end),
        b']' => !is_break(text.at(end + 1)),
        // `"…".equals(password)`, `let(:password) { "…" }` and `password{"…"}`.
        b')' => text.has_before(found.start, "equals(") || text.has(end, ") {"),
        b'{' => text.at(end + 1) == b'"',
        // "check pass; user unknown".
        b';' => {
            !(text.at(end + 1) == b' '
                && text.before(found.start) == b' '
                && LETTER.has(text.before(found.start - 1)))
        }
        next => AFTER_NAME.has(next) || !next.is_ascii(),
    };
    let is_doubtful =
        kind == DOUBTFUL_WORD || text.has(found.start, "sess") && end <= found.start + "sessionid".len();
    is_followed && !(is_doubtful && is_numbered(text, end))
}

/// `autho` starts `authorization`, and also `author`.
fn starts_known_word(text: &[u8], stem: &Range<usize>) -> bool {
    static WORDS: LazyLock<WordMap<()>> = LazyLock::new(|| {
        let mut words = WordMap::default();
        sensitive().flat_map(|(_, word, _)| from_stems(word)).for_each(|word| *words.entry(b"", word) = ());
        words
    });
    let end = text.skip_at_most(stem.end, 16, |byte| byte.is_ascii_lowercase());
    // In capitals, the whole stem is an anchor too.
    text.before(stem.end).is_ascii_lowercase() && WORDS.get(b"", &text[stem.start..end]).is_some()
}

/// "session opened for root" and "Failed password for root from" give no value.
fn is_in_sentence(text: &[u8], Range { start, end }: Range<usize>) -> bool {
    let next_end = text.skip_at_most(end + 1, 16, |byte| byte.is_ascii_lowercase());
    let next = &text[end + 1..next_end];
    let goes_on = next.len() > 1 && is_blank(text.at(next_end)) && !is_blank(text.at(next_end + 1));
    let may_tell = || match next {
        b"for" => told_for(text, next_end + 1).is_some(),
        _ if OWNERS.has(next) && told_for(text, next_end + 1).is_some() => true,
        b"to" | b"set" | b"changed" | b"reset" | b"string" => true,
        _ => FILLERS.has(next) || text.has(start, "pass"),
    };
    goes_on && !may_tell() && is_plain_word(&text[text.skip_back(start, 32, |byte| byte > b' ')..end])
}

/// A session's number or address is not generated, as a doubtful name needs its value to be.
fn is_numbered(text: &[u8], end: usize) -> bool {
    static NUMBER: Class = Class::new("0-9_");
    let start = text.skip_at_most(end + usize::from(matches!(text.at(end), b':' | b'=')), 1, is_blank);
    let end = if text.has(start, "0x") {
        HEX.end_within(text, start + 2, 31)
    } else {
        NUMBER.end_within(text, start, 32)
    };
    DIGIT.has(text.at(start)) && end > start + 2 && b" ,\r\n".contains(&text.at(end))
}
