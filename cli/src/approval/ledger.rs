//! `--ledger`: an SQLite file, or a PostgreSQL database.
//!
//! A connection string may hold a password, so whatever looks like one is never printed or taken for a file name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stanchion_approval::{Error, LedgerError, SqliteLedger};

use super::{Builder, Gate};
use crate::failure::Failure;
use crate::settings::Settings;

/// The words that a connection string is known by.
const KEYWORDS: &[&str] =
    &["dbname", "host", "hostaddr", "passfile", "password", "port", "pwd", "service", "sslmode", "user"];

type Store = Arc<dyn stanchion_approval::Ledger>;

#[derive(clap::Args)]
pub(super) struct Ledger {
    /// An SQLite file, or a PostgreSQL URL or connection string. Its password can be in PGPASSWORD
    #[arg(long, value_name = "DB")]
    ledger: Option<PathBuf>,
    /// Reach PostgreSQL only over TLS, trusting these PEM certificates
    #[arg(long, value_name = "FILE")]
    ledger_ca: Option<PathBuf>,
}

enum Place {
    File(PathBuf),
    #[cfg(feature = "postgres")]
    Postgres(stanchion_approval::PostgresLedger),
}

impl Ledger {
    pub(super) fn init(
        &self,
        settings: &Settings,
        environment: &str,
        quorum: usize,
    ) -> Result<Gate, Failure> {
        let place = self.place(settings)?;
        let name = place.name();
        let store = match place {
            Place::File(path) => SqliteLedger::create(path).map(shared),
            #[cfg(feature = "postgres")]
            Place::Postgres(store) => store.create().map(shared),
        };
        named(&name, store, |store| Gate::builder().init_with_quorum(store, environment, quorum))
    }

    /// A gate that can do everything but count signatures and claim.
    pub(super) fn open(&self, settings: &Settings) -> Result<Gate, Failure> {
        self.open_with(settings, Gate::builder().quorum(settings.approval.quorum.unwrap_or(1)))
    }

    pub(super) fn open_with(&self, settings: &Settings, builder: Builder) -> Result<Gate, Failure> {
        self.with_store(settings, |store| builder.open(store))
    }

    /// Copies the ledger into a new file, and opens the copy.
    pub(super) fn backup(&self, settings: &Settings, to: &Path) -> Result<Gate, Failure> {
        if is_connection_string(&to.to_string_lossy()) {
            return Err(Failure::error("a backup goes to an SQLite file"));
        }
        let source = self.with_store(settings, Ok)?;
        named(to, SqliteLedger::backup(&source, to).map(shared), |copy| Gate::builder().open(copy))
    }

    fn with_store<T>(
        &self,
        settings: &Settings,
        then: impl FnOnce(Store) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let place = self.place(settings)?;
        let name = place.name();
        let store = match place {
            Place::File(path) => SqliteLedger::open(path).map(shared),
            #[cfg(feature = "postgres")]
            Place::Postgres(store) => Ok(shared(store)),
        };
        named(&name, store, then)
    }

    fn place(&self, settings: &Settings) -> Result<Place, Failure> {
        let (written, folder) = match (&self.ledger, &settings.approval.ledger) {
            (Some(flag), _) => (flag, Path::new("")),
            (None, Some(setting)) => (setting, settings.folder()),
            (None, None) => return Err(super::missing("ledger")),
        };
        let (text, path) = (written.to_string_lossy(), folder.join(written));
        // Release 0.1.0 made a file of such a name, and that ledger still opens.
        if is_connection_string(&text) && !path.is_file() {
            postgres(text.trim(), self.ledger_ca.as_ref().or(settings.approval.ledger_ca.as_ref()))
        } else if self.ledger_ca.is_some() {
            Err(Failure::error("--ledger-ca needs a postgres:// ledger"))
        } else {
            Ok(Place::File(path))
        }
    }
}

impl Place {
    fn name(&self) -> PathBuf {
        match self {
            Self::File(path) if is_connection_string(&path.to_string_lossy()) => "the SQLite file".into(),
            Self::File(path) => path.clone(),
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => "PostgreSQL".into(),
        }
    }
}

fn shared(store: impl stanchion_approval::Ledger) -> Store {
    Arc::new(store)
}

/// Says which ledger failed.
fn named<T>(
    name: &Path,
    store: Result<Store, LedgerError>,
    then: impl FnOnce(Store) -> Result<T, Error>,
) -> Result<T, Failure> {
    match store.map_err(Error::from).and_then(then) {
        Err(Error::Ledger(error)) if !matches!(error, LedgerError::Broken { .. }) => {
            Err(Failure::in_file(name, error))
        }
        result => Ok(result?),
    }
}

/// Any URL, `user:password@host`, or `keyword=value`, whichever database it was written for.
fn is_connection_string(text: &str) -> bool {
    let has_credentials =
        text.split_once('@').is_some_and(|(before, _)| before.contains(':') && !before.contains(['/', '\\']));
    let ends_in_keyword = |before: &str| {
        let word = before.trim_end().rsplit([' ', '\t', '\n', ';', '?', '&']).next().unwrap_or_default();
        KEYWORDS.contains(&word.to_lowercase().as_str())
    };
    text.contains("://") || has_credentials || text.rsplit('=').skip(1).any(ends_in_keyword)
}

#[cfg(not(feature = "postgres"))]
fn postgres(_: &str, _: Option<&PathBuf>) -> Result<Place, Failure> {
    Err(Failure::error(
        "the ledger is a connection string, and this build has no PostgreSQL; install it with `--features postgres`",
    ))
}

#[cfg(feature = "postgres")]
fn postgres(address: &str, root_certificates: Option<&PathBuf>) -> Result<Place, Failure> {
    use stanchion_approval::PostgresLedger;

    let address = &with_password(address, std::env::var("PGPASSWORD").ok());
    let ledger = match root_certificates {
        Some(path) => PostgresLedger::with_tls(address, &crate::input::read_bytes(Some(path), 4 << 20)?),
        None => PostgresLedger::new(address),
    };
    ledger.map(Place::Postgres).map_err(Failure::error)
}

/// Anyone on the machine can read a command's arguments. As in `psql`, a password in the address comes first.
#[cfg(feature = "postgres")]
fn with_password(address: &str, password: Option<String>) -> String {
    let Some(password) = password else { return address.to_owned() };
    // Of two settings with one name, the last counts.
    if !address.starts_with("postgres://") && !address.starts_with("postgresql://") {
        return format!("password='{}' {address}", password.replace('\\', "\\\\").replace('\'', "\\'"));
    }
    if address.split_once('@').is_some_and(|(user, _)| user.matches(':').count() > 1) {
        return address.to_owned();
    }
    let (start, parameters) = address.split_once('?').unwrap_or((address, ""));
    let encoded: String = password.bytes().map(|byte| format!("%{byte:02X}")).collect();
    format!("{start}?password={encoded}&{parameters}")
}
