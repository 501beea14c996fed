//! Scratch stores of each kind, with their durability as shipped.

use std::sync::Arc;

use stanchion_approval::{Ledger, SqliteLedger};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Sqlite,
    #[cfg(feature = "postgres")]
    Postgres,
}

pub(crate) const KINDS: &[Kind] = &[
    Kind::Sqlite,
    #[cfg(feature = "postgres")]
    Kind::Postgres,
];

pub(crate) enum Store {
    Sqlite(tempfile::TempDir),
    #[cfg(feature = "postgres")]
    Postgres(String),
}

impl Store {
    pub(crate) fn new(kind: Kind) -> Self {
        match kind {
            // The system's temporary folder may be in memory, where a sync costs nothing.
            Kind::Sqlite => {
                let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
                SqliteLedger::create(dir.path().join("ledger")).unwrap();
                Self::Sqlite(dir)
            }
            #[cfg(feature = "postgres")]
            Kind::Postgres => {
                let port = std::env::var("STANCHION_TEST_PG_PORT").unwrap();
                let (server, name) =
                    (format!("postgres://postgres@127.0.0.1:{port}"), format!("b{}", fastrand::u64(..)));
                let mut psql = std::process::Command::new("psql");
                assert!(
                    psql.args([&server, "-qc", &format!("CREATE DATABASE {name}")])
                        .status()
                        .unwrap()
                        .success()
                );
                let url = format!("{server}/{name}");
                stanchion_approval::PostgresLedger::new(&url).unwrap().create().unwrap();
                Self::Postgres(url)
            }
        }
    }

    /// A connection of its own.
    pub(crate) fn open(&self) -> Arc<dyn Ledger> {
        match self {
            Self::Sqlite(dir) => Arc::new(SqliteLedger::open(dir.path().join("ledger")).unwrap()),
            #[cfg(feature = "postgres")]
            Self::Postgres(url) => Arc::new(stanchion_approval::PostgresLedger::new(url).unwrap()),
        }
    }
}
