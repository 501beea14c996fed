use std::any::Any;
use std::fmt;

use crate::{Catalog, Confidence, Effect, Level, Window};

/// What may happen to a call. Its `Display` gives the reason, and is safe to log.
#[derive(Debug)]
#[must_use]
pub enum Verdict<C> {
    /// The call is outside the policy. Nothing runs.
    Refuse(Reason),
    /// The call is inside the policy, and only a recommendation for a person. Nothing runs.
    Advise {
        /// The recommendation.
        call: C,
        /// Why it does not run.
        reason: Reason,
    },
    /// The read may run once. It has been charged to the budget.
    Read(ReadPermit<C>),
    /// The write may be proposed. It runs only through an approval gate.
    NeedsApproval {
        /// The write.
        call: C,
        /// What it needs.
        authority: Authority,
    },
}

impl<C> fmt::Display for Verdict<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refuse(reason) => write!(f, "refused: {reason}"),
            Self::Advise { reason, .. } => write!(f, "advice only: {reason}"),
            Self::Read(_) => f.write_str("may read: inside the policy, the window and the budget"),
            Self::NeedsApproval { authority, .. } => write!(f, "needs approval: {authority}"),
        }
    }
}

/// The right to run one read. Only [`Investigation::decide`](crate::Investigation::decide) makes one, and a reader takes it by value.
///
/// Neither `Clone` nor `Deserialize`: either would get round the budget.
#[derive(Debug)]
#[must_use]
pub struct ReadPermit<A>(pub(crate) A);

impl<A> ReadPermit<A> {
    /// The read that was permitted.
    pub fn action(&self) -> &A {
        &self.0
    }
}

impl<C: Catalog> ReadPermit<C> {
    /// The same permit, typed as one action of the catalogue; or this permit again if it is for another.
    pub fn narrow<A: Any + Clone>(self) -> Result<ReadPermit<A>, Self> {
        self.0.narrow().map(ReadPermit).map_err(Self)
    }
}

/// What a write that the policy admits still needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Authority {
    /// An approval of its own: at R4, and always for a write that has no undo or is not conditional.
    Approval,
    /// An approval of its own, or a signed grant that covers it (R5 and R6).
    ApprovalOrGrant,
}

impl fmt::Display for Authority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Approval => "a person must approve this write",
            Self::ApprovalOrGrant => "a person must approve this write, unless a signed grant covers it",
        })
    }
}

/// Why a call does not run. Holds the policy's names and numbers, and none of the call's text.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// A kill switch is on, for everything or for this action.
    #[error("a kill switch has stopped this action")]
    Stopped,
    /// The level is too low for this effect.
    #[error("a {effect} does not run at level {level}")]
    Level {
        /// The policy's level for this action.
        level: Level,
        /// What the call would do.
        effect: Effect,
    },
    /// The policy lists its actions, and this is not among them.
    #[error("the policy does not allow this action")]
    ActionNotAllowed,
    /// A call that was built in code breaks a rule of its action.
    #[error("the arguments are invalid: {0}")]
    InvalidArguments(&'static str),
    /// No pattern of the policy matches the call's target.
    #[error("the target is not among those that the policy allows")]
    TargetNotAllowed,
    /// An argument is outside its bound.
    #[error("`{argument}` must be {bound}")]
    OutOfBounds {
        /// The argument's name.
        argument: String,
        /// The bound, in words.
        bound: String,
    },
    /// The write changes too many instances.
    #[error("the blast radius is {radius}; the limit is {limit}")]
    BlastRadius {
        /// The write's.
        radius: u32,
        /// The policy's.
        limit: u32,
    },
    /// The read asks for too many records.
    #[error("{requested} records were asked for; the limit is {limit}")]
    TooManyRecords {
        /// The read's cap.
        requested: u32,
        /// The policy's.
        limit: u32,
    },
    /// The read reaches outside the incident's window.
    #[error("a read must stay inside the incident's window, {0}")]
    OutsideWindow(Window),
    /// The investigation has no queries left.
    #[error("the budget of {0} queries is spent")]
    BudgetSpent(u32),
    /// The stated confidence is below the threshold.
    #[error("the confidence of {stated} is below the threshold of {threshold}")]
    LowConfidence {
        /// The model's claim.
        stated: Confidence,
        /// The policy's threshold.
        threshold: Confidence,
    },
    /// A write came with no confidence.
    #[error("a write with no stated confidence counts as below the threshold")]
    NoConfidence,
    /// A read was offered where only a write belongs.
    #[error("the call is a read, not a write")]
    NotAWrite,
    /// A grant was offered for a write that no grant can cover.
    #[error("a write that cannot be undone, or is not conditional, needs an approval of its own")]
    NeedsOwnApproval,
}
