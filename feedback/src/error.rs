use stanchion_action_catalog::{Level, Reason};

use crate::{Kind, MAX_ARTIFACT_BYTES};

/// Why a step of the loop was refused. Holds no text of a run or of an artifact.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument breaks this rule.
    #[error("expected {0}")]
    Invalid(&'static str),
    /// No trigger has this id, or it is no longer open.
    #[error("trigger {0} is not open")]
    TriggerNotOpen(u64),
    /// No candidate has this id, or its stored content has been altered.
    #[error("there is no such candidate")]
    UnknownCandidate,
    /// An artifact or a candidate is past the size limit.
    #[error("the content is longer than the limit of {MAX_ARTIFACT_BYTES} bytes")]
    TooLong,
    /// The switch that refuses this kind of proposal is on.
    #[error("proposals of the kind {0:?} are refused")]
    KindRefused(Kind),
    /// The policy's level does not include learning.
    #[error("a promotion needs level R6; the policy has {0}")]
    Level(Level),
    /// The policy would not let this candidate be promoted.
    #[error("the policy refuses the promotion: {0}")]
    Policy(Reason),
    /// The harness refused the candidate's shape, in these words.
    #[error("the candidate is malformed: {0}")]
    Shape(&'static str),
    /// A replay was asked for before a static trial had passed.
    #[error("the candidate has not passed a static trial")]
    NoStaticPass,
    /// This many of the trigger's evidence runs have no recording.
    #[error("{0} of the trigger's evidence runs have no recording")]
    MissingRecordings(usize),
    /// The candidate's latest replay failed, or it has had none.
    #[error("the candidate has no passing replay")]
    NoReplayPass,
    /// The call names another artifact or base than its candidate has.
    #[error("the call does not match its candidate")]
    Mismatch,
    /// Only a promotion that is on record, and still stands, can be rolled back.
    #[error("the candidate is not promoted")]
    NotPromoted,
    /// The ledger's case is not an applied promotion or rollback.
    #[error("the case is not an applied promotion or rollback")]
    NotApplied,
}

pub(crate) fn require_text(text: impl Into<String>, what: &'static str) -> Result<String, Error> {
    Some(text.into()).filter(|text| !text.trim().is_empty()).ok_or(Error::Invalid(what))
}
