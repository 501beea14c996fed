//! Layer 2: what is known about secrets, as rows of data.
//!
//! **The idea.** To teach the redactor something, edit a row. No detector names a provider, a key or a program.
//!
//! | To add | Edit a row of |
//! |---|---|
//! | A credential with a known prefix | [`formats`] |
//! | A word for a secret, or one that takes it back | [`keys`] |
//! | A program's password flag | [`programs`] |
//! | A phrase that a secret follows | [`idioms`] |
//! | A field that makes its neighbour secret | [`records`] |
//! | A host whose path is a credential | [`hosts`] |
//! | A value that is no secret | [`exemptions`], or [`evidence`] for ids and digests |
//!
//! **The invariant.** Every row is tested. Formats, keys and programs have their examples generated from the row, and
//! the other rows carry their own.
//!
//! For example, the row `program("redis-cli", &[("-a", Next)])` is all that it takes to mask `redis-cli -a secret`, on
//! a continued line, in a JSON list of arguments and behind a diff's sign.

pub(crate) mod evidence;
pub(crate) mod exemptions;
pub(crate) mod formats;
pub(crate) mod hosts;
pub(crate) mod idioms;
pub(crate) mod keys;
pub(crate) mod names;
pub(crate) mod programs;
pub(crate) mod prose;
pub(crate) mod records;
pub(crate) mod rule;
pub(crate) mod shape;

use std::ops::Range;

use self::keys::Sensitivity;
use self::rule::RuleId;

/// A sensitive name in a text, and how it is tied to a value.
#[derive(Clone)]
pub(crate) struct Key {
    pub(crate) name: Range<usize>,
    pub(crate) sensitivity: Sensitivity,
    pub(crate) rule: RuleId,
    pub(crate) link: Link,
    /// The quote round the name.
    pub(crate) quote: Option<u8>,
}

impl Key {
    pub(crate) fn new(name: Range<usize>, sensitivity: Sensitivity, link: Link) -> Self {
        Self { name, sensitivity, rule: sensitivity.rule(), link, quote: None }
    }

    /// For a value that its place shows to be secret, with `at` standing in for a name.
    pub(crate) fn of_place(at: Range<usize>, rule: RuleId, link: Link) -> Self {
        Self { rule, ..Self::new(at, Sensitivity::Password, link) }
    }

    pub(crate) fn linked(&self, link: Link) -> Self {
        Self { link, ..self.clone() }
    }

    /// The name, or the end of a long one.
    #[inline]
    pub(crate) fn name_in<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        &text[self.name.start.max(self.name.end.saturating_sub(names::MAX_NAME_LEN))..self.name.end]
    }

    /// Where it starts, with its opening quote.
    pub(crate) fn start(&self) -> usize {
        self.name.start.saturating_sub(usize::from(self.quote.is_some()))
    }
}

/// What stands between a name and its value. The weaker it is, the more the value has to prove.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    /// The place leaves no doubt, as in a URL or a Secret. Only a stand-in stays.
    Place,
    /// `key=value`.
    Equals,
    /// `key = value`, `=>`, `:=` or `->`.
    SpacedEquals,
    Colon,
    /// `<key>value`.
    Element,
    /// `--key value`.
    Argument,
    /// `| key | value |`, or a column under its heading.
    Cell,
    /// `key == "value"`, or Erlang's `{key, "value"}`, where only a literal counts.
    Comparison,
    /// `key value`, as in `.netrc` and in prose.
    Blank,
    /// The value is only near the name, so it has to look like a password.
    Nearby,
    /// The value is any literal of the same statement, so it has to look very much like one.
    Statement,
}

impl Link {
    /// Whether it alone does not show that the value is the name's.
    pub(crate) fn is_weak(self) -> bool {
        matches!(self, Self::Comparison | Self::Blank | Self::Nearby | Self::Statement)
    }
}
