//! What a ledger's entries say. This is a stored format: add to it only with a new version.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stanchion_action_catalog::Target;

use super::board::Board;
use crate::document::Document;
use crate::signing::Proof;
use crate::time::Timestamp;
use crate::{Digest, Id, Judgement, Outcome, StopScope};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Event {
    Created {
        ledger: Id,
        environment: String,
    },
    /// Everything still live, so that opening a ledger need not read what came before.
    Checkpoint(Board),
    Proposed {
        id: Id,
        digest: Digest,
        document: Stored,
    },
    Approved {
        id: Id,
        approvers: Vec<String>,
        ready: bool,
        proof: Proof,
    },
    Denied {
        id: Id,
        by: String,
        proof: Proof,
    },
    Revoked {
        id: Id,
        by: String,
        reason: String,
    },
    Expired {
        id: Id,
    },
    Claimed(Claimed),
    Refused(Refused),
    Reported {
        id: Id,
        outcome: Outcome,
        detail: String,
        receipt: Value,
    },
    ReportedLate {
        id: Id,
        outcome: Outcome,
        detail: String,
        receipt: Value,
    },
    Reconciled {
        id: Id,
        outcome: Outcome,
        by: String,
        detail: String,
        receipt: Value,
    },
    Judged {
        id: Id,
        judgement: Judgement,
    },
    Stopped {
        scope: StopScope,
        by: String,
        reason: String,
    },
    Lifted {
        stop: String,
        by: String,
    },
    Voided {
        ledger: Id,
        by: String,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Claimed {
    pub(super) id: Id,
    pub(super) target: Target,
    pub(super) lease_ends: Timestamp,
    pub(super) approvers: Vec<String>,
    pub(super) proof: Proof,
    pub(super) watched: bool,
    pub(super) grant: Option<Id>,
    pub(super) undo: Option<Undo>,
}

/// An undo is proposed and claimed in one entry, so that it happens once or not at all.
#[derive(Serialize, Deserialize)]
pub(super) struct Undo {
    pub(super) of: Id,
    pub(super) document: Stored,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    pub(super) payload_type: String,
    pub(super) payload: String,
}

impl From<&Document> for Stored {
    fn from(document: &Document) -> Self {
        Self { payload_type: document.payload_type().to_owned(), payload: document.payload.clone() }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Refused {
    pub(super) id: Id,
    pub(super) attempt: Attempted,
    pub(super) reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Attempted {
    Propose,
    Decide,
    Revoke,
    Claim,
    Record,
    Reconcile,
    Observe,
    Undo,
}

impl Event {
    /// The proposal or grant that the event is about.
    pub(super) fn id(&self) -> Option<Id> {
        match self {
            Self::Proposed { id, .. }
            | Self::Approved { id, .. }
            | Self::Denied { id, .. }
            | Self::Revoked { id, .. }
            | Self::Expired { id }
            | Self::Claimed(Claimed { id, .. })
            | Self::Refused(Refused { id, .. })
            | Self::Reported { id, .. }
            | Self::ReportedLate { id, .. }
            | Self::Reconciled { id, .. }
            | Self::Judged { id, .. } => Some(*id),
            Self::Created { .. } | Self::Checkpoint(_) => None,
            Self::Stopped { .. } | Self::Lifted { .. } | Self::Voided { .. } => None,
        }
    }

    /// Refusals are not filed under their id, so that a flood of them cannot slow the next claim.
    pub(super) fn subject(&self) -> String {
        self.id().filter(|_| !matches!(self, Self::Refused(_))).map(|id| id.to_string()).unwrap_or_default()
    }
}
