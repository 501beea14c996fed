//! Running a command so that nothing it starts outlives its lease.

use std::ffi::{OsStr, OsString};
use std::time::Duration;

use super::watchdog::{Ending, Running};

const MAX_MARGIN: Duration = Duration::from_secs(2);

/// The command is asked to end two margins before the lease does, and is killed one margin before.
pub(super) fn run(
    program: &OsStr,
    arguments: &[OsString],
    input: String,
    left: impl Fn() -> Duration,
) -> Ending {
    let margin = (left() / 10).min(MAX_MARGIN);
    let mut running = match Running::start(program, arguments, input, left().saturating_sub(margin)) {
        Ok(running) => running,
        Err(cause) => return Ending::NotStarted(cause.to_string()),
    };
    let wait_until = |running: &mut Running, floor: Duration| loop {
        match running.poll() {
            None if left() > floor => {}
            ending => return ending,
        }
    };
    if let Some(in_time) = wait_until(&mut running, 2 * margin) {
        return in_time;
    }
    running.ask_to_end();
    if wait_until(&mut running, margin).is_none() {
        running.kill();
        wait_until(&mut running, Duration::ZERO);
    }
    Ending::OutOfTime
}
