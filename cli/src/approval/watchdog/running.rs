//! `run`'s end of the socket.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use stanchion_action_catalog::Timestamp;

use super::{Ending, News, POLL};

pub(crate) struct Running {
    socket: UnixStream,
    news: Receiver<News>,
    /// It leads a process group.
    command: Option<Pid>,
}

impl Running {
    /// `input` is one line. The watchdog kills the command after `limit`, whatever becomes of this process.
    pub(crate) fn start(
        program: &OsStr,
        arguments: &[OsString],
        input: String,
        limit: Duration,
    ) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let mut ours = socket.try_clone()?;
        let deadline = Timestamp::from(SystemTime::now()).saturating_add(limit);
        // In a group of its own, it gets neither the terminal's signals nor the command's.
        let mut watchdog = Command::new(std::env::current_exe()?)
            .args(["approval", "watchdog", &deadline.to_string(), "--"])
            .arg(program)
            .args(arguments)
            .stdin(OwnedFd::from(theirs))
            .process_group(0)
            .spawn()?;
        let (sender, news) = mpsc::channel();
        thread::spawn(move || {
            _ = ours.write_all(input.as_bytes());
            for line in BufReader::new(ours).lines().map_while(Result::ok) {
                _ = serde_json::from_str(&line).map(|news| sender.send(news));
            }
            drop(sender);
            watchdog.wait()
        });
        Ok(Self { socket, news, command: None })
    }

    /// Waits a moment for the end. By then, nothing that the command started is left.
    pub(crate) fn poll(&mut self) -> Option<Ending> {
        loop {
            return match self.news.recv_timeout(POLL) {
                Ok(News::Started { pid }) => {
                    self.command = Pid::from_raw(pid);
                    continue;
                }
                Ok(News::NotStarted { cause }) => Some(Ending::NotStarted(cause)),
                Ok(News::Exited { wait_status }) => Some(Ending::Exited(ExitStatus::from_raw(wait_status))),
                Ok(News::Killed) => Some(Ending::OutOfTime),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => {
                    self.kill();
                    Some(Ending::Lost)
                }
            };
        }
    }

    pub(crate) fn ask_to_end(&self) {
        _ = self.command.map(|pid| kill_process(pid, Signal::TERM));
    }

    /// Tells the watchdog to kill everything, and kills the command's group in case the watchdog cannot.
    pub(crate) fn kill(&mut self) {
        _ = self.socket.shutdown(Shutdown::Write);
        _ = self.command.take().map(|pid| kill_process_group(pid, Signal::KILL));
    }
}
