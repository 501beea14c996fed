//! The `stanchion` command: a thin shell over the libraries.

mod approval;
mod catalog;
mod defuse;
mod failure;
mod guard;
mod input;
mod redact;
mod settings;

use std::process::ExitCode;

use clap::Parser;

/// Boundaries for services that let a model investigate incidents.
#[derive(Parser)]
#[command(name = "stanchion", version)]
enum Command {
    /// Mask the secrets in logs, configuration or JSON
    Redact(redact::Args),
    /// Fence untrusted text for a prompt, within a budget
    Guard(guard::Args),
    /// Make a model's Markdown safe to display
    Defuse(defuse::Args),
    /// List the actions, check a call, print schemas or roles
    Catalog(catalog::Args),
    /// Gate one write on one signed approval
    Approval(approval::Args),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Redact(args) => redact::run(args),
        Command::Guard(args) => guard::run(args),
        Command::Defuse(args) => defuse::run(args),
        Command::Catalog(args) => catalog::run(args),
        Command::Approval(args) => approval::run(args),
    };
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
