//! The process that stands between `run` and its command: this same program, started again.
//!
//! ```text
//! run ── a socket ── watchdog ── the command ── whatever that starts
//! ```
//!
//! The watchdog kills all that is below it when the command exits, when time is up, or when the socket closes. So the
//! lease holds even if `run` is interrupted, suspended or killed. A process group is not enough for that, because
//! `timeout` and a shell with job control each make their own. On Linux the watchdog therefore adopts every orphan
//! below it, and kills its children until it has none.

#[cfg(not(unix))]
mod direct;
#[cfg(unix)]
mod running;
#[cfg(unix)]
mod watch;

use std::io::Write;
use std::process::{Child, ExitStatus};
use std::thread;
use std::time::Duration;

#[cfg(not(unix))]
pub(super) use self::direct::Running;
#[cfg(unix)]
pub(super) use self::{running::Running, watch::Args};

const POLL: Duration = Duration::from_millis(5);

pub(super) enum Ending {
    NotStarted(String),
    Exited(ExitStatus),
    OutOfTime,
    /// Nobody saw how it ended.
    Lost,
}

/// What the watchdog tells `run`, as a line of JSON each.
#[cfg(unix)]
#[derive(serde::Serialize, serde::Deserialize)]
enum News {
    Started { pid: i32 },
    NotStarted { cause: String },
    Exited { wait_status: i32 },
    Killed,
}

/// A command that does not read its input must not hold up the clock.
fn feed(child: &mut Child, input: String) {
    if let Some(mut stdin) = child.stdin.take() {
        thread::spawn(move || stdin.write_all(input.as_bytes()));
    }
}
