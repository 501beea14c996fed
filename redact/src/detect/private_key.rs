//! Private keys: from `BEGIN` forward and from `END` back, so that either end may be missing.
//!
//! Only base64 is masked, line by line. Timestamps, quotes and the armour itself stay.

use std::ops::Range;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::Search;
use crate::replace::holds_standard_mask;
use crate::rules::RuleId;
use crate::text::class::{BASE64, HEX, is_blank, is_break, is_quote};
use crate::text::escapes::trim_escape;
use crate::text::wordiness::reads_as_words;
use crate::text::words::is_plain_word;
use crate::text::{Peek, lines};

/// Base64 of this length is a line of a key, wherever it stands.
const FULL_LINE: usize = 40;
/// How far `END` reaches back: enough for RSA with 8,192 bits.
const MAX_LINES_BACK: usize = 128;
const MAX_BYTES_BACK: usize = 16 * 1024;
/// How many headers, blank lines and short lines may come in a row.
const MAX_GAP: usize = 6;
/// A longer line is not one line of a key with a prefix.
const MAX_LINE_LEN: usize = 1024;

const HEADERS: [&str; 5] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Subject:"];
const SPELLED_BREAKS: [&str; 7] = ["%0A", "%0D", "%20", "&#10;", "&#13;", "&#xA;", "#012"];

/// The end of the base64 at `at`, through the escapes that JSON and URLs use inside it.
fn run_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = text.skip(at, |byte| BASE64.has(byte));
        match ["\\/", "\\u002B", "\\u003D", "%2B", "%2F", "%3D"].iter().find(|escape| text.has(at, escape)) {
            Some(escape) => at += escape.len(),
            None => return at,
        }
    }
}

/// Skips what a line break becomes when a key is escaped or flattened.
fn skip_breaks(text: &[u8], mut at: usize) -> usize {
    loop {
        let escaped = text.skip_at_most(at, 8, |byte| byte == b'\\');
        at = match SPELLED_BREAKS.iter().find(|spelling| text.has(at, spelling)) {
            Some(spelling) => at + spelling.len(),
            None if escaped > at && matches!(text.at(escaped), b'n' | b'r' | b't') => escaped + 1,
            None if is_blank(text.at(at)) => at + 1,
            None => return at,
        };
    }
}

/// The runs of base64 in a range, without the letters of escapes before them.
fn runs(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (text, mut at) = (&text[..range.end], range.start);
    std::iter::from_fn(move || {
        loop {
            at = skip_breaks(text, at);
            let run = at..run_end(text, at);
            if at >= text.len() {
                return None;
            }
            at = run.end.max(at + 1);
            if !run.is_empty() {
                return Some(run);
            }
        }
    })
}

fn is_full(run: &[u8]) -> bool {
    let sample = &run[..run.len().min(64)];
    run.len() >= FULL_LINE && !HEX.covers(sample) && !is_path_or_name(sample)
}

/// Unlike base64, these are mostly words and mostly in one case.
fn is_path_or_name(sample: &[u8]) -> bool {
    let capitals = sample.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    capitals * 5 < sample.len()
        && (reads_as_words(sample) || sample.iter().filter(|&&byte| byte == b'/').count() > 2 && capitals < 3)
}

/// Whether the text of a line ends at `at`, be it the line or a string on it.
fn ends_payload(text: &[u8], at: usize) -> bool {
    let next = text.at(skip_breaks(text, at));
    is_break(next) || is_quote(next) || matches!(next, b'\\' | 0x1b)
}

/// The full line of base64 that a line carries, after any prefix.
fn full_payload(text: &[u8], line: Range<usize>) -> Option<Range<usize>> {
    if !(FULL_LINE..=MAX_LINE_LEN).contains(&line.len()) {
        return None;
    }
    runs(text, line).find(|run| is_full(&text[run.clone()]) && ends_payload(text, run.end))
}

/// A short line of base64, which has to stand where its neighbour's does: at `column`, after `lead`.
fn short_payload(text: &[u8], line: usize, column: usize, lead: u8) -> Option<Range<usize>> {
    let content = lines::content(text, line);
    let mut candidates = runs(text, content.start..content.end.min(line + MAX_LINE_LEN));
    candidates.find(|run| {
        // Timestamps vary in width by a few digits.
        let is_aligned =
            column > 0 && (run.start - line).abs_diff(column) <= 3 && text.before(run.start) == lead;
        (run.start == content.start && run.end == content.end) || is_aligned && ends_payload(text, run.end)
    })
}

pub(crate) fn ends_in_base64(line: &[u8]) -> bool {
    let line = line.trim_ascii_end();
    line.len() - line.skip_back(line.len(), 16, |byte| BASE64.has(byte)) == 16
}

/// The start of the lines before `line` that would be a key's body if `END` stood on `line`.
pub(super) fn body_before(text: &[u8], line: usize) -> usize {
    payloads_before(text, line).last().map_or(line, |payload| lines::start(text, payload.start))
}

fn payloads_before(text: &[u8], line: usize) -> impl Iterator<Item = Range<usize>> {
    // Looking at most a line's length back keeps this cheap after a huge one.
    let previous = move |line: usize| {
        let start = lines::start_within(text, line.checked_sub(1)?, MAX_LINE_LEN);
        // Armour ends another key. A mask moves the columns of its line, which must not turn it into a key's.
        let is_apart = || {
            memchr::memmem::find(&text[start..line], b"KEY--").is_some()
                || holds_standard_mask(&text[start..line])
        };
        (text.before(start) == b'\n' && !is_apart()).then_some(start)
    };
    let full =
        move |line: usize| previous(line).and_then(|start| Some((start, full_payload(text, start..line)?)));
    let last = full(line).or_else(|| {
        let start = previous(line)?;
        let payload = match full(start) {
            Some((above, payload)) => {
                short_payload(text, start, payload.start - above, text.before(payload.start))
            }
            None => short_payload(text, start, 0, b'\n').filter(|run| {
                run.len() >= 12 && !reads_as_words(&text[run.clone()]) && !HEX.covers(&text[run.clone()])
            }),
        };
        Some((start, payload?))
    });
    std::iter::successors(last, move |&(start, _)| full(start))
        .take(MAX_LINES_BACK)
        .map(|(_, payload)| payload)
}

/// Whether base64 starts like the DER of a private key, and not like a certificate's.
fn starts_private_key(text: &[u8], at: usize) -> bool {
    let mut der = [0; 9];
    let decoded = text
        .get(at..at + 12)
        .is_some_and(|digits| BASE64_STANDARD_NO_PAD.decode_slice(digits, &mut der).is_ok());
    // A sequence, its length, and then a version number where a certificate has another sequence.
    let version = if der[1] < 0x80 { 2 } else { 2 + usize::from(der[1] & 3) };
    decoded
        && (der == *b"openssh-k"
            || der[0] == 0x30 && matches!(der[version..], [2, 1, 0 | 1, 2 | 4 | 0x30, ..]))
}

impl Search<'_> {
    /// `at` is the `KEY` of a line such as `-----BEGIN RSA PRIVATE KEY-----`.
    pub(super) fn key_armour(&mut self, at: usize) {
        let text = self.text;
        let label = text.skip_back(at, 40, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
        if !text.has_before(at, "PRIVATE ") && !text.has_before(at, "SECRET ") {
            return;
        }
        let dashes = text.skip_back(label, 5, |byte| byte == b'-');
        let label = text.skip_blanks(label);
        if text.has(label, "END ") {
            self.key_before(dashes);
        } else if at >= self.done.private_key {
            let end = text.skip_at_most(text.skip(at, |byte| byte != b'-'), 5, |byte| byte == b'-');
            self.key_after(dashes, end);
        }
    }

    pub(super) fn key_without_armour(&mut self, at: usize) {
        if at >= self.done.private_key
            && starts_private_key(self.text, at)
            && run_end(self.text, at) - at >= FULL_LINE
        {
            self.key_after(at, at);
        }
    }

    /// PuTTY's `Private-Lines: 14`.
    pub(super) fn putty_key(&mut self, literal: Range<usize>) {
        if self.text.has_before(literal.end, "Private-Lines:") && literal.start >= self.done.private_key {
            let count = self.text.skip_at_most(literal.end, 5, |byte| byte == b' ' || byte.is_ascii_digit());
            self.key_after(literal.end - "Private-Lines:".len(), count);
        }
    }

    fn mask_key(&mut self, range: Range<usize>) {
        self.done.private_key = self.done.private_key.max(range.end);
        self.mask(range, RuleId::PrivateKey);
    }

    fn key_after(&mut self, anchor: usize, body: usize) {
        let text = self.text;
        let mut stop = body;
        while text.at(stop) != b'\n' && !text.has(stop, "----") && stop - body < MAX_BYTES_BACK {
            stop = text.skip_at_most(stop + 1, MAX_BYTES_BACK, |byte| byte != b'-' && byte != b'\n');
        }
        let is_closed = text.has(text.skip_at_most(stop, 6, |byte| byte == b'-' || byte == b' '), "END ");
        let rest = self.mask_flattened(body..stop.min(text.len()), is_closed);
        self.done.private_key = self.done.private_key.max(stop.min(text.len()));
        if !is_closed && text.at(stop) == b'\n' && ends_payload(text, rest) {
            self.key_lines(anchor, body == anchor);
        }
    }

    /// Masks a body on the line of its armour, and returns where it ended.
    fn mask_flattened(&mut self, range: Range<usize>, is_closed: bool) -> usize {
        let text = self.text;
        let (mut piece, mut end) = (None::<Range<usize>>, range.start);
        for run in runs(text, range.clone()) {
            let word = &text[run.clone()];
            let is_next = skip_breaks(text, end) == run.start;
            let is_last = skip_breaks(text, run.end) >= range.end;
            let is_body = word.len() >= FULL_LINE
                || is_next
                    && (is_closed
                        || word.len() >= 4
                            && !is_plain_word(word)
                            && !reads_as_words(word)
                            && word.iter().any(u8::is_ascii_alphabetic))
                || is_closed && piece.is_some() && (is_last || ends_payload(text, run.end));
            if is_body {
                let joined = piece.take_if(|_| is_next).map_or(run.start, |piece| piece.start);
                if let Some(before) = piece.replace(joined..run.end) {
                    self.mask_key(before);
                }
                end = run.end;
            } else if !is_closed && run.start > end + 128 {
                break;
            }
        }
        if let Some(piece) = piece {
            self.mask_key(piece);
        }
        end
    }

    /// Masks the lines after the one at `anchor`, as far as they look like a key's.
    fn key_lines(&mut self, anchor: usize, mut after_full_line: bool) {
        let text = self.text;
        let (mut column, mut lead) =
            (anchor - lines::start_within(text, anchor, MAX_LINE_LEN), text.before(anchor));
        // Short lines that may be words. They are masked if more of the key follows.
        let mut pending = [const { 0..0 }; MAX_GAP];
        let (mut at, mut gap) = (anchor, 0);
        while let Some(line) = self.next_line(anchor, at) {
            let content = lines::content(text, line);
            let start = &text[content.start..content.end.min(line + MAX_LINE_LEN)];
            let holds = |wanted: &str| memchr::memmem::find(start, wanted.as_bytes()).is_some();
            let is_end = holds("--END ") || holds("-- END ");
            let unbroken = (content.len() >= FULL_LINE && run_end(text, content.start) == content.end)
                .then(|| content.clone());
            let full = unbroken.or_else(|| full_payload(text, line..content.end));
            let short = short_payload(text, line, column, lead).filter(|_| !is_end);
            let is_random = |run: &Range<usize>| {
                let word = &text[run.clone()];
                (after_full_line || word.len() >= 12)
                    && !is_plain_word(word)
                    && (word.ends_with(b"=") || !reads_as_words(word))
            };
            let payload = full.clone().or(short.clone().filter(is_random));
            // A mask can make any line that short.
            let is_only_prefix = content.end <= line + column && !holds_standard_mask(start);
            if is_end || payload.is_some() {
                self.tie(anchor..content.end);
                for range in pending.iter_mut().map(std::mem::take).chain(payload) {
                    self.mask_key(range);
                }
                gap = 0;
            } else if gap < MAX_GAP && (short.is_some() || is_only_prefix || HEADERS.into_iter().any(holds)) {
                pending[gap] = short.unwrap_or_default();
                gap += 1;
            } else {
                return;
            }
            if is_end {
                return;
            }
            after_full_line = full.is_some();
            if let Some(full) = full {
                (column, lead) = (full.start - line, text.before(full.start));
            }
            at = content.end;
        }
    }

    /// Masks the body that ends at the `END` line at `armour`.
    fn key_before(&mut self, armour: usize) {
        let text = self.text;
        let start = text.skip_back(armour, MAX_BYTES_BACK, |byte| byte != b'\n' && byte != b'-');
        let start = trim_escape(text, start).min(armour);
        let (mut body, mut is_open) = (None::<Range<usize>>, false);
        for run in runs(text, start..armour) {
            let follows = body
                .as_ref()
                .filter(|body| is_open && skip_breaks(text, body.end) == run.start)
                .map(|body| body.start);
            let word = &text[run.clone()];
            is_open = is_full(word)
                || word.len() >= 8
                    && !reads_as_words(word)
                    && text.before(run.start) != b'.'
                    && !HEX.covers(word);
            if is_open || follows.is_some() {
                body = Some(follows.unwrap_or(run.start)..run.end);
            }
        }
        if let Some(body) = body.filter(|body| body.len() >= 16 && skip_breaks(text, body.end) == armour) {
            self.mask(body, RuleId::PrivateKey);
        }
        let line = lines::start_within(text, armour, MAX_LINE_LEN);
        if text.before(line) == b'\n' {
            for payload in payloads_before(text, line) {
                self.tie(payload.start..armour + 1);
                self.mask(payload, RuleId::PrivateKey);
            }
        }
    }
}
