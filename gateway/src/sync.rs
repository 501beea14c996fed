//! Locking that survives a panic in another call.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No value behind these locks is left half changed, and no promise rests on one: the ledger holds those.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
