//! Why a gateway cannot be set up. What goes wrong during a call is told to the agent instead.

/// Holds names from the settings, and never a secret or a server's own words.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings cannot be used.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Settings {
        /// The table or key, such as `servers.shop`.
        place: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The text is not a lock file that this release reads.
    #[error("{problem}")]
    #[non_exhaustive]
    Lock {
        /// What is wrong with it.
        problem: String,
    },
    /// A server could not be asked for its tools.
    #[error("the server {server} {problem}")]
    #[non_exhaustive]
    Server {
        /// Its name in the settings.
        server: String,
        /// What it did.
        problem: String,
    },
    /// The ledger cannot be opened.
    #[error("{problem}")]
    #[non_exhaustive]
    Ledger {
        /// Why not.
        problem: String,
    },
}

impl Error {
    pub(crate) fn at(place: impl Into<String>, problem: impl ToString) -> Self {
        Self::Settings { place: place.into(), problem: problem.to_string() }
    }
}
