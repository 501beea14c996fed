//! The steps of one write: propose, decide, claim, record, reconcile, or revoke.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::json;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Confidence, Timestamp, parse_duration};
use stanchion_approval::{Digest, Draft, Facts, Gate, GateBuilder, Id, Outcome, ReadBack, Recorded, Report};

use super::{Ledger, Operator, files, print};
use crate::catalog::{read_call, read_policy};
use crate::failure::Failure;

#[derive(clap::Args)]
pub(super) struct Propose {
    /// The call as JSON, or a file that holds it [default: standard input]
    call: Option<PathBuf>,
    #[command(flatten)]
    ledger: Ledger,
    /// Who asks, by their name in the approvers' file. Their own approval will not count
    #[arg(long, value_name = "NAME")]
    requester: String,
    /// The state that the write will be conditional on, in the target's own terms
    #[arg(long, value_name = "STATE")]
    expect: String,
    /// How long until it expires, such as 10m
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    ttl: Duration,
    /// Confidence, evidence, risks and what to observe, as TOML or JSON
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// The stated confidence, from 0 to 1, in place of the plan's
    #[arg(long)]
    confidence: Option<Confidence>,
    /// Proposing the same call again with this key prints the first proposal
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
}

impl Propose {
    pub(super) fn run(self) -> Result<(), Failure> {
        let mut plan = self.plan.as_deref().map(files::plan).transpose()?.unwrap_or_default();
        if let Some(confidence) = self.confidence {
            plan = plan.confidence(confidence.get());
        }
        let mut draft = Draft::new(read_call(self.call.as_deref())?, self.requester, self.expect, self.ttl);
        if let Some(key) = self.idempotency_key {
            draft = draft.idempotency_key(key);
        }
        print(self.ledger.open(Gate::builder())?.propose(&draft.plan(plan))?)
    }
}

#[derive(clap::Args)]
pub(super) struct Decide {
    /// The signed envelope [default: standard input]
    file: Option<PathBuf>,
    /// Who may approve, as an OpenSSH allowed_signers file
    #[arg(long, value_name = "ALLOWED_SIGNERS")]
    approvers: PathBuf,
    #[command(flatten)]
    ledger: Ledger,
    /// How many different people must approve
    #[arg(long, value_name = "N", default_value_t = 1)]
    quorum: usize,
    /// Count this person's approval of their own request
    #[arg(long, value_name = "NAME")]
    dangerous_allow_self_approval: Vec<String>,
}

impl Decide {
    pub(super) fn run(self) -> Result<(), Failure> {
        let envelope = files::envelope(self.file.as_deref())?;
        print(self.ledger.open(self.builder()?)?.decide(&envelope)?)
    }

    fn builder(&self) -> Result<GateBuilder<Builtin>, Failure> {
        let builder = Gate::builder().approvers(files::approvers(&self.approvers)?).quorum(self.quorum);
        Ok(self
            .dangerous_allow_self_approval
            .iter()
            .fold(builder, GateBuilder::dangerous_allow_self_approval))
    }
}

#[derive(clap::Args)]
pub(super) struct Claim {
    #[command(flatten)]
    approval: Decide,
    /// How long the write may take from now. End it by then, as with timeout(1)
    #[arg(long, value_name = "DURATION", default_value = "1m", value_parser = parse_duration)]
    lease: Duration,
    /// A policy, as TOML or JSON [default: R4 on the approved target]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// When telemetry was last captured, in RFC 3339, if the proposal asks for it to be fresh
    #[arg(long, value_name = "TIME")]
    telemetry_at: Option<Timestamp>,
    /// The target's state now. If it is not the expected one, nothing is spent
    #[arg(long)]
    state: Option<String>,
    /// Refuse any proposal but the one with this digest
    #[arg(long)]
    digest: Option<Digest>,
}

impl Claim {
    pub(super) fn run(self) -> Result<(), Failure> {
        let envelope = files::envelope(self.approval.file.as_deref())?;
        let builder = self.approval.builder()?.lease(self.lease);
        let gate = self.approval.ledger.open(match &self.policy {
            Some(path) => builder.policy(read_policy(path)?),
            None => builder.dangerous_without_policy(),
        })?;
        let facts =
            self.telemetry_at.map(SystemTime::from).into_iter().fold(Facts::new(), Facts::telemetry_at);
        let facts = self.state.into_iter().fold(facts, Facts::state);
        let facts = self.digest.into_iter().fold(facts, Facts::digest);

        // Waiting for a busy ledger may have taken the claim past its expiry or its lease.
        let attempt = match gate.claim(&envelope, &facts)?.begin(Duration::ZERO) {
            Ok(attempt) => attempt,
            Err(too_late) => {
                gate.record(&too_late)?;
                return Err(Failure::refused(too_late.detail()));
            }
        };
        let permit = attempt.permit();
        let claim = permit.claim();
        let line = json!({"claim": claim, "call": permit.action(), "expect": permit.expected_state()});
        // Even a closed pipe is an error here: the approval is spent, and nobody has heard so.
        writeln!(io::stdout(), "{line}").map_err(|cause| {
            Failure::error(format!("claim {claim} is in flight but was not printed: {cause}"))
        })
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Reported {
    Applied,
    NotApplied,
    Unknown,
}

#[derive(clap::Args)]
pub(super) struct Record {
    /// The id that `claim` printed
    claim: Id,
    #[command(flatten)]
    ledger: Ledger,
    /// A timeout or a lost connection is unknown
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
}

impl Record {
    pub(super) fn run(self) -> Result<(), Failure> {
        let outcome = match self.outcome {
            Reported::Applied => Outcome::Applied,
            Reported::NotApplied => Outcome::NotApplied,
            Reported::Unknown => Outcome::Unknown,
        };
        let report = Report::dangerous_without_permit(self.claim, outcome, self.detail);
        match self.ledger.open(Gate::builder())?.record(&report)? {
            Recorded::Late(stands) if stands != outcome => {
                let hint = if stands == Outcome::Unknown { " until it is reconciled" } else { "" };
                Err(Failure::refused(format!(
                    "the report was appended, but the outcome stays {stands}{hint}"
                )))
            }
            Recorded::Accepted | Recorded::Late(_) => print(json!({"claim": self.claim, "outcome": outcome})),
        }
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
    claim: Id,
    #[command(flatten)]
    operator: Operator,
    /// What the target's state shows. not-applied is refused until the lease has ended
    #[arg(long)]
    outcome: Found,
    /// What you saw
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    detail: String,
}

impl Reconcile {
    pub(super) fn run(self) -> Result<(), Failure> {
        let found = match self.outcome {
            Found::Applied => ReadBack::applied(self.detail),
            Found::NotApplied => ReadBack::not_applied(self.detail),
        };
        self.operator.ledger.open(Gate::builder())?.reconcile(self.claim, &found, &self.operator.by)?;
        print(json!({"claim": self.claim, "outcome": found.outcome()}))
    }
}

#[derive(clap::Args)]
pub(super) struct Revoke {
    /// The envelope, signed or not [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    ledger: Ledger,
    /// Your name, for the ledger
    #[arg(long, value_name = "NAME", default_value = "an operator")]
    by: String,
    /// Why
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    reason: String,
}

impl Revoke {
    pub(super) fn run(self) -> Result<(), Failure> {
        let id = files::envelope(self.file.as_deref())?.id();
        Ok(self.ledger.open(Gate::builder())?.revoke(id, &self.by, &self.reason)?)
    }
}
