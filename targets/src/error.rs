//! Why a target could not be set up or read. A write has no error: it always ends in a report.

use std::time::Duration;

/// Why a target could not be set up or read. It holds no credential and no body of a response.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings cannot be used.
    #[error("bad settings: {0}")]
    Settings(&'static str),
    /// The connection failed, or was lost.
    #[error("no answer from the server: {0}")]
    Connection(String),
    /// The time ran out.
    #[error("no answer within {0:?}")]
    Timeout(Duration),
    /// The server answered with this HTTP status.
    #[error("the server answered with HTTP status {0}")]
    Status(u16),
    /// The answer is longer than may be buffered.
    #[error("the server's answer is longer than the limit of {limit} bytes")]
    AnswerTooLong {
        /// The limit, in bytes.
        limit: usize,
    },
    /// The answer is not what the API documents.
    #[error("the server's answer is not what its API documents")]
    BadAnswer,
    /// The proposal is for another action, or its expected state did not come from this target.
    #[error("the proposal's action or expected state is not one of this target's")]
    WrongProposal,
    /// The target's state does not show whether the write was made. A person has to find out.
    #[error("the state does not show whether the write was made: {0}")]
    Inconclusive(&'static str),
}

impl Error {
    /// The outer layers of an HTTP client's error say only that something failed.
    pub(crate) fn connection(error: &(dyn std::error::Error + 'static)) -> Self {
        let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Self::Connection(root.to_string())
    }
}
