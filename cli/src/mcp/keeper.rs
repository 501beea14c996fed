//! The process that stands between the gateway and each of its children: this same program, started again.
//!
//! The child inherits the keeper's input and output, so no message passes through it. The keeper only watches for that
//! input to be hung up, which happens when the gateway ends the child, exits or is killed.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Command};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, wait};

use crate::orphans;

/// A child has this long to see that its input has ended, and as long again after it has been asked to end.
const GRACE: Duration = Duration::from_millis(500);
const LOOK_EVERY: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
/// Linux reports a hang-up unasked, and an end of input only if asked. Other systems report it only with input.
const WATCHED: PollFlags = if cfg!(target_os = "linux") { PollFlags::empty() } else { PollFlags::HUP };

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// In a group of its own, the keeper survives a signal to the gateway's whole group.
pub(super) fn command(program: &Path) -> io::Result<Command> {
    // The link still works after an upgrade has replaced the file.
    let own = Path::new("/proc/self/exe");
    let mut keeper = Command::new(if own.exists() { own.to_owned() } else { std::env::current_exe()? });
    keeper.arg0("stanchion").args(["mcp", "keep", "--"]).arg(program).process_group(0);
    Ok(keeper)
}

impl Args {
    pub(super) fn run(self) -> io::Result<()> {
        let (program, arguments) = self.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        orphans::adopt();
        let child = Pid::from_child(&Command::new(program).args(arguments).process_group(0).spawn()?);
        let mut code = None;
        while code.is_none() && !is_hung_up() {
            code = reap(child);
        }
        let code = code.or_else(|| wait_for(child)).or_else(|| {
            _ = kill_process_group(child, Signal::TERM);
            wait_for(child)
        });
        orphans::kill_everything(child);
        process::exit(code.unwrap_or(128 + Signal::KILL.as_raw()))
    }
}

fn is_hung_up() -> bool {
    poll(&mut [PollFd::new(&io::stdin(), WATCHED)], Some(&LOOK_EVERY)).is_ok_and(|events| events > 0)
}

/// Collects the orphans that have ended, and gives the child's exit code as a shell would.
fn reap(child: Pid) -> Option<i32> {
    let mut ended = std::iter::from_fn(|| wait(WaitOptions::NOHANG).ok().flatten());
    let (_, status) = ended.find(|(pid, _)| *pid == child)?;
    status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal))
}

fn wait_for(child: Pid) -> Option<i32> {
    let began = Instant::now();
    loop {
        match reap(child) {
            None if began.elapsed() < GRACE => thread::sleep(Duration::from_millis(5)),
            code => return code,
        }
    }
}
