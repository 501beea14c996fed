use std::fmt::{self, Display};

use crate::CatalogError;

/// Why a call or a triage result was refused.
///
/// The message is made of the catalogue's own names and rules, and of positions. It never quotes the input,
/// so it is safe to log, and to hand back to the model as the way to correct its answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ParseError {
    kind: ParseErrorKind,
    path: String,
    advice: String,
}

/// The kinds of [`ParseError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParseErrorKind {
    /// The input is past the size limit.
    TooLong,
    /// The input is past the depth limit.
    TooDeep,
    /// The input is not JSON.
    Syntax,
    /// Something follows the JSON value.
    TrailingData,
    /// An object has the same key twice.
    DuplicateKey,
    /// The catalogue has no such action.
    UnknownAction,
    /// An object has a field that its type does not.
    UnknownField,
    /// An object lacks a required field.
    MissingField,
    /// A value has the wrong JSON type.
    WrongType,
    /// A number, or the length of a list, is out of range.
    OutOfRange,
    /// A value breaks a rule of its type or of its action.
    InvalidValue,
    /// The catalogue itself is faulty. See [`CatalogError`].
    Catalog,
}

impl ParseError {
    pub(crate) fn new(kind: ParseErrorKind, advice: impl Display) -> Self {
        Self { kind, path: String::new(), advice: advice.to_string() }
    }

    /// Puts a field's name or a list's index in front of the path.
    pub(crate) fn inside(mut self, step: impl Display) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.path = format!("{step}{dot}{}", self.path);
        self
    }

    /// The kind of fault.
    pub fn kind(&self) -> ParseErrorKind {
        self.kind
    }

    /// Where it is, such as `arguments.window.start`. Empty for the input as a whole.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => f.write_str(&self.advice),
            path => write!(f, "`{path}`: {}", self.advice),
        }
    }
}

impl std::error::Error for ParseError {}

impl From<CatalogError> for ParseError {
    fn from(error: CatalogError) -> Self {
        Self::new(ParseErrorKind::Catalog, error)
    }
}
