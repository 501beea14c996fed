//! Lays JSON text out on a tape. No token spans lines, so it can stop after any line and go on later.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x32};

use super::tape::{Kind, Token};
use crate::text::class::HEX;
use crate::text::{Peek, lines};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Step {
    /// The document ends at this offset.
    Complete(usize),
    NeedsMore,
    Invalid,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Expect {
    #[default]
    Value,
    ValueOrClose,
    Key,
    KeyOrClose,
    Colon,
    CommaOrClose,
}

#[derive(Default)]
pub(super) struct Parser {
    pub(super) tokens: Vec<Token>,
    /// The indices of the containers that are open.
    open: Vec<usize>,
    expect: Expect,
    /// How far the source has been read.
    pub(super) at: usize,
    pub(super) line_breaks: usize,
}

impl Parser {
    pub(super) fn reset(&mut self) {
        self.tokens.clear();
        self.open.clear();
        (self.expect, self.at, self.line_breaks) = (Expect::Value, 0, 0);
    }

    /// Reads on. `source` starts with the document, and ends at the end of a line or of the input.
    pub(super) fn feed(&mut self, source: &[u8]) -> Step {
        use Expect::*;
        let (mut at, mut expect) = (self.at, self.expect);
        let step = loop {
            let Some(&byte) = source.get(at) else { break Step::NeedsMore };
            match (byte, expect) {
                (b'"', Key | KeyOrClose) => {
                    let Some(next) = self.members(source, at) else { break Step::Invalid };
                    (at, expect) = next;
                    continue;
                }
                (b' ' | b'\t' | b'\r' | b'\n', _) => {
                    self.line_breaks += usize::from(byte == b'\n');
                    at = source.skip(at + 1, |byte| byte == b' ');
                    continue;
                }
                (b':', Colon) => {
                    (at, expect) = (at + 1, Value);
                    continue;
                }
                (b',', CommaOrClose) => {
                    (at, expect) = (at + 1, if self.innermost() == Some(Kind::Object) { Key } else { Value });
                    continue;
                }
                (b'{' | b'[', Value | ValueOrClose) => {
                    self.open.push(self.tokens.len());
                    self.tokens
                        .push(Token::new(if byte == b'{' { Kind::Object } else { Kind::Array }, at..at));
                    (at, expect) = (at + 1, if byte == b'{' { KeyOrClose } else { ValueOrClose });
                    continue;
                }
                (b'}', KeyOrClose | CommaOrClose) | (b']', ValueOrClose | CommaOrClose) => {
                    let kind = if byte == b'}' { Kind::Object } else { Kind::Array };
                    let Some(opened) = self.open.pop().filter(|&opened| self.tokens[opened].kind == kind)
                    else {
                        break Step::Invalid;
                    };
                    self.tokens[opened].end = self.tokens.len();
                    at += 1;
                }
                (_, Value | ValueOrClose) => {
                    let token = if byte == b'"' { string(source, at + 1) } else { scalar(source, at) };
                    let Some(token) = token else { break Step::Invalid };
                    self.tokens.push(token);
                    at = token.end + usize::from(byte == b'"');
                }
                _ => break Step::Invalid,
            }
            // A value has ended.
            match self.innermost() {
                None => break Step::Complete(at),
                Some(kind) if source.at(at) == b',' => {
                    (at, expect) = (at + 1, if kind == Kind::Object { Key } else { Value })
                }
                Some(_) => expect = CommaOrClose,
            }
        };
        (self.at, self.expect) = (at, expect);
        step
    }

    /// Reads the key at `at`, and goes on for as long as members are `"key":"text"`, as most of a log's are.
    #[inline(always)]
    fn members(&mut self, source: &[u8], mut at: usize) -> Option<(usize, Expect)> {
        loop {
            let key = string(source, at + 1)?;
            self.tokens.push(key);
            match source.get(key.end + 1..key.end + 3) {
                Some(b":\"") => {}
                Some([b':', _]) => return Some((key.end + 2, Expect::Value)),
                _ => return Some((key.end + 1, Expect::Colon)),
            }
            let value = string(source, key.end + 3)?;
            self.tokens.push(value);
            if source.get(value.end + 1..value.end + 3) != Some(b",\"") {
                return Some((value.end + 1, Expect::CommaOrClose));
            }
            at = value.end + 2;
        }
    }

    #[inline]
    fn innermost(&self) -> Option<Kind> {
        self.open.last().map(|&opened| self.tokens[opened].kind)
    }
}

/// A string without its quotes, or a number.
#[derive(Clone)]
pub(crate) struct Scalar {
    pub(crate) content: Range<usize>,
    pub(crate) is_number: bool,
}

/// Lists the strings and numbers of a line, or none if it cannot be a line of a JSON document.
pub(crate) fn scalars_of_line(text: &[u8], line: Range<usize>, scalars: &mut Vec<Scalar>) {
    let (content, mut follows_value) = (lines::content(text, line.start), false);
    let mut at = content.start;
    scalars.clear();
    while at < content.end {
        let token = match text[at] {
            byte @ (b' ' | b'\t' | b'\r' | b',' | b':' | b'[' | b']' | b'{' | b'}') => {
                (at, follows_value) =
                    (at + 1, follows_value && !matches!(byte, b',' | b':') || matches!(byte, b']' | b'}'));
                continue;
            }
            _ if follows_value => None,
            b'"' => string(text, at + 1),
            // Only a string is a key, and a number that is all of its line is as likely not JSON.
            _ => scalar(text, at).filter(|token| {
                text.at(token.end) != b':' && (token.start > line.start || token.end < content.end)
            }),
        };
        let Some(token) = token else { return scalars.clear() };
        if token.kind != Kind::Literal {
            scalars.push(Scalar { content: token.start..token.end, is_number: token.kind == Kind::Number });
        }
        (at, follows_value) = (token.end + usize::from(token.is_text()), true);
    }
}

/// The next quote, backslash or line break. Other control characters are let pass, as loggers write them.
#[inline(always)]
fn next_special(source: &[u8], mut at: usize) -> usize {
    // Most strings are short, so this takes the instructions that every CPU has and spares a dispatch.
    fearless_simd::dispatch!(Level::baseline(), simd => {
        while let Some(bytes) = source.rest(at).first_chunk::<32>() {
            let bytes = u8x32::from_slice(simd, bytes);
            let special = (bytes.simd_eq(b'"') | bytes.simd_eq(b'\\') | bytes.simd_eq(b'\n')).to_bitmask();
            if special != 0 {
                return at + special.trailing_zeros() as usize;
            }
            at += 32;
        }
        source.skip(at, |byte| !matches!(byte, b'"' | b'\\' | b'\n'))
    })
}

#[inline(always)]
fn string(source: &[u8], start: usize) -> Option<Token> {
    let (mut at, mut kind) = (start, Kind::String);
    loop {
        at = next_special(source, at);
        at += match (source.at(at), source.at(at + 1)) {
            (b'"', _) => return Some(Token::new(kind, start..at)),
            (b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => 2,
            (b'\\', b'u') if HEX.covers(source.get(at + 2..at + 6)?) => 6,
            _ => return None,
        };
        kind = Kind::Escaped;
    }
}

#[inline]
fn scalar(source: &[u8], start: usize) -> Option<Token> {
    if source.at(start).is_ascii_alphabetic() {
        // Python writes the last two, and a line that holds one is still best read as JSON.
        let literals = ["true", "false", "null", "NaN", "Infinity"];
        let literal = literals.into_iter().find(|word| source.rest(start).starts_with(word.as_bytes()))?;
        return Some(Token::new(Kind::Literal, start..start + literal.len()));
    }
    let digits =
        |from: usize| Some(source.skip(from, |byte| byte.is_ascii_digit())).filter(|&end| end > from);
    let whole = start + usize::from(source.at(start) == b'-');
    let mut end = if source.at(whole) == b'0' { whole + 1 } else { digits(whole)? };
    if source.at(end) == b'.' {
        end = digits(end + 1)?;
    }
    if source.at(end) | 0x20 == b'e' {
        end = digits(end + 1 + usize::from(matches!(source.at(end + 1), b'+' | b'-')))?;
    }
    Some(Token::new(Kind::Number, start..end))
}
