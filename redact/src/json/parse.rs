//! Finds where a JSON document ends. It keeps one bit for each open container, and can go on after any line.

use crate::syntax::json::{Token, token_at};
use crate::syntax::strings::next_unescaped;
use crate::text::{Peek, find};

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
    /// Whether each open container is an object: the innermost in the lowest bit, and full words below.
    objects: u64,
    outer: Vec<u64>,
    depth: usize,
    expect: Expect,
    /// How far the source has been read.
    pub(super) at: usize,
    pub(super) line_breaks: usize,
}

impl Parser {
    pub(super) fn reset(&mut self) {
        self.outer.clear();
        (self.depth, self.expect, self.at, self.line_breaks) = (0, Expect::Value, 0, 0);
    }

    /// Reads on. `source` starts with the document, and ends at the end of a line or of the input.
    pub(super) fn feed(&mut self, source: &[u8]) -> Step {
        use Expect::*;
        let (mut at, mut expect) = (self.at, self.expect);
        let step = loop {
            let Some(&byte) = source.get(at) else { break Step::NeedsMore };
            let is_in_object = self.objects & 1 == 1;
            (at, expect) = match (byte, expect) {
                (b'"', Key | KeyOrClose) => {
                    let Some(next) = members(source, at) else { break Step::Invalid };
                    next
                }
                (b' ' | b'\t' | b'\r' | b'\n', _) => {
                    self.line_breaks += usize::from(byte == b'\n');
                    (
                        if source.at(at + 1) == b' ' {
                            find::indentation_end(source, at + 1)
                        } else {
                            at + 1
                        },
                        expect,
                    )
                }
                (b':', Colon) => (at + 1, Value),
                (b',', CommaOrClose) => (at + 1, if is_in_object { Key } else { Value }),
                (b'{' | b'[', Value | ValueOrClose) => {
                    self.open(byte == b'{');
                    (at + 1, if byte == b'{' { KeyOrClose } else { ValueOrClose })
                }
                (b'}', KeyOrClose | CommaOrClose) | (b']', ValueOrClose | CommaOrClose)
                    if is_in_object == (byte == b'}') =>
                {
                    self.close();
                    (at + 1, CommaOrClose)
                }
                (_, Value | ValueOrClose) => match token_at(source, at) {
                    None | Some((Token::Mark(_), _)) => break Step::Invalid,
                    Some((_, end)) => (end, CommaOrClose),
                },
                _ => break Step::Invalid,
            };
            if self.depth == 0 && expect == CommaOrClose {
                break Step::Complete(at);
            }
        };
        (self.at, self.expect) = (at, expect);
        step
    }

    #[inline]
    fn open(&mut self, is_object: bool) {
        if self.depth > 0 && self.depth.is_multiple_of(64) {
            self.outer.push(self.objects);
        }
        (self.objects, self.depth) = (self.objects << 1 | u64::from(is_object), self.depth + 1);
    }

    #[inline]
    fn close(&mut self) {
        (self.objects, self.depth) = (self.objects >> 1, self.depth - 1);
        if self.depth.is_multiple_of(64) {
            self.objects = self.outer.pop().unwrap_or_default();
        }
    }
}

/// Reads the key at `at`, and goes on for as long as members are `"key":"text"`, as most of a log's are.
#[inline(always)]
fn members(source: &[u8], mut at: usize) -> Option<(usize, Expect)> {
    let string_end = |open: usize| {
        Some(next_unescaped(source, open + 1, b'"'))
            .filter(|&close| source.at(close) == b'"')
            .map(|close| close + 1)
    };
    loop {
        let key_end = string_end(at)?;
        match source.get(key_end..key_end + 2) {
            Some(b":\"") => {}
            Some([b':', _]) => return Some((key_end + 1, Expect::Value)),
            _ => return Some((key_end, Expect::Colon)),
        }
        let value_end = string_end(key_end + 1)?;
        if source.get(value_end..value_end + 2) != Some(b",\"") {
            return Some((value_end, Expect::CommaOrClose));
        }
        at = value_end + 1;
    }
}

/// Finds the end of a document that is too long to hold, from its brackets alone.
#[derive(Default)]
pub(super) struct Skipper {
    depth: isize,
    is_in_string: bool,
    is_escaped: bool,
    is_at_line_start: bool,
}

impl Skipper {
    /// How much of `piece` belongs to the document, if it ends there. It ends with a line that closes it, or before
    /// one that starts another record.
    pub(super) fn end_in(&mut self, piece: &[u8]) -> Option<usize> {
        for (at, &byte) in piece.iter().enumerate() {
            match (std::mem::replace(&mut self.is_at_line_start, byte == b'\n'), byte) {
                (true, b'{') => return Some(at),
                (_, b'\n') if self.depth <= 0 => return Some(at + 1),
                (_, b'\n') => (self.is_in_string, self.is_escaped) = (false, false),
                _ if std::mem::take(&mut self.is_escaped) => {}
                (_, b'\\') => self.is_escaped = true,
                (_, b'"') => self.is_in_string = !self.is_in_string,
                (_, b'{' | b'[') if !self.is_in_string => self.depth += 1,
                (_, b'}' | b']') if !self.is_in_string => self.depth -= 1,
                _ => {}
            }
        }
        None
    }
}
