//! Where a gate keeps what it has decided. A ledger stores; only the gate decides.

mod conformance;
mod memory;
mod pages;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

pub use conformance::{Nonconformance, check_ledger};
pub use memory::MemoryLedger;
pub(crate) use pages::Pages;
#[cfg(feature = "postgres")]
pub use postgres::PostgresLedger;
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteLedger;

/// How many entries are read at a time.
pub(crate) const PAGE: usize = 256;
/// How long anything waits for a store that is locked or silent.
pub(crate) const MAX_WAIT: Duration = Duration::from_secs(60);

/// An append-only list of entries, numbered from 1. Test your own with [`check_ledger`].
///
/// Every handle on one store must see every append that has returned, from any process.
pub trait Ledger: Send + Sync + 'static {
    /// The number of the last entry, or 0 if there is none.
    fn head(&self) -> Result<u64, LedgerError>;

    /// The first `limit` entries with a number above `after`, in order; with a `subject`, only those that
    /// have it. Index the subject: the gate reads by it on every claim. It is never asked for `""`.
    fn read(&self, subject: Option<&str>, after: u64, limit: usize) -> Result<Vec<Entry>, LedgerError>;

    /// Stores `entry` if its number is the head plus one, atomically, and durably before returning.
    ///
    /// If it is not known whether the entry was stored, return an error. Never try again.
    fn append(&self, entry: &Entry) -> Result<Append, LedgerError>;

    /// As [`append`](Self::append), but gives `None`, having stored nothing, if the store stays locked for
    /// `patience`. The gate then decides again, so that a claim does not use up its lease waiting.
    ///
    /// The default waits as long as `append` does.
    fn append_within(&self, entry: &Entry, patience: Duration) -> Result<Option<Append>, LedgerError> {
        _ = patience;
        self.append(entry).map(Some)
    }

    /// The first `limit` different subjects that begin with `prefix`, in order. `prefix` is never empty.
    ///
    /// The default reads the whole store.
    fn subjects(&self, prefix: &str, limit: usize) -> Result<Vec<String>, LedgerError> {
        let mut found = BTreeSet::new();
        for entry in Pages::new(self, None) {
            found.extend(Some(entry?.subject).filter(|subject| subject.starts_with(prefix)));
        }
        Ok(found.into_iter().take(limit).collect())
    }
}

impl<L: Ledger + ?Sized> Ledger for Arc<L> {
    fn head(&self) -> Result<u64, LedgerError> {
        L::head(self)
    }

    fn read(&self, subject: Option<&str>, after: u64, limit: usize) -> Result<Vec<Entry>, LedgerError> {
        L::read(self, subject, after, limit)
    }

    fn append(&self, entry: &Entry) -> Result<Append, LedgerError> {
        L::append(self, entry)
    }

    fn append_within(&self, entry: &Entry, patience: Duration) -> Result<Option<Append>, LedgerError> {
        L::append_within(self, entry, patience)
    }

    fn subjects(&self, prefix: &str, limit: usize) -> Result<Vec<String>, LedgerError> {
        L::subjects(self, prefix, limit)
    }
}

/// How an append ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Append {
    /// The entry is the new head.
    Stored,
    /// The entry's number was not the head plus one, and nothing changed.
    Conflict,
}

/// One row of a ledger. A store keeps the four parts exactly, and need not understand them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    seq: u64,
    subject: String,
    body: String,
    hash: String,
}

impl Entry {
    /// Puts a stored entry together again.
    pub fn new(seq: u64, subject: String, body: String, hash: String) -> Self {
        Self { seq, subject, body, hash }
    }

    /// Its number, from 1.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// The id that it is filed under, or `""`.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// JSON, to be kept as text. It holds the hash of the entry before, and no NUL.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// The hash of the other three parts.
    pub fn hash(&self) -> &str {
        &self.hash
    }
}

/// The ledger cannot be used, so nothing is allowed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LedgerError {
    /// Nothing has been initialised there.
    #[error("there is no ledger here; only `init` creates one")]
    Missing,
    /// `init` found a ledger in place.
    #[error("there is a ledger here already")]
    Exists,
    /// The schema or an entry comes from a later release.
    #[error("the ledger has format {found}; this release reads up to {supported}")]
    Newer {
        /// The version in the ledger.
        found: u32,
        /// The last version that this release knows.
        supported: u32,
    },
    /// An entry was changed, removed or damaged.
    #[error("the ledger's chain is broken at entry {seq}")]
    Broken {
        /// The first entry that does not verify.
        seq: u64,
    },
    /// An entry that was seen before is gone or different, as after a restore or a truncation.
    #[error("the ledger no longer holds entry {seq} as it was; after a restore, void its approvals")]
    Rewound {
        /// The entry that was seen before.
        seq: u64,
    },
    /// The store's own error. An append that fails this way may or may not have been stored.
    #[error("the ledger's store failed: {0}")]
    Store(Box<dyn std::error::Error + Send + Sync>),
}

impl LedgerError {
    /// Wraps a store's own error.
    pub fn store(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Store(cause.into())
    }
}

/// What the SQL stores share.
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod sql {
    use super::LedgerError;

    pub(super) const SCHEMA_VERSION: u32 = 1;

    pub(super) fn check_version(found: u32) -> Result<(), LedgerError> {
        match found {
            0 => Err(LedgerError::Missing),
            SCHEMA_VERSION => Ok(()),
            _ => Err(LedgerError::Newer { found, supported: SCHEMA_VERSION }),
        }
    }

    /// Sorts after every subject that begins with `prefix`, and before all later ones.
    pub(super) fn past(prefix: &str) -> String {
        format!("{prefix}{}", char::MAX)
    }

    pub(super) fn signed(number: impl TryInto<i64>) -> i64 {
        number.try_into().unwrap_or(i64::MAX)
    }
}
