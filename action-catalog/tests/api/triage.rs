use serde_json::{Value, json};
use stanchion_action_catalog::ParseErrorKind::*;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Level, MAX_TRIAGE_BYTES, Reason, Triage, Verdict};

use crate::support::*;

fn with(field: &str, value: Value) -> String {
    let mut result = triage(sample("set_config", json!({})));
    result[field] = value;
    result.to_string()
}

#[test]
fn a_result_round_trips() {
    let written = triage(sample("set_config", json!({})));
    let result = Triage::<Builtin>::parse(written.to_string()).unwrap();
    assert_eq!(result.call(), Some(&call("set_config", json!({}))));
    assert_eq!((result.affected_services(), result.confidence().get()), (&["checkout".to_owned()][..], 0.8));
    assert_eq!(json!(result), written);
    assert_eq!(serde_json::from_value::<Triage<Builtin>>(written).unwrap(), result);
}

#[test]
fn it_is_parsed_as_strictly_as_a_call() {
    let good = with("confidence", json!(0.8));
    let cases = [
        (with("confidence", json!(80)), OutOfRange, "confidence"),
        (with("confidence", json!("PLANTED")), WrongType, "confidence"),
        (with("reasoning", json!("")), InvalidValue, "reasoning"),
        (with("alternatives", json!(["a", 1])), WrongType, "alternatives.1"),
        (with("PLANTED", json!(1)), UnknownField, ""),
        (with("call", json!("PLANTED")), WrongType, "call"),
        (with("call", json!({"action": "PLANTED", "arguments": {}})), UnknownAction, "call.action"),
        (with("call", sample("scale_replica", json!({"to": -1}))), OutOfRange, "call.arguments.to"),
        (with("reasoning", json!("a".repeat(MAX_TRIAGE_BYTES))), TooLong, ""),
        (good.replacen('{', r#"{"confidence":1,"#, 1), DuplicateKey, ""),
        (good.replace(r#""key""#, r#""key":"a","key""#), DuplicateKey, ""),
        (good + "PLANTED", TrailingData, ""),
    ];
    for (text, kind, path) in cases {
        let error = Triage::<Builtin>::parse(text).unwrap_err();
        assert_eq!((error.kind(), error.path()), (kind, path), "{error}");
        assert!(!error.to_string().contains("PLANTED"));
    }
}

#[test]
fn its_confidence_decides_whether_its_call_can_run() {
    let decide = |text| investigate(open_policy(Level::R4)).decide_triage(&Triage::parse(text).unwrap());
    assert!(matches!(decide(with("confidence", json!(0.7))), Some(Verdict::NeedsApproval { .. })));
    let unsure = decide(with("confidence", json!(0.69)));
    assert!(matches!(unsure, Some(Verdict::Advise { reason: Reason::LowConfidence { .. }, .. })));
    assert!(decide(with("call", Value::Null)).is_none());
}
