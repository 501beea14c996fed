#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// The layers. A module imports only from its own group and those above it, and never in a circle.

// Plain values, and what can be wrong with them.
mod canonical;
mod caveats;
mod id;
mod invalid;
mod scrub;
mod text;
mod time;

// Stores, outcomes and refusals.
mod error;
mod ledger;
mod report;

// What is signed, and how it is shown.
mod document;
mod header;
mod plan;
mod proposal;
mod render;
mod supervise;

// Who signed it, and whether that is enough.
mod signing;
mod validate;

// Spending it, once.
#[cfg(feature = "tokio")]
mod asynchronous;
mod gate;
mod permit;

#[cfg(feature = "tokio")]
pub use asynchronous::AsyncGate;
pub use error::{Error, Refusal};
pub use gate::{
    Case, Claim, Gate, GateBuilder, Head, Overview, Record, Standing, Status, Stop, StopScope, Summary,
};
pub use id::{Digest, Id};
pub use invalid::Invalid;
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
