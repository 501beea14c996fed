//! A document as a flat list of tokens, which can be walked to any depth without recursion.

use std::borrow::Cow;
use std::ops::Range;

use super::string;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Followed by a key and a value for each member.
    Object,
    Array,
    String,
    /// A string that is still written with JSON's escapes.
    Escaped,
    /// An array of bytes, read as a string.
    Bytes,
    Number,
    Literal,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: Kind,
    /// The scanner found something in this string. Without that, no built-in rule can.
    pub(super) is_marked: bool,
    /// Where the content starts in the source, inside any quotes.
    pub(super) start: usize,
    /// Where the content ends, or for a container, the index of the first token after it.
    pub(super) end: usize,
}

impl Token {
    #[inline]
    pub(super) fn new(kind: Kind, range: Range<usize>) -> Self {
        Self { kind, is_marked: kind == Kind::Escaped, start: range.start, end: range.end }
    }

    #[inline]
    pub(super) fn is_container(self) -> bool {
        matches!(self.kind, Kind::Object | Kind::Array)
    }

    pub(super) fn is_text(self) -> bool {
        matches!(self.kind, Kind::String | Kind::Escaped | Kind::Bytes)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tape<'a> {
    pub(super) source: &'a [u8],
    pub(super) tokens: &'a [Token],
}

impl<'a> Tape<'a> {
    /// The content of a scalar, without escapes. A container has none.
    #[inline]
    pub(super) fn text(self, index: usize) -> Cow<'a, [u8]> {
        let token = self.tokens[index];
        match token.kind {
            Kind::Object | Kind::Array => Cow::Borrowed(&[]),
            Kind::Escaped => Cow::Owned(string::unescape(&self.source[token.start..token.end])),
            _ => Cow::Borrowed(&self.source[token.start..token.end]),
        }
    }

    /// The index of the first token after a value.
    #[inline]
    pub(super) fn after(self, index: usize) -> usize {
        if self.tokens[index].is_container() { self.tokens[index].end } else { index + 1 }
    }

    /// The index of each value in a container. In an object, its key is the token before it.
    #[inline]
    pub(super) fn children(self, container: usize) -> impl Iterator<Item = usize> {
        let (keys, end) = (usize::from(self.tokens[container].kind == Kind::Object), self.after(container));
        let inside = move |index: usize| (index < end).then_some(index + keys);
        std::iter::successors(inside(container + 1), move |&child| inside(self.after(child)))
    }
}
