//! `pin`: a person reads what the model will read, and only then is it written down.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, process};

use stanchion_gateway::{Lock, Toolbox};

use super::{Tools, changes, lock_path, read_lock, servers};
use crate::approval::say;
use crate::failure::Failure;
use crate::settings::Settings;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Do not ask
    #[arg(long)]
    yes: bool,
    /// Write nothing, and exit with 1 if anything has changed
    #[arg(long, conflicts_with = "yes")]
    check: bool,
}

impl Args {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let (gateway, path) = (settings.gateway()?, lock_path(settings));
        let old = path.exists().then(|| read_lock(&path)).transpose()?;
        let in_settings = |cause| Failure::in_file(settings.path(), cause);
        let new = servers(settings, &gateway)?.lock().map_err(in_settings)?;
        Toolbox::<Tools>::declare(&gateway, &new).map_err(in_settings)?;
        if old.as_ref() == Some(&new) {
            say("nothing has changed");
            return Ok(());
        }
        // Even a closed pipe is an error here: nothing is pinned that was not shown.
        let text = changes::describe(&old.unwrap_or_else(Lock::default), &new);
        io::stdout().write_all(text.as_bytes()).map_err(Failure::error)?;
        if self.check {
            return Err(Failure::refused("the lock file is not up to date"));
        }
        let count = new.tools().count();
        if !self.yes && count > 0 && !is_confirmed().map_err(Failure::error)? {
            return Err(Failure::refused("not pinned"));
        }
        replace(&path, &new.to_string()).map_err(|cause| Failure::in_file(&path, cause))?;
        say(match count {
            0 => format!("no tool is on; turn some on in {}, and pin again", settings.path().display()),
            _ => format!("pinned {count} in {}; a gateway that is running needs a restart", path.display()),
        });
        Ok(())
    }
}

fn is_confirmed() -> io::Result<bool> {
    write!(io::stderr(), "Pin these? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// A gateway that starts meanwhile reads the old file or the new one, and never half of either.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let draft = path.with_added_extension(process::id().to_string());
    fs::write(&draft, text)
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))
}
