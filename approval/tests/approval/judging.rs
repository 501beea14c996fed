use proptest::prelude::*;

use crate::support::*;

pub(crate) fn watch() -> Watch {
    Watch::new(5 * MINUTE).measure(Measure::lower_is_better("errors").tolerance(0.001).stop_at(0.01, MINUTE))
}

/// A sample of 50 requests every 15 s, at these offsets in seconds from `origin`.
pub(crate) fn series(
    origin: std::time::SystemTime,
    offsets: std::ops::RangeInclusive<i64>,
    value: impl Fn(i64) -> f64,
) -> Vec<Sample> {
    let at = |offset: i64| origin - secs(1000) + secs((1000 + offset).cast_unsigned());
    offsets.step_by(15).map(|offset| Sample::new(at(offset), value(offset), 50)).collect()
}

pub(crate) fn step(before: f64, after: f64) -> impl Fn(i64) -> f64 {
    move |offset| if offset <= 0 { before } else { after }
}

fn target(value: impl Fn(i64) -> f64) -> Observations {
    until(300, value)
}

fn until(last: i64, value: impl Fn(i64) -> f64) -> Observations {
    Observations::new(start()).target("errors", series(start(), -120..=last, value))
}

/// The first finding's reason, or `None` while it is still watching.
fn judge(watch: &Watch, seen: &Observations, after: u64) -> Option<FindingReason> {
    match watch.judge(seen, start(), start() + secs(after)) {
        Observed::Watching { .. } => None,
        Observed::Judged(judgement) => Some(judgement.findings()[0].reason()),
    }
}

#[test]
fn a_change_is_weighed_against_the_state_before_and_the_controls() {
    for (after, control, reason) in [
        (0.002, None, FindingReason::Better),
        (0.0045, None, FindingReason::Steady),
        (0.0055, None, FindingReason::Steady),
        (0.008, None, FindingReason::Worse),
        (0.002, Some(0.005), FindingReason::Better),
        (0.002, Some(0.002), FindingReason::ControlsImprovedToo),
        (0.008, Some(0.005), FindingReason::Worse),
        (0.008, Some(0.008), FindingReason::Confounded),
        (0.005, Some(0.001), FindingReason::Confounded),
    ] {
        let control = control.map(|after| series(start(), -120..=300, step(0.005, after)));
        let seen = control
            .into_iter()
            .fold(target(step(0.005, after)), |seen, it| seen.control("web-2", "errors", it));
        assert_eq!(judge(&watch(), &seen, 300), Some(reason), "{after}");
    }
}

#[test]
fn each_measure_is_reported_and_the_gravest_decides() {
    let watch =
        watch().measure(Measure::higher_is_better("orders")).health_check("ready").health_check("cache");
    let seen = target(step(0.005, 0.002)).target("orders", series(start(), -120..=300, step(100.0, 89.0)));
    let seen = seen.health_check("ready", Some(true), Some(true));
    let Observed::Judged(judgement) = watch.judge(&seen, start(), start() + 5 * MINUTE) else { panic!() };
    let found: Vec<_> = judgement.findings().iter().map(|it| (it.name(), it.impact())).collect();
    let (better, worse) = (("errors", Impact::Improved), ("orders", Impact::Regressed));
    assert_eq!(found, [better, worse, ("cache", Impact::Unknown), ("ready", Impact::Unchanged)]);
    assert_eq!(judgement.impact(), Impact::Regressed);
    assert_eq!(judgement.findings()[1].after().map(f64::round), Some(89.0));
}

#[test]
fn a_check_that_was_healthy_must_stay_so() {
    let impact = |before, after| {
        let seen = target(step(0.005, 0.002)).health_check("ready", before, after);
        let Observed::Judged(judgement) = watch().judge(&seen, start(), start() + 5 * MINUTE) else {
            panic!()
        };
        judgement.impact()
    };
    assert_eq!(impact(Some(true), Some(false)), Impact::Regressed);
    assert_eq!([impact(Some(true), None), impact(None, Some(false))], [Impact::Unknown; 2]);
    assert_eq!(impact(Some(false), Some(false)), Impact::Improved);
}

#[test]
fn the_stop_rule_needs_a_full_minute_and_acts_early() {
    let breach = |from, to| {
        move |at| {
            if (from..=to).contains(&at) {
                0.01
            } else if at <= 0 {
                0.009
            } else {
                0.0
            }
        }
    };
    assert_eq!(judge(&watch(), &until(75, breach(30, 300)), 75), None);
    assert_eq!(judge(&watch(), &until(90, breach(30, 300)), 90), Some(FindingReason::StopRule));
    assert_eq!(judge(&watch(), &target(breach(30, 75)), 300), Some(FindingReason::Better));
    // A breach that is open when the watch ends is followed to its own end.
    assert_eq!(judge(&watch(), &target(breach(285, 400)), 300), None);
    assert_eq!(judge(&watch(), &until(345, breach(285, 400)), 345), Some(FindingReason::StopRule));
    assert_eq!(judge(&watch(), &until(345, breach(285, 315)), 345), Some(FindingReason::Better));
    assert_eq!(judge(&watch(), &target(breach(285, 400)), 361), Some(FindingReason::Stale));
    assert_eq!(judge(&watch(), &until(600, breach(400, 600)), 600), Some(FindingReason::Better));
}

#[test]
fn only_samples_from_when_the_change_took_effect_count() {
    let rollout = series(start(), -120..=420, |at| {
        if at <= 0 {
            0.005
        } else if at <= 120 {
            0.5
        } else {
            0.002
        }
    });
    let seen = Observations::new(start() + 2 * MINUTE).target("errors", rollout);
    assert_eq!(judge(&watch(), &seen, 420), Some(FindingReason::Better));
}

#[test]
fn poor_telemetry_is_unknown() {
    let good = step(0.005, 0.002);
    let only = |offsets| Observations::new(start()).target("errors", series(start(), offsets, &good));
    let twice = target(&good).target("errors", series(start(), 15..=15, |_| 0.003));
    let early = Observations::new(start() - MINUTE).target("errors", series(start(), -120..=300, &good));
    for (watch, seen, reason) in [
        (watch(), Observations::new(start()), FindingReason::Missing),
        (watch(), only(15..=300), FindingReason::Missing),
        (watch(), target(step(0.005, f64::NAN)), FindingReason::Missing),
        (watch().control("web-2"), target(&good), FindingReason::Missing),
        (watch(), only(-120..=225), FindingReason::Stale),
        (watch(), only(-120..=60).target("errors", series(start(), 135..=300, &good)), FindingReason::Stale),
        (watch(), only(-200..=-80).target("errors", series(start(), 15..=300, &good)), FindingReason::Stale),
        (watch().min_requests(451), target(&good), FindingReason::TooFewRequests),
        (watch().min_requests(1001), target(step(0.005, 0.5)), FindingReason::TooFewRequests),
        (watch(), twice, FindingReason::Contradictory),
        (watch(), only(-120..=400), FindingReason::Contradictory),
        (watch(), early, FindingReason::Contradictory),
    ] {
        assert_eq!(judge(&watch, &seen, 300), Some(reason), "{seen:?}");
    }
    assert_eq!(judge(&watch().min_requests(450), &target(&good), 300), Some(FindingReason::Better));
}

#[test]
fn late_samples_from_the_end_of_the_watch_are_waited_for() {
    let sours = |at| if at >= 255 { 0.05 } else { step(0.005, 0.002)(at) };
    assert_eq!(judge(&watch(), &until(240, sours), 300), None);
    assert_eq!(judge(&watch(), &until(315, sours), 375), Some(FindingReason::StopRule));
    assert_eq!(judge(&watch(), &until(285, step(0.005, 0.002)), 359), None);
    assert_eq!(judge(&watch(), &until(285, step(0.005, 0.002)), 360), Some(FindingReason::Better));
}

#[test]
fn an_infinite_reading_is_never_success() {
    let spikes = |at| if at > 0 && at % 60 != 0 { f64::INFINITY } else { step(0.005, 0.002)(at) };
    assert_eq!(judge(&watch(), &target(spikes), 300), Some(FindingReason::Missing));
    assert_eq!(judge(&watch(), &target(step(0.005, f64::INFINITY)), 300), Some(FindingReason::StopRule));
}

#[test]
fn silence_is_waited_out_for_one_gap_and_no_longer() {
    for seen in [Observations::new(start()), until(0, |_| 0.005)] {
        assert_eq!(judge(&watch(), &seen, 60), None);
        assert_eq!(judge(&watch(), &seen, 61), Some(FindingReason::Missing));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), ..Default::default() })]

    /// The oracle looks at runs of slots, and knows nothing of times.
    #[test]
    fn success_needs_no_long_gap_and_no_long_breach(
        slots in prop::collection::vec(prop::option::weighted(0.7, prop::bool::weighted(0.6)), 20),
    ) {
        let mut seen = until(0, |_| 0.5);
        for (slot, breach) in (1..21).rev().zip(slots.iter().rev()) {
            let sample = breach.map(|high| series(start(), slot * 15..=slot * 15, |_| if high { 0.02 } else { 0.0 }));
            seen = seen.target("errors", sample.into_iter().flatten());
        }
        let gap = slots[..19].windows(4).any(|run| run == [None; 4]);
        let breach = slots.windows(5).any(|run| run == [Some(true); 5]);
        let reason = judge(&watch(), &seen, 360);
        prop_assert!(!breach || reason == Some(FindingReason::StopRule));
        prop_assert!(!gap || matches!(reason, Some(FindingReason::StopRule | FindingReason::Stale | FindingReason::Missing)));
    }
}
