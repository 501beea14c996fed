//! Errors hold positions and sizes, never a value.

use crate::Pii;

/// Why an [`AliasesBuilder`](crate::AliasesBuilder) gave no table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AliasError {
    /// This kind of personal data has no aliases. Let the redactor mask it.
    #[error("{} has no aliases; let the redactor mask it", kind.id())]
    #[non_exhaustive]
    Kind {
        /// The kind that was given.
        kind: Pii,
    },
    /// A listed host or name cannot be looked for.
    #[error("listed word {index} needs 2 to {maximum} bytes on one line, with no white space at its ends")]
    #[non_exhaustive]
    Word {
        /// Which, counting hosts and names together from 0.
        index: usize,
        /// The greatest length, in bytes.
        maximum: usize,
    },
    /// The listed words do not fit in one automaton.
    #[error("there are too many listed words")]
    TooManyWords,
    /// The text is no saved table.
    #[error("this is not a saved table of aliases, or it is damaged")]
    Damaged,
    /// A later release saved the table.
    #[error("the saved table has version {version}, which this release cannot read")]
    #[non_exhaustive]
    Version {
        /// The table's version.
        version: u64,
    },
    /// The saved table is past [`max_entries`](crate::AliasesBuilder::max_entries).
    #[error("the saved table is too large for the limit of {limit} entries")]
    #[non_exhaustive]
    TooLarge {
        /// The limit.
        limit: usize,
    },
}
