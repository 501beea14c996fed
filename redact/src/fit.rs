//! Adjusts spans, whichever rule made them, so that valid UTF-8 and valid JSON stay valid.

use std::ops::Range;

use crate::engine::Engine;
use crate::json::parse::{Scalar, scalars_of_line};
use crate::pii::Pii;
use crate::rules::RuleId;
use crate::span::Span;
use crate::text::class::{Class, HEX, is_continuation};
use crate::text::quotes::{OpenStrings, Quote, is_json_boundary};
use crate::text::{Peek, lines};

/// All that JSON has outside its strings.
static OUTSIDE_STRINGS: Class = Class::new("0-9 \t\r\n,:[]{}.+EtruefalsnNIiy-");
static NUMERIC: Class = Class::new("0-9.+eE-");

pub(crate) fn to_syntax(engine: &Engine, text: &[u8], spans: &mut Vec<Span>) {
    let mut context = Context { text, strings: OpenStrings::default(), line: 0..0, scalars: Vec::new() };
    let mut pieces = Vec::new();
    spans.retain_mut(|span| {
        // The commonest personal data is no number, and starts after any escape.
        if span.rule == RuleId::Pii(Pii::Ipv4) {
            return true;
        }
        let around = &text[span.start.saturating_sub(5)..span.end];
        let is_plain = around
            .iter()
            .fold(true, |plain, &byte| plain & byte.is_ascii() & (byte != b'\\') & (byte != b'"'));
        if !is_plain {
            widen_to_characters(text, span);
        }
        let masked = &text[span.range()];
        let may_hold_syntax = !is_plain && masked.contains(&b'"') || OUTSIDE_STRINGS.covers(masked);
        if may_hold_syntax && context.cut_to_scalars(*span, &mut pieces) {
            return false;
        } else if may_hold_syntax && NUMERIC.covers(masked) {
            context.quote_number(span);
        }
        true
    });
    pieces.retain(|piece| !engine.replacer.is_inside_mask(text, &piece.range()));
    spans.append(&mut pieces);
}

/// Takes in the whole of any UTF-8 character or backslash escape that the span cuts through.
#[inline]
fn widen_to_characters(text: &[u8], span: &mut Span) {
    while span.start > 0 && is_continuation(text.at(span.start)) && !text.before(span.start).is_ascii() {
        span.start -= 1;
    }
    span.end =
        text.skip_at_most(span.end, if text.before(span.end).is_ascii() { 0 } else { 3 }, is_continuation);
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
    line: Range<usize>,
    /// The strings and numbers of that line, if it could be a line of JSON.
    scalars: Vec<Scalar>,
}

impl Context<'_> {
    fn is_on_json_line(&mut self, at: usize) -> bool {
        if !self.line.contains(&at) {
            self.line = lines::start(self.text, at)..lines::next(self.text, at);
            scalars_of_line(self.text, self.line.clone(), &mut self.scalars);
        }
        !self.scalars.is_empty()
    }

    /// Cuts a span that starts on a line of JSON down to the strings and numbers that it touches.
    fn cut_to_scalars(&mut self, span: Span, pieces: &mut Vec<Span>) -> bool {
        let mut start = span.start;
        while start < span.end && self.is_on_json_line(start) {
            let first = self.scalars.partition_point(|scalar| scalar.content.end <= start);
            for index in first..self.scalars.partition_point(|scalar| scalar.content.start < span.end) {
                let Scalar { content, is_number } = self.scalars[index].clone();
                let inside = content.start.max(start)..content.end.min(span.end);
                if is_number {
                    // A mask is no JSON number, so the whole number becomes a string.
                    pieces.push(Span { quotes: Some(0), ..Span::new(content, span.rule) });
                } else if !inside.is_empty() {
                    let quotes = span.quotes.filter(|&level| level > 0 && inside == span.range());
                    let mut piece = Span { quotes, ..Span::new(inside, span.rule) };
                    self.quote_number(&mut piece);
                    pieces.push(piece);
                }
            }
            start = self.line.end;
        }
        if span.start < start && start < span.end {
            pieces.push(Span::new(start..span.end, span.rule));
        }
        start > span.start
    }

    /// The same for the number of a JSON field that stands in other text, or in a string.
    fn quote_number(&mut self, span: &mut Span) {
        let text = self.text;
        let is_numeric = |byte: u8| NUMERIC.has(byte);
        let number = text.skip_back(span.start, 32, is_numeric)..text.skip_at_most(span.end, 32, is_numeric);
        let lead = text.skip_blanks_back(number.start);
        if text.before(lead) == b':'
            && let Some(Quote { mark: b'"', level }) = Quote::ending_at(text, text.skip_blanks_back(lead - 1))
            && (is_json_boundary(text, number.end) || level > 0 && text.at(number.end) == b'\\')
            && !self.strings.is_open(text, number.start, level)
            && NUMERIC.covers(&text[number.clone()])
            && serde_json::from_slice::<serde::de::IgnoredAny>(&text[number.clone()]).is_ok()
        {
            *span = Span { quotes: Some(level), ..Span::new(number, span.rule) };
        }
    }
}
