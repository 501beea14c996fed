use std::time::Duration;

use proptest::prelude::*;
use stanchion_feedback::Class::{Cost, FailureRate};
use stanchion_feedback::*;

use crate::support::*;

const SECOND: Duration = Duration::from_secs(1);

/// So many runs, so many of them failed, each at this cost.
fn period(age: Duration, (count, failed, cost): (u32, u32, u64)) -> impl Iterator<Item = Run> {
    (0..count).map(move |id| {
        if id < failed { run(id, age, cost).failed("step", Cause::Other) } else { run(id, age, cost) }
    })
}

fn opened(feedback: &mut Feedback, runs: impl Iterator<Item = Run>) -> Vec<Class> {
    feedback.detect(&runs.collect::<Vec<_>>(), now()).iter().map(|trigger| trigger.subject().class).collect()
}

fn compare(feedback: &mut Feedback, baseline: (u32, u32, u64), recent: (u32, u32, u64)) -> Vec<Class> {
    opened(feedback, period(48 * HOUR, baseline).chain(period(HOUR, recent)))
}

#[test]
fn each_threshold_on_both_sides() {
    let cases: [(_, _, &[Class]); 12] = [
        ((1000, 400, 1), (1000, 500, 1), &[FailureRate]),
        ((1000, 400, 1), (1000, 499, 1), &[]),
        ((70, 28, 1), (10, 5, 1), &[FailureRate]),
        ((10, 0, 1000), (30, 0, 1400), &[Cost]),
        ((10, 0, 1000), (30, 0, 1399), &[]),
        ((10, 1, 1), (10, 9, 9), &[FailureRate, Cost]),
        ((9, 1, 1), (10, 9, 9), &[]),
        ((10, 1, 1), (9, 9, 9), &[]),
        ((10, 0, 0), (10, 0, 0), &[]),
        ((10, 0, 0), (1000, 1, 1), &[FailureRate, Cost]),
        ((10, 9, 9), (10, 1, 1), &[]),
        ((10, 0, 1), (10, 0, u64::MAX), &[Cost]),
    ];
    for (baseline, recent, expected) in cases {
        assert_eq!(compare(&mut Feedback::new(), baseline, recent), expected, "{baseline:?} {recent:?}");
    }
}

#[test]
fn each_period_ends_where_it_should() {
    let opens = |old, new| {
        !opened(&mut Feedback::new(), period(old, (10, 0, 1)).chain(period(new, (10, 0, 9)))).is_empty()
    };
    assert!(opens(24 * HOUR, 24 * HOUR - SECOND) && opens(192 * HOUR - SECOND, Duration::ZERO));
    assert!(!opens(48 * HOUR, 24 * HOUR) && !opens(24 * HOUR - SECOND, HOUR) && !opens(192 * HOUR, HOUR));
    let from_the_future = history(|run| run.failed("step", Cause::Other));
    assert_eq!(Feedback::new().detect(&from_the_future, now().saturating_sub(HOUR + SECOND)), []);
}

#[test]
fn a_subject_can_have_its_own_threshold() {
    let (mut feedback, subject) = (Feedback::new(), Subject::new("shop", "triage", Cost));
    feedback.set_threshold(&subject, Some(100));
    assert_eq!(compare(&mut feedback, (10, 4, 100), (10, 5, 199)), [FailureRate]);
    assert_eq!(compare(&mut feedback.clone(), (10, 0, 100), (10, 0, 200)), [Cost]);
    feedback.set_threshold(&subject, None);
    assert_eq!(compare(&mut feedback, (10, 0, 100), (10, 0, 140)), [Cost]);
}

#[test]
fn a_dismissal_lasts_until_the_runs_are_new_ones() {
    let mut feedback = triggered(|run| run.failed("step", Cause::Other));
    assert_eq!(compare(&mut feedback, (10, 0, 1), (10, 9, 1)), []);
    for (since, expected) in [(24 * HOUR - SECOND, &[][..]), (24 * HOUR, &[FailureRate])] {
        let mut feedback = feedback.clone();
        feedback.dismiss(1, "operator", now().saturating_sub(since)).unwrap();
        assert_eq!(feedback.dismiss(1, "operator", now()), Err(Error::TriggerNotOpen(1)));
        assert_eq!(compare(&mut feedback, (10, 0, 1), (10, 9, 1)), expected);
    }
}

#[test]
fn a_mute_ends() {
    let (mut feedback, subject) = (Feedback::new(), Subject::new("shop", "triage", Cost));
    feedback.mute(&subject, now().saturating_add(SECOND));
    assert_eq!(compare(&mut feedback, (10, 0, 1), (10, 9, 9)), [FailureRate]);
    feedback.mute(&subject, now());
    assert_eq!(compare(&mut feedback, (10, 0, 1), (10, 9, 9)), [Cost]);
    feedback.mute(&subject, now().saturating_add(HOUR));
    assert_eq!([now(), now().saturating_add(HOUR)].map(|time| feedback.open_triggers(time).len()), [1, 2]);
}

/// Filters and sorts afresh for each workflow, in floating point.
fn naive(runs: &[Run]) -> Vec<(Subject, Vec<(bool, u64)>)> {
    let mut found = Vec::new();
    for (project, workflow) in [("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")] {
        let within = |hours: std::ops::Range<u64>| -> Vec<&Run> {
            let mine = runs.iter().filter(|run| run.project == project && run.workflow == workflow);
            mine.filter(|run| hours.contains(&(now().saturating_duration_since(run.at).as_secs() / 3600)))
                .collect()
        };
        let (recent, baseline) = (within(0..24), within(24..192));
        let mut evidence: Vec<_> = recent.iter().map(|run| (run.failure.is_some(), run.cost)).collect();
        evidence.sort_by(|a, b| b.cmp(a));
        for (class, factor) in [(FailureRate, 1.25), (Cost, 1.4)] {
            let measure = |run: &&Run| if class == Cost { run.cost } else { run.failure.is_some().into() };
            let mean = |runs: &[&Run]| runs.iter().map(measure).sum::<u64>() as f64 / runs.len() as f64;
            if recent.len().min(baseline.len()) >= 10
                && mean(&recent) > 0.0
                && mean(&recent) >= factor * mean(&baseline) - 1e-9
            {
                found.push((Subject::new(project, workflow, class), evidence[..5].into()));
            }
        }
    }
    found
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn agrees_with_a_naive_detector(
        rows in prop::collection::vec(("[ab]", "[xy]", prop_oneof![0..24u32, 0..220u32], 0..40u64, 0..5u8), 60..200),
    ) {
        let build = |(project, workflow, age, cost, luck): (String, String, u32, u64, u8)| {
            let run = Run::new("id", project, workflow, now().saturating_sub(age * HOUR), cost * cost);
            if luck == 0 { run.failed("step", Cause::Other) } else { run }
        };
        let runs: Vec<_> = rows.into_iter().map(build).collect();
        let summary = |trigger: Trigger| {
            (trigger.subject().clone(), trigger.evidence().iter().map(|run| (run.failure.is_some(), run.cost)).collect())
        };
        let found: Vec<(_, Vec<_>)> = Feedback::new().detect(&runs, now()).into_iter().map(summary).collect();
        prop_assert_eq!(found, naive(&runs));
    }
}
