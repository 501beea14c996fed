//! Envelopes, the signatures on them, and who may make those.

mod allowed_signers;
mod approvers;
mod dsse;
mod envelope;
mod people;
mod ssh;
mod statement;
mod warnings;

use approvers::Role;
pub use approvers::{Approver, Approvers};
pub use envelope::Envelope;
pub(crate) use envelope::{MAX_SIGNATURES, Proof};
pub(crate) use ssh::public_half;
pub use ssh::{PublicKey, SignError, Signature, Signer, SigningKey};
pub use statement::Decision;
pub(crate) use statement::Statement;

/// The SSH namespace in which people sign for themselves: `ssh-keygen -Y sign -n stanchion-approval`.
pub const APPROVAL_NAMESPACE: &str = "stanchion-approval";

/// The SSH namespace in which a service vouches for a person.
pub const VOUCH_NAMESPACE: &str = "stanchion-vouch";
