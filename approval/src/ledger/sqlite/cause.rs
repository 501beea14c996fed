//! SQLite's errors, in words that name the cause and the cure.

use rusqlite::{ErrorCode, ffi};

use crate::LedgerError;

pub(super) const CUT_SHORT: &str = "the file is damaged or was cut short; restore it from a backup";
pub(super) const LOCKED: &str = "another process keeps the database locked";

pub(super) fn failed(error: rusqlite::Error) -> LedgerError {
    let Some(ffi::Error { code, extended_code }) = error.sqlite_error().copied() else {
        return LedgerError::store(error);
    };
    LedgerError::store(match (code, i32::from(extended_code)) {
        (ErrorCode::DiskFull, _) => "the disk is full",
        (
            _,
            ffi::SQLITE_IOERR_WRITE
            | ffi::SQLITE_IOERR_FSYNC
            | ffi::SQLITE_IOERR_SHMSIZE
            | ffi::SQLITE_IOERR_SHMOPEN,
        ) => "a write failed: the disk is full or failing, or a quota or a limit on file size is reached",
        (ErrorCode::DatabaseCorrupt, _) => CUT_SHORT,
        (ErrorCode::NotADatabase, _) => "the file is not a ledger, or is damaged or was cut short",
        (ErrorCode::DatabaseBusy, _) => LOCKED,
        (_, ffi::SQLITE_READONLY_ROLLBACK) => {
            "a write was interrupted, and only a user who may write to the file can clear that up"
        }
        (ErrorCode::ReadOnly, _) => {
            "it is read-only for this user: check the file, its folder, and any -wal or -shm file beside it"
        }
        (ErrorCode::CannotOpen, _) => {
            "a file cannot be opened or created: the folder is missing or not permitted, or the disk is full"
        }
        _ => return LedgerError::store(error),
    })
}
