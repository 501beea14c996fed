//! Outside Unix there is no watchdog, and only the command itself is ended.

use std::ffi::{OsStr, OsString};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{io, thread};

use super::{Ending, POLL, feed};

pub(crate) struct Running(Child);

impl Running {
    pub(crate) fn start(
        program: &OsStr,
        arguments: &[OsString],
        input: String,
        _: Duration,
    ) -> io::Result<Self> {
        let mut child = Command::new(program).args(arguments).stdin(Stdio::piped()).spawn()?;
        feed(&mut child, input);
        Ok(Self(child))
    }

    pub(crate) fn poll(&mut self) -> Option<Ending> {
        thread::sleep(POLL);
        self.0.try_wait().map_or(Some(Ending::Lost), |status| status.map(Ending::Exited))
    }

    pub(crate) fn ask_to_end(&self) {}

    pub(crate) fn kill(&mut self) {
        _ = self.0.kill();
    }
}
