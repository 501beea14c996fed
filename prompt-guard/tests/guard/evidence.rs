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
fn output_past_a_limit_is_refused() {
    let guard = builder().max_text_bytes(20).max_json_bytes(9).build().unwrap();
    assert_eq!(guard.evidence("twenty bytes of text").unwrap().as_str(), "twenty bytes of text");
    assert!(matches!(guard.evidence(&"a".repeat(21)), Err(RenderError::TooLong { limit: 20, .. })));
    assert!(matches!(guard.evidence("[1,2,3,45]"), Err(RenderError::TooLong { limit: 9, .. })));
}

#[test]
fn bare_numbers_are_text_and_go_to_the_redactor_of_text() {
    let guard = Guard::builder()
        .text_redactor(|text| text.replace("4111", "****").into(), |json| Ok::<_, ()>(json.to_owned()));
    let guard = guard.build().unwrap();
    for output in ["4111", "[1]\n4111"] {
        assert_eq!(guard.evidence(output).unwrap().as_str(), output.replace("4111", "****"));
    }
}

#[test]
fn every_item_of_an_array_counts_against_the_limit() {
    let mut conversation = builder().max_json_bytes(99).build().unwrap().conversation(Cap::NONE).unwrap();
    assert!(matches!(conversation.tool_json(&vec![0; 99]), Err(RenderError::TooLong { len: 100, .. })));
}

#[test]
fn the_lines_of_a_document_are_the_entries_of_its_root() {
    let evidence = guard().evidence(r#"[{"a": 1, "b": "x\ny"}, [2, 3], 4]"#).unwrap();
    assert_eq!(evidence.lines(..).as_str(), "[{\"a\":1,\"b\":\"x\\ny\"},\n[2,3],\n4]");
}

#[test]
fn no_record_is_lost_to_a_redactor_of_trees() {
    let records = "{\"a\": 1}\n{\"b\": 2}\n";
    assert_eq!(guard().evidence(records).unwrap().as_str(), records);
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

#[test]
fn no_fraction_loses_a_bit_in_a_tree() {
    let mut rng = fastrand::Rng::with_seed(1);
    let json = json!((0..500).map(|_| rng.f64() * 1e-9).collect::<Vec<_>>()).to_string();
    assert_eq!(guard().evidence(&json).unwrap().as_str(), json);
}
