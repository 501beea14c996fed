//! Credentials that are known by their prefix and shape, and JSON Web Tokens.

use std::ops::Range;

use super::{Claims, Detector, Hit};
use crate::scan::{self, Anchor, LONG_WORD_LEN, Place};
use crate::syntax::reader::Reader;
use crate::text::Peek;
use crate::text::class::{ALNUM, ANY_BASE64, Class, DIGIT, LETTER, URL_SAFE};
use crate::text::escapes::trim_escape;
use crate::text::wordiness::{reads_as_name, reads_as_words};
use crate::vocab::formats::FORMATS;
use crate::vocab::rule::RuleId;
use crate::vocab::shape::{Format, Part, Tail};

const JWT: u16 = u16::MAX;
/// Added to a format's row if the anchor may be a part of its prefix, or in another case.
const INEXACT: u16 = 1 << 14;
/// How the base64 of a JSON object begins.
const JWT_STARTS: [&str; 4] = ["eyJ", "eyA", "ewo", "ew0"];

pub(super) struct Token;

/// Tokens that overlap share their tail, which is then read once.
#[derive(Default)]
pub(super) struct Tails {
    of_format: [Range<usize>; Tail::COUNT],
    /// The end of the last JWT's header, or of the whole token if it was one.
    jwt: usize,
}

/// A prefix is found for free if every credential of its format starts with a long word. Any other needs a stem, or
/// is found by its own end.
fn anchor(format: &Format, prefix: &'static str, row: u16) -> Anchor<u16> {
    let mut len = scan::WORD.end(prefix.as_bytes(), 0);
    if len == prefix.len() {
        len += format
            .body
            .iter()
            .map_while(|part| match *part {
                Part::Text(text) => scan::WORD.covers(text.as_bytes()).then_some(text.len()),
                // Base64 has its padding only at its end.
                Part::Run(class, least) | Part::Field(class, least, _) => {
                    (!class.has(b'=') || class.has(b'/')).then_some(least)
                }
            })
            .sum::<usize>();
    }
    let (first, is_word) = (prefix.as_bytes()[0], scan::WORD.covers(prefix.as_bytes()));
    let before_last = &prefix[..prefix.len() - 1];
    if len >= LONG_WORD_LEN && first.is_ascii_alphabetic() {
        Anchor::new(prefix, Place::Start, row)
    } else if is_word || scan::SIGIL.has(first) {
        Anchor::new(prefix, Place::Stem, row | INEXACT)
    } else if before_last.ends_with(|last: char| last.is_ascii_alphabetic()) {
        Anchor::new(before_last, Place::Ending, row | INEXACT)
    } else {
        Anchor::new(&prefix[prefix.len() - 4..], Place::Stem, row | INEXACT)
    }
}

impl Detector for Token {
    type State = Tails;

    fn anchors() -> impl Iterator<Item = Anchor<u16>> {
        let formats = FORMATS
            .iter()
            .zip(0..)
            .flat_map(|(format, row)| format.prefixes().map(move |prefix| anchor(format, prefix, row)));
        formats.chain(JWT_STARTS.map(|start| Anchor::new(start, Place::Start, JWT)))
    }

    #[inline]
    fn glance(text: &[u8], found: &Range<usize>, row: u16) -> bool {
        row == JWT || least(row, text, found).is_some()
    }

    fn detect(tails: &mut Tails, Hit { found, row, .. }: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let text = reader.text;
        let Some(format) = FORMATS.get(usize::from(row & !INEXACT)) else {
            return jwt(&mut tails.jwt, text, found.start, out);
        };
        let Some((prefix, least_end)) = least(row, text, &found) else { return };
        let body = &text[prefix.end..format.tail.class().end_within(text, prefix.end, 48)];
        let is_name = format.unless_words && reads_as_name(body);
        if !(is_name || ALNUM.covers(&text[prefix.clone()]) && is_inside_blob(text, prefix.start)) {
            let end = tail_end(&mut tails.of_format[format.tail as usize], text, format.tail, least_end);
            out.secret(prefix.start..end, RuleId::Format(row & !INEXACT));
        }
    }
}

/// The prefix that the anchor belongs to, and where the least that the format requires ends.
#[inline]
fn least(row: u16, text: &[u8], found: &Range<usize>) -> Option<(Range<usize>, usize)> {
    let format = &FORMATS[usize::from(row & !INEXACT)];
    let prefix = if row & INEXACT == 0 { found.clone() } else { whole_prefix(format, text, found)? };
    let is_after_number = || {
        text.before(prefix.start) == b':' && DIGIT.start_within(text, prefix.start - 1, 6) + 7 == prefix.start
    };
    let end =
        (!format.is_after_number || is_after_number()).then(|| body_end(format, text, prefix.end))??;
    Some((prefix, end))
}

fn whole_prefix(format: &Format, text: &[u8], found: &Range<usize>) -> Option<Range<usize>> {
    let starts_word = |start: usize| {
        !ALNUM.has(text[start]) || trim_escape(text, ALNUM.start_within(text, start, 6)) == start
    };
    format.prefixes().find_map(|prefix| {
        let is_end = |&end: &usize| text.get(..end).is_some_and(|lead| lead.ends_with(prefix.as_bytes()));
        let end = [found.end, found.end + 1].into_iter().find(is_end)?;
        starts_word(end - prefix.len()).then_some(end - prefix.len()..end)
    })
}

fn body_end(format: &Format, text: &[u8], mut at: usize) -> Option<usize> {
    for part in format.body {
        let (class, least, most) = match *part {
            Part::Text(wanted) => {
                at = text.rest(at).starts_with(wanted.as_bytes()).then_some(at + wanted.len())?;
                continue;
            }
            Part::Run(class, len) => (class, len, len),
            Part::Field(class, least, most) => (class, least, most + 1),
        };
        let len = class.end_within(text, at, most) - at;
        if len < least || matches!(*part, Part::Field(.., most) if len > most) {
            return None;
        }
        at += len;
    }
    Some(at)
}

/// Where a known format starts inside the word at `start`, if letters have been run into its prefix, as in `INFOghp_…`.
pub(super) fn glued_format(text: &[u8], start: usize) -> Option<(usize, RuleId)> {
    let end = LETTER.end_within(text, start, 24) + 1;
    let lead = text.get(start..end).filter(|lead| lead.len() > 4 && lead.ends_with(b"_"))?;
    FORMATS.iter().zip(0..).find_map(|(format, row)| {
        let prefix = format
            .prefixes()
            .find(|prefix| (4..lead.len()).contains(&prefix.len()) && lead.ends_with(prefix.as_bytes()))?;
        body_end(format, text, end).map(|_| (end - prefix.len(), RuleId::Format(row)))
    })
}

/// Whether `at` is in the middle of base64 data, where any few letters turn up by chance.
fn is_inside_blob(text: &[u8], at: usize) -> bool {
    const SAMPLE: usize = 32;
    let start = trim_escape(text, ANY_BASE64.start_within(text, at, SAMPLE)).min(at);
    let sample = &text[start..at];
    let is_mixed = sample.iter().filter(|byte| byte.is_ascii_uppercase()).count() > 3
        && sample.iter().any(u8::is_ascii_lowercase);
    start < at
        && (text.has_before(start, "base64,")
            || sample.len() == SAMPLE && is_mixed && !reads_as_words(sample))
}

fn tail_end(known: &mut Range<usize>, text: &[u8], tail: Tail, from: usize) -> usize {
    let (class, mut end) = (tail.class(), from);
    loop {
        end = if known.contains(&end) { known.end } else { class.end_within(text, end, 64) };
        match escaped_member_end(text, end, class) {
            Some(escape) => end = escape,
            None if class.has(text.at(end)) => {}
            None => break,
        }
    }
    *known = from..end;
    // Punctuation at the very end belongs to the sentence.
    let (punctuation, fields): (&[u8], _) =
        if matches!(tail, Tail::Hash) { (b",:", shadow_fields(&text[from..end])) } else { (b".", 0) };
    text.skip_back(end - fields, (end - fields - from).min(4), |byte| punctuation.contains(&byte))
}

/// A URL writes `+`, `/` and `=` with a percent sign.
fn escaped_member_end(text: &[u8], at: usize, class: &Class) -> Option<usize> {
    (class.has(b'/') && text.has_any(at, &["%2B", "%2F", "%3D"])).then_some(at + 3)
}

/// How many bytes at the end of a hash are the numeric fields that follow it in `/etc/shadow`.
fn shadow_fields(tail: &[u8]) -> usize {
    let start = tail.skip_back(tail.len(), 64, |byte| byte.is_ascii_digit() || byte == b':');
    tail.len() - tail.skip(start, |byte| byte != b':')
}

/// Three or five segments with dots between them, of which the first is the base64 of a JSON object.
fn jwt(known_end: &mut usize, text: &[u8], start: usize, out: &mut dyn Claims) {
    // One that starts inside the last is a part of it.
    if start < *known_end {
        return;
    }
    let segment_end = |from: usize| text.skip_at_most(URL_SAFE.end(text, from), 2, |byte| byte == b'=');
    let header_end = segment_end(start);
    let (mut end, mut segments) = (header_end, 1);
    while segments < 5 && text.at(end) == b'.' && (URL_SAFE.has(text.at(end + 1)) || text.has(end, "..")) {
        (end, segments) = (segment_end(end + 1), segments + 1);
    }
    let end = text.skip_back(end, 4, |byte| byte == b'.');
    *known_end = header_end;
    if header_end - start >= 16 && end - header_end > 10 {
        *known_end = end;
        out.secret(start..end, RuleId::Jwt);
    }
}
