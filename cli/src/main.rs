//! The `stanchion` command: a thin shell over the libraries.

mod approval;
mod catalog;
mod defuse;
mod failure;
mod guard;
mod input;
mod mcp;
#[cfg(unix)]
mod orphans;
mod redact;
mod reference;
mod settings;
mod size;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Boundaries for services that let a model investigate incidents.
#[derive(Parser)]
#[command(name = "stanchion", version)]
enum Command {
    /// Mask the secrets in logs, configuration, JSON, folders or archives
    Redact(Box<redact::Args>),
    /// Fence untrusted text for a prompt, within a budget
    Guard(guard::Args),
    /// Make a model's Markdown safe to display
    Defuse(defuse::Args),
    /// List the actions, check a call, print schemas or roles
    Catalog(catalog::Args),
    /// Gate one write on one signed approval
    Approval(approval::Args),
    /// Put all four boundaries between an agent and its MCP servers
    Mcp(mcp::Args),
    /// Print a script that completes these commands in a shell
    Completions(reference::CompletionsArgs),
    /// Print a man page
    Man(reference::ManArgs),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Redact(args) => redact::run(*args),
        Command::Guard(args) => guard::run(args),
        Command::Defuse(args) => defuse::run(args),
        Command::Catalog(args) => catalog::run(args),
        Command::Approval(args) => approval::run(args),
        Command::Mcp(args) => mcp::run(args),
        Command::Completions(args) => reference::completions(args, Command::command()),
        Command::Man(args) => reference::man(args, Command::command()),
    };
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
