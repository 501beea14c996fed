//! Ending a command with all that it has started.

use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, waitpid};

/// Makes this process the parent of every orphan below it. Without that, only the process group is killed.
pub(crate) fn adopt() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

/// Each child that dies hands its own children up to this process, so this goes down a generation a round.
pub(crate) fn kill_everything(command: Pid) {
    _ = kill_process_group(command, Signal::KILL);
    // Only a child can be waited for, and its id is not reused before that. So no other process is ever hit.
    let was_there = |pid: &Pid| match waitpid(Some(*pid), WaitOptions::NOHANG) {
        Ok(Some(_)) => true,
        Ok(None) => kill_process(*pid, Signal::KILL).is_ok(),
        Err(_) => false,
    };
    while all_processes().chain([command]).filter(was_there).count() > 0 {
        thread::sleep(Duration::from_millis(1));
    }
}

fn all_processes() -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}
