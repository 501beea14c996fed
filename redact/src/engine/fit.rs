//! Adjusts spans, whichever rule made them, so that valid UTF-8 and valid JSON stay valid.

use std::ops::Range;

use super::span::{self, Span};
use crate::syntax::json::{Token, is_json_line, number_end, skip_space, token_at};
use crate::text::class::{Class, HEX, is_break, is_continuation};
use crate::text::masks::Masks;
use crate::text::{Peek, lines};
use crate::vocab::rule::{Pii, RuleId};

/// All that JSON has outside its strings.
static OUTSIDE_STRINGS: Class = Class::new("0-9 \t\r\n,:[]{}.+EtruefalsnNIiy-");
static NUMERIC: Class = Class::new("0-9.+eE-");

/// The spans are in order, and stay so. In a string's content, a line of numbers alone is not taken for JSON.
pub(super) fn to_syntax(masks: &Masks, text: &[u8], is_string: bool, spans: &mut Vec<Span>) {
    let (mut line, mut pieces) = (Line { text, is_string, range: 0..0, next: None }, Vec::new());
    spans.retain_mut(|span| {
        // The commonest personal data is no number, and starts after any escape.
        if span.rule == RuleId::Pii(Pii::Ipv4)
            && text[span.start].is_ascii_digit()
            && span.range().len() <= 15
            && NUMERIC.covers(&text[span.range()])
        {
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
        if may_hold_syntax && line.cut_to_scalars(*span, &mut pieces) {
            return false;
        } else if may_hold_syntax && NUMERIC.covers(masked) {
            quote_number(text, span);
        }
        true
    });
    spans.extend(pieces.into_iter().filter(|piece| !masks.cover(text, &piece.range())));
    span::merge(spans);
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

/// The last line that was asked about.
struct Line<'a> {
    text: &'a [u8],
    is_string: bool,
    range: Range<usize>,
    /// If it could be a line of JSON, its first token that no span has passed.
    next: Option<usize>,
}

impl Line<'_> {
    fn next_token(&mut self, at: usize) -> Option<usize> {
        if !self.range.contains(&at) {
            self.range = lines::start(self.text, at)..lines::next(self.text, at);
            let is_marked = !self.is_string
                || memchr::memchr3(b'"', b'[', b'{', &self.text[self.range.clone()]).is_some();
            self.next = (is_marked && is_json_line(self.text, self.range.start))
                .then(|| lines::skip_bom(self.text, self.range.start));
        }
        self.next
    }

    /// Cuts a span that starts on a line of JSON down to the strings and numbers that it touches.
    fn cut_to_scalars(&mut self, span: Span, pieces: &mut Vec<Span>) -> bool {
        let mut start = span.start;
        while start < span.end
            && let Some(mut at) = self.next_token(start)
        {
            let text = &self.text[..self.range.end];
            while let Some((token, end)) =
                token_at(text, skip_space(text, at)).filter(|_| skip_space(text, at) < span.end)
            {
                match token {
                    // A mask is no JSON number, so the whole number becomes a string.
                    Token::Number(number) if end > start => {
                        pieces.push(Span { quotes: Some(0), ..Span::new(number, span.rule) })
                    }
                    Token::String(content) if content.start.max(start) < content.end.min(span.end) => {
                        let inside = content.start.max(start)..content.end.min(span.end);
                        pieces.push(Span {
                            quotes: span.quotes.filter(|&level| level > 0 && inside == span.range()),
                            ..Span::new(inside, span.rule)
                        });
                    }
                    _ => {}
                }
                if end > span.end {
                    break;
                }
                at = end;
            }
            (self.next, start) = (Some(at), self.range.end);
        }
        if span.start < start && start < span.end {
            pieces.push(Span::new(start..span.end, span.rule));
        }
        start > span.start
    }
}

/// The same for the number of a JSON field that stands in other text.
fn quote_number(text: &[u8], span: &mut Span) {
    let number = NUMERIC.start_within(text, span.start, 32)..NUMERIC.end_within(text, span.end, 32);
    let (colon, next) = (text.skip_blanks_back(number.start), text.at(text.skip_blanks(number.end)));
    let name_end = text.skip_blanks_back(colon.saturating_sub(1));
    let is_member = text.before(colon) == b':'
        && text.before(name_end) == b'"'
        && !b"\\,:[{ ".contains(&text.before(name_end - 1));
    if is_member
        && (b",}]".contains(&next) || is_break(next))
        && number_end(text, number.start) == Some(number.end)
    {
        *span = Span { quotes: Some(0), ..Span::new(number, span.rule) };
    }
}
