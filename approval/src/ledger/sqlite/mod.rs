//! A ledger in one SQLite file.
//!
//! Once an append has returned, the file alone holds the whole ledger, and reading it creates no other file.
//! That is why it uses SQLite's rollback journal and not its faster write-ahead log. A log is a second file, named
//! after the path, that holds the newest claims: a copy or a rename loses them, and a reader makes one that the
//! owner cannot write. Release 0.1.0 did use a log, and such a file changes over when it is first appended to.

mod cause;
mod file;
mod session;

use std::fs::{self, File};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, Row, TransactionBehavior, params};

use self::cause::{CUT_SHORT, failed};
use self::file::LedgerFile;
use self::session::Session;
use super::sql::{SCHEMA_VERSION, check_version, past, signed};
use super::{Append, Entry, Ledger, LedgerError, MAX_WAIT, Pages};

/// "STAN", so that another program's database is never taken for a ledger.
const APPLICATION_ID: u32 = 0x5354_414e;

const SCHEMA: &str = "
    CREATE TABLE entries (seq INTEGER PRIMARY KEY, subject TEXT NOT NULL, body TEXT NOT NULL, hash TEXT NOT NULL);
    CREATE INDEX entries_by_subject ON entries (subject) WHERE subject <> '';";
const HEAD: &str = "SELECT coalesce(max(seq), 0) FROM entries";
const READ: &str = "SELECT seq, subject, body, hash FROM entries WHERE seq > ?1 ORDER BY seq LIMIT ?2";
const READ_SUBJECT: &str = "SELECT seq, subject, body, hash FROM entries
    WHERE subject = ?3 AND subject <> '' AND seq > ?1 ORDER BY seq LIMIT ?2";
const SUBJECTS: &str = "SELECT DISTINCT subject FROM entries
    WHERE subject <> '' AND subject >= ?1 AND subject < ?2 ORDER BY subject LIMIT ?3";
const APPEND: &str = "INSERT INTO entries SELECT ?1, ?2, ?3, ?4
    WHERE ?1 - 1 = (SELECT coalesce(max(seq), 0) FROM entries)";

/// A ledger for any number of processes on one machine. Keep the file on a local disk.
///
/// The file must have one name, so a hard link or a mount of the file alone is refused. A symbolic link is fine.
#[derive(Debug)]
pub struct SqliteLedger(Mutex<Session>);

impl SqliteLedger {
    /// Creates the file and its schema if they are missing, for [`GateBuilder::init`](crate::GateBuilder::init).
    pub fn create(path: impl AsRef<Path>) -> Result<Self, LedgerError> {
        Self::filled(path.as_ref(), |_| Ok(()))
    }

    /// Opens a ledger. It never creates one: a mistyped path must not give a fresh start.
    ///
    /// A file that this user cannot write opens for reading, and nothing is created beside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LedgerError> {
        if !path.as_ref().try_exists().map_err(LedgerError::store)? {
            return Err(LedgerError::Missing);
        }
        Self::checked(Session::open(LedgerFile::at(path.as_ref())?)?)
    }

    /// Copies any store into a new file, while that store stays in use. The copy has every entry that was
    /// stored when this was called. Check it with [`Gate::audit`](crate::Gate::audit).
    ///
    /// A copy does not know what is spent after it was made, so
    /// [void its approvals](crate::Gate::void_approvals) before it takes the ledger's place.
    pub fn backup(source: &dyn Ledger, path: impl AsRef<Path>) -> Result<Self, LedgerError> {
        let (path, head) = (path.as_ref(), source.head()?);
        file::check_no_leftovers(path)?;
        File::create_new(path).map_err(LedgerError::store)?;
        let copy = Self::filled(path, |connection| {
            let mut entries = Pages::new(source, None);
            (1..=head).try_for_each(|seq| match entries.next().transpose()? {
                Some(entry) if insert(connection, &entry).map_err(failed)? == Append::Stored => Ok(()),
                _ => Err(LedgerError::Broken { seq }),
            })
        });
        copy.inspect_err(|_| _ = fs::remove_file(path))
    }

    /// The schema and the first entries are one transaction, so that a crash cannot leave a shorter ledger.
    fn filled(
        path: &Path,
        fill: impl FnOnce(&Connection) -> Result<(), LedgerError>,
    ) -> Result<Self, LedgerError> {
        let mut session = Session::create(path)?;
        let transaction =
            session.connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
        create_schema(&transaction).map_err(failed)?;
        fill(&transaction)?;
        transaction.commit().map_err(failed).and_then(|()| Self::checked(session))
    }

    fn checked(mut session: Session) -> Result<Self, LedgerError> {
        let mut pragma =
            |name| session.read(|it| it.pragma_query_value(None, name, |row| row.get::<_, u32>(0)));
        let (application, version, page_size) =
            (pragma("application_id")?, pragma("user_version")?, pragma("page_size")?);
        // SQLite takes the missing part of a last page for zeros, and an empty file for a new database.
        let len = session.file.len()?;
        if len == 0 || len % u64::from(page_size.max(1)) != 0 {
            return Err(LedgerError::store(CUT_SHORT));
        }
        if application != APPLICATION_ID {
            return Err(LedgerError::store("the file is not a ledger"));
        }
        check_version(version)?;
        Ok(Self(Mutex::new(session)))
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn create_schema(connection: &Connection) -> rusqlite::Result<()> {
    if connection.query_row("SELECT count(*) = 0 FROM sqlite_master", [], |row| row.get(0))? {
        connection.execute_batch(SCHEMA)?;
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        connection.pragma_update(None, "user_version", SCHEMA_VERSION)?;
    }
    Ok(())
}

fn insert(connection: &Connection, entry: &Entry) -> rusqlite::Result<Append> {
    let row = params![signed(entry.seq), entry.subject, entry.body, entry.hash];
    Ok(if connection.prepare_cached(APPEND)?.execute(row)? == 1 { Append::Stored } else { Append::Conflict })
}

fn entry(row: &Row<'_>) -> rusqlite::Result<Entry> {
    Ok(Entry::new(row.get::<_, i64>(0)?.cast_unsigned(), row.get(1)?, row.get(2)?, row.get(3)?))
}

impl Ledger for SqliteLedger {
    fn head(&self) -> Result<u64, LedgerError> {
        self.session()
            .read(|connection| connection.query_row(HEAD, [], |row| row.get(0)).map(i64::cast_unsigned))
    }

    fn read(&self, subject: Option<&str>, after: u64, limit: usize) -> Result<Vec<Entry>, LedgerError> {
        let (after, limit) = (signed(after), signed(limit));
        self.session().read(|connection| match subject {
            None => connection.prepare_cached(READ)?.query_map(params![after, limit], entry)?.collect(),
            Some(id) => connection
                .prepare_cached(READ_SUBJECT)?
                .query_map(params![after, limit, id], entry)?
                .collect(),
        })
    }

    fn append(&self, entry: &Entry) -> Result<Append, LedgerError> {
        self.append_within(entry, MAX_WAIT)?.ok_or_else(|| LedgerError::store(cause::LOCKED))
    }

    fn append_within(&self, entry: &Entry, patience: Duration) -> Result<Option<Append>, LedgerError> {
        self.session().write(patience, |connection| insert(connection, entry))
    }

    fn subjects(&self, prefix: &str, limit: usize) -> Result<Vec<String>, LedgerError> {
        let range = params![prefix, past(prefix), signed(limit)];
        self.session()
            .read(|connection| connection.prepare(SUBJECTS)?.query_map(range, |row| row.get(0))?.collect())
    }
}
