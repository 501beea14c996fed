//! Validation against its bare signature checks, a claim on a large ledger against one on an empty ledger,
//! and claims a second. Both ratios should be 2 or less.
//!
//! A claim spends its approval, so claims are timed one by one here and not in a loop of criterion's.
//! Name `validate`, `size` or `writers` to run just those. For PostgreSQL, run
//! `.ci/suites/postgres cargo bench -p stanchion-benches --features postgres --bench approval`.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

mod claims;
mod stores;
mod validate;

use std::time::{Duration, Instant};

use stanchion_action_catalog::Catalog;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_approval::{Approver, Approvers, Draft, Measure, Plan, SigningKey, Watch};

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without the flag.
    let wanted = |name: &str| {
        let mut filters = args.iter().filter(|arg| !arg.starts_with('-')).peekable();
        args.iter().any(|arg| arg == "--bench") && (filters.peek().is_none() || filters.any(|it| it == name))
    };
    if wanted("validate") {
        validate::run();
    }
    for store in stores::KINDS {
        if wanted("writers") {
            claims::by_writers(*store);
        }
        if wanted("size") {
            claims::by_size(*store);
        }
    }
}

fn key(index: u8) -> SigningKey {
    SigningKey::from_seed(&[index; 32])
}

fn approvers() -> Approvers {
    Approvers::new((0..20).map(|index| Approver::person(&format!("person-{index}"), key(index).public_key())))
        .unwrap()
}

/// As much prose as a real proposal has.
fn draft(instance: usize) -> Draft<Builtin> {
    let arguments =
        format!(r#"{{"instance": "checkout-{instance}", "key": "retries", "from": "3", "to": "1"}}"#);
    let minute = Duration::from_secs(60);
    let plan = Plan::new()
        .confidence(0.9)
        .evidence("The retry limit of checkout went from 1 to 3 at 13:59, by a change to its configuration.")
        .evidence("p99 latency rose from 310 ms to 2.4 s at 14:02, and calls to payments tripled with it.")
        .evidence("Version 2.8 was deployed at 14:08, after the latency had risen, so it is not the cause.")
        .expected_effect("p99 latency falls below 400 ms within two minutes.")
        .risk("More checkouts fail outright if the payment service is really unwell.")
        .watch(Watch::new(5 * minute).measure(Measure::lower_is_better("error_rate").stop_at(0.01, minute)))
        .recovery("Set retries back to 3 on this instance.");
    let call = Builtin::parse_tool_call("set_config", arguments).unwrap();
    Draft::new(call, "triage-bot", "revision 41", 600 * minute).plan(plan)
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    elapsed
}

/// Runs the two by turns, so that both meet the same noise, and prints their medians.
fn compare(label: &str, rounds: usize, mut round: impl FnMut(usize) -> [Duration; 2]) {
    let times: Vec<_> = (0..rounds).map(&mut round).collect();
    let [baseline, measured] = [0, 1].map(|side| {
        let mut side: Vec<_> = times.iter().map(|pair| pair[side]).collect();
        side.sort();
        side[rounds / 2]
    });
    let ratio = measured.div_duration_f64(baseline);
    println!("{label:<58} {measured:>9.1?} against {baseline:>9.1?}  {ratio:.2}x");
}
