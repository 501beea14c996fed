//! Spending an approval: `claim` hands the write to whoever called it, and `run` sees it through.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use stanchion_action_catalog::{Timestamp, parse_duration};
use stanchion_approval::{Attempt, Digest, Envelope, Facts, Outcome, Recorded, Report};

use super::rules::{Limits, Signers};
use super::watchdog::Ending;
use super::{Calls, Gate, Ledger, child, explained, files, say};
use crate::failure::Failure;
use crate::settings::Settings;

const DEFAULT_LEASE: Duration = Duration::from_mins(1);

#[derive(clap::Args)]
struct Terms {
    /// How long the write may take [default: 1m]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    lease: Option<Duration>,
    /// When telemetry was last captured, in RFC 3339, if the proposal asks for it to be fresh
    #[arg(long, value_name = "TIME")]
    telemetry_at: Option<Timestamp>,
    /// The target's state now. If it is not the expected one, nothing is spent
    #[arg(long)]
    state: Option<String>,
    /// Refuse any proposal but the one with this digest
    #[arg(long)]
    digest: Option<Digest>,
    #[command(flatten)]
    ledger: Ledger,
    #[command(flatten)]
    signers: Signers,
    #[command(flatten)]
    limits: Limits,
}

impl Terms {
    fn claim(
        self,
        settings: &Settings,
        envelope: impl FnOnce(&Gate) -> Result<Envelope, Failure>,
    ) -> Result<(Gate, Attempt<Calls>), Failure> {
        let lease = self.lease.or(settings.approval.lease).unwrap_or(DEFAULT_LEASE);
        let builder = self.limits.apply(settings, self.signers.builder(settings)?.lease(lease))?;
        let gate = self.ledger.open_with(settings, builder)?;
        let envelope = envelope(&gate)?;
        let facts =
            self.telemetry_at.map(SystemTime::from).into_iter().fold(Facts::new(), Facts::telemetry_at);
        let facts = self.state.into_iter().fold(facts, Facts::state);
        let facts = self.digest.into_iter().fold(facts, Facts::digest);

        let permit = gate.claim(&envelope, &facts).map_err(explained(&gate, envelope.id()))?;
        // Waiting for a lock costs no lease, but a disk or a server that stalls does. A short lease is given up,
        // except that the time which any durable write takes is always forgiven.
        match permit.begin((lease / 2).min(lease.saturating_sub(Duration::from_secs(1)))) {
            Ok(attempt) => Ok((gate, attempt)),
            Err(too_late) => {
                gate.record(&too_late)?;
                Err(Failure::refused(too_late.detail()))
            }
        }
    }
}

/// What the writer needs to know.
fn order(attempt: &Attempt<Calls>) -> Value {
    let permit = attempt.permit();
    json!({
        "claim": permit.claim(),
        "call": permit.action(),
        "expect": permit.expected_state(),
        "lease_ends": humantime::format_rfc3339_millis(permit.lease_ends()).to_string(),
        "seconds_left": permit.remaining().as_millis() as f64 / 1000.0,
    })
}

#[derive(clap::Args)]
pub(super) struct Claim {
    /// A proposal's id, or its signed envelope [default: standard input]
    #[arg(value_name = "ID_OR_FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    terms: Terms,
}

impl Claim {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let (_, attempt) =
            self.terms.claim(settings, |gate| files::envelope_or_id(self.file.as_deref(), gate))?;
        // Even a closed pipe is an error here: the approval is spent, and nobody has heard so.
        writeln!(io::stdout(), "{}", order(&attempt)).map_err(|cause| {
            Failure::error(format!(
                "claim {} is in flight but was not printed: {cause}",
                attempt.permit().claim()
            ))
        })
    }
}

#[derive(clap::Args)]
pub(super) struct Run {
    /// The proposal's id, or its beginning
    id: String,
    #[command(flatten)]
    terms: Terms,
    /// The program that makes the write, and its arguments. It reads the call as JSON on standard input
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Run {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let (name, arguments) = self.command.split_first().ok_or_else(|| Failure::error("name a command"))?;
        // A typing mistake must not cost the approval.
        which::which(name).map_err(|_| {
            Failure::in_file(Path::new(name), "no such program, or it is not executable; nothing was spent")
        })?;
        let (gate, attempt) = self.terms.claim(settings, |gate| files::stored(&self.id, gate))?;
        let (id, is_watched) = (attempt.permit().claim(), attempt.permit().proposal().watch().is_some());

        let input = format!("{}\n", order(&attempt));
        let report = match child::run(name, arguments, input, || attempt.permit().remaining()) {
            Ending::NotStarted(cause) => attempt.not_applied(format!("the command did not start: {cause}")),
            Ending::Exited(status) if status.success() => {
                Report::without_permit(id, Outcome::Applied, "the command succeeded")
            }
            Ending::Exited(status) => attempt.unknown(format!("the command ended with {status}")),
            Ending::OutOfTime => attempt.unknown("the command was ended, as its lease was running out"),
            Ending::Lost => attempt.unknown("the process that watched the command was lost"),
        };
        let said = format!("claim {id} is {}: {}", report.outcome(), report.detail());
        let recorded = gate.record(&report).map_err(|cause| {
            Failure::error(format!(
                "{said}; that is not recorded, so use `stanchion approval record`: {cause}"
            ))
        })?;
        match (report.outcome(), recorded) {
            (outcome, Recorded::Late(stands)) if stands != outcome => Err(Failure::refused(format!(
                "{said}; but someone has recorded it as {stands}, so see `status`"
            ))),
            (Outcome::Applied, _) => {
                say(if is_watched {
                    format!("{said}; judge it with `stanchion approval observe`")
                } else {
                    said
                });
                Ok(())
            }
            (Outcome::NotApplied, _) => Err(Failure::error(said)),
            (Outcome::Unknown, _) => Err(Failure::refused(format!(
                "{said}; its target is blocked until you read it back and use `stanchion approval reconcile`"
            ))),
        }
    }
}
