//! What the scanner is asked to find.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

use crate::text::class::{ANY, Class};

const WORD_BYTES: &str = "0-9a-zA-Z_./+-";
/// The bytes that a word is made of.
pub(crate) static WORD: Class = Class::new(WORD_BYTES);
static AFTER_WORD: Class = Class::new(WORD_BYTES).complement();
/// How many of them make a long one.
pub(crate) const LONG_WORD_LEN: usize = 15;
/// A [`Place::Stem`] that starts with one of these needs no bucket.
pub(crate) static SIGIL: Class = Class::new("#$&^");
/// How many bytes of a place are hashed. The place of an ending is that many bytes before its end.
pub(super) const HASHED: usize = 4;

/// A literal that makes a detector look. Letter case counts only at a [`Place::Start`].
pub(crate) struct Anchor<T> {
    pub(crate) literal: Cow<'static, [u8]>,
    pub(super) place: Place,
    /// One of these has to come next.
    pub(super) followers: &'static Class,
    pub(super) tag: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// At the end of a word, or anywhere if it ends outside ASCII. Any number of these is free.
    Ending,
    /// At the start of a long word, with a letter first. Any number of these is free.
    Start,
    /// Anywhere. These share eight buckets by their first four bytes, so there must be few.
    Stem,
    /// Anywhere, with `@`, `%`, `\` or an escape character first.
    Mark,
    /// With no literal: the last byte of a long word in which cases and digits mix as they do in few names.
    Random,
}

impl<T> Anchor<T> {
    pub(crate) fn new(literal: &'static str, place: Place, tag: T) -> Self {
        Self::of_bytes(literal.as_bytes(), place, tag)
    }

    pub(crate) fn of_bytes(literal: impl Into<Cow<'static, [u8]>>, place: Place, tag: T) -> Self {
        let literal = literal.into();
        debug_assert!(!literal.contains(&b'\n'), "a text is padded with line breaks");
        let ends_word = place == Place::Ending && literal.last().is_some_and(u8::is_ascii);
        Self { literal, place, followers: if ends_word { &AFTER_WORD } else { &ANY }, tag }
    }

    /// Narrows what may come next.
    pub(crate) fn before(self, followers: &'static Class) -> Self {
        debug_assert!((0..=255).all(|byte| self.followers.has(byte) || !followers.has(byte)));
        Self { followers, ..self }
    }

    /// Where the literal starts, if its place is `at`.
    #[inline(always)]
    pub(super) fn start(&self, at: usize) -> usize {
        if self.place == Place::Ending {
            at.wrapping_add(HASHED).wrapping_sub(self.literal.len())
        } else {
            at
        }
    }

    pub(crate) fn retagged<U>(self, retag: impl FnOnce(T) -> U) -> Anchor<U> {
        Anchor { literal: self.literal, place: self.place, followers: self.followers, tag: retag(self.tag) }
    }
}

/// What the scanner reports to. It may stop the scan.
pub(crate) trait Visitor<T> {
    fn visit(&mut self, found: Range<usize>, tag: T) -> ControlFlow<()>;
}
