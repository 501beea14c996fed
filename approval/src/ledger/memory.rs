//! A ledger that lasts as long as the process.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use super::{Append, Entry, Ledger, LedgerError};

/// A ledger in memory, for tests and examples. Clones share it.
///
/// A restart loses it, and with it the identity that its approvals name, so none can be spent again.
#[derive(Clone, Debug, Default)]
pub struct MemoryLedger(Arc<RwLock<Rows>>);

#[derive(Debug, Default)]
struct Rows {
    entries: Vec<Entry>,
    by_subject: HashMap<String, Vec<usize>>,
}

impl MemoryLedger {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Ledger for MemoryLedger {
    fn head(&self) -> Result<u64, LedgerError> {
        Ok(self.0.read().unwrap_or_else(PoisonError::into_inner).entries.len() as u64)
    }

    fn read(&self, subject: Option<&str>, after: u64, limit: usize) -> Result<Vec<Entry>, LedgerError> {
        let rows = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let first = usize::try_from(after).unwrap_or(usize::MAX);
        let Some(subject) = subject else {
            return Ok(rows.entries.iter().skip(first).take(limit).cloned().collect());
        };
        let indexes = rows.by_subject.get(subject).into_iter().flatten().filter(|&&index| index >= first);
        Ok(indexes.filter_map(|&index| rows.entries.get(index)).take(limit).cloned().collect())
    }

    fn append(&self, entry: &Entry) -> Result<Append, LedgerError> {
        let mut rows = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let index = rows.entries.len();
        if entry.seq != index as u64 + 1 {
            return Ok(Append::Conflict);
        }
        rows.by_subject.entry(entry.subject.clone()).or_default().push(index);
        rows.entries.push(entry.clone());
        Ok(Append::Stored)
    }
}
