use serde_json::{Value, json};
use stanchion_feedback::*;

use crate::support::*;

fn fixture() -> Value {
    serde_json::from_str(include_str!("fixtures/state-v1.json")).unwrap()
}

#[test]
fn version_1_opens_and_a_newer_one_does_not() {
    let (mut stored, feedback): (_, Feedback) = (fixture(), serde_json::from_value(fixture()).unwrap());
    assert_eq!(json!(feedback), stored);
    // Its ids are hashes, so this also pins how they are computed.
    assert_eq!(feedback.candidate(&feedback.promotions()[0].candidate).unwrap().content(), GOOD);

    stored["version"] = json!(2);
    assert!(serde_json::from_value::<Feedback>(stored).unwrap_err().to_string().contains("version 2"));
}

#[test]
fn forgetting_keeps_what_a_rollback_needs_and_reuses_no_number() {
    let mut feedback: Feedback = serde_json::from_value(fixture()).unwrap();
    feedback.forget_closed_before(now());
    assert_eq!((feedback.triggers().len(), feedback.candidates().count()), (1, 2));
    feedback.forget_closed_before(now().saturating_add(HOUR));
    assert_eq!(feedback.candidates().map(Candidate::content).collect::<Vec<_>>(), [GOOD]);
    assert_eq!(feedback.detect(&history(|run| run.failed("step", Cause::Other)), now())[0].id(), 2);
}

#[test]
fn a_recording_of_version_1_opens_and_a_newer_one_does_not() {
    let mut stored: Value = serde_json::from_str(include_str!("fixtures/recording-v1.json")).unwrap();
    let recording: Recording = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(recording.exchanges[0].latency.as_millis(), 1500);
    assert_eq!(json!(recording), stored);
    assert!(!format!("{recording:?}").contains("EXAMPLE"));

    stored["version"] = json!(2);
    assert!(serde_json::from_value::<Recording>(stored).unwrap_err().to_string().contains("version 2"));
}
