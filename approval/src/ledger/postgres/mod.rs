//! A ledger in PostgreSQL.

mod address;
#[cfg(feature = "postgres-tls")]
mod tls;

use std::error::Error;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;
use std::{fmt, io};

use postgres::error::{Severity, SqlState};
use postgres::tls::{MakeTlsConnect, TlsConnect};
use postgres::{Client, Config, NoTls, Row, Socket, Statement};

use self::address::Address;
use super::sql::{SCHEMA_VERSION, check_version, past, signed};
use super::{Append, Entry, Ledger, LedgerError, MAX_WAIT};

/// A server's default must not make a commit less durable, or turn a lost race into an error.
const SESSION: &str = "
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') <> 'remote_apply';
    SET default_transaction_isolation = 'read committed';
    SET statement_timeout = '50s';";
const SCHEMA: &str = "
    CREATE TABLE stanchion_schema (version integer NOT NULL);
    CREATE TABLE stanchion_entries (
        seq bigint PRIMARY KEY, subject text COLLATE \"C\" NOT NULL, body text NOT NULL, hash text NOT NULL);
    CREATE INDEX ON stanchion_entries (subject, seq) WHERE subject <> '';";
const HEAD: &str = "SELECT coalesce(max(seq), 0) FROM stanchion_entries";
const READ: &str =
    "SELECT seq, subject, body, hash FROM stanchion_entries WHERE seq > $1 ORDER BY seq LIMIT $2";
const READ_SUBJECT: &str = "SELECT seq, subject, body, hash FROM stanchion_entries
    WHERE subject = $3 AND subject <> '' AND seq > $1 ORDER BY seq LIMIT $2";
const SUBJECTS: &str = "SELECT DISTINCT subject FROM stanchion_entries
    WHERE subject <> '' AND subject >= $1 AND subject < $2 ORDER BY subject LIMIT $3";
const APPEND: &str = "INSERT INTO stanchion_entries SELECT $1::bigint, $2::text, $3::text, $4::text
    WHERE $1 - 1 = (SELECT coalesce(max(seq), 0) FROM stanchion_entries) ON CONFLICT (seq) DO NOTHING";

type Connect = Arc<dyn Fn() -> Result<Client, postgres::Error> + Send + Sync>;
type Job = Box<dyn FnOnce(Result<&mut Session, LedgerError>) + Send>;

/// A ledger for many machines, in the first schema of the connection's `search_path`.
///
/// The client panics inside a tokio runtime, so the connection lives on a thread of its own.
/// A call that fails drops the connection, and the next call makes a new one. An append is never repeated.
pub struct PostgresLedger {
    connect: Connect,
    worker: Mutex<Option<mpsc::Sender<Job>>>,
}

impl PostgresLedger {
    /// A ledger at a `postgres://` URL or a `key=value` string. It connects on first use.
    ///
    /// With the `postgres-tls` feature, `sslmode=verify-full` and `sslrootcert=FILE` (or `system`) turn on TLS, as
    /// in libpq. The server's name is then always checked. Without them, it connects without TLS.
    pub fn new(url: &str) -> Result<Self, LedgerError> {
        let address = Address::parse(url)?;
        match address.root_certificates()? {
            None => Ok(Self::with_connector(address.config, NoTls)),
            #[cfg(feature = "postgres-tls")]
            Some(named) => Self::over_tls(address.config.clone(), tls::named_roots(named)?),
            #[cfg(not(feature = "postgres-tls"))]
            Some(_) => Err(LedgerError::store("TLS needs the `postgres-tls` feature")),
        }
    }

    /// As [`new`](Self::new), but only over TLS, to a server whose name one of these PEM certificates signs.
    /// It uses the process's default rustls provider if one is installed, and otherwise ring.
    #[cfg(feature = "postgres-tls")]
    pub fn with_tls(url: &str, root_certificates: &[u8]) -> Result<Self, LedgerError> {
        Self::over_tls(Address::parse(url)?.config, tls::roots_in_pem(root_certificates)?)
    }

    #[cfg(feature = "postgres-tls")]
    fn over_tls(mut config: Config, roots: rustls::RootCertStore) -> Result<Self, LedgerError> {
        config.ssl_mode(postgres::config::SslMode::Require);
        Ok(Self::with_connector(config, tls::connector(roots)?))
    }

    /// Creates the tables if they are missing, for [`GateBuilder::init`](crate::GateBuilder::init).
    pub fn create(self) -> Result<Self, LedgerError> {
        let connect = self.connect.clone();
        let create = move || {
            let script = format!("{SCHEMA} INSERT INTO stanchion_schema VALUES ({SCHEMA_VERSION})");
            match connect()?.batch_execute(&script) {
                Err(error) if error.code() == Some(&SqlState::DUPLICATE_TABLE) => Ok(()),
                result => result,
            }
        };
        let (reply, answer) = mpsc::channel();
        thread::Builder::new().spawn(move || reply.send(create())).map_err(LedgerError::store)?;
        answer.recv_timeout(MAX_WAIT).map_err(|_| LedgerError::store("no answer came"))?.map_err(failed)?;
        Ok(self)
    }

    fn with_connector<T>(config: Config, tls: T) -> Self
    where
        T: MakeTlsConnect<Socket, TlsConnect: Send, Stream: Send> + Clone + Send + Sync + 'static,
        <T::TlsConnect as TlsConnect<Socket>>::Future: Send,
    {
        Self { connect: Arc::new(move || config.connect(tls.clone())), worker: Mutex::new(None) }
    }

    fn run<T: Send + 'static>(
        &self,
        query: impl FnOnce(&mut Session) -> Result<T, postgres::Error> + Send + 'static,
    ) -> Result<T, LedgerError> {
        let mut idle = self.worker.lock().unwrap_or_else(PoisonError::into_inner);
        let worker = idle.take().map_or_else(|| self.spawn_worker(), Ok)?;
        let (reply, answer) = mpsc::channel();
        // A failed send, either way, shows below as a missing answer.
        _ = worker
            .send(Box::new(move |session| _ = reply.send(session.and_then(|it| query(it).map_err(failed)))));
        let value = answer.recv_timeout(MAX_WAIT).map_err(|_| LedgerError::store("no answer came"))??;
        *idle = Some(worker);
        Ok(value)
    }

    /// A connection that was closed while idle shows only at its next use. Every turn of a gate begins with a
    /// read, and a read is safe to make again on a new connection.
    fn run_read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&mut Session) -> Result<T, postgres::Error> + Clone + Send + 'static,
    ) -> Result<T, LedgerError> {
        let first = query.clone();
        let answer = self.run(move |session| match first(session) {
            Err(error) if is_disconnection(&error) => Ok(None),
            result => result.map(Some),
        })?;
        answer.map_or_else(
            || {
                self.worker.lock().unwrap_or_else(PoisonError::into_inner).take();
                self.run(query)
            },
            Ok,
        )
    }

    fn spawn_worker(&self) -> Result<mpsc::Sender<Job>, LedgerError> {
        let (worker, jobs) = mpsc::channel::<Job>();
        let connect = self.connect.clone();
        let serve = move || match Session::open(&connect) {
            Ok(mut session) => jobs.iter().for_each(|job| job(Ok(&mut session))),
            Err(error) => _ = jobs.recv().map(|job| job(Err(error))),
        };
        thread::Builder::new().name("stanchion-ledger".into()).spawn(serve).map_err(LedgerError::store)?;
        Ok(worker)
    }
}

struct Session {
    client: Client,
    read: Statement,
    read_subject: Statement,
    append: Statement,
}

impl Session {
    fn open(connect: &Connect) -> Result<Self, LedgerError> {
        let mut client = connect().map_err(failed)?;
        client.batch_execute(SESSION).map_err(failed)?;
        let version = client.query_one("SELECT coalesce(max(version), 0) FROM stanchion_schema", &[]);
        check_version(version.and_then(|row| row.try_get(0)).map(i32::cast_unsigned).map_err(failed)?)?;
        Ok(Self {
            read: client.prepare(READ).map_err(failed)?,
            read_subject: client.prepare(READ_SUBJECT).map_err(failed)?,
            append: client.prepare(APPEND).map_err(failed)?,
            client,
        })
    }

    fn append(&mut self, Entry { seq, subject, body, hash }: &Entry) -> Result<Append, postgres::Error> {
        let stored = self.client.execute(&self.append, &[&signed(*seq), subject, body, hash])?;
        Ok(if stored == 1 { Append::Stored } else { Append::Conflict })
    }
}

/// A server that ends a session says so with a fatal error. A network says nothing.
fn is_disconnection(error: &postgres::Error) -> bool {
    match error.as_db_error() {
        Some(server) => server.parsed_severity() == Some(Severity::Fatal),
        None => error.is_closed() || error.source().is_some_and(|cause| cause.is::<io::Error>()),
    }
}

/// Keeps the server's message and drops its detail, which quotes rows.
fn failed(error: postgres::Error) -> LedgerError {
    match (error.as_db_error(), error.source()) {
        (Some(server), _) if *server.code() == SqlState::UNDEFINED_TABLE => LedgerError::Missing,
        (Some(server), _) => LedgerError::store(server.message()),
        (None, Some(cause)) => LedgerError::store(format!("{error}: {cause}")),
        (None, None) => LedgerError::store(error),
    }
}

fn entry(row: &Row) -> Result<Entry, postgres::Error> {
    Ok(Entry::new(
        row.try_get::<_, i64>(0)?.cast_unsigned(),
        row.try_get(1)?,
        row.try_get(2)?,
        row.try_get(3)?,
    ))
}

impl Ledger for PostgresLedger {
    fn head(&self) -> Result<u64, LedgerError> {
        self.run_read(|session| session.client.query_one(HEAD, &[])?.try_get(0).map(i64::cast_unsigned))
    }

    fn read(&self, subject: Option<&str>, after: u64, limit: usize) -> Result<Vec<Entry>, LedgerError> {
        let (subject, after, limit) = (subject.map(str::to_owned), signed(after), signed(limit));
        self.run_read(move |session| {
            let rows = match subject {
                None => session.client.query(&session.read, &[&after, &limit])?,
                Some(id) => session.client.query(&session.read_subject, &[&after, &limit, &id])?,
            };
            rows.iter().map(entry).collect()
        })
    }

    fn append(&self, entry: &Entry) -> Result<Append, LedgerError> {
        let entry = entry.clone();
        self.run(move |session| session.append(&entry))
    }

    fn append_within(&self, entry: &Entry, patience: Duration) -> Result<Option<Append>, LedgerError> {
        let (entry, millis) = (entry.clone(), patience.min(MAX_WAIT).as_millis().max(1));
        self.run(move |session| {
            session.client.batch_execute(&format!("SET lock_timeout = {millis}"))?;
            let appended = session.append(&entry);
            // If this fails the connection is gone, and the append's own answer still stands.
            _ = session.client.batch_execute("RESET lock_timeout");
            match appended {
                Err(error) if error.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) => Ok(None),
                result => result.map(Some),
            }
        })
    }

    fn subjects(&self, prefix: &str, limit: usize) -> Result<Vec<String>, LedgerError> {
        let (from, to, limit) = (prefix.to_owned(), past(prefix), signed(limit));
        self.run_read(move |session| {
            session.client.query(SUBJECTS, &[&from, &to, &limit])?.iter().map(|row| row.try_get(0)).collect()
        })
    }
}

/// Says nothing of the URL, which may hold a password.
impl fmt::Debug for PostgresLedger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresLedger").finish_non_exhaustive()
    }
}
