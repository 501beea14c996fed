//! `stanchion approval`: gate one step of a runbook on one signed approval.

mod files;
mod inspect;
mod ledger;
mod sign;
mod write;

use std::io::{self, Write};
use std::path::PathBuf;

use stanchion_action_catalog::TargetPattern;
use stanchion_approval::{Error, Gate, Head, Id, Invalid, LedgerError, StopScope};

use self::ledger::Ledger;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Create a ledger, and print its identity
    Init {
        #[command(flatten)]
        ledger: Ledger,
        /// The name that approvers will see, such as production
        #[arg(long, value_name = "NAME")]
        environment: String,
    },
    /// Record a write as pending, and print the envelope to sign
    Propose(write::Propose),
    /// Print what an envelope asks for, as an approver sees it. Signatures are not checked
    Show {
        /// The envelope [default: standard input]
        file: Option<PathBuf>,
    },
    /// Show an envelope, ask, and print it with your signature added
    Sign(sign::Args),
    /// Record an envelope's approvals or its denial in the ledger, without spending it
    Decide(write::Decide),
    /// Spend an approval, and print the call that may now be made, once, within the lease
    Claim(write::Claim),
    /// Record how a claim's write ended
    Record(write::Record),
    /// Settle a claim in flight or unknown, after reading the target's state back
    Reconcile(write::Reconcile),
    /// Withdraw a proposal or a grant for good
    Revoke(write::Revoke),
    /// List what is pending, ready, unresolved or stopped
    Status {
        #[command(flatten)]
        ledger: Ledger,
    },
    /// Print an envelope from the ledger, with the signatures that are recorded there
    Export {
        /// Its id, from `status` or `audit`
        id: Id,
        #[command(flatten)]
        ledger: Ledger,
    },
    /// Verify the whole chain, and print the audit trail and its head
    Audit {
        #[command(flatten)]
        ledger: Ledger,
        /// A head from an earlier audit, which the ledger must still hold
        #[arg(long, value_name = "NUMBER:HASH")]
        head: Option<Head>,
    },
    /// Halt claims on every replica, and print the stop's name
    Stop {
        #[command(flatten)]
        operator: Operator,
        /// Why
        #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
        reason: String,
        /// Halt only this action
        #[arg(long, value_name = "NAME", conflicts_with = "target")]
        action: Option<String>,
        /// Halt only writes to these targets, such as kubernetes/shop/**
        #[arg(long, value_name = "PATTERN")]
        target: Option<TargetPattern>,
    },
    /// Lift a stop
    Lift {
        /// Its name, from `status`
        stop: String,
        #[command(flatten)]
        operator: Operator,
    },
    /// Void every proposal and grant made so far. Run this after a restore from backup
    Void(Operator),
}

#[derive(clap::Args)]
struct Operator {
    #[command(flatten)]
    ledger: Ledger,
    /// Your name, for the ledger
    #[arg(long, value_name = "NAME")]
    by: String,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    match args.command {
        Command::Init { ledger, environment } => print(ledger.init(&environment)?.status()?.ledger()),
        Command::Propose(args) => args.run(),
        Command::Show { file } => print(files::envelope(file.as_deref())?.render().trim_end()),
        Command::Sign(args) => args.run(),
        Command::Decide(args) => args.run(),
        Command::Claim(args) => args.run(),
        Command::Record(args) => args.run(),
        Command::Reconcile(args) => args.run(),
        Command::Revoke(args) => args.run(),
        Command::Status { ledger } => inspect::status(&ledger.open(Gate::builder())?),
        Command::Export { id, ledger } => print(ledger.open(Gate::builder())?.case(id)?.envelope()),
        Command::Audit { ledger, head } => inspect::audit(&ledger.open(Gate::builder())?, head),
        Command::Stop { operator: Operator { ledger, by }, reason, action, target } => {
            let scope = action.map(StopScope::Action).or(target.map(StopScope::Targets));
            let gate = ledger.open(Gate::builder())?;
            print(gate.stop(&scope.unwrap_or(StopScope::Everything), &by, &reason)?.name())
        }
        Command::Lift { stop, operator: Operator { ledger, by } } => {
            Ok(ledger.open(Gate::builder())?.lift(&stop, &by)?)
        }
        Command::Void(Operator { ledger, by }) => print(ledger.open(Gate::builder())?.void_approvals(&by)?),
    }
}

fn print(line: impl std::fmt::Display) -> Result<(), Failure> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(_) => Self::refused(format!("refused: {error}")),
            Error::Invalid(Invalid::HoldsSecret(_) | Invalid::TooLarge { .. } | Invalid::NotAWrite)
            | Error::Ledger(LedgerError::Broken { .. } | LedgerError::Rewound { .. }) => Self::refused(error),
            _ => Self::error(error),
        }
    }
}
