//! Detection over up to two million runs. If it is linear, the time for each run stays level.

use std::hint::black_box;
use std::time::{Duration, Instant, UNIX_EPOCH};

use stanchion_feedback::{Cause, Feedback, Run};

const WORKFLOWS: usize = 100;
const ROUNDS: usize = 9;
const SIZES: [usize; 5] = [125_000, 250_000, 500_000, 1_000_000, 2_000_000];
const NOW: Duration = Duration::from_hours(24 * 20_000);

/// Runs over eight days, in no order. In the last day, every tenth workflow costs double.
fn runs(count: usize) -> Vec<Run> {
    let mut random = fastrand::Rng::with_seed(8);
    let run = |index: usize| {
        let (workflow, age) = (random.usize(..WORKFLOWS), Duration::from_secs(random.u64(..8 * 24 * 3600)));
        let recent = age < Duration::from_hours(24);
        let cost = random.u64(900..1100) * if recent && workflow % 10 == 0 { 2 } else { 1 };
        let run = Run::new(
            format!("run-{index}"),
            "shop",
            format!("workflow-{workflow}"),
            UNIX_EPOCH + NOW - age,
            cost,
        );
        if !recent && index.is_multiple_of(20) { run.failed("model", Cause::Transient) } else { run }
    };
    (0..count).map(run).collect()
}

fn main() {
    let runs = runs(SIZES[SIZES.len() - 1]);
    let mut fastest = SIZES.map(|_| Duration::MAX);
    for _ in 0..ROUNDS {
        for (size, fastest) in SIZES.into_iter().zip(&mut fastest) {
            let start = Instant::now();
            let opened = Feedback::new().detect(black_box(&runs[..size]), UNIX_EPOCH + NOW);
            *fastest = start.elapsed().min(*fastest);
            assert_eq!(opened.len(), WORKFLOWS / 10);
        }
    }
    println!("{:>10}{:>12}{:>12}", "runs", "time", "each");
    for (size, time) in SIZES.into_iter().zip(fastest) {
        println!("{size:>10}{time:>12.1?}{:>9.0} ns", time.as_nanos() as f64 / size as f64);
    }
}
