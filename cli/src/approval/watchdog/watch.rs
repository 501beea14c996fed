//! The watchdog itself. Its standard input is the socket.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{Pid, WaitOptions, wait};
use stanchion_action_catalog::Timestamp;

use super::{News, POLL, feed};
use crate::orphans;

#[derive(clap::Args)]
pub(crate) struct Args {
    deadline: Timestamp,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> io::Result<()> {
        let (began, deadline) = (Instant::now(), SystemTime::from(self.deadline));
        let limit = deadline.duration_since(SystemTime::now()).unwrap_or_default();
        let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        socket.local_addr().map_err(|_| io::Error::other("only `run` starts a watchdog"))?;
        // If `run` has gone, the command must still be ended.
        let mut tell = |news: News| _ = serde_json::to_string(&news).map(|line| writeln!(socket, "{line}"));

        let command = match self.start(limit) {
            Ok(command) => command,
            Err(cause) => {
                tell(News::NotStarted { cause: cause.to_string() });
                return Ok(());
            }
        };
        tell(News::Started { pid: command.as_raw_nonzero().get() });
        let closing = thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
        let ending = loop {
            // The wall clock can be set back, and the other stands still while the machine is suspended.
            let is_over = closing.is_finished() || began.elapsed() >= limit || SystemTime::now() >= deadline;
            match wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == command => {
                    break News::Exited { wait_status: status.as_raw() };
                }
                _ if is_over => break News::Killed,
                Ok(Some(_orphan)) => {}
                Ok(None) | Err(_) => thread::sleep(POLL),
            }
        };
        orphans::kill_everything(command);
        tell(ending);
        Ok(())
    }

    fn start(&self, limit: Duration) -> io::Result<Pid> {
        let mut input = String::new();
        io::stdin().read_line(&mut input)?;
        let is_wanted = input.ends_with('\n') && !limit.is_zero();
        let command = self.command.split_first().filter(|_| is_wanted);
        let (program, arguments) = command.ok_or_else(|| io::Error::other("its time was up"))?;
        orphans::adopt();
        let mut child =
            Command::new(program).args(arguments).stdin(Stdio::piped()).process_group(0).spawn()?;
        feed(&mut child, input);
        Ok(Pid::from_child(&child))
    }
}
