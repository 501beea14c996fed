//! The JSON lexer. No token spans lines, so it can stop after any line and go on later.

use std::ops::Range;

use super::strings::next_unescaped;
use crate::text::{Peek, lines};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Token {
    /// Without its quotes.
    String(Range<usize>),
    Number(Range<usize>),
    Literal,
    /// One of `{}[]:,`.
    Mark(u8),
}

/// The token at `at`, and its end. Any escape and any control character is let pass, as loggers write them.
#[inline(always)]
pub(crate) fn token_at(text: &[u8], at: usize) -> Option<(Token, usize)> {
    match text.at(at) {
        b'"' => {
            let close = next_unescaped(text, at + 1, b'"');
            (text.at(close) == b'"').then_some((Token::String(at + 1..close), close + 1))
        }
        mark @ (b'{' | b'}' | b'[' | b']' | b':' | b',') => Some((Token::Mark(mark), at + 1)),
        b'-' | b'0'..=b'9' => number_end(text, at).map(|end| (Token::Number(at..end), end)),
        _ => {
            // Python writes the last two, and a line that holds one is still best read as JSON.
            let literals = ["true", "false", "null", "NaN", "Infinity"];
            let literal = literals.into_iter().find(|word| text.rest(at).starts_with(word.as_bytes()))?;
            Some((Token::Literal, at + literal.len()))
        }
    }
}

#[inline]
pub(crate) fn number_end(text: &[u8], start: usize) -> Option<usize> {
    let digits = |from: usize| Some(text.skip(from, |byte| byte.is_ascii_digit())).filter(|&end| end > from);
    let whole = start + usize::from(text.at(start) == b'-');
    let mut end = if text.at(whole) == b'0' { whole + 1 } else { digits(whole)? };
    if text.at(end) == b'.' {
        end = digits(end + 1)?;
    }
    if text.at(end) | 0x20 == b'e' {
        end = digits(end + 1 + usize::from(matches!(text.at(end + 1), b'+' | b'-')))?;
    }
    Some(end)
}

/// The end of the number or literal at `start`, if what follows it could follow a value.
#[inline]
pub(super) fn scalar_end(text: &[u8], start: usize) -> Option<usize> {
    let (token, end) = token_at(text, start)?;
    (matches!(token, Token::Number(_) | Token::Literal) && b",]}".contains(&text.at(end))).then_some(end)
}

#[inline(always)]
pub(crate) fn skip_space(text: &[u8], at: usize) -> usize {
    text.skip(at, |byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'))
}

/// The tokens from `at` on, up to the first thing that is none.
pub(crate) fn tokens(text: &[u8], mut at: usize) -> impl Iterator<Item = Token> {
    std::iter::from_fn(move || {
        let token;
        (token, at) = token_at(text, skip_space(text, at))?;
        Some(token)
    })
}

/// Whether the line at `line` could be a line of a JSON document.
pub(crate) fn is_json_line(text: &[u8], line: usize) -> bool {
    let content = lines::content(text, line);
    let (text, mut at, mut follows_value) = (&text[..content.end], content.start, false);
    while at < content.end {
        let Some((token, end)) = token_at(text, at) else { return false };
        follows_value = match token {
            Token::Mark(mark) => matches!(mark, b']' | b'}'),
            _ if follows_value => return false,
            Token::String(_) => true,
            // Only a string is a key, and a number that is all of its line is as likely not JSON.
            _ if text.at(end) == b':' || at == line && end == content.end => return false,
            _ => true,
        };
        at = skip_space(text, end);
    }
    !content.is_empty()
}
