//! `stanchion mcp`: set up the gateway, and run it.

mod changes;
mod init;
#[cfg(unix)]
mod keeper;
mod pin;
mod serve;
mod suggest;

use std::path::{Path, PathBuf};
use std::{io, process};

use stanchion_action_catalog::catalog;
use stanchion_gateway::{Lock, Servers};
use stanchion_redact::{Redactor, RuleSet};

use crate::failure::Failure;
use crate::input;
use crate::settings::{self, Settings};

const MAX_FILE_BYTES: u64 = 64 << 20;

// Not the command's own catalogue, so that a tool can have the name of a built-in action.
catalog! { enum Tools { declared { Tool } } }

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: settings::Flag,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Ask a server for its tools, and add it to the settings with each tool off
    Init(init::Args),
    /// Show how the tools that are on have changed, and write the lock file
    Pin(pin::Args),
    /// Serve one agent on standard input and output
    Serve,
    /// Started by the gateway, to end a server when the gateway ends
    #[cfg(unix)]
    #[command(hide = true)]
    Keep(keeper::Args),
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let path = args.settings.path();
    let read = || {
        Settings::read(path.as_ref().ok_or_else(|| Failure::error("give --config, with a settings file"))?)
    };
    match args.command {
        Command::Init(args) => args.run(path),
        Command::Pin(args) => args.run(&read()?),
        Command::Serve => serve::run(read()?),
        #[cfg(unix)]
        Command::Keep(args) => args.run().map_err(Failure::error),
    }
}

fn lock_path(settings: &Settings) -> PathBuf {
    let path = settings.path();
    match path.extension().is_some_and(|extension| extension == "toml") {
        true => path.with_extension("lock"),
        false => path.with_added_extension("lock"),
    }
}

fn read_lock(path: &Path) -> Result<Lock, Failure> {
    input::read_text(Some(path), MAX_FILE_BYTES)?.parse().map_err(|cause| Failure::in_file(path, cause))
}

fn servers(settings: &Settings, gateway: &stanchion_gateway::Settings) -> Result<Servers, Failure> {
    let mut redactor = Redactor::builder();
    for path in gateway.rule_files().map(|path| settings.folder().join(path)) {
        let rules = RuleSet::from_toml(&input::read_text(Some(&path), MAX_FILE_BYTES)?);
        redactor = redactor.rules(rules.map_err(|cause| Failure::in_file(&path, cause))?);
    }
    let builder = Servers::builder(gateway, settings.folder()).redactor(redactor).launcher(launch);
    builder.build().map_err(|cause| Failure::in_file(settings.path(), cause))
}

fn launch(program: &str, folder: &Path) -> io::Result<process::Command> {
    let found = which::which_in(program, std::env::var_os("PATH"), folder)
        .map_err(|_| io::Error::other("its program was not found, or cannot be run"))?;
    #[cfg(unix)]
    return keeper::command(&found);
    #[cfg(not(unix))]
    Ok(process::Command::new(found))
}

/// `--config FILE`, as it can be pasted into a shell in any folder.
fn config_flag(settings: &Settings) -> Result<String, Failure> {
    let path =
        std::path::absolute(settings.path()).map_err(|cause| Failure::in_file(settings.path(), cause))?;
    Ok(format!("--config {}", shell_word(&path)))
}

fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    match path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        true => path.into_owned(),
        false => format!("'{}'", path.replace('\'', r"'\''")),
    }
}
