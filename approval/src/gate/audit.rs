//! Reading the whole ledger, and verifying it on the way.

use std::fmt;
use std::time::SystemTime;

use serde::Serialize;
use stanchion_action_catalog::Catalog;

use super::chain::{Chain, Link};
use super::event::{Event, Refused, Stored};
use super::{Case, Gate, Head};
use crate::ledger::Pages;
use crate::render::{inline, names, quoted, word};
use crate::time::Timestamp;
use crate::{Entry, Error, Id, LedgerError, canonical};

/// One verified entry of the audit trail. It prints as one line, with nothing hidden in it.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    head: Head,
    at: Timestamp,
    id: Option<Id>,
    kind: &'static str,
    summary: String,
    #[serde(skip)]
    entry: Entry,
}

impl Record {
    /// Its number and hash.
    pub fn head(&self) -> Head {
        self.head
    }

    /// When it was written, by its writer's clock.
    pub fn at(&self) -> SystemTime {
        self.at.into()
    }

    /// The proposal, claim or grant that it is about.
    pub fn id(&self) -> Option<Id> {
        self.id
    }

    /// One of `created`, `checkpoint`, `proposed`, `approved`, `denied`, `revoked`, `expired`, `claimed`,
    /// `refused`, `reported`, `reported_late`, `reconciled`, `judged`, `stopped`, `lifted` and `voided`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// What happened, in a few words.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The entry as it is stored.
    pub fn entry(&self) -> &Entry {
        &self.entry
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.id.map_or_else(|| "-".to_owned(), |id| id.to_string());
        write!(f, "{} {} {} {id} {}", self.head.seq, self.at, self.kind, self.summary)
    }
}

impl<C: Catalog> Gate<C> {
    /// The last entry. Keep it where whoever can write to the ledger cannot.
    pub fn head(&self) -> Result<Head, Error> {
        self.look(|turn| Ok(turn.chain.head))
    }

    /// Verifies the whole chain, and that it still holds a head that was kept elsewhere. Returns the new head.
    pub fn audit(&self, kept: Option<Head>) -> Result<Head, Error> {
        let newest = self.head()?;
        let mut awaited: Vec<Head> = kept.into_iter().chain([newest]).collect();
        for step in self.links() {
            let (link, _) = step?;
            awaited.retain(|head| *head != link.head);
        }
        awaited.first().map_or(Ok(newest), |head| Err(LedgerError::Rewound { seq: head.seq }.into()))
    }

    /// The audit trail from its first entry, verified as it is read. It ends after an error.
    pub fn records(&self) -> impl Iterator<Item = Result<Record, Error>> {
        self.links().map(|step| {
            let (Link { head, body }, entry) = step?;
            let (kind, summary) = describe(&body.event);
            Ok(Record { head, at: body.at, id: body.event.id(), kind, summary, entry })
        })
    }

    /// Every claim ever made, oldest first, with its proposal's stated confidence and what came of it.
    pub fn claims(&self) -> impl Iterator<Item = Result<Case, Error>> {
        self.links().filter_map(|step| match step.map(|(link, _)| link.body.event) {
            Ok(Event::Claimed(claimed)) => Some(self.case(claimed.id)),
            Ok(_) => None,
            Err(error) => Some(Err(error.into())),
        })
    }

    fn links(&self) -> impl Iterator<Item = Result<(Link, Entry), LedgerError>> {
        let mut chain: Option<Chain> = None;
        let verified = Pages::new(&*self.0.ledger, None).map(move |entry| {
            let entry = entry?;
            let link = Link::open(&entry)?;
            match &mut chain {
                Some(chain) => chain.follow(&link)?,
                None if link.head.seq == 1 => chain = Some(Chain::starting_at(&link)?),
                None => return Err(LedgerError::Broken { seq: 1 }),
            }
            Ok((link, entry))
        });
        verified.scan(false, |failed, step| (!std::mem::replace(failed, step.is_err())).then_some(step))
    }
}

fn describe(event: &Event) -> (&'static str, String) {
    let q = |text: &str| quoted(text, true);
    match event {
        Event::Created { ledger, environment, quorum } => {
            let quorum = quorum.map(|people| format!(", with a quorum of {people}")).unwrap_or_default();
            ("created", format!("ledger {ledger} for {}{quorum}", q(environment)))
        }
        Event::Checkpoint(board) => ("checkpoint", format!("{} live", board.len())),
        Event::Proposed { digest, document, .. } => {
            ("proposed", format!("digest {digest}, {}", request(document)))
        }
        Event::Approved { approvers, .. } => ("approved", format!("by {}", names(approvers))),
        Event::Denied { by, reason, .. } if reason.is_empty() => ("denied", format!("by {}", q(by))),
        Event::Denied { by, reason, .. } => ("denied", format!("by {}: {}", q(by), q(reason))),
        Event::Revoked { by, reason, .. } => ("revoked", format!("by {}: {}", q(by), q(reason))),
        Event::Expired { .. } => ("expired", "unspent".to_owned()),
        Event::Claimed(claim) => {
            let grant = claim.grant.map(|grant| format!(" in grant {grant}")).unwrap_or_default();
            let undo =
                claim.undo.as_ref().map(|undo| format!(", to undo {}, {}", undo.of, request(&undo.document)));
            let undo = undo.unwrap_or_default();
            ("claimed", format!("{}, approved by {}{grant}{undo}", claim.target, names(&claim.approvers)))
        }
        Event::Refused(Refused { attempt, reason, .. }) => {
            ("refused", format!("{}: {}", format!("{attempt:?}").to_lowercase(), q(reason)))
        }
        Event::Reported { outcome, detail, .. } => ("reported", format!("{outcome}: {}", q(detail))),
        Event::ReportedLate { outcome, detail, .. } => ("reported_late", format!("{outcome}: {}", q(detail))),
        Event::Reconciled { outcome, by, detail, .. } => {
            ("reconciled", format!("{outcome}, by {}: {}", q(by), q(detail)))
        }
        Event::Judged { judgement, .. } => ("judged", judgement.impact().to_string()),
        Event::Stopped { scope, by, reason } => {
            ("stopped", format!("{}, by {}: {}", q(&scope.to_string()), q(by), q(reason)))
        }
        Event::Lifted { stop, by } => ("lifted", format!("{}, by {}", q(stop), q(by))),
        Event::Voided { ledger, by } => ("voided", format!("by {}; the ledger is now {ledger}", q(by))),
    }
}

/// Who asked, and for what: a whole call, or a grant's actions and targets.
fn request(document: &Stored) -> String {
    let value = canonical::decode(&document.payload).unwrap_or_default();
    let requester = quoted(value["requester"].as_str().unwrap_or_default(), true);
    let what = match value["call"]["action"].as_str() {
        Some(action) => format!("{} {}", word(action), inline(&value["call"]["arguments"])),
        None => format!("a grant of {} on {}", inline(&value["actions"]), inline(&value["targets"])),
    };
    format!("requested by {requester}: {what}")
}
