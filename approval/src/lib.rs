#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

#[cfg(feature = "tokio")]
mod asynchronous;
mod canonical;
mod document;
mod error;
mod gate;
mod id;
mod ledger;
mod permit;
mod plan;
mod proposal;
mod render;
mod report;
mod scrub;
mod signing;
mod supervise;
mod text;
mod time;
mod validate;

#[cfg(feature = "tokio")]
pub use asynchronous::AsyncGate;
pub use error::{Error, Invalid, Refusal};
pub use gate::{Case, Claim, Gate, GateBuilder, Head, Record, Standing, Status, Stop, StopScope};
pub use id::{Digest, Id};
#[cfg(feature = "postgres")]
pub use ledger::PostgresLedger;
#[cfg(feature = "sqlite")]
pub use ledger::SqliteLedger;
pub use ledger::{Append, Entry, Ledger, LedgerError, MemoryLedger, Nonconformance, check_ledger};
pub use permit::{Attempt, Permit};
pub use plan::Plan;
pub use proposal::{Draft, Proposal};
pub use report::{Outcome, ReadBack, Recorded, Report};
pub use signing::{
    APPROVAL_NAMESPACE, Approver, Approvers, Decision, Envelope, PublicKey, SignError, Signature, Signer,
    SigningKey, VOUCH_NAMESPACE,
};
pub use supervise::{
    Finding, FindingReason, Grant, GrantDraft, Impact, Judgement, Measure, Observations, Observed, Sample,
    Watch,
};
pub use time::{Clock, ManualClock};
pub use validate::{Facts, Validated, Validator};

#[cfg(doctest)]
#[doc = include_str!("../tests/compile_fail.md")]
struct CompileFail;
