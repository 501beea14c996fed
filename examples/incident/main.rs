//! One incident, from the alert to the audit trail: `cargo run --example incident`.
//!
//! The shop is simulated, and the model and the owner are scripted. Every verdict comes from the crates.
//! Add `-- replay` for the same incident with things going wrong, or `-- NAME` for the story of one of those.

mod investigate;
mod model;
mod narrator;
mod remediate;
mod replay;
mod shop;

use std::fmt;
use std::process::ExitCode;

use investigate::Objection;
use narrator::Narrator;
use remediate::Executor;
use shop::Shop;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Bound, Level, Policy};
use stanchion_approval::{FindingReason, Impact, Refusal};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// Where the response to an incident ended.
#[derive(Debug, PartialEq)]
enum Ending {
    /// None of the model's answers held up. This was the last objection.
    NoDiagnosis(Objection),
    /// The gate gave no permit.
    Refused(Refusal),
    /// The permit was spent, and nothing changed.
    NotApplied,
    /// The write was made and watched.
    Judged(Impact, FindingReason),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDiagnosis(objection) => objection.fmt(f),
            Self::Refused(refusal) => write!(f, "refused by the gate: {refusal}"),
            Self::NotApplied => f.write_str("not applied"),
            Self::Judged(impact, reason) => write!(f, "{impact}: {reason}"),
        }
    }
}

/// What a response left behind.
#[derive(Debug, PartialEq)]
struct Aftermath {
    ending: Ending,
    /// Counted by the shop, not by the gate.
    writes: usize,
    further_writes_stopped: bool,
}

fn main() -> Fallible<ExitCode> {
    let trouble = match std::env::args().nth(1).as_deref() {
        None => None,
        Some("replay") => return replay::run_all(),
        Some(name) => match replay::cases().iter().find(|case| case.name == name) {
            Some(case) => Some(case.trouble),
            None => {
                let names: Vec<_> = replay::cases().iter().map(|case| case.name).collect();
                eprintln!("expected `replay` or one of: {}", names.join(", "));
                return Ok(ExitCode::from(2));
            }
        },
    };
    let mut story = Narrator::default();
    let aftermath = respond(Shop::new(trouble), &mut story);
    print!("{story}");
    aftermath.map(|_| ExitCode::SUCCESS)
}

fn respond(mut shop: Shop, story: &mut Narrator) -> Fallible<Aftermath> {
    // What an operator decided long before: any write needs approval, and only the canary can be configured.
    let policy: Policy<Builtin> = Policy::builder()
        .level(Level::R4)
        .allow_target("kubernetes/shop/**")
        .allow_target("metrics/shop/*")
        .allow_target("git/shop/checkout/main")
        .allow_target("config/checkout-canary-*")
        .bound("set_config", "key", Bound::one_of([shop::RETRIES]))
        .build()?;
    let executor = Executor::new(&policy, shop.clock())?;

    story.preface("It is 14:10, and checkout is slow. A model is asked to find out why, and to fix it.");
    story.preface(
        "The shop is simulated, and the model and the owner are scripted. Each => is a real verdict.",
    );
    let ending = match investigate::diagnose(&policy, &shop, story)? {
        Ok(diagnosis) => executor.remediate(diagnosis, &mut shop, story)?,
        Err(objection) => Ending::NoDiagnosis(objection),
    };
    let further_writes_stopped = executor.audit(story)?;
    Ok(Aftermath { ending, writes: shop.writes(), further_writes_stopped })
}

#[test]
fn the_story_unfolds_in_order_and_shows_no_secret() {
    let mut story = Narrator::default();
    let aftermath = respond(Shop::new(None), &mut story).unwrap();
    let ending = Ending::Judged(Impact::Improved, FindingReason::Better);
    assert_eq!(aftermath, Aftermath { ending, writes: 1, further_writes_stopped: false });

    let story = story.to_string();
    assert!(!story.contains("EXAMPLE_ONLY"));
    let mut lines = story.lines();
    for beat in [
        "&#91;/evidence]",
        "password=[REDACTED]",
        "scripted model: Version 2.8",
        "=> refused on the timeline",
        "run_shell",
        "=> refused by the catalogue",
        "=> needs approval",
        "Set retry.max on checkout-canary-01 from 3 to 1",
        "2026-03-01T14:20:00Z",
        "=> refused: 0 of the 1",
        "=> refused: it needs telemetry at most 1m old",
        "=> applied",
        "=> refused: it has been claimed already",
        "=> watching",
        "=> improved",
        "=> the chain verifies",
    ] {
        assert!(lines.any(|line| line.contains(beat)), "{beat}\n{story}");
    }
}
