//! One connection, opened so that reading leaves no trace.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, ffi};

use super::cause::{LOCKED, failed};
use super::file::{LedgerFile, Stamp};
use crate::LedgerError;
use crate::ledger::MAX_WAIT;

#[derive(Debug)]
pub(super) struct Session {
    pub(super) file: LedgerFile,
    pub(super) connection: Connection,
    /// For a connection that takes no locks: its answers hold only while the files are still like this.
    valid_while: Option<Stamp>,
    has_written: bool,
}

impl Session {
    pub(super) fn create(path: &Path) -> Result<Self, LedgerError> {
        let absolute = std::path::absolute(path).map_err(LedgerError::store)?;
        connect(absolute, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
        Self::open(LedgerFile::at(path)?)
    }

    pub(super) fn open(file: LedgerFile) -> Result<Self, LedgerError> {
        let connection = connect(&file.path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        if connection.is_readonly(MAIN_DB).map_err(failed)? && uses_a_log(&file)? {
            return Self::beside_a_log(file);
        }
        // With less than this, a power cut can take back a claim whose write has happened.
        match connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON") {
            Ok(()) => Ok(Self { file, connection, valid_while: None, has_written: false }),
            Err(error) if cannot_create(&error) && uses_a_log(&file)? => Self::beside_a_log(file),
            Err(error) => Err(failed(error)),
        }
    }

    /// Reads a file that still uses a write-ahead log, without creating the log or its index as SQLite would.
    fn beside_a_log(file: LedgerFile) -> Result<Self, LedgerError> {
        let began = Instant::now();
        loop {
            let stamp = file.stamp();
            let (parameters, locking, valid_while) = match stamp {
                [_, Some(_), Some(_)] => ("readonly_shm=1", "NORMAL", None),
                // With no index, nobody has it open. The exclusive mode keeps an index in memory.
                [_, Some((1.., _)), None] => ("vfs=unix-none", "EXCLUSIVE", Some(stamp)),
                _ => ("immutable=1", "NORMAL", Some(stamp)),
            };
            let connection = connect_to_read(&file, parameters)?;
            let opened =
                connection.execute_batch(&format!("PRAGMA locking_mode = {locking}; PRAGMA user_version"));
            #[cfg(unix)]
            file.remove_own_log();
            let is_unchanged = file.stamp() == stamp || (opened.is_ok() && valid_while.is_none());
            let is_settled = is_unchanged && !waited_for_index(&opened);
            if is_settled || began.elapsed() > MAX_WAIT {
                return opened
                    .map(|()| Self { file, connection, valid_while, has_written: false })
                    .map_err(failed);
            }
        }
    }

    pub(super) fn read<T>(
        &mut self,
        query: impl Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, LedgerError> {
        let began = Instant::now();
        while began.elapsed() < MAX_WAIT {
            let result = query(&self.connection);
            if self.valid_while.is_none_or(|stamp| stamp == self.file.stamp()) && !waited_for_index(&result) {
                return result.map_err(failed);
            }
            *self = Self::open(self.file.clone())?;
        }
        Err(LedgerError::store(LOCKED))
    }

    /// `None` if the file stayed locked, and so nothing was written.
    pub(super) fn write<T>(
        &mut self,
        patience: Duration,
        statement: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<Option<T>, LedgerError> {
        self.file.check_unchanged()?;
        self.connection.busy_timeout(patience.min(MAX_WAIT)).map_err(failed)?;
        if !std::mem::replace(&mut self.has_written, true) {
            // This fails while another process has a log open. A later session will try again.
            _ = self.connection.execute_batch("PRAGMA journal_mode = DELETE");
        }
        let result = statement(&self.connection);
        self.connection.busy_timeout(MAX_WAIT).map_err(failed)?;
        match result {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => Ok(None),
            result => result.map(Some).map_err(failed),
        }
    }
}

fn connect(path: impl AsRef<Path>, flags: OpenFlags) -> Result<Connection, LedgerError> {
    let connection =
        Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX).map_err(failed)?;
    connection.busy_timeout(MAX_WAIT).map_err(failed)?;
    Ok(connection)
}

fn connect_to_read(file: &LedgerFile, parameters: &str) -> Result<Connection, LedgerError> {
    let connection =
        connect(file.uri(parameters), OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).map_err(failed)?;
    Ok(connection)
}

/// A log needs locks, so without them SQLite turns such a file down before it has created anything.
fn uses_a_log(file: &LedgerFile) -> Result<bool, LedgerError> {
    let read = connect_to_read(file, "nolock=1")?.execute_batch("PRAGMA user_version");
    Ok(read.is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::CannotOpen)))
}

/// A reader cannot build a log's index. If a writer is just doing so, this gives it a moment.
fn waited_for_index<T>(result: &rusqlite::Result<T>) -> bool {
    let code =
        result.as_ref().err().and_then(rusqlite::Error::sqlite_error).map(|it| i32::from(it.extended_code));
    let is_being_built = matches!(code, Some(ffi::SQLITE_READONLY_RECOVERY | ffi::SQLITE_READONLY_CANTINIT));
    if is_being_built {
        std::thread::sleep(Duration::from_millis(1));
    }
    is_being_built
}

fn cannot_create(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly))
}
