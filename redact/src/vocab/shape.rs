//! The vocabulary in which a credential format is written down.

use crate::text::class::{self, Class};

/// A credential that can be told by its shape alone.
pub(crate) struct Format {
    pub(crate) id: &'static str,
    /// Separated by spaces, and matched letter for letter at the start of a word.
    prefixes: &'static str,
    /// What must follow a prefix. These are least lengths: the [`Tail`] takes whatever comes after.
    pub(crate) body: &'static [Part],
    pub(crate) tail: Tail,
    /// The prefix also starts ordinary names, so a body that reads as words is left alone.
    pub(crate) unless_words: bool,
    /// It counts only after a number and a colon.
    pub(crate) is_after_number: bool,
}

pub(crate) enum Part {
    Text(&'static str),
    /// This many bytes of a class.
    Run(&'static Class, usize),
    /// All the bytes of a class that come next, which must be between two counts.
    Field(&'static Class, usize, usize),
}

/// What a credential may go on with, so that a format which grows is still masked whole.
#[derive(Clone, Copy)]
pub(crate) enum Tail {
    UrlSafe,
    Dotted,
    Base64,
    Hash,
    Ticket,
}

static BASE64_TAIL: Class = Class::new("0-9a-zA-Z+/=_-");
static DOTTED_TAIL: Class = Class::new("0-9a-zA-Z=_.-");
static HASH_TAIL: Class = Class::new("0-9a-zA-Z./+=$,:");
static TICKET_TAIL: Class = Class::new("0-9a-zA-Z./$*@#:~_-");

impl Tail {
    pub(crate) const COUNT: usize = 5;

    pub(crate) fn class(self) -> &'static Class {
        match self {
            Self::UrlSafe => &class::URL_SAFE,
            Self::Dotted => &DOTTED_TAIL,
            Self::Base64 => &BASE64_TAIL,
            Self::Hash => &HASH_TAIL,
            Self::Ticket => &TICKET_TAIL,
        }
    }
}

pub(super) const fn format(id: &'static str, prefixes: &'static str, body: &'static [Part]) -> Format {
    Format { id, prefixes, body, tail: Tail::UrlSafe, unless_words: false, is_after_number: false }
}

impl Format {
    pub(super) const fn then(self, tail: Tail) -> Self {
        Self { tail, ..self }
    }

    pub(super) const fn unless_words(self) -> Self {
        Self { unless_words: true, ..self }
    }

    pub(super) const fn after_number(self) -> Self {
        Self { is_after_number: true, ..self }
    }

    pub(crate) fn prefixes(&self) -> impl Iterator<Item = &'static str> {
        self.prefixes.split(' ')
    }
}
