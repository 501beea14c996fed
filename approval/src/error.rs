//! Every way of saying no. Messages hold names, ids and sizes, never the text of a proposal.

use std::time::{Duration, SystemTime};

use stanchion_action_catalog::Reason;

use crate::time::Timestamp;
use crate::{Id, Invalid, LedgerError, Outcome};

/// Why a gate did not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A check said no.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The input or the configuration cannot be used.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The ledger cannot be read or written.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
}

impl Error {
    /// The refusal, if this is one.
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(refusal) => Some(refusal),
            Self::Invalid(_) | Self::Ledger(_) => None,
        }
    }
}

/// A check that said no.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message is its variant's documentation")]
pub enum Refusal {
    #[error("a signature does not match what it is attached to")]
    BadSignature,
    #[error("a signature is by a key that has no authority here, now, for this target")]
    NoAuthority,
    #[error("the requester's own approval does not count")]
    OwnApproval,
    #[error("{approved} of the {needed} people needed have approved")]
    NoQuorum { approved: usize, needed: usize },
    #[error("it was made for another ledger, or before this ledger's approvals were voided")]
    WrongLedger,
    #[error("the digest is not the one that was proposed, expected or vouched for")]
    WrongDigest,
    #[error("it is dated {}, which is still to come", Timestamp::from(*.at))]
    NotYetValid { at: SystemTime },
    #[error("it expired at {}", Timestamp::from(*.at))]
    Expired { at: SystemTime },
    #[error("the target is not in the expected state")]
    StateChanged,
    #[error("it needs telemetry at most {} old", humantime::format_duration(*.max_age))]
    StaleTelemetry { max_age: Duration },
    #[error("the call is not a write in this catalogue, or not the one that the proposal describes")]
    WrongCall,
    #[error("a grant was given where a proposal is needed, or the reverse")]
    WrongKind,
    #[error("{by} denied it")]
    Denied { by: String },
    #[error("{by} revoked it")]
    Revoked { by: String },
    #[error("the ledger has nothing with this id")]
    NotFound,
    #[error("it has been claimed already")]
    AlreadyClaimed,
    #[error("the policy does not allow it: {0}")]
    Policy(Reason),
    #[error("a grant counts only at level R5 or above")]
    LevelTooLowForGrant,
    #[error("writes are stopped by {stop}, which {by} set")]
    Stopped { stop: String, by: String },
    #[error("claim {claim} on this target is in flight or unknown; read the state back and reconcile it")]
    TargetBlocked { claim: Id },
    #[error("it has not been claimed")]
    NotClaimed,
    #[error("the write may still land until the lease ends at {}", Timestamp::from(*.until))]
    LeaseRunning { until: SystemTime },
    #[error("its outcome is final: {outcome}")]
    AlreadyFinal { outcome: Outcome },
    #[error("the idempotency key belongs to {id}, which asks for something else")]
    KeyReused { id: Id },
    #[error("there is no stop of that name")]
    NoSuchStop,
    #[error("the grant does not cover it: {0}")]
    OutsideGrant(Reason),
    #[error("all {budget} writes of the grant are spent")]
    BudgetSpent { budget: u32 },
    #[error("claim {claim}, the last under this grant, has not been judged yet")]
    AwaitingJudgement { claim: Id },
    #[error("only an applied write with something to watch can be judged")]
    NothingToObserve,
    #[error("no grant authorises undoing this write now; propose the undo for approval")]
    UndoNotAuthorised,
    #[error("the undo cannot be worked out from the call and its receipt")]
    NoUndo,
    #[error("a signature is by a hardware key, and hardware keys are not turned on")]
    HardwareKeysOff,
    #[error("a hardware key signed without being touched")]
    NotTouched,
    #[error("it was read back before the lease ended at {}; read it again", Timestamp::from(*.lease_ended))]
    ReadTooEarly { lease_ended: SystemTime },
    #[error("its grade is \"checked\", so read the target's state now and give it with the claim")]
    StateNotRead,
}
