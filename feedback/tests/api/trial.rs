use std::time::Duration;

use serde_json::{Value, json};
use stanchion_action_catalog::{Level, Policy, Reason};
use stanchion_feedback::*;

use crate::support::*;

fn scorecard(base: Value, candidate: Value) -> Scorecard {
    Loop::new(&format!("{base:#}")).replayed(&candidate.to_string()).1
}

#[test]
fn each_threshold_on_both_sides() {
    let cases = [
        ("fails", json!(false), json!(false), json!(true), Shortfall::Success),
        ("cost", json!(1000), json!(1100), json!(1101), Shortfall::Cost),
        ("cost", json!(0), json!(0), json!(1), Shortfall::Cost),
        ("latency", json!(1000), json!(1100), json!(1101), Shortfall::Latency),
        ("hallucinations", json!(2), json!(2), json!(3), Shortfall::Hallucinations),
        ("verifier_failures", json!(2), json!(2), json!(3), Shortfall::VerifierFailures),
    ];
    for (measure, base, last_pass, first_failure, shortfall) in cases {
        assert!(scorecard(json!({measure: base}), json!({measure: last_pass})).passes(), "{measure}");
        let failed = scorecard(json!({measure: base}), json!({measure: first_failure}));
        assert_eq!((failed.passes(), failed.shortfalls()), (false, vec![shortfall]));
    }
}

#[test]
fn recorded_responses_come_in_order_and_are_charged() {
    let card = scorecard(json!({"calls": 3}), json!({"calls": 1}));
    assert_eq!(
        (card.base.successes, card.base.cost, card.base.latency),
        (5, 5 * 21, Duration::from_millis(5 * 9))
    );
    assert_eq!((card.candidate.successes, card.candidate.cost, card.regressed.len()), (0, 5 * 7, 5));
}

#[test]
fn an_unrecorded_effect_fails_even_if_the_harness_hides_it() {
    assert_eq!(
        scorecard(json!({"a": 1}), json!({"calls": 1, "request": "deploy"})).shortfalls(),
        [Shortfall::Unrecorded]
    );
}

#[test]
fn a_static_trial_checks_shape_and_policy() {
    let mut system = Loop::new(BASE);
    let (good, malformed, mut feedback) = (system.propose(GOOD), system.propose("{"), system.feedback);
    assert_eq!(
        feedback.static_trial(&malformed, &policy(Level::R6), &Scripted),
        Err(Error::Shape("not JSON"))
    );
    assert_eq!(feedback.static_trial(&good, &policy(Level::R5), &Scripted), Err(Error::Level(Level::R5)));
    let no_target = Policy::<Call>::builder().level(Level::R6).build().unwrap();
    assert_eq!(
        feedback.static_trial(&good, &no_target, &Scripted),
        Err(Error::Policy(Reason::TargetNotAllowed))
    );
    assert_eq!(feedback.replay(&good, &recordings(), &Scripted), Err(Error::NoStaticPass));
}

#[test]
fn a_replay_needs_each_evidence_run_once() {
    let mut system = Loop::new(BASE);
    let (id, _) = system.replayed(GOOD);
    assert_eq!(system.feedback.replay(&id, &recordings()[1..], &Scripted), Err(Error::MissingRecordings(1)));
    assert!(system.feedback.replay(&id, &[recordings(), recordings()].concat(), &Scripted).is_err());
}
