//! Secrets inside base64 and percent-encoded text, which is decoded and searched like any other.

use std::ops::Range;

use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::{Found, Search};
use crate::rules::RuleId;
use crate::span::{self, Span};
use crate::text::class::{ANY_BASE64, Class, is_break};
use crate::text::escapes::hex_value;
use crate::text::{Peek, lines};

/// Reads base64 that was cut anywhere.
const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The least base64 that is decoded: twelve bytes of text.
const SAMPLE: usize = 16;
const MAX_WRAPPED_LINES: usize = 1024;
/// Larger buffers are freed, so that one huge input does not stay in memory.
const MAX_KEPT_BUFFER: usize = 64 * 1024;

static PERCENT_ENCODED: Class = Class::new("0-9a-zA-Z%_.~+*!/:=@-");

fn standard_digit(digit: u8) -> u8 {
    match digit {
        b'-' => b'+',
        b'_' => b'/',
        digit => digit,
    }
}

/// Whether the bytes at `at` are the base64, in either alphabet, of twelve bytes of ASCII text.
#[inline]
pub(crate) fn is_encoded_text(text: &[u8], at: usize) -> bool {
    static SECOND_DIGIT: Class = Class::new("A-HQ-Xg-nw-z0-3");
    static THIRD_DIGIT: Class = Class::new("ABEFIJMNQRUVYZcdghklopstwx014589");
    let Some(digits) = text.rest(at).first_chunk::<SAMPLE>() else { return false };
    // Almost all that is not base64 fails this much cheaper test.
    if !digits.chunks(4).fold(true, |all, quad| all & SECOND_DIGIT.has(quad[1]) & THIRD_DIGIT.has(quad[2])) {
        return false;
    }
    let mut decoded = [0; SAMPLE / 4 * 3];
    LENIENT.decode_slice(digits.map(standard_digit), &mut decoded) == Ok(decoded.len())
        && decoded.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r'))
}

impl Search<'_> {
    /// Searches what `decode` writes, one level deeper.
    fn search_decoded(&mut self, decode: impl FnOnce(&mut Vec<u8>)) -> Vec<Span> {
        let mut buffer = self.engine.buffers[usize::from(self.decode_depth - 1)].get();
        buffer.clear();
        decode(&mut buffer);
        let mut found = Found::default();
        self.engine.search(&buffer, self.decode_depth - 1, &mut found);
        if buffer.capacity() > MAX_KEPT_BUFFER {
            *buffer = Vec::new();
        }
        found.spans
    }

    /// Masks the whole run of base64 around `at`, if it holds a secret. Its digits do not part at a secret's edge.
    pub(super) fn base64_encoded(&mut self, at: usize) {
        let text = self.text;
        let first = base64_run(text, at..at, self.done.base64);
        let run = first.start..self.wrapped_end(first);
        self.done.base64 = run.end;
        if text.has_before(run.start, ";base64,") && is_media(text, run.start) {
            return;
        }
        // `at` starts a quad, whatever the run was glued to.
        let digits = &text[run.start + (at - run.start) % 4..text.skip_back(run.end, 2, |byte| byte == b'=')];
        let spans = self.search_decoded(|decoded| {
            let mut standard = [0; 256];
            for chunk in digits.split(u8::is_ascii_whitespace).flat_map(|line| line.chunks(256)) {
                let whole = chunk.len() - usize::from(chunk.len() % 4 == 1);
                standard.iter_mut().zip(chunk).for_each(|(to, &from)| *to = standard_digit(from));
                // Every digit is of the alphabet and no chunk has a length that fails.
                let _ = LENIENT.decode_vec(&standard[..whole], decoded);
            }
        });
        if let Some(rule) = spans.iter().map(|span| span.rule).min() {
            let mut start = run.start;
            while start < run.end {
                let line = lines::content(&text[..run.end], start);
                start = lines::next(&text[..run.end], line.end);
                self.mask(line, rule);
            }
        }
    }

    /// Where base64 ends that `base64` or a mail program has wrapped into lines.
    fn wrapped_end(&mut self, first: Range<usize>) -> usize {
        let (text, mut last) = (self.text, first.clone());
        for _ in 0..MAX_WRAPPED_LINES {
            if !matches!(last.len(), 60 | 64 | 72 | 76)
                || !is_break(text.at(last.end))
                || text.before(last.end) == b'='
            {
                break;
            }
            let Some(next) = self.next_line(first.start, last.end) else { break };
            let start = text.skip_blanks(next);
            let line = base64_run(text, start..start, start);
            if line.is_empty() || !line.len().is_multiple_of(4) || !is_break(text.at(line.end)) {
                break;
            }
            self.tie(first.start..line.end);
            last = line;
        }
        last.end
    }

    /// Masks the secrets in the percent-encoded word around `at`, and nothing else of it.
    pub(super) fn percent_encoded(&mut self, at: usize) {
        let text = self.text;
        if at < self.done.percent || self.decode_depth == 0 || escaped_byte(text, at).is_none() {
            return;
        }
        let start = text.skip_back(at, at - self.done.percent, |byte| PERCENT_ENCODED.has(byte));
        let word = start..text.skip(at, |byte| PERCENT_ENCODED.has(byte));
        self.done.percent = word.end;
        let mut spans = self.search_decoded(|decoded| {
            decoded.extend(decoded_bytes(text, word.clone()).map(|(_, byte)| byte))
        });
        span::merge(&mut spans);
        let mut offsets = decoded_bytes(text, word.clone()).map(|(offset, _)| offset).chain([word.end]);
        let mut passed = 0;
        for span in spans {
            let (first, last) = (offsets.nth(span.start - passed), offsets.nth(span.end - span.start - 1));
            passed = span.end + 1;
            if let Some((first, last)) = first.zip(last) {
                self.mask(first..last, span.rule);
            }
        }
    }

    /// Masks a part of some base64 together with the digits around it, which share bits with it.
    pub(super) fn mask_base64_around(&mut self, part: Range<usize>, floor: usize, rule: RuleId) -> usize {
        let run = base64_run(self.text, part, floor);
        self.mask(run.clone(), rule);
        run.end
    }
}

fn base64_run(text: &[u8], part: Range<usize>, floor: usize) -> Range<usize> {
    let start = text.skip_back(part.start, part.start.saturating_sub(floor), |byte| ANY_BASE64.has(byte));
    let end = text.skip(part.end, |byte| ANY_BASE64.has(byte));
    crate::text::escapes::trim_escape(text, start).min(part.start)
        ..text.skip_at_most(end, 2, |byte| byte == b'=')
}

/// Whether the data URL whose payload starts at `payload` is an image, a font or a recording.
fn is_media(text: &[u8], payload: usize) -> bool {
    let kind = text.skip_back(payload, 48, |byte| byte != b':' && byte != b'\n');
    ["image", "font", "audio", "video"].iter().any(|media| text.has(kind, media))
}

fn escaped_byte(text: &[u8], at: usize) -> Option<u8> {
    hex_value(text.get(at + 1..at + 3).filter(|_| text.at(at) == b'%')?).map(|value| value as u8)
}

/// Each decoded byte, with the offset at which it was spelled.
fn decoded_bytes(text: &[u8], word: Range<usize>) -> impl Iterator<Item = (usize, u8)> {
    let mut next = word.start;
    std::iter::from_fn(move || {
        let (at, escaped) = (next, escaped_byte(text, next));
        next += if escaped.is_some() { 3 } else { 1 };
        (at < word.end).then(|| (at, escaped.unwrap_or(text[at])))
    })
}
