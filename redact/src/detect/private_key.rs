//! Private keys, from their first line on. One that has only its last line is found by [`random`](super::random).
//!
//! Only base64 is masked, line by line. Margins, quotes and the armour itself stay.

use std::ops::Range;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::{Claims, Detector, Hit};
use crate::scan::{Anchor, Place};
use crate::syntax::margin::Margin;
use crate::syntax::reader::Reader;
use crate::text::Peek;
use crate::text::class::{ALNUM, BASE64, HEX, is_break};
use crate::text::wordiness::reads_as_words;
use crate::text::words::is_plain_word;
use crate::vocab::rule::RuleId;

/// Base64 of this length is a line of a key, wherever it stands.
const FULL_LINE: usize = 40;
/// How many headers, blank lines and short lines may come in a row.
const MAX_GAP: usize = 6;
/// So far into a line its base64 has to start.
const MAX_LEAD: usize = 1024;
const HEADERS: [&str; 5] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Subject:"];
const PUTTY: u16 = 1;

pub(super) struct PrivateKey;

impl Detector for PrivateKey {
    type State = ();

    fn anchors() -> impl Iterator<Item = Anchor<u16>> {
        let armour = ["key--", "key --", "key block--"].map(|end| Anchor::new(end, Place::Stem, 0));
        armour.into_iter().chain([Anchor::new("private-lines", Place::Ending, PUTTY)])
    }

    fn glance(text: &[u8], found: &Range<usize>, row: u16) -> bool {
        let label = text.skip_back(found.start, 40, |byte| ALNUM.has(byte) || byte == b' ');
        row == PUTTY || is_private(text, found.start) && !text.has(text.skip_blanks(label), "END ")
    }

    fn detect((): &mut (), Hit { found, .. }: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let text = reader.text;
        let label = text.skip_back(found.start, 40, |byte| ALNUM.has(byte) || byte == b' ');
        let margin =
            Margin::before(text.skip_back(label, 5, |byte| byte == b'-').max(label.saturating_sub(5)));
        let body = text.skip_at_most(found.end, 6, |byte| {
            matches!(byte, b'-' | b':' | b'0'..=b'9') || byte == b' ' && text.at(found.end) == b':'
        });
        let end = flattened(text, body, out);
        if !ALNUM.meets(
            &text[end..text.skip_at_most(end, 16, |byte| byte != b'\n' && byte != b'\\' && byte != b'^')],
        ) {
            lines(reader, &margin, end, out);
        }
    }
}

fn is_private(text: &[u8], key: usize) -> bool {
    text.has_before(key, "PRIVATE ") || text.has_before(key, "SECRET ")
}

/// If the last line of some armour starts at `at`, whether that is a private key's.
pub(super) fn ending(text: &[u8], at: usize) -> Option<bool> {
    let label = text.skip_at_most(at, 6, |byte| byte == b'-' || byte == b' ');
    let end = text.skip_at_most(label, 40, |byte| ALNUM.has(byte) || byte == b' ');
    (text.has(label, "END ") && text.at(end) == b'-')
        .then(|| (label..end).any(|key| text.has(key, "KEY") && is_private(text, key)))
}

/// Whether base64 starts like the DER of a private key, and not like a certificate's.
pub(super) fn starts_der(text: &[u8], at: usize) -> bool {
    let (Some(digits), mut der) = (text.get(at..at + 12).filter(|digits| b"Mb".contains(&digits[0])), [0; 9])
    else {
        return false;
    };
    let is_decoded = BASE64_STANDARD_NO_PAD.decode_slice(digits, &mut der).is_ok();
    // A sequence, its length, and then a version number where a certificate has another sequence.
    let version = if der[1] < 0x80 { 2 } else { 2 + usize::from(der[1] & 3) };
    is_decoded
        && (der == *b"openssh-k"
            || der[0] == 0x30 && matches!(der[version..], [2, 1, 0 | 1, 2 | 4 | 0x30, ..]))
}

/// Masks a body that stands on the line of its armour, and returns where it ends.
fn flattened(text: &[u8], body: usize, out: &mut dyn Claims) -> usize {
    let (mut end, mut first) = (body, None);
    loop {
        let start = text.skip_blanks(end);
        if let Some(header) = HEADERS.iter().find(|header| first.is_none() && text.has(start, header)) {
            end = text.skip_at_most(start + header.len() + 1, 64, |byte| byte > b' ');
            continue;
        }
        let word = &text[start.min(text.len())..BASE64.end(text, start).min(text.len())];
        let is_last = text.has(text.skip_blanks(start + word.len()), "----");
        if word.is_empty() || !(is_last || word.len() >= FULL_LINE || word.len() >= 4 && is_random(word)) {
            break;
        }
        (first, end) = (first.or(Some(start)), start + word.len());
    }
    out.secret(first.unwrap_or(end)..end, RuleId::PrivateKey);
    end
}

fn is_random(word: &[u8]) -> bool {
    !is_plain_word(word)
        && word.iter().any(u8::is_ascii_alphabetic)
        && (word.ends_with(b"=") || !reads_as_words(word))
}

/// The full line of base64 that a line carries, whatever stands round it.
fn full_payload(text: &[u8], line: Range<usize>) -> Option<Range<usize>> {
    let mut at = line.start;
    while at < line.end.min(line.start + MAX_LEAD) {
        let run = at..BASE64.end(text, at);
        let sample = &text[run.start..run.end.min(run.start + 64)];
        // Unlike base64, a path or a name is mostly words and mostly in one case.
        let is_name = || {
            sample.iter().filter(|byte| byte.is_ascii_uppercase()).count() * 5 < sample.len()
                && reads_as_words(sample)
        };
        if run.len() >= FULL_LINE && !HEX.covers(sample) && !is_name() {
            return Some(run);
        }
        at = run.end + 1;
    }
    None
}

/// Masks the lines after the one that holds `at`, as far as they look like a key's.
fn lines(reader: &mut Reader<'_>, margin: &Margin, mut at: usize, out: &mut dyn Claims) {
    let text = reader.text;
    // Short lines that may be words. They are masked if more of the key follows.
    let (mut pending, mut gap, mut is_after_full) = ([const { 0..0 }; MAX_GAP], 0, false);
    let (mut margin, mut first) = (margin.clone(), None);
    while let Some(line) = reader.below(&margin, at) {
        let content = line.content.clone();
        let start = &text[content.start..content.end.min(content.start + MAX_LEAD)];
        let holds = |wanted: &str| memchr::memmem::find(start, wanted.as_bytes()).is_some();
        let is_end = start.starts_with(b"END ") || holds("-END ") || holds("- END ");
        // A plus that starts the base64 may have passed for a diff's sign.
        let digits = text.skip_back(content.start, content.start - line.start, |byte| byte == b'+');
        let full = full_payload(text, content.clone()).map(|run| {
            if run.start == content.start && (run.len() % 2 == 1) { digits..run.end } else { run }
        });
        let word = content.start..BASE64.end(text, content.start).min(content.end);
        let rest =
            text.skip_at_most(word.end, 8, |byte| !ALNUM.has(byte) && byte != b'\\' && !is_break(byte));
        let is_alone = !word.is_empty()
            && (!ALNUM.has(text.at(rest))
                || is_after_full && text[word.clone()].ends_with(b"=")
                || text.has(rest, "END "));
        let is_sure = is_end || (is_after_full || word.len() >= 12) && is_random(&text[word.clone()]);
        let payload = full.clone().or((is_alone && is_sure).then(|| word.clone()));
        if holds("-BEGIN ") {
            return;
        } else if is_end || payload.is_some() {
            pending
                .iter_mut()
                .map(std::mem::take)
                .chain(payload)
                .for_each(|range| out.secret(range, RuleId::PrivateKey));
            gap = 0;
        } else if gap < MAX_GAP && (is_alone || content.is_empty() || HEADERS.into_iter().any(holds)) {
            pending[gap] = if is_alone { word } else { 0..0 };
            gap += 1;
        } else {
            return;
        }
        if is_end {
            return;
        }
        is_after_full = full.is_some();
        if let Some(full) = full {
            // The body may have another margin than the armour has.
            margin = Margin::before(full.start);
            reader.spend(*first.get_or_insert(line.start)..line.start);
        }
        at = line.start;
    }
}
