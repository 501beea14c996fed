//! `stanchion approval`: gate one step of a runbook on one signed approval.

mod child;
mod claim;
mod files;
mod inspect;
mod key;
mod ledger;
mod observe;
mod outcome;
mod propose;
mod rules;
mod sign;
mod stop;
mod watchdog;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use stanchion_approval::{Error, Head, Id, Invalid, LedgerError, Refusal};

pub(crate) use self::ledger::Ledger;
pub(crate) use self::rules::Signers;
use crate::catalog::{self, Calls};
use crate::failure::{Failure, printable};
use crate::settings;

/// Only `Calls` can be proposed and claimed here. Everything else works on any catalogue's proposals.
type Gate = stanchion_approval::Gate<Calls>;
type Builder = stanchion_approval::GateBuilder<Calls>;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: settings::Flag,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Create a ledger, and print its identity
    Init {
        /// The name that approvers will see, such as production
        #[arg(long, value_name = "NAME")]
        environment: String,
        /// The fewest people who must approve. No later flag or setting lowers it [default: 1]
        #[arg(long, value_name = "N")]
        quorum: Option<usize>,
        #[command(flatten)]
        ledger: Ledger,
    },
    /// Record a write as pending, and print its envelope
    Propose(propose::Propose),
    /// Show a proposal, ask, and store your signature in the ledger
    Approve(sign::Approve),
    /// Refuse a proposal for good, with a reason
    Deny(sign::Deny),
    /// Spend an approval on one run of a command, and record how it ended
    Run(claim::Run),
    /// List what is pending, ready, unresolved or stopped
    Status {
        /// Only this one, whether it is open or not
        id: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        ledger: Ledger,
    },
    /// Print what is asked for, as an approver sees it. Signatures are not checked
    Show {
        /// An id, or an envelope [default: standard input]
        #[arg(value_name = "ID_OR_FILE")]
        file: Option<PathBuf>,
        #[command(flatten)]
        ledger: Ledger,
    },
    /// Withdraw a proposal or a grant for good
    Revoke(propose::Revoke),
    /// Settle a claim in flight or unknown, after reading the target's state back
    Reconcile(outcome::Reconcile),
    /// Judge an applied write by its plan's watch
    Observe(observe::Observe),
    /// Halt claims on every replica, and print the stop's name
    Stop(stop::Args),
    /// Lift a stop
    Lift {
        /// Its name, from `status`
        stop: String,
        #[command(flatten)]
        operator: Operator,
    },
    /// Print an envelope from the ledger, with the signatures that are recorded there
    Export {
        /// Its id, from `status` or `audit`
        id: String,
        #[command(flatten)]
        ledger: Ledger,
    },
    /// Show an envelope, ask, and print it with your signature added
    Sign(sign::Sign),
    /// Record an envelope's approvals or its denial in the ledger, without spending it
    Decide(sign::Decide),
    /// Spend an approval, and print the call that may now be made, once, before its lease ends
    Claim(claim::Claim),
    /// Record how a claim's write ended
    Record(outcome::Record),
    /// Verify the whole chain, and print the audit trail and its head
    Audit {
        /// A head from an earlier audit, which the ledger must still hold
        #[arg(long, value_name = "NUMBER:HASH")]
        head: Option<Head>,
        #[command(flatten)]
        ledger: Ledger,
    },
    /// Record what has expired, and print how many that was
    Sweep(Ledger),
    /// Copy the ledger into a new SQLite file while it is in use, verify the copy, and print its head
    Backup {
        /// The new file
        file: PathBuf,
        #[command(flatten)]
        ledger: Ledger,
    },
    /// Void every proposal and grant made so far. Run this after a restore from backup
    Void(Operator),
    /// Started by `run`, to end its command in time
    #[cfg(unix)]
    #[command(hide = true)]
    Watchdog(watchdog::Args),
}

#[derive(clap::Args)]
struct Operator {
    /// Your name, for the ledger
    #[arg(long, value_name = "NAME")]
    by: String,
    #[command(flatten)]
    ledger: Ledger,
}

#[derive(clap::Args)]
struct Why {
    /// Why it is denied, revoked or stopped, for others to read. It is redacted
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    reason: String,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    // A settings file that has just been broken must not cost a running command its watchdog.
    let settings = &match args.command {
        #[cfg(unix)]
        Command::Watchdog(_) => settings::Settings::default(),
        _ => args.settings.load()?,
    };
    match &args.command {
        // A stop checks its action's name, and the gateway's writes can be stopped by name too.
        Command::Stop(_) => {
            catalog::declare_with_writes(settings, settings.gateway().unwrap_or_default().writes())?
        }
        _ => catalog::declare(settings)?,
    }
    match args.command {
        Command::Init { environment, quorum, ledger } => {
            let quorum = quorum.or(settings.approval.quorum).unwrap_or(1);
            print(ledger.init(settings, &environment, quorum)?.status()?.ledger())
        }
        Command::Propose(args) => args.run(settings),
        Command::Approve(args) => args.run(settings),
        Command::Deny(args) => args.run(settings),
        Command::Run(args) => args.run(settings),
        Command::Status { id, json, ledger } => inspect::status(&ledger.open(settings)?, id.as_deref(), json),
        Command::Show { file, ledger } => {
            let file = file.as_deref();
            let is_a_file = file.is_some_and(Path::exists);
            let envelope = match files::as_id(file).is_some() && (ledger.is_named(settings) || !is_a_file) {
                true => files::envelope_or_id(file, &ledger.open(settings)?)?,
                false => files::envelope(file)?,
            };
            print(envelope.render().trim_end())
        }
        Command::Revoke(args) => args.run(settings),
        Command::Reconcile(args) => args.run(settings),
        Command::Observe(args) => args.run(settings),
        Command::Stop(args) => args.run(settings),
        Command::Lift { stop, operator: Operator { by, ledger } } => {
            Ok(ledger.open(settings)?.lift(&stop, &by)?)
        }
        Command::Export { id, ledger } => print(files::stored(&id, &ledger.open(settings)?)?),
        Command::Sign(args) => args.run(),
        Command::Decide(args) => args.run(settings),
        Command::Claim(args) => args.run(settings),
        Command::Record(args) => args.run(settings),
        Command::Audit { head, ledger } => inspect::audit(&ledger.open(settings)?, head),
        Command::Sweep(ledger) => print(ledger.open(settings)?.sweep()?),
        Command::Backup { file, ledger } => print(ledger.backup(settings, &file)?.audit(None)?),
        Command::Void(Operator { by, ledger }) => print(ledger.open(settings)?.void_approvals(&by)?),
        #[cfg(unix)]
        Command::Watchdog(args) => args.run().map_err(Failure::error),
    }
}

fn print(line: impl Display) -> Result<(), Failure> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// A note for a person. Losing it changes no result.
pub(crate) fn say(note: impl Display) {
    _ = writeln!(io::stderr(), "stanchion: {}", printable(&note.to_string()));
}

fn say_where_it_stands(gate: &Gate, id: Id) {
    gate.case(id).iter().for_each(|case| say(case.summary()));
}

fn missing(name: &str) -> Failure {
    Failure::error(format!(
        "give --{name}, or --config with a settings file that has `{name}` under [approval]"
    ))
}

/// Adds the reason that was given for a denial or a revocation.
fn explained(gate: &Gate, id: Id) -> impl FnOnce(Error) -> Failure {
    move |error| {
        let has_one = matches!(error.refusal(), Some(Refusal::Denied { .. } | Refusal::Revoked { .. }));
        let case = has_one.then(|| gate.case(id).ok()).flatten();
        match case.as_ref().and_then(|case| case.reason()) {
            Some(reason) => Failure::refused(format!("refused: {error}: {reason:?}")),
            None => error.into(),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(_) => Self::refused(format!("refused: {error}")),
            Error::Invalid(
                Invalid::HoldsSecret(_)
                | Invalid::SecretInArgument { .. }
                | Invalid::TooLarge { .. }
                | Invalid::NotAWrite,
            )
            | Error::Ledger(LedgerError::Broken { .. } | LedgerError::Rewound { .. }) => Self::refused(error),
            _ => Self::error(error),
        }
    }
}
