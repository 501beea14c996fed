//! `--ledger`: an SQLite file, or a PostgreSQL URL.

use std::path::{Path, PathBuf};

use stanchion_action_catalog::builtin::Builtin;
use stanchion_approval::{Error, Gate, GateBuilder, LedgerError, SqliteLedger};

use crate::failure::Failure;

#[derive(clap::Args)]
pub(super) struct Ledger {
    /// An SQLite file, or a postgres:// URL. Its password can be in PGPASSWORD
    #[arg(long, value_name = "DB")]
    ledger: PathBuf,
    /// Reach PostgreSQL only over TLS, trusting these PEM certificates
    #[arg(long, value_name = "FILE")]
    ledger_ca: Option<PathBuf>,
}

impl Ledger {
    pub(super) fn init(&self, environment: &str) -> Result<Gate<Builtin>, Failure> {
        let gate = match self.url()? {
            #[cfg(feature = "postgres")]
            Some(url) => self.postgres(url)?.create().map(|store| Gate::builder().init(store, environment)),
            _ => SqliteLedger::create(&self.ledger).map(|store| Gate::builder().init(store, environment)),
        };
        self.named(gate)
    }

    pub(super) fn open(&self, builder: GateBuilder<Builtin>) -> Result<Gate<Builtin>, Failure> {
        let gate = match self.url()? {
            #[cfg(feature = "postgres")]
            Some(url) => Ok(builder.open(self.postgres(url)?)),
            _ => SqliteLedger::open(&self.ledger).map(|store| builder.open(store)),
        };
        self.named(gate)
    }

    fn url(&self) -> Result<Option<&str>, Failure> {
        let is_url = |text: &&str| text.starts_with("postgres://") || text.starts_with("postgresql://");
        match self.ledger.to_str().filter(is_url) {
            Some(_) if !cfg!(feature = "postgres") => {
                Err(Failure::error("this build has no PostgreSQL; install it with `--features postgres`"))
            }
            None if self.ledger_ca.is_some() => Err(Failure::error("--ledger-ca needs a postgres:// ledger")),
            url => Ok(url),
        }
    }

    #[cfg(feature = "postgres")]
    fn postgres(&self, url: &str) -> Result<stanchion_approval::PostgresLedger, Failure> {
        use stanchion_approval::PostgresLedger;

        let url = &with_password(url, std::env::var("PGPASSWORD").ok());
        let ledger = match &self.ledger_ca {
            Some(path) => PostgresLedger::with_tls(url, &crate::input::read_bytes(Some(path), 4 << 20)?),
            None => PostgresLedger::new(url),
        };
        ledger.map_err(Failure::error)
    }

    /// Says which ledger failed, but never by its URL, which may hold a password.
    fn named<T>(&self, opened: Result<Result<T, Error>, LedgerError>) -> Result<T, Failure> {
        let name = if self.url()?.is_some() { Path::new("PostgreSQL") } else { &self.ledger };
        match opened.map_err(Error::from).flatten() {
            Err(Error::Ledger(error)) if !matches!(error, LedgerError::Broken { .. }) => {
                Err(Failure::in_file(name, error))
            }
            result => Ok(result?),
        }
    }
}

/// Anyone on the machine can read a command's arguments. As in `psql`, a password in the URL comes first.
#[cfg(feature = "postgres")]
fn with_password(url: &str, password: Option<String>) -> String {
    let (address, parameters) = url.split_once('?').unwrap_or((url, ""));
    let in_address = address.split_once('@').is_some_and(|(user, _)| user.matches(':').count() > 1);
    let Some(password) = password.filter(|_| !in_address) else { return url.to_owned() };
    let encoded: String = password.bytes().map(|byte| format!("%{byte:02X}")).collect();
    // Of two parameters with one name, the last counts.
    format!("{address}?password={encoded}&{parameters}")
}
