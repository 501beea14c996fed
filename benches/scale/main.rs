//! Time and peak memory of each boundary at a usual size and at ten times that, and each stated limit at its
//! value and one past it. Every case runs in a process of its own, with its memory and time capped. Linux only.
//!
//! Give part of a name, such as `redact`, to run only those cases.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

mod limits;
mod meter;
mod sizes;
mod support;

use std::env;
use std::process::{Command, ExitCode, Stdio};

use meter::Reading;

const MEMORY_CAP_KIB: usize = 2 << 20;
const CPU_CAP_SECONDS: usize = 30;
/// Tells a child its case and its size, as `NAME=SIZE`.
const CASE: &str = "STANCHION_SCALE_CASE";

/// How an attempt at a limit ended, and what its whole process used.
type Tried = (Result<(), String>, Reading);

fn main() -> ExitCode {
    if let Ok(case) = env::var(CASE) {
        let (name, size) = case.rsplit_once('=').unwrap();
        run_here(name, size.parse().unwrap());
        return ExitCode::SUCCESS;
    }
    // `cargo test --all-targets` runs this too, without the flag.
    if !env::args().any(|arg| arg == "--bench") {
        return ExitCode::SUCCESS;
    }
    let filter = env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let mut failed = false;
    let mut print = |name: &str, cells: Option<String>| {
        failed |= cells.is_none();
        println!("| {name} | {} |", cells.as_deref().unwrap_or("FAILED"));
    };

    println!("| Work | Usual size | Time | At ten times | Ratio | Peak MiB (added) | At ten times |");
    println!("|---|---|---|---|---|---|---|");
    for case in sizes::ALL.iter().filter(|case| case.name.contains(&filter)) {
        print(case.name, compare_sizes(case));
    }
    println!("\n| Limit | Value | Time | Peak MiB | One past it | Time |\n|---|---|---|---|---|---|");
    for limit in limits::ALL.iter().filter(|limit| limit.name.contains(&filter)) {
        print(limit.name, try_both_sides(limit));
    }
    if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn compare_sizes(case: &sizes::Case) -> Option<String> {
    let read = |size| serde_json::from_str::<Reading>(&run_in_child(case.name, size)?).ok();
    let (usual, large) = (read(case.usual)?, read(10 * case.usual)?);
    let memory = |it: &Reading| format!("{:.0} ({:.1})", it.peak_mib, it.added_mib);
    Some(format!(
        "{} {} | {:.1?} | {:.1?} | {:.1} | {} | {}",
        case.usual,
        case.unit,
        usual.time,
        large.time,
        large.time.div_duration_f64(usual.time),
        memory(&usual),
        memory(&large),
    ))
}

fn try_both_sides(limit: &limits::Limit) -> Option<String> {
    let read = |size| serde_json::from_str::<Tried>(&run_in_child(limit.name, size)?).ok();
    let ((at, usage), (past, past_usage)) = (read(limit.value)?, read(limit.value + 1)?);
    let (Ok(()), Err(message)) = (&at, &past) else {
        eprintln!("at the limit: {at:?}; past it: {past:?}");
        return None;
    };
    let (value, peak) = (limit.value, usage.peak_mib);
    Some(format!("{value} | {:.0?} | {peak:.0} | {message} | {:.0?}", usage.time, past_usage.time))
}

fn run_in_child(name: &str, size: usize) -> Option<String> {
    let output = Command::new("sh")
        .args(["-c", &format!("ulimit -v {MEMORY_CAP_KIB} && ulimit -t {CPU_CAP_SECONDS} && exec \"$0\"")])
        .arg(env::current_exe().unwrap())
        .env(CASE, format!("{name}={size}"))
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

fn run_here(name: &str, size: usize) {
    if let Some(case) = sizes::ALL.iter().find(|case| case.name == name) {
        println!("{}", serde_json::json!((case.run)(size)));
    } else if let Some(limit) = limits::ALL.iter().find(|limit| limit.name == name) {
        let answer = (limit.attempt)(size).map_err(|error| error.to_string());
        println!("{}", serde_json::json!((answer, meter::so_far())));
    }
}
