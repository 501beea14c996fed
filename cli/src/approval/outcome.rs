//! `record` and `reconcile`: how a write ended.

use std::time::{Duration, SystemTime};

use serde_json::json;
use stanchion_action_catalog::Timestamp;
use stanchion_approval::{Outcome, ReadBack, Recorded, Report};

use super::{Ledger, Operator, print, say};
use crate::failure::Failure;
use crate::settings::Settings;

/// How far ahead a time from another machine may be.
const CLOCK_SKEW: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, clap::ValueEnum)]
enum Reported {
    Applied,
    NotApplied,
    Unknown,
}

#[derive(clap::Args)]
pub(super) struct Record {
    /// The id that `claim` printed
    claim: String,
    /// A timeout or a lost connection is unknown. not-applied frees the target only when the lease has ended
    #[arg(long)]
    outcome: Reported,
    /// What the target said
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    detail: String,
    #[command(flatten)]
    ledger: Ledger,
}

impl Record {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let outcome = match self.outcome {
            Reported::Applied => Outcome::Applied,
            Reported::NotApplied => Outcome::NotApplied,
            Reported::Unknown => Outcome::Unknown,
        };
        let gate = self.ledger.open(settings)?;
        let id = gate.resolve(&self.claim)?;
        if let Recorded::Late(stands) = gate.record(&Report::without_permit(id, outcome, self.detail))?
            && stands != outcome
        {
            let hint = match (stands, outcome) {
                (Outcome::Unknown, _) => " until it is reconciled",
                (_, Outcome::NotApplied) => "",
                _ => "; `status` shows whether that has stopped its target",
            };
            return Err(Failure::refused(format!(
                "the report was appended, but the outcome stays {stands}{hint}"
            )));
        }
        if let Some(held) = gate.case(id)?.claim().filter(|claim| claim.is_in_flight()) {
            let until = humantime::format_rfc3339_seconds(held.lease_ends());
            say(format!("the write could still be under way, so its target stays blocked until {until}"));
        }
        print(json!({"claim": id, "outcome": outcome}))
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Found {
    Applied,
    NotApplied,
}

#[derive(clap::Args)]
pub(super) struct Reconcile {
    /// The claim's id, from `status`
    claim: String,
    /// What the target's state shows. not-applied must have been read after the lease ended
    #[arg(long)]
    outcome: Found,
    /// When you read it, in RFC 3339 [default: now]
    #[arg(long, value_name = "TIME")]
    read_at: Option<Timestamp>,
    /// What you saw
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    detail: String,
    #[command(flatten)]
    operator: Operator,
}

impl Reconcile {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let found = match self.outcome {
            Found::Applied => ReadBack::applied(self.detail),
            Found::NotApplied => ReadBack::not_applied(self.detail),
        };
        // Local time with a `Z` after it could make a read from inside the lease pass for one after it.
        let found = match self.read_at.map(|at| SystemTime::from(at).elapsed()) {
            Some(Err(ahead)) if ahead.duration() > CLOCK_SKEW => {
                return Err(Failure::error("--read-at is in the future; give the time in UTC"));
            }
            age => found.aged(age.and_then(Result::ok).unwrap_or_default()),
        };
        let gate = self.operator.ledger.open(settings)?;
        let id = gate.resolve(&self.claim)?;
        gate.reconcile(id, &found, &self.operator.by)?;
        print(json!({"claim": id, "outcome": found.outcome()}))
    }
}
