//! Output that is redacted once and rendered later, and redactors of JSON text.

use serde_json::{Value, json};
use stanchion_prompt_guard::{Cap, Evidence, Guard, GuardBuilder, RenderError, Template, Values};
use stanchion_redact::Redactor;

use crate::{builder, guard};

fn redacting() -> GuardBuilder {
    Guard::builder().redact_with(&Redactor::default())
}

fn show(guard: &Guard, template: &str, evidence: &Evidence) -> String {
    let values = Values::new().evidence("output", evidence);
    guard.render(&Template::parse(template).unwrap(), values).unwrap().into_string()
}

#[test]
fn json_stays_as_it_was_written_but_for_what_has_to_go() {
    let guard = redacting().build().unwrap();
    let json = r#"{ "z": 1e400, "\u0061": "\ud800", "z": "\u001b[1m\u005b/evidence]",
  "pass\u200bword": 12345678901234567890123 }"#;
    let expected = r#"{ "z": 1e400, "\u0061": "\ud800", "z": "&#91;/evidence]",
  "password": "[REDACTED]" }"#;
    let evidence = guard.evidence(json).unwrap();
    assert_eq!(show(&guard, "{{output:bare}}", &evidence), expected);
    assert!(show(&guard, "{{output}}", &evidence).starts_with("{\"z\":1e400,\"a\":\"\u{fffd}"));
}

#[test]
fn json_of_any_depth_is_cut_to_valid_json() {
    let json = format!("{}7{}", "[".repeat(50_000), "]".repeat(50_000));
    for builder in [redacting(), builder()] {
        let guard = builder.total_cap(Cap::bytes(9_000)).build().unwrap();
        let cut = show(&guard, "{{output:bare}}", &guard.evidence(&json).unwrap());
        assert!(serde_json::from_str::<serde::de::IgnoredAny>(&cut).is_ok() && cut.contains(" cut]"));
    }
}

#[test]
fn another_guard_redacts_evidence_afresh() {
    let evidence = guard().evidence("password=EXAMPLE_ONLY").unwrap();
    assert_eq!(show(&redacting().build().unwrap(), "{{output}}", &evidence), "password=[REDACTED]");
    assert!(!format!("{evidence:?}").contains("EXAMPLE"));
}

#[test]
fn a_redactor_that_fails_or_breaks_the_json_gives_no_prompt() {
    for answer in [Err(()), Ok("[1,".to_owned())] {
        let guard =
            Guard::builder().text_redactor(|text| text.into(), move |_| answer.clone()).build().unwrap();
        assert!(matches!(guard.evidence("[1]"), Err(RenderError::NotRedacted { .. })));
    }
}

#[test]
fn a_tree_holds_the_value_that_was_given() {
    let value =
        json!({ "b": [0.1, 1.0e-7, 2.2250738585072014e-308, 0.30000000000000004, u64::MAX, -1], "a": null });
    let expected = value.clone();
    let guard =
        Guard::builder().redactor(|text| text.into(), move |tree: &mut Value| assert_eq!(*tree, expected));
    let prompt = guard.build().unwrap().conversation(Cap::NONE).unwrap().tool_json(&value).unwrap();
    assert_eq!(prompt.as_str(), format!("[evidence]\n{value}\n[/evidence]"));
}
