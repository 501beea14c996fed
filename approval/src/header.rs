//! The fields that every signed document has.

use stanchion_action_catalog::Target;

use crate::Id;
use crate::time::Timestamp;

/// What proposals and grants have in common.
pub(crate) struct Header<'a> {
    pub(crate) id: Id,
    pub(crate) ledger: Id,
    pub(crate) requester: &'a str,
    pub(crate) targets: &'a [Target],
    pub(crate) created_at: Timestamp,
    pub(crate) expires_at: Timestamp,
}

/// What the gate adds to a draft.
pub(crate) struct Origin {
    pub(crate) id: Id,
    pub(crate) ledger: Id,
    pub(crate) environment: String,
    pub(crate) now: Timestamp,
}
