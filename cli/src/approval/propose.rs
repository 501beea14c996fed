//! `propose`, and `revoke`, which takes a proposal back.

use std::path::PathBuf;
use std::time::Duration;

use stanchion_action_catalog::{ActionInfo, Catalog, Confidence, Effect, Grade, parse_duration};
use stanchion_approval::{Draft, Error, Invalid, Plan};

use super::rules::Limits;
use super::{Gate, Ledger, Why, files, print};
use crate::catalog::read_call;
use crate::failure::Failure;
use crate::settings::Settings;

const DEFAULT_TTL: Duration = Duration::from_mins(15);

#[derive(clap::Args)]
pub(super) struct Propose {
    /// The call as JSON, or a file that holds it [default: standard input]
    call: Option<PathBuf>,
    /// Who asks, by their name in the approvers' file. Their own approval will not count
    #[arg(long, value_name = "NAME")]
    requester: String,
    /// The state that the write will be conditional on, in the target's own terms. An unconditional
    /// action needs none
    #[arg(long, value_name = "STATE")]
    expect: Option<String>,
    /// How long until it expires [default: 15m]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    ttl: Option<Duration>,
    /// Confidence, evidence, risks and what to observe, as TOML or JSON
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// The stated confidence, from 0 to 1, in place of the plan's
    #[arg(long)]
    confidence: Option<Confidence>,
    /// Proposing the same call again with this key prints the first proposal
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
    /// Print only the id, and not the envelope
    #[arg(long)]
    print_id: bool,
    #[command(flatten)]
    ledger: Ledger,
    #[command(flatten)]
    limits: Limits,
}

impl Propose {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let plan = self.plan.as_deref().map(|path| files::toml_or_json(Some(path))).transpose()?;
        let plan =
            self.confidence.map(Confidence::get).into_iter().fold(plan.unwrap_or_default(), Plan::confidence);
        let ttl = self.ttl.or(settings.approval.ttl).unwrap_or(DEFAULT_TTL);
        let call = read_call(self.call.as_deref())?;
        // Before `--expect` is asked for, since no state would make a read acceptable.
        if call.effect() == Effect::Read {
            return Err(Error::from(Invalid::NotAWrite).into());
        }
        let needs_none = ActionInfo::of(&call).is_ok_and(|info| info.grade() == Some(Grade::Unconditional));
        let expect = self.expect.or(needs_none.then(String::new));
        let expect =
            expect.ok_or_else(|| Failure::error("give --expect, with the state that the target is in"))?;
        let draft = Draft::new(call, self.requester, expect, ttl).plan(plan);
        let draft = self.idempotency_key.into_iter().fold(draft, Draft::idempotency_key);

        let builder = Gate::builder()
            .quorum(settings.approval.quorum.unwrap_or(1))
            .check_policy_when_proposing()
            .name_secret_arguments();
        let gate = self.ledger.open_with(settings, self.limits.apply(settings, builder)?)?;
        let envelope = gate.propose(&draft)?;
        super::say_where_it_stands(&gate, envelope.id());
        if self.print_id { print(envelope.id()) } else { print(envelope) }
    }
}

#[derive(clap::Args)]
pub(super) struct Revoke {
    /// Its id, or its envelope, signed or not [default: standard input]
    #[arg(value_name = "ID_OR_FILE")]
    file: Option<PathBuf>,
    /// Your name, for the ledger
    #[arg(long, value_name = "NAME", default_value = "an operator")]
    by: String,
    #[command(flatten)]
    why: Why,
    #[command(flatten)]
    ledger: Ledger,
}

impl Revoke {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let gate = self.ledger.open(settings)?;
        let id = files::envelope_or_id(self.file.as_deref(), &gate)?.id();
        Ok(gate.revoke(id, &self.by, &self.why.reason)?)
    }
}
