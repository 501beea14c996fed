//! What all servers share: the settings, the redactor, and the way that a program is started.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use stanchion_redact::Redactor;

use crate::{Settings, environment, settings};

pub(super) type Launcher = Box<dyn Fn(&str, &Path) -> io::Result<Command> + Send + Sync>;

pub(crate) struct Host {
    pub(crate) settings: Settings,
    pub(crate) folder: PathBuf,
    pub(crate) redactor: Redactor,
    pub(super) launcher: Launcher,
    #[cfg(fuzzing)]
    pub(super) script: Option<super::scripted::Script>,
}

impl Host {
    pub(crate) fn command(&self, words: &[String], server: Option<&settings::Server>) -> io::Result<Command> {
        let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = (self.launcher)(program, &self.folder)?;
        command.args(arguments).current_dir(&self.folder);
        for name in environment::withheld(&self.settings, server.map_or(&[], |server| &server.secrets)) {
            command.env_remove(name);
        }
        let set = server.iter().flat_map(|server| &server.env);
        command.envs(set.map(|(name, value)| (name, environment::expand(value))));
        Ok(command)
    }

    /// A note for the operator, which clients keep in their logs.
    pub(crate) fn warn(&self, note: &str) {
        if cfg!(not(fuzzing)) {
            _ = io::stderr().write_all(format!("stanchion: {}\n", self.redactor.redact(note)).as_bytes());
        }
    }
}
