//! What the kernel has counted for this process.

use std::fs;
use std::hint::black_box;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The kernel's count moves in ticks of a few milliseconds, so short work is repeated for this long.
const LEAST_TIME: Duration = Duration::from_millis(400);

#[derive(Serialize, Deserialize)]
pub(crate) struct Reading {
    /// On the CPU, for one run.
    pub(crate) time: Duration,
    /// Resident memory of the whole process, its input included.
    pub(crate) peak_mib: f64,
    /// How much of the peak the first run added.
    pub(crate) added_mib: f64,
}

/// Measures memory on a first run of `work`, and time on those after it.
pub(crate) fn measure<T>(mut work: impl FnMut() -> T) -> Reading {
    // Forgets the peak that making the input reached.
    fs::write("/proc/self/clear_refs", "5").unwrap();
    let before = peak_mib();
    black_box(work());
    let peak_mib = peak_mib();

    let (start, mut runs) = (cpu_time(), 0);
    while cpu_time() - start < LEAST_TIME {
        let batch = runs / 4 + 1;
        (0..batch).for_each(|_| drop(black_box(work())));
        runs += batch;
    }
    Reading { time: (cpu_time() - start) / runs, peak_mib, added_mib: peak_mib - before }
}

/// The whole life of this process, as one run.
pub(crate) fn so_far() -> Reading {
    Reading { time: cpu_time(), peak_mib: peak_mib(), added_mib: peak_mib() }
}

fn peak_mib() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    first_number(status.split_once("VmHWM:").unwrap().1) as f64 / 1024.0
}

fn cpu_time() -> Duration {
    Duration::from_nanos(first_number(&fs::read_to_string("/proc/self/schedstat").unwrap()))
}

fn first_number(text: &str) -> u64 {
    text.split_whitespace().next().unwrap().parse().unwrap()
}
