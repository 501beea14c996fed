//! Credentials that are known by their shape.

use std::ops::Range;

use super::{Detector, Search};
use crate::rules::RuleId;
use crate::rules::formats::FORMATS;
use crate::rules::shape::{Format, Part, Tail};
use crate::scan::{LONG_WORD, LONG_WORD_LEN, Place, Trigger, Visitor};
use crate::text::Peek;
use crate::text::class::{ALNUM, ANY_BASE64, Class, URL_SAFE};
use crate::text::escapes::{separator_end, trim_escape};
use crate::text::wordiness::{reads_as_name, reads_as_words};

/// A prefix is found for free if every credential of its format starts with a long word.
pub(super) fn place(format: &Format, prefix: &str) -> Place {
    let mut len = prefix.len();
    let mut is_long_word = ALNUM.has(prefix.as_bytes().at(0)) && LONG_WORD.covers(prefix.as_bytes());
    for part in format.body {
        if len >= LONG_WORD_LEN {
            break;
        }
        let (fits, least) = match *part {
            Part::Text(text) => (LONG_WORD.covers(text.as_bytes()), text.len()),
            Part::Run(class, least) | Part::Field(class, least, _) => (class.is_within(&LONG_WORD), least),
        };
        is_long_word &= fits;
        len += least;
    }
    if is_long_word && len >= LONG_WORD_LEN { Place::LongWord } else { Place::Exact }
}

/// Where the least that a format requires ends.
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
        let len = text.skip_at_most(at, most, |byte| class.has(byte)) - at;
        if len < least || matches!(*part, Part::Field(.., most) if len > most) {
            return None;
        }
        at += len;
    }
    Some(at)
}

/// Whether `at` is in the middle of base64 data, where any few letters turn up by chance.
fn is_inside_blob(text: &[u8], at: usize) -> bool {
    const SAMPLE: usize = 32;
    let start = text.skip_back(at, SAMPLE, |byte| ANY_BASE64.has(byte));
    let sample = &text[start..at];
    let is_mixed = sample.iter().any(u8::is_ascii_uppercase) && sample.iter().any(u8::is_ascii_lowercase);
    start < at
        && (text.has_before(start, "base64,")
            || sample.len() == SAMPLE && is_mixed && !reads_as_words(sample))
}

impl Search<'_> {
    /// Returns whether it masked one.
    pub(super) fn token(&mut self, index: u16, prefix: Range<usize>, trigger: &Trigger<Detector>) -> bool {
        let (text, format) = (self.text, &FORMATS[usize::from(index)]);
        if trigger.place == Place::Exact {
            let starts_word = !ALNUM.has(text.before(prefix.start)) || !ALNUM.has(text.at(prefix.start));
            let follows_escape =
                || trim_escape(text, text.skip_back(prefix.start, 8, |b| ALNUM.has(b))) == prefix.start;
            if !(starts_word || follows_escape()) {
                return false;
            }
        }
        let Some(least_end) = body_end(format, text, prefix.end) else { return false };
        let class = format.tail.class();
        if prefix.start > self.done.token.start
            && least_end <= self.done.token.end
            && !class.has(text.at(self.done.token.end))
        {
            return false;
        }
        if format.unless_words
            && reads_as_name(&text[prefix.end..text.skip_at_most(prefix.end, 48, |b| class.has(b))])
        {
            return false;
        }
        if ALNUM.covers(&trigger.literal) && is_inside_blob(text, prefix.start) {
            return false;
        }
        let end = self.tail_end(format.tail, least_end);
        let is_masked = self.mask(prefix.start..end, RuleId::Format(index));
        if is_masked && prefix.start >= self.done.token.end {
            self.done.token = prefix.start..end;
        }
        is_masked
    }

    fn tail_end(&mut self, tail: Tail, from: usize) -> usize {
        let (text, class) = (self.text, tail.class());
        let known = &mut self.done.tails[tail as usize];
        let mut end = from;
        loop {
            // Tokens that overlap share their tail, which is then read once.
            end = if known.contains(&end) {
                known.end
            } else {
                text.skip_at_most(end, 64, |byte| class.has(byte))
            };
            match escaped_member_end(text, end, class) {
                Some(escape) => end = escape,
                None if class.has(text.at(end)) => {}
                None => break,
            }
        }
        *known = from..end;
        // Punctuation at the very end belongs to the sentence.
        let punctuation: &[u8] = if matches!(tail, Tail::Hash) { b",:" } else { b"." };
        let fields = if matches!(tail, Tail::Hash) { shadow_fields(&text[from..end]) } else { 0 };
        text.skip_back(end - fields, (end - fields - from).min(4), |byte| punctuation.contains(&byte))
    }

    /// Three or five segments with dots between them, of which the first is the base64 of a JSON object.
    pub(super) fn jwt(&mut self, start: usize) {
        if start < self.done.jwt {
            return;
        }
        let text = self.text;
        let segment_end = |from: usize| {
            let end = text.skip(from, |byte| URL_SAFE.has(byte));
            text.skip_at_most(end, 2, |byte| byte == b'=')
        };
        let header_end = segment_end(start);
        self.done.jwt = header_end;
        let (mut end, mut segments) = (header_end, 1);
        while segments < 5 && text.at(end) == b'.' && (URL_SAFE.has(text.at(end + 1)) || text.has(end, ".."))
        {
            (end, segments) = (segment_end(end + 1), segments + 1);
        }
        let end = text.skip_back(end, 4, |byte| byte == b'.');
        if header_end - start >= LONG_WORD_LEN && end - header_end > 10 && self.mask(start..end, RuleId::Jwt)
        {
            self.done.jwt = end;
        }
    }

    /// `\n`, `%20` and colour codes end in a letter or a digit, so the scanner sees no word start there.
    pub(super) fn word_after_escape(&mut self, at: usize) {
        let (text, engine) = (self.text, self.engine);
        let Some(start) = separator_end(text, at) else { return };
        for trigger in engine.scanner.likely_at(text, start) {
            if trigger.place == Place::LongWord && text.rest(start).starts_with(&trigger.literal) {
                self.trigger(start, trigger);
            }
        }
    }
}

/// JSON may write `/` as `\/`, and a URL writes `+`, `/` and `=` with a percent sign.
fn escaped_member_end(text: &[u8], at: usize, class: &Class) -> Option<usize> {
    let spellings = ["\\/", "%2B", "%2F", "%3D", "\\u002B", "\\u003D"];
    let may_be = matches!(text.at(at), b'\\' | b'%') && class.has(b'/');
    spellings.iter().find(|spelling| may_be && text.has(at, spelling)).map(|spelling| at + spelling.len())
}

/// How many bytes at the end of a hash are the numeric fields that follow it in `/etc/shadow`.
fn shadow_fields(tail: &[u8]) -> usize {
    let start = tail.skip_back(tail.len(), 64, |byte| byte.is_ascii_digit() || byte == b':');
    tail.len() - tail.skip(start, |byte| byte != b':')
}
