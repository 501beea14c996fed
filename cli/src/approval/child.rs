//! Running a command so that nothing it starts outlives its lease.
//!
//! The command runs in a process group that a watchdog leads: this same program, started again. The watchdog kills
//! the group when time is up, or as soon as its standard input closes. So the lease holds even if `run` itself is
//! interrupted, suspended or killed.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::Duration;

use self::group::Group;
pub(super) use self::group::watch;

const POLL: Duration = Duration::from_millis(5);
const MAX_MARGIN: Duration = Duration::from_secs(2);

pub(super) enum Ending {
    NotStarted(io::Error),
    Exited(ExitStatus),
    OutOfTime,
}

/// The command is asked to end two margins before the lease does, and is killed one margin before.
pub(super) fn run(
    program: &OsStr,
    arguments: &[OsString],
    input: String,
    left: impl Fn() -> Duration,
) -> Ending {
    let margin = (left() / 10).min(MAX_MARGIN);
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped());
    let (group, mut child) = match Group::spawn(command, left().saturating_sub(margin)) {
        Ok(started) => started,
        Err(cause) => return Ending::NotStarted(cause),
    };
    // A command that does not read its input must not hold up the clock.
    if let Some(mut stdin) = child.stdin.take() {
        thread::spawn(move || stdin.write_all(input.as_bytes()));
    }
    let wait_until = |child: &mut Child, floor: Duration| loop {
        match child.try_wait() {
            Ok(None) if left() > floor => thread::sleep(POLL),
            status => return status.ok().flatten(),
        }
    };
    let in_time = wait_until(&mut child, 2 * margin);
    if in_time.is_none() {
        group::ask_to_end(&child);
        wait_until(&mut child, margin);
    }
    drop(group);
    // It may have left the group.
    _ = child.kill();
    wait_until(&mut child, Duration::ZERO);
    in_time.map_or(Ending::OutOfTime, Ending::Exited)
}

#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

    use super::{Child, Command, Duration, Stdio, io, thread};

    /// Dropping it kills every process in it. Its number cannot be reused before that, as its leader is not reaped.
    pub(super) struct Group(Child);

    impl Group {
        pub(super) fn spawn(mut command: Command, limit: Duration) -> io::Result<(Self, Child)> {
            let mut watchdog = Command::new(std::env::current_exe()?);
            watchdog.args(["approval", "watchdog", &format!("{}ms", limit.as_millis())]);
            let group = Self(watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).process_group(0).spawn()?);
            let child = command.process_group(group.0.id().cast_signed()).spawn()?;
            Ok((group, child))
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            _ = self.0.wait();
        }
    }

    pub(super) fn ask_to_end(child: &Child) {
        _ = kill_process(Pid::from_child(child), Signal::TERM);
    }

    /// The watchdog. It names the group by its own id, so it can kill only a group that it leads.
    pub(crate) fn watch(limit: Duration) {
        let kill = || _ = kill_process_group(getpid(), Signal::KILL);
        thread::spawn(move || {
            thread::sleep(limit);
            kill();
        });
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        kill();
    }
}

/// Without process groups, only the command itself is ended.
#[cfg(not(unix))]
mod group {
    use super::{Child, Command, Duration, io};

    pub(super) struct Group;

    impl Group {
        pub(super) fn spawn(mut command: Command, _: Duration) -> io::Result<(Self, Child)> {
            Ok((Self, command.spawn()?))
        }
    }

    pub(super) fn ask_to_end(_: &Child) {}

    pub(crate) fn watch(_: Duration) {}
}
