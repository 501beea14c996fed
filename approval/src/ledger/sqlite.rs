//! A ledger in one SQLite file.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Row, TransactionBehavior, params};

use super::sql::{SCHEMA_VERSION, check_version, signed};
use super::{Append, Entry, Ledger, LedgerError};

/// "STAN", so that another program's database is never taken for a ledger.
const APPLICATION_ID: u32 = 0x5354_414e;
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

const SCHEMA: &str = "
    CREATE TABLE entries (seq INTEGER PRIMARY KEY, subject TEXT NOT NULL, body TEXT NOT NULL, hash TEXT NOT NULL);
    CREATE INDEX entries_by_subject ON entries (subject) WHERE subject <> '';";
const HEAD: &str = "SELECT coalesce(max(seq), 0) FROM entries";
const READ: &str = "SELECT seq, subject, body, hash FROM entries WHERE seq > ?1 ORDER BY seq LIMIT ?2";
const READ_SUBJECT: &str = "SELECT seq, subject, body, hash FROM entries
    WHERE subject = ?3 AND subject <> '' AND seq > ?1 ORDER BY seq LIMIT ?2";
const APPEND: &str = "INSERT INTO entries SELECT ?1, ?2, ?3, ?4
    WHERE ?1 - 1 = (SELECT coalesce(max(seq), 0) FROM entries)";

/// A ledger for any number of processes on one machine. Keep the file on a local disk.
#[derive(Debug)]
pub struct SqliteLedger(Mutex<Connection>);

impl SqliteLedger {
    /// Creates the file and its schema if they are missing, for [`GateBuilder::init`](crate::GateBuilder::init).
    pub fn create(path: impl AsRef<Path>) -> Result<Self, LedgerError> {
        let mut connection = connect(path.as_ref(), OpenFlags::SQLITE_OPEN_CREATE)?;
        create_schema(&mut connection).map_err(LedgerError::store)?;
        let ledger = Self::checked(connection)?;
        ledger.with(|connection| connection.pragma_update(None, "journal_mode", "WAL"))?;
        Ok(ledger)
    }

    /// Opens a ledger. It never creates one: a mistyped path must not give a fresh start.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LedgerError> {
        if !path.as_ref().try_exists().map_err(LedgerError::store)? {
            return Err(LedgerError::Missing);
        }
        Self::checked(connect(path.as_ref(), OpenFlags::empty())?)
    }

    fn checked(connection: Connection) -> Result<Self, LedgerError> {
        let pragma =
            |name| connection.pragma_query_value(None, name, |row| row.get(0)).map_err(LedgerError::store);
        if pragma("application_id")? != APPLICATION_ID {
            return Err(LedgerError::store("the file is not a ledger"));
        }
        check_version(pragma("user_version")?)?;
        Ok(Self(Mutex::new(connection)))
    }

    fn with<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, LedgerError> {
        query(&self.0.lock().unwrap_or_else(PoisonError::into_inner)).map_err(LedgerError::store)
    }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection, LedgerError> {
    // SQLite gives `:memory:` and `file:…` other meanings, but not an absolute path.
    let path = std::path::absolute(path).map_err(LedgerError::store)?;
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags).map_err(LedgerError::store)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(LedgerError::store)?;
    // With less than this, a power cut can take back a claim whose write has happened.
    connection
        .execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
        .map_err(LedgerError::store)?;
    Ok(connection)
}

fn create_schema(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if transaction.query_row("SELECT count(*) = 0 FROM sqlite_master", [], |row| row.get(0))? {
        transaction.execute_batch(SCHEMA)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
    }
    transaction.commit()
}

fn entry(row: &Row<'_>) -> rusqlite::Result<Entry> {
    Ok(Entry::new(row.get::<_, i64>(0)?.cast_unsigned(), row.get(1)?, row.get(2)?, row.get(3)?))
}

impl Ledger for SqliteLedger {
    fn head(&self) -> Result<u64, LedgerError> {
        self.with(|connection| connection.query_row(HEAD, [], |row| row.get(0)).map(i64::cast_unsigned))
    }

    fn read(&self, subject: Option<&str>, after: u64, limit: usize) -> Result<Vec<Entry>, LedgerError> {
        let (after, limit) = (signed(after), signed(limit));
        self.with(|connection| match subject {
            None => connection.prepare_cached(READ)?.query_map(params![after, limit], entry)?.collect(),
            Some(id) => connection
                .prepare_cached(READ_SUBJECT)?
                .query_map(params![after, limit, id], entry)?
                .collect(),
        })
    }

    fn append(&self, entry: &Entry) -> Result<Append, LedgerError> {
        let row = params![signed(entry.seq), entry.subject, entry.body, entry.hash];
        let stored = self.with(|connection| connection.prepare_cached(APPEND)?.execute(row))?;
        Ok(if stored == 1 { Append::Stored } else { Append::Conflict })
    }
}
