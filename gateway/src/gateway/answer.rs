//! How a call ended.

use std::fmt::Display;

use serde::Serialize;
use serde_json::Value;
use stanchion_approval::Id;

/// As the log names it.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Ending {
    /// A read has answered.
    Ok,
    /// A read has answered with an error.
    Error,
    /// A server or the ledger is at fault, and nothing was changed.
    Failed,
    Refused,
    Advice,
    Pending,
    Denied,
    Applied,
    NotApplied,
    Unknown,
}

pub(super) struct Answer {
    pub(super) ending: Ending,
    /// What a server said, made safe.
    pub(super) content: Vec<Value>,
    /// The gateway's own words, which follow that.
    pub(super) note: Option<String>,
    pub(super) proposal: Option<Id>,
}

/// Either is told to the agent. An error only ends the deciding early.
pub(super) type Decided<T = Answer> = Result<T, Answer>;

impl Answer {
    pub(super) fn showing(ending: Ending, content: Vec<Value>) -> Self {
        Self { ending, content, note: None, proposal: None }
    }

    pub(super) fn saying(ending: Ending, note: impl Into<String>) -> Self {
        Self { ending, content: Vec::new(), note: Some(note.into()), proposal: None }
    }

    pub(super) fn refused(why: impl Display, advice: impl Display) -> Self {
        Self::saying(Ending::Refused, format!("Refused: {why}. {advice}"))
    }

    pub(super) fn about(self, proposal: Id) -> Self {
        Self { proposal: Some(proposal), ..self }
    }

    /// A pending write counts too, so that neither a model nor a script takes it for done.
    pub(super) fn is_error(&self) -> bool {
        !matches!(self.ending, Ending::Ok | Ending::Applied)
    }
}
