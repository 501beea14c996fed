//! Adjusts spans, whichever rule made them, so that valid UTF-8 and valid JSON stay valid.

use crate::pii::Pii;
use crate::rules::RuleId;
use crate::span::Span;
use crate::text::class::{HEX, is_continuation};
use crate::text::quotes::{OpenStrings, Quote, is_json_boundary};
use crate::text::{Peek, lines};

fn is_numeric(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E')
}

pub(crate) fn to_syntax(text: &[u8], spans: &mut Vec<Span>) {
    let mut context = Context { text, strings: OpenStrings::default(), line: 0..0, line_is_json: false };
    let mut pieces = Vec::new();
    spans.retain_mut(|span| {
        let around = &text[span.start.saturating_sub(5)..span.end];
        let is_plain = around.iter().fold(true, |plain, &byte| plain & byte.is_ascii() & (byte != b'\\') & (byte != b'"'));
        if !is_plain {
            widen_to_characters(text, span);
        }
        let masked = &text[span.range()];
        if span.rule != RuleId::Pii(Pii::Ipv4) && masked.iter().all(|&byte| is_numeric(byte)) {
            context.quote_number(span);
        }
        let crosses_strings = !is_plain && masked.contains(&b'"') && context.split_at_strings(*span, &mut pieces);
        !crosses_strings
    });
    spans.append(&mut pieces);
}

/// Takes in the whole of any UTF-8 character or backslash escape that the span cuts through.
#[inline]
fn widen_to_characters(text: &[u8], span: &mut Span) {
    while span.start > 0 && is_continuation(text.at(span.start)) && !text.before(span.start).is_ascii() {
        span.start -= 1;
    }
    span.end = text.skip_at_most(span.end, if text.before(span.end).is_ascii() { 0 } else { 3 }, is_continuation);
    if let Some((start, _)) = escape_around(text, span.start) {
        span.start = start;
    }
    if let Some((_, end)) = escape_around(text, span.end) {
        span.end = end;
    }
}

/// The JSON escape that has `at` strictly inside it.
#[inline]
fn escape_around(text: &[u8], at: usize) -> Option<(usize, usize)> {
    let backslash = (at.saturating_sub(5)..at).rfind(|&index| text[index] == b'\\')?;
    let run = backslash + 1 - text.skip_back(backslash + 1, usize::MAX, |byte| byte == b'\\');
    let len = match text.at(backslash + 1) {
        b'u' if text.get(backslash + 2..backslash + 6).is_some_and(|digits| HEX.covers(digits)) => 6,
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => 2,
        _ => 0,
    };
    (run % 2 == 1 && backslash + len > at).then_some((backslash, backslash + len))
}

struct Context<'a> {
    text: &'a [u8],
    strings: OpenStrings,
    line: std::ops::Range<usize>,
    line_is_json: bool,
}

impl Context<'_> {
    fn is_on_json_line(&mut self, at: usize) -> bool {
        if !self.line.contains(&at) {
            self.line = lines::start(self.text, at)..lines::next(self.text, at);
            let first = lines::content(self.text, self.line.start).start;
            let second = self.text.at(self.text.skip_blanks(first + 1));
            self.line_is_json = match self.text.at(first) {
                b'"' | b'{' => true,
                b'[' => second == b'"' || b"{[tfn-".contains(&second) || second.is_ascii_digit(),
                _ => false,
            };
        }
        self.line_is_json
    }

    /// A mask is no JSON number, so the whole number becomes a string.
    fn quote_number(&mut self, span: &mut Span) {
        let text = self.text;
        let number = text.skip_back(span.start, 32, is_numeric)..text.skip_at_most(span.end, 32, is_numeric);
        let lead = text.skip_blanks_back(number.start);
        let level = match text.before(lead) {
            b':' => Quote::ending_at(text, text.skip_blanks_back(lead - 1)).filter(|q| q.mark == b'"').map(|q| q.level),
            b',' | b'[' => self.is_on_json_line(number.start).then_some(0),
            _ => None,
        };
        let is_number = || serde_json::from_slice::<serde::de::IgnoredAny>(&text[number.clone()]).is_ok();
        if let Some(level) = level
            && (is_json_boundary(text, number.end) || level > 0 && text.at(number.end) == b'\\')
            && !self.strings.is_open(text, number.start, level)
            && is_number()
        {
            *span = Span { quotes: Some(level), ..Span::new(number, span.rule) };
        }
    }

    /// Cuts a span on a line of JSON down to its parts inside strings, if only JSON lies between them.
    fn split_at_strings(&mut self, span: Span, pieces: &mut Vec<Span>) -> bool {
        if !self.is_on_json_line(span.start) || span.end > self.line.end {
            return false;
        }
        let (text, first_piece) = (self.text, pieces.len());
        let (mut start, mut inside) = (span.start, self.strings.is_open(text, span.start, 0));
        let marks = memchr::memchr_iter(b'"', &text[span.range()]).map(|offset| span.start + offset);
        for end in marks.filter(|&mark| Quote::of_mark(text, mark).level == 0).chain([span.end]) {
            let is_structure = |byte: &u8| b" \t,:[]{}truefalsn".contains(byte) || is_numeric(*byte);
            let is_json = if inside {
                end == span.end || is_json_boundary(text, end + 1)
            } else {
                text[start..end].iter().all(is_structure)
            };
            if !is_json {
                pieces.truncate(first_piece);
                return false;
            }
            if inside && start < end {
                pieces.push(Span::new(start..end, span.rule));
            }
            (start, inside) = (end + 1, !inside);
        }
        true
    }
}
