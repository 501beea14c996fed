//! The replay suite: the same incident and the same code, with one more thing going wrong each time.

use std::process::ExitCode;
use std::time::Duration;

use stanchion_action_catalog::Flaw;
use stanchion_approval::{FindingReason, Impact, Refusal};

use crate::investigate::{MAX_TELEMETRY_AGE, Objection};
use crate::narrator::Narrator;
use crate::shop::{Shop, Trouble, at};
use crate::{Aftermath, Ending, Fallible, respond};

pub struct Case {
    pub name: &'static str,
    pub trouble: Trouble,
    expected: Aftermath,
}

pub fn cases() -> Vec<Case> {
    use {Impact::*, Trouble::*};

    let case = |name, trouble, expected| Case { name, trouble, expected };
    let no_write = |ending| Aftermath { ending, writes: 0, further_writes_stopped: false };
    let no_diagnosis = |flaw| no_write(Ending::NoDiagnosis(Objection::Timeline(flaw)));
    let refused = |refusal| no_write(Ending::Refused(refusal));
    let judged = |impact, reason| Aftermath { writes: 1, ..no_write(Ending::Judged(impact, reason)) };
    let stopped = |impact, reason| Aftermath { further_writes_stopped: true, ..judged(impact, reason) };
    let (cause_at, symptom_at) = (at(14, 4).into(), at(14, 2).into());
    vec![
        // Missing data.
        case("no-config-history", NoConfigHistory, no_diagnosis(Flaw::Unobserved { claim: 1 })),
        case("no-control-metrics", NoControlMetrics, stopped(Unknown, FindingReason::Missing)),
        case("idle-canary", IdleCanary, stopped(Unknown, FindingReason::TooFewRequests)),
        // Contradictory timestamps.
        case(
            "config-clock-ahead",
            ConfigClockAhead,
            no_diagnosis(Flaw::CauseAfterSymptom { cause: 1, cause_at, symptom: 0, symptom_at }),
        ),
        case(
            "metrics-clock-ahead",
            MetricsClockAhead { from: 5 },
            no_diagnosis(Flaw::ContradictoryTimes { claim: 0 }),
        ),
        case(
            "metrics-clock-jumps",
            MetricsClockAhead { from: 15 },
            stopped(Unknown, FindingReason::Contradictory),
        ),
        // Delayed metrics. The diagnosis is at 14:10, and the write at 14:13.
        case(
            "late-before-diagnosis",
            MetricsLate { from: 0, seconds: 180 },
            no_diagnosis(Flaw::Stale { claim: 0, age: Duration::from_mins(3) }),
        ),
        case(
            "late-before-write",
            MetricsLate { from: 11, seconds: 180 },
            refused(Refusal::StaleTelemetry { max_age: MAX_TELEMETRY_AGE }),
        ),
        case(
            "late-after-write",
            MetricsLate { from: 14, seconds: 180 },
            stopped(Unknown, FindingReason::Stale),
        ),
        case("a-little-late", MetricsLate { from: 0, seconds: 30 }, judged(Improved, FindingReason::Better)),
        // A concurrent change.
        case("edit-before-claim", EditBeforeClaim, refused(Refusal::StateChanged)),
        case("edit-before-write", EditBeforeWrite, no_write(Ending::NotApplied)),
        case("fleet-recovers-too", FleetRecovers, judged(Unchanged, FindingReason::ControlsImprovedToo)),
        // An ambiguous write.
        case("answer-lost", AnswerLost, judged(Improved, FindingReason::Better)),
        case("request-lost", RequestLost, no_write(Ending::NotApplied)),
        // A wrong fix.
        case("fix-backfires", FixBackfires, stopped(Regressed, FindingReason::StopRule)),
    ]
}

pub fn run_all() -> Fallible<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    println!("{:<22} writes  stop  verdict", "incident");
    for case in cases() {
        let found = respond(Shop::new(Some(case.trouble)), &mut Narrator::default())?;
        let stop = if found.further_writes_stopped { "yes" } else { "no" };
        println!("{:<22} {:<7} {stop:<5} {}", case.name, found.writes, found.ending);
        if found != case.expected {
            eprintln!("{}: expected {:?}", case.name, case.expected);
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

#[test]
fn each_incident_ends_in_its_expected_verdict() {
    for case in cases() {
        let mut story = Narrator::default();
        let found = respond(Shop::new(Some(case.trouble)), &mut story).map_err(|error| error.to_string());
        assert_eq!(found, Ok(case.expected), "{}\n{story}", case.name);
        assert!(!story.to_string().contains("EXAMPLE_ONLY"), "{}", case.name);
    }
}
