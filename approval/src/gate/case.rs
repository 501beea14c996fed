//! The whole story of one proposal or grant, folded from the entries that are filed under its id.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde::Serialize;
use serde_json::Value;

use super::board::Board;
use super::event::{Claimed, Event, Stored};
use crate::document::Document;
use crate::time::Timestamp;
use crate::{Envelope, Id, Invalid, Judgement, Outcome, Proposal, Refusal};

/// Where a proposal or a grant stands. Only the first two can change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// The ledger holds too few approvals.
    Pending,
    /// The ledger holds a quorum. For a grant, this is being in force.
    Ready,
    /// It is spent.
    Claimed,
    /// An approver said no.
    Denied {
        /// Who.
        by: String,
    },
    /// It was withdrawn.
    Revoked {
        /// Who withdrew it.
        by: String,
    },
    /// It is past its expiry.
    Expired,
    /// It was open when the ledger's approvals were voided.
    Voided,
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pending => f.pad("pending"),
            Self::Ready => f.pad("ready"),
            Self::Claimed => f.pad("claimed"),
            Self::Denied { by } => f.pad(&format!("denied by {by}")),
            Self::Revoked { by } => f.pad(&format!("revoked by {by}")),
            Self::Expired => f.pad("expired"),
            Self::Voided => f.pad("voided"),
        }
    }
}

/// All that the ledger holds about one proposal or grant.
#[derive(Clone, Debug)]
pub struct Case {
    pub(super) envelope: Envelope,
    pub(super) standing: Standing,
    pub(super) approvers: Vec<String>,
    pub(super) claim: Option<Claim>,
    /// The quorum of the gate that last counted it, or of the one that shows it if that is higher.
    pub(super) needed: usize,
    reason: String,
    spent: u32,
    /// When it was read from the ledger.
    pub(super) seen_at: Timestamp,
}

impl Case {
    /// Its id.
    pub fn id(&self) -> Id {
        self.envelope.id()
    }

    /// The envelope, with every signature that has been recorded.
    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    /// The proposal, unless this is a grant.
    pub fn proposal(&self) -> Option<&Proposal> {
        self.envelope.proposal()
    }

    /// Where it stands.
    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// The people whose approval was counted. For a write under a grant, those who signed the grant.
    pub fn approvers(&self) -> &[String] {
        &self.approvers
    }

    /// Why it was denied or revoked, redacted. `None` if it was neither, or no reason was given.
    pub fn reason(&self) -> Option<&str> {
        Some(self.reason.as_str()).filter(|reason| !reason.is_empty())
    }

    /// The claim and its outcome, if it was spent.
    pub fn claim(&self) -> Option<&Claim> {
        self.claim.as_ref()
    }

    /// How many more writes it allows, if it is a grant in force.
    pub fn budget_left(&self) -> Option<u32> {
        let grant = self.envelope.grant().filter(|_| self.standing == Standing::Ready)?;
        Some(grant.budget().saturating_sub(self.spent))
    }

    /// Why nothing more can be done with it, if that is so.
    pub(super) fn closed(&self) -> Option<Refusal> {
        match &self.standing {
            Standing::Pending | Standing::Ready => None,
            Standing::Claimed => Some(Refusal::AlreadyClaimed),
            Standing::Denied { by } => Some(Refusal::Denied { by: by.clone() }),
            Standing::Revoked { by } => Some(Refusal::Revoked { by: by.clone() }),
            Standing::Expired => {
                Some(Refusal::Expired { at: self.envelope.document.header().expires_at.into() })
            }
            Standing::Voided => Some(Refusal::WrongLedger),
        }
    }

    /// The event that time alone has brought about, and that the ledger does not hold yet.
    pub(super) fn overdue(&self) -> Option<Event> {
        let id = self.id();
        let Some(claim) = &self.claim else {
            let has_expired =
                self.closed().is_none() && self.seen_at >= self.envelope.document.header().expires_at;
            return has_expired.then_some(Event::Expired { id });
        };
        let detail =
            claim.held.clone().filter(|_| claim.is_in_flight() && self.seen_at >= claim.lease_ends)?;
        Some(Event::Reported { id, outcome: Outcome::NotApplied, detail, receipt: Value::Null })
    }

    /// `known` saves parsing the document again, if it has the very same bytes.
    pub(super) fn opened_by(
        event: &Event,
        known: Option<&Envelope>,
        seen_at: Timestamp,
    ) -> Result<Self, Invalid> {
        let Stored { payload_type, payload } = match event {
            Event::Proposed { document, .. } => document,
            Event::Claimed(Claimed { undo: Some(undo), .. }) => &undo.document,
            _ => return Err(Invalid::Malformed("a proposal before anything about it")),
        };
        let envelope = Envelope::unsigned(match known.map(|envelope| &envelope.document) {
            Some(known) if known.payload == *payload && known.payload_type() == payload_type => known.clone(),
            _ => Arc::new(Document::parse(payload_type, payload.clone())?),
        });
        Ok(Self {
            envelope,
            standing: Standing::Pending,
            approvers: Vec::new(),
            claim: None,
            needed: 0,
            reason: String::new(),
            spent: 0,
            seen_at,
        })
    }

    pub(super) fn apply(&mut self, at: Timestamp, event: Event) -> Result<(), Invalid> {
        match (event, &mut self.claim) {
            (Event::Approved { approvers, ready, needed, proof, .. }, _) => {
                self.envelope.add_proof(&proof)?;
                // Release 0.1.0 did not say how many it needed, only whether these were enough.
                self.needed = if ready { needed } else { needed.max(approvers.len() + 1) };
                self.approvers = approvers;
                self.standing = if ready { Standing::Ready } else { Standing::Pending };
            }
            (Event::Denied { by, reason, proof, .. }, _) => {
                self.envelope.add_proof(&proof)?;
                (self.standing, self.reason) = (Standing::Denied { by }, reason);
            }
            (Event::Revoked { by, reason, .. }, _) => {
                (self.standing, self.reason) = (Standing::Revoked { by }, reason);
            }
            (Event::Expired { .. }, _) => self.standing = Standing::Expired,
            (Event::Claimed(claimed), _) => {
                self.envelope.add_proof(&claimed.proof)?;
                self.claim = Some(Claim::new(at, &claimed));
                (self.standing, self.approvers) = (Standing::Claimed, claimed.approvers);
            }
            (Event::Reported { outcome, detail, receipt, .. }, Some(claim)) => {
                (claim.outcome, claim.detail, claim.receipt) = (Some(outcome), detail, receipt);
            }
            (Event::Reconciled { outcome, by, detail, receipt, .. }, Some(claim)) => {
                (claim.outcome, claim.detail, claim.receipt) = (Some(outcome), detail, receipt);
                claim.reconciled_by = Some(by);
            }
            (Event::ReportedLate { detail, .. }, Some(claim)) if claim.is_in_flight() => {
                claim.held = Some(detail)
            }
            (Event::ReportedLate { outcome, .. }, Some(claim)) => claim.late_reports.push(outcome),
            (Event::Judged { judgement, .. }, Some(claim)) => claim.judgement = Some(judgement),
            _ => {}
        }
        Ok(())
    }

    /// Adds what only the board knows. `None` if the two disagree, as when an index has lost an entry.
    pub(super) fn agreed_with(mut self, board: &Board) -> Option<Self> {
        let id = self.id();
        if self.closed().is_none() && self.envelope.document.header().ledger != board.ledger {
            self.standing = Standing::Voided;
        }
        self.spent = board.grants.get(&id).map_or(0, |used| used.spent);
        let open = self.closed().is_none().then(|| self.envelope.digest());
        let unresolved = self.claim.as_ref().filter(|claim| claim.outcome() == Outcome::Unknown);
        let reported = board.unresolved.get(&id).map(|claim| claim.reported);
        (board.open.get(&id) == open.as_ref() && reported == unresolved.map(|it| !it.is_in_flight()))
            .then_some(self)
    }
}

/// A spent approval, and what came of it.
#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    claimed_at: Timestamp,
    pub(super) lease_ends: Timestamp,
    grant: Option<Id>,
    undoes: Option<Id>,
    outcome: Option<Outcome>,
    detail: String,
    receipt: Value,
    reconciled_by: Option<String>,
    late_reports: Vec<Outcome>,
    judgement: Option<Judgement>,
    /// The words of a "not applied" that counts once the lease has ended, unless another report comes first.
    #[serde(skip)]
    pub(super) held: Option<String>,
}

impl Claim {
    fn new(claimed_at: Timestamp, claimed: &Claimed) -> Self {
        Self {
            claimed_at,
            lease_ends: claimed.lease_ends,
            grant: claimed.grant,
            undoes: claimed.undo.as_ref().map(|undo| undo.of),
            outcome: None,
            detail: String::new(),
            receipt: Value::Null,
            reconciled_by: None,
            late_reports: Vec::new(),
            judgement: None,
            held: None,
        }
    }

    /// When it was claimed.
    pub fn claimed_at(&self) -> SystemTime {
        self.claimed_at.into()
    }

    /// After this, its write can no longer land.
    pub fn lease_ends(&self) -> SystemTime {
        self.lease_ends.into()
    }

    /// The grant that it was made under.
    pub fn grant(&self) -> Option<Id> {
        self.grant
    }

    /// The claim whose write it undoes under that grant.
    pub fn undoes(&self) -> Option<Id> {
        self.undoes
    }

    /// How the write ended. It is unknown until a report says otherwise.
    pub fn outcome(&self) -> Outcome {
        self.outcome.unwrap_or(Outcome::Unknown)
    }

    /// Whether no report has come: the write is under way, or whoever held the permit is gone.
    pub fn is_in_flight(&self) -> bool {
        self.outcome.is_none()
    }

    /// The words that came with the outcome, redacted.
    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// The receipt that came with the outcome, redacted, or null.
    pub fn receipt(&self) -> &Value {
        &self.receipt
    }

    /// Who read the state back, if the outcome came that way.
    pub fn reconciled_by(&self) -> Option<&str> {
        self.reconciled_by.as_deref()
    }

    /// Reports that came after the outcome.
    pub fn late_reports(&self) -> &[Outcome] {
        &self.late_reports
    }

    /// What observation found, once it has ended.
    pub fn judgement(&self) -> Option<&Judgement> {
        self.judgement.as_ref()
    }
}
