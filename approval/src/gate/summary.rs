//! One proposal or grant in a line of text, or a small JSON object.

use std::fmt;
use std::time::Duration;

use serde::{Serialize, Serializer};
use stanchion_action_catalog::Target;

use super::{Case, Claim, Standing};
use crate::document::Content;
use crate::render::{names, quoted, word};
use crate::time::Timestamp;
use crate::{Id, Outcome};

/// Where one proposal or grant stands, without its envelope. It prints as one line, with nothing hidden in it.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    id: Id,
    state: State,
    #[serde(flatten)]
    subject: Subject,
    requester: String,
    approvers: Vec<String>,
    needed: usize,
    created_at: Timestamp,
    expires_at: Timestamp,
    /// Until the expiry, or for a claim until the lease ends.
    seconds_left: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    closed: Option<Box<Closed>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    claim: Option<Box<Claim>>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Subject {
    Proposal { action: String, target: Target, description: String, expected_state: String },
    Grant { budget: u32, budget_left: u32 },
}

/// Who denied or revoked it.
#[derive(Clone, Debug, Serialize)]
struct Closed {
    by: String,
    reason: String,
}

/// In the order of a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    InFlight,
    Unknown,
    Applied,
    Ready,
    Pending,
    NotApplied,
    Denied,
    Revoked,
    Expired,
    Voided,
}

impl State {
    fn of(case: &Case) -> Self {
        match (&case.standing, case.claim().map(|claim| (claim.is_in_flight(), claim.outcome()))) {
            (_, Some((true, _))) => Self::InFlight,
            (_, Some((_, Outcome::Applied))) => Self::Applied,
            (_, Some((_, Outcome::NotApplied))) => Self::NotApplied,
            (_, Some((_, Outcome::Unknown))) | (Standing::Claimed, _) => Self::Unknown,
            (Standing::Ready, _) if case.approvers.len() >= case.needed => Self::Ready,
            (Standing::Ready | Standing::Pending, _) => Self::Pending,
            (Standing::Denied { .. }, _) => Self::Denied,
            (Standing::Revoked { .. }, _) => Self::Revoked,
            (Standing::Expired, _) => Self::Expired,
            (Standing::Voided, _) => Self::Voided,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::InFlight => "in-flight",
            Self::Unknown => "unknown",
            Self::Applied => "applied",
            Self::Ready => "ready",
            Self::Pending => "pending",
            Self::NotApplied => "not-applied",
            Self::Denied => "denied",
            Self::Revoked => "revoked",
            Self::Expired => "expired",
            Self::Voided => "voided",
        }
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Case {
    /// The case in brief, as of when it was read.
    pub fn summary(&self) -> Summary {
        let header = self.envelope.document.header();
        let subject = match &self.envelope.document.content {
            Content::Proposal(proposal) => Subject::Proposal {
                action: proposal.action_name().to_owned(),
                target: proposal.target().clone(),
                description: proposal.description().to_owned(),
                expected_state: proposal.expected_state.clone(),
            },
            Content::Grant(grant) => Subject::Grant {
                budget: grant.budget(),
                budget_left: self.budget_left().unwrap_or(grant.budget()),
            },
        };
        let closed = match &self.standing {
            Standing::Denied { by } | Standing::Revoked { by } => {
                Some(Closed { by: by.clone(), reason: self.reason().unwrap_or_default().to_owned() }.into())
            }
            _ => None,
        };
        let state = State::of(self);
        let ends = match (self.claim(), state) {
            (Some(claim), State::InFlight | State::Unknown) => claim.lease_ends,
            (_, State::Pending | State::Ready) => header.expires_at,
            _ => self.seen_at,
        };
        Summary {
            id: header.id,
            state,
            subject,
            requester: header.requester.to_owned(),
            approvers: self.approvers.clone(),
            needed: self.needed,
            created_at: header.created_at,
            expires_at: header.expires_at,
            seconds_left: ends.since(self.seen_at).as_secs(),
            closed,
            claim: self.claim.clone().map(Box::new),
        }
    }
}

impl Summary {
    /// Its id.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The name of the action, and its target. `None` for a grant.
    pub fn write(&self) -> Option<(&str, &Target)> {
        match &self.subject {
            Subject::Proposal { action, target, .. } => Some((action, target)),
            Subject::Grant { .. } => None,
        }
    }

    /// Whether it can still be approved or spent.
    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Pending | State::Ready)
    }

    pub(super) fn urgency(&self) -> (State, Timestamp, Id) {
        (self.state, self.created_at, self.id)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<9} {} ", self.state.name(), self.id)?;
        match &self.subject {
            Subject::Proposal { action, target, expected_state, .. } => {
                write!(f, "{} on {target}, expecting {}", word(action), quoted(expected_state, false))?;
            }
            Subject::Grant { budget, budget_left } => {
                write!(f, "grant, {budget_left} of {budget} writes left")?
            }
        }
        match &self.claim {
            Some(claim) => {
                let outcome = if claim.is_in_flight() { "outcome unknown, " } else { "" };
                write!(f, ", {outcome}lease ends {}", claim.lease_ends.whole_seconds())?;
            }
            None => write!(f, ", expires {}", self.expires_at.whole_seconds())?,
        }
        if self.seconds_left > 0 {
            write!(f, " ({} left)", humantime::format_duration(Duration::from_secs(self.seconds_left)))?;
        }
        write!(
            f,
            ", requested by {}, approved by {} of {}",
            quoted(&self.requester, true),
            self.approvers.len(),
            self.needed
        )?;
        if !self.approvers.is_empty() {
            write!(f, " ({})", names(&self.approvers))?;
        }
        match self.closed.as_deref() {
            Some(Closed { by, reason }) => {
                write!(f, ", {} by {}: {}", self.state.name(), quoted(by, true), quoted(reason, true))
            }
            None => Ok(()),
        }
    }
}
