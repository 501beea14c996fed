//! `--ledger`: an SQLite file, or a PostgreSQL database.
//!
//! A connection string may hold a password, so whatever looks like one is never printed or made into a file.
//! One that names a server is never opened as a file either: a copy of the ledger, left under that name in the working
//! folder, would spend every approval again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stanchion_action_catalog::Catalog;
use stanchion_approval::{Error, GateBuilder, LedgerError, SqliteLedger};

use super::Gate;
use crate::failure::Failure;
use crate::settings::Settings;

/// The words that a connection string is known by.
const KEYWORDS: &[&str] =
    &["dbname", "host", "hostaddr", "passfile", "password", "port", "pwd", "service", "sslmode", "user"];

type Store = Arc<dyn stanchion_approval::Ledger>;

#[derive(Default, clap::Args)]
pub(crate) struct Ledger {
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
    pub(crate) fn init(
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

    pub(super) fn is_named(&self, settings: &Settings) -> bool {
        self.ledger.is_some() || settings.approval.ledger.is_some()
    }

    /// A gate that can do everything but count signatures and claim.
    pub(super) fn open(&self, settings: &Settings) -> Result<Gate, Failure> {
        self.open_with(settings, Gate::builder().quorum(settings.approval.quorum.unwrap_or(1)))
    }

    pub(crate) fn open_with<C: Catalog>(
        &self,
        settings: &Settings,
        builder: GateBuilder<C>,
    ) -> Result<stanchion_approval::Gate<C>, Failure> {
        self.with_store(settings, |store| builder.open(store))
    }

    /// Copies the ledger into a new file, and opens the copy.
    pub(super) fn backup(&self, settings: &Settings, to: &Path) -> Result<Gate, Failure> {
        if is_connection_string(&to.to_string_lossy()) {
            return Err(Failure::error("a backup goes to an SQLite file"));
        }
        let source = self.with_store(settings, Ok)?;
        #[cfg(unix)]
        self.place(settings)?.keep_copies_as_private()?;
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
        let is_a_file = is_connection_string(&text) && path.is_file();
        if is_a_file && names_a_server(&text) {
            return Err(Failure::error(
                "the ledger names a server, and there is also a file of that name; move the file, or put ./ before it",
            ));
        }
        if is_connection_string(&text) && !is_a_file {
            postgres(text.trim(), self.ledger_ca.as_ref().or(settings.approval.ledger_ca.as_ref()))
        } else if self.ledger_ca.is_some() {
            Err(Failure::error("--ledger-ca needs a postgres:// ledger"))
        } else {
            Ok(Place::File(path))
        }
    }
}

impl Place {
    /// From now on, this process creates no file that more people can read than can read this ledger.
    #[cfg(unix)]
    fn keep_copies_as_private(&self) -> Result<(), Failure> {
        use rustix::fs::{Mode, stat};
        use rustix::process::umask;

        let allowed = match self {
            Self::File(path) => {
                stat(path).map(|it| Mode::from_raw_mode(it.st_mode)).map_err(Failure::error)?
            }
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => Mode::empty(),
        };
        let others = Mode::RWXG | Mode::RWXO;
        umask(umask(others) | (others - allowed));
        Ok(())
    }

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
    text.contains("://") || has_credentials || has_keyword(text, KEYWORDS)
}

/// Whether PostgreSQL could be reached by it.
fn names_a_server(text: &str) -> bool {
    let is_url = ["postgres://", "postgresql://"].iter().any(|scheme| text.trim_start().starts_with(scheme));
    // A quote ends a value, so no space need come before the next keyword.
    is_url || (has_keyword(&text.replace('\'', " "), &["host", "hostaddr"]) && !text.starts_with(['.', '/']))
}

fn has_keyword(text: &str, keywords: &[&str]) -> bool {
    text.rsplit('=').skip(1).any(|before| {
        let word = before.trim_end().rsplit(|c: char| c.is_whitespace() || ";?&".contains(c)).next();
        keywords.contains(&word.unwrap_or_default().to_lowercase().as_str())
    })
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
