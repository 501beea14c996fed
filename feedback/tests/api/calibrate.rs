use proptest::prelude::*;
use stanchion_action_catalog::Confidence;
use stanchion_approval::Outcome;
use stanchion_feedback::*;

use crate::support::*;

fn sample(stated: f64, outcome: Outcome, right: Option<bool>) -> Sample {
    let label = right.map(|right| Label::new(right, "a test", "its script").unwrap());
    Sample::new("scale", Confidence::new(stated).ok(), outcome, label)
}

/// From rows of stated confidence, how many were right, and of how many.
fn report(rows: &[(f64, u32, u32)]) -> Calibration {
    let samples = rows.iter().flat_map(|&(stated, right, total)| {
        (0..total).map(move |index| sample(stated, Outcome::Applied, Some(index < right)))
    });
    calibrate(samples).remove("scale").unwrap()
}

fn threshold(rows: &[(f64, u32, u32)], precision: f64) -> Option<f64> {
    match report(rows).recommend(precision).unwrap() {
        Recommendation::Threshold { confidence, .. } => Some(confidence.get()),
        _ => None,
    }
}

#[test]
fn an_unknown_outcome_is_wrong_whatever_its_label() {
    let samples = [Some(true), Some(false), None].map(|right| sample(1.0, Outcome::Unknown, right));
    let report = &calibrate(samples)["scale"];
    let rate = report.bands()[0].rate;
    assert_eq!((rate.right, rate.total, report.unknown(), report.brier_score()), (0, 3, 3, Some(1.0)));
}

#[test]
fn what_says_nothing_is_left_out() {
    let silent = [
        (0.9, Outcome::NotApplied, Some(true)),
        (0.9, Outcome::Applied, None),
        (f64::NAN, Outcome::Applied, Some(true)),
    ];
    let report = &calibrate(silent.map(|(stated, outcome, right)| sample(stated, outcome, right)))["scale"];
    assert_eq!((report.left_out(), report.bands(), report.brier_score()), (3, vec![], None));
    assert_eq!(report.recommend(0.5), Ok(Recommendation::TooLittleData));
    assert!(Label::new(true, " ", "evidence").is_err() && Label::new(true, "someone", "").is_err());
}

#[test]
fn a_threshold_on_both_sides() {
    // With all of n right, the interval begins at n / (n + 3.8415), which passes 0.9 between 34 and 35.
    assert_eq!(threshold(&[(0.8, 35, 35)], 0.9), Some(0.8));
    assert_eq!(report(&[(0.8, 34, 34)]).recommend(0.9), Ok(Recommendation::TooLittleData));
    assert_eq!([9, 10].map(|total| threshold(&[(0.8, total, total)], 0.1)), [None, Some(0.8)]);

    let rows = [(0.5, 20, 100), (0.7, 90, 100), (0.9, 99, 100)];
    assert_eq!(
        [0.6, 0.9, 0.94, 0.95].map(|wanted| threshold(&rows, wanted)),
        [Some(0.5), Some(0.7), Some(0.9), None]
    );
    assert_eq!(report(&[(0.9, 50, 100)]).recommend(0.9), Ok(Recommendation::OutOfReach));
    assert!([0.0, 1.0, f64::NAN].iter().all(|&wanted| report(&rows).recommend(wanted).is_err()));
}

#[test]
fn samples_come_from_the_ledger() {
    let mut system = Loop::new(BASE);
    let (id, _) = system.replayed(GOOD);
    let draft = system.draft(&id).unwrap();
    let applied = system.apply(system.permit(&draft)).claim();
    let dropped = system.permit(&draft).claim();
    for claim in [applied, dropped] {
        system.feedback.label(claim, Label::new(true, "a test", "its script").unwrap());
    }
    let report = calibrate(system.gate.claims().filter_map(|case| system.feedback.sample(&case.unwrap())));
    let band = report["promote_candidate"].bands()[0];
    assert_eq!((band.from, band.rate.right, band.rate.total), (0.9, 1, 2));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn bands_and_scores_match_their_definitions(outcomes in prop::collection::vec((0..=100u32, any::<bool>()), 1..80)) {
        let stated = |percent: u32| f64::from(percent) / 100.0;
        let rows: Vec<_> = outcomes.iter().map(|&(percent, right)| (stated(percent), right.into(), 1)).collect();
        let report = report(&rows);
        let squares: f64 = rows.iter().map(|&(stated, right, _)| (stated - f64::from(right)).powi(2)).sum();
        prop_assert!((report.brier_score().unwrap() - squares / rows.len() as f64).abs() < 1e-9);
        prop_assert_eq!(report.bands().iter().map(|band| band.rate.total).sum::<u64>(), rows.len() as u64);

        for band in report.bands() {
            let inside = outcomes.iter().filter(|(percent, _)| stated((percent / 10).min(9) * 10) == band.from);
            let (total, right) = (inside.clone().count() as f64, inside.filter(|(_, right)| *right).count() as f64);
            prop_assert_eq!((band.rate.total as f64, band.rate.right as f64), (total, right));
            // Each end of a Wilson interval is a rate from which the observed one lies 1.96 standard errors.
            let (low, high) = band.rate.interval();
            prop_assert!(low < high);
            for end in [low, high] {
                prop_assert!(((right / total - end).powi(2) - 3.841_458_8 * end * (1.0 - end) / total).abs() < 1e-6);
            }
        }
    }
}
