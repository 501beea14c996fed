//! What a ledger's entries say. This is a stored format.
//!
//! A reader passes over a field that it does not know, so a field that is only a note may be added. Whatever a
//! reader must not miss gets a new [version](Event::version), which an older release refuses.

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
        #[serde(default, skip_serializing_if = "Option::is_none")]
        quorum: Option<usize>,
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
        /// The quorum of the gate that counted.
        #[serde(default)]
        needed: usize,
        proof: Proof,
    },
    Denied {
        id: Id,
        by: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        reason: String,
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
    /// A report that did not set the outcome. On a claim in flight it is a "not applied" that is held until the
    /// lease has ended.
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
    /// The oldest format that can hold the event, so that 0.1.0 goes on reading a ledger until it must not.
    pub(super) fn version(&self) -> u32 {
        match self {
            Self::Created { quorum: Some(_), .. } | Self::Checkpoint(Board { quorum: Some(_), .. }) => 2,
            Self::Approved { proof, .. }
            | Self::Denied { proof, .. }
            | Self::Claimed(Claimed { proof, .. })
                if proof.has_hardware_key =>
            {
                2
            }
            _ => 1,
        }
    }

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
