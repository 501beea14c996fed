use serde_json::{Value, json};
use stanchion_action_catalog::Level;
use stanchion_feedback::*;

use crate::support::*;

fn workflow(steps: Value) -> Artifact {
    Artifact::new("rules", json!({"owner": "sre", "steps": steps}).to_string()).unwrap()
}

fn fetch(retries: u64) -> Value {
    json!({"name": "fetch", "kind": "tool", "retries": retries})
}

fn transient() -> Feedback {
    triggered(|run| run.failed("fetch", Cause::Transient))
}

fn no_change(_: &Trigger, _: &Artifact) -> Generated {
    Generated::NoChange("the generator was asked".into())
}

/// The steps that a recipe proposes, or null if it is left to the generator.
fn recipe(feedback: &mut Feedback, steps: Value) -> Value {
    let Proposed::Candidate(id) = feedback.propose(1, &workflow(steps), "operator", no_change).unwrap()
    else {
        return Value::Null;
    };
    let mut proposed: Value = serde_json::from_str(feedback.candidate(&id).unwrap().content()).unwrap();
    assert_eq!(proposed["owner"], "sre");
    proposed["steps"].take()
}

#[test]
fn transient_failures_raise_a_retry_budget_up_to_five() {
    assert_eq!(recipe(&mut transient(), json!([7, fetch(4)])), json!([7, fetch(5)]));
    assert_eq!(recipe(&mut transient(), json!([fetch(5)])), Value::Null);
    assert_eq!(recipe(&mut transient(), json!([{"name": "fetch", "kind": "write"}])), Value::Null);
}

#[test]
fn a_recipe_needs_a_majority() {
    let split = |transient: &'static str| {
        triggered(move |run| {
            let cause = if transient.contains(&run.id) { Cause::Transient } else { Cause::Other };
            run.failed("fetch", cause)
        })
    };
    assert_eq!(recipe(&mut split("012"), json!([fetch(1)])), json!([fetch(2)]));
    assert_eq!(recipe(&mut split("01"), json!([fetch(1)])), Value::Null);
}

#[test]
fn dear_retries_lower_it() {
    let mut feedback = triggered(|mut run| {
        run.cost *= 2;
        run.retried("fetch")
    });
    assert_eq!(recipe(&mut feedback, json!([fetch(1)])), json!([fetch(0)]));
    assert_eq!(recipe(&mut feedback, json!([fetch(0)])), Value::Null);
}

#[test]
fn hallucinations_get_one_verifier() {
    let mut feedback = triggered(|run| run.failed("answer", Cause::Hallucination));
    let verified = recipe(&mut feedback, json!([{"name": "answer"}, fetch(1)]));
    assert_eq!(
        verified,
        json!([{"name": "answer"}, {"name": "verify_answer", "kind": "verifier"}, fetch(1)])
    );
    assert_eq!(recipe(&mut feedback, verified), Value::Null);
}

#[test]
fn a_recipe_changes_no_other_byte() {
    let saved = "\u{feff}{\r\n  \"z\": [18446744073709551617, 1.10, {\"steps\": []}, \"]\\\",\"],\r\n  \"steps\" : [\r\n    \
                 {},\r\n    {\"retries\":1 , \"name\": \"fetch\"}\r\n  ]\r\n}\r\n\r\n";
    let proposed = |mut feedback: Feedback, content: &str| match feedback
        .propose(1, &Artifact::new("rules", content).unwrap(), "operator", no_change)
        .unwrap()
    {
        Proposed::Candidate(id) => Some(feedback.candidate(&id).unwrap().content().to_owned()),
        _ => None,
    };
    assert_eq!(proposed(transient(), saved), Some(saved.replace(":1 ,", ":2 ,")));
    let verified = "\"fetch\"},\r\n    {\"name\": \"verify_fetch\", \"kind\": \"verifier\"}";
    assert_eq!(
        proposed(triggered(|run| run.failed("fetch", Cause::Hallucination)), saved),
        Some(saved.replace("\"fetch\"}", verified))
    );
    for unclear in
        [saved.replace(":1 ,", ":1, \"retries\": 3,"), format!("{saved}x"), saved.replace("  ]\r", "\r")]
    {
        assert_eq!(proposed(transient(), &unclear), None);
    }
}

#[test]
fn a_recipe_that_failed_its_trial_makes_way_for_the_generator() {
    let (mut feedback, artifact) = (transient(), workflow(json!([fetch(1)])));
    let Ok(Proposed::Candidate(id)) = feedback.propose(1, &artifact, "operator", |_, _| panic!()) else {
        panic!()
    };
    feedback.static_trial(&id, &policy(Level::R5), &Scripted).unwrap_err();
    let again = feedback.propose(1, &artifact, "operator", no_change);
    assert_eq!(again, Ok(Proposed::NoChange("the generator was asked".into())));
}

#[test]
fn one_switch_pauses_the_generator_and_another_refuses_a_kind() {
    let (mut feedback, artifact) = (transient(), workflow(json!([fetch(1)])));
    feedback.pause_generator(true);
    assert_eq!(recipe(&mut feedback.clone(), json!([fetch(1)])), json!([fetch(2)]));
    feedback.refuse_kind(Kind::RetryBudget, true);
    assert_eq!(feedback.propose(1, &artifact, "operator", |_, _| panic!()), Ok(Proposed::GeneratorPaused));

    feedback.pause_generator(false);
    let change =
        Generated::Change { kind: Kind::RetryBudget, content: "{}".into(), rationale: String::new() };
    assert_eq!(
        feedback.propose(1, &artifact, "operator", |_, _| change),
        Ok(Proposed::KindRefused(Kind::RetryBudget))
    );
    assert_eq!(feedback.candidates().count(), 0);
}

#[test]
fn only_a_real_change_for_an_open_trigger_is_kept() {
    let (mut feedback, artifact) = (transient(), Artifact::new("rules", "text").unwrap());
    let change = |content: String| Generated::Change { kind: Kind::Other, content, rationale: String::new() };
    let mut propose =
        |trigger, operator, answer| feedback.propose(trigger, &artifact, operator, |_, _| answer);
    assert!(matches!(propose(1, "operator", change("text".into())), Ok(Proposed::NoChange(_))));
    assert_eq!(propose(1, "operator", Generated::Failed), Ok(Proposed::GeneratorFailed));
    assert_eq!(propose(1, "operator", change("a".repeat(MAX_ARTIFACT_BYTES + 1))), Err(Error::TooLong));
    assert_eq!(propose(2, "operator", change("new".into())), Err(Error::TriggerNotOpen(2)));
    assert!(propose(1, "", change("new".into())).is_err() && Artifact::new("../rules", "").is_err());
    assert_eq!(feedback.candidates().count(), 0);
}
