use serde_json::{Value, json};
use stanchion_action_catalog::ParseErrorKind::*;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Catalog, MAX_CALL_BYTES};

use crate::support::*;

#[test]
fn every_entry_point_reads_what_is_serialized() {
    for sample in samples() {
        let (name, arguments) = (sample["action"].as_str().unwrap(), &sample["arguments"]);
        let call = Builtin::parse(format!(" {sample:#}\r\n")).unwrap();
        assert_eq!((call.name(), json!(call)), (name, sample.clone()));
        assert_eq!(Builtin::from_value(&sample).unwrap(), call);
        assert_eq!(Builtin::parse_tool_call(name, arguments.to_string()).unwrap(), call);
        assert_eq!(Builtin::from_tool_value(name, arguments).unwrap(), call);
        assert_eq!(serde_json::from_str::<Builtin>(&sample.to_string()).unwrap(), call);
        assert_eq!(serde_json::from_value::<Builtin>(sample).unwrap(), call);
    }
}

#[test]
fn an_integer_may_be_written_as_gemini_writes_it() {
    assert_eq!(call("scale_replica", json!({"to": 5.0})), call("scale_replica", json!({"to": 5})));
}

#[test]
fn each_fault_has_its_kind_and_path_and_quotes_nothing() {
    let scale = |changes| sample("scale_replica", changes).to_string();
    let logs = |changes| sample("read_pod_logs", changes).to_string();
    let (good, start) = (scale(json!({})), "2026-03-01T14:00:00Z");
    let cases = [
        (String::new(), Syntax, ""),
        ("PLANTED".into(), Syntax, ""),
        (format!("```json\n{good}\n```"), Syntax, ""),
        (good[..good.len() - 1].into(), Syntax, ""),
        (good.replace(":5", ":1e999"), Syntax, ""),
        (good.replace("shop", r"\ud800"), Syntax, ""),
        (format!("{good} PLANTED"), TrailingData, ""),
        (format!("{good}{good}"), TrailingData, ""),
        (good.replacen('{', r#"{"action":"PLANTED","#, 1), DuplicateKey, ""),
        (good.replace(r#""to""#, r#""t\u006f":9,"to""#), DuplicateKey, ""),
        (logs(json!({})).replace(r#""end""#, r#""end":"PLANTED","end""#), DuplicateKey, ""),
        (r#"{"x":[{"PLANTED":1,"PLANTED":1}]}"#.into(), DuplicateKey, ""),
        (r#"["scale_replica",{}]"#.into(), WrongType, ""),
        (good.replacen('{', r#"{"PLANTED":1,"#, 1), UnknownField, ""),
        (r#"{"arguments":{}}"#.into(), MissingField, "action"),
        (r#"{"action":["PLANTED"],"arguments":{}}"#.into(), WrongType, "action"),
        (r#"{"action":"scale_replica"}"#.into(), MissingField, "arguments"),
        (good.replace("scale_replica", "PLANTED"), UnknownAction, "action"),
        (good.replace("scale_replica", "Scale_Replica"), UnknownAction, "action"),
        (
            r#"{"action":"scale_replica","arguments":["shop","deployment","a",3,5]}"#.into(),
            WrongType,
            "arguments",
        ),
        (r#"{"action":"scale_replica","arguments":{}}"#.into(), MissingField, "arguments.namespace"),
        (scale(json!({"PLANTED": 1})), UnknownField, "arguments"),
        (scale(json!({"to": "PLANTED"})), WrongType, "arguments.to"),
        (scale(json!({"to": null})), WrongType, "arguments.to"),
        (scale(json!({"to": 4.5})), WrongType, "arguments.to"),
        (good.replace(":5", r#":{"$serde_json::private::Number":"5"}"#), WrongType, "arguments.to"),
        (good.replace(":5", r#":{"$serde_json::private::Number":5}"#), WrongType, "arguments.to"),
        (good.replace(":5", r#":{"$serde_json::private::Number":5.0}"#), WrongType, "arguments.to"),
        (scale(json!({"to": -1})), OutOfRange, "arguments.to"),
        (scale(json!({"to": 10_001})), OutOfRange, "arguments.to"),
        (good.replace(":5", ":18446744073709551621"), OutOfRange, "arguments.to"),
        (scale(json!({"kind": {"deployment": null}})), WrongType, "arguments.kind"),
        (scale(json!({"kind": "PLANTED"})), InvalidValue, "arguments.kind"),
        (scale(json!({"name": "--PLANTED"})), InvalidValue, "arguments.name"),
        (scale(json!({"kind": "statefulset", "name": "a.b"})), InvalidValue, "arguments"),
        (scale(json!({"kind": "statefulset", "name": "a".repeat(64)})), InvalidValue, "arguments"),
        (logs(json!({"max_records": 0})), OutOfRange, "arguments.max_records"),
        (logs(json!({"window": [start, start]})), WrongType, "arguments.window"),
        (
            logs(json!({"window": {"start": start, "end": "2026-03-01T13:00:00Z"}})),
            InvalidValue,
            "arguments.window",
        ),
        (
            logs(json!({"window": {"start": "2026-02-30T00:00:00Z", "end": start}})),
            InvalidValue,
            "arguments.window.start",
        ),
        (
            sample("git_revert", json!({"branch": "PLANTED.lock"})).to_string(),
            InvalidValue,
            "arguments.branch",
        ),
    ];
    for (text, kind, path) in cases {
        let error = Builtin::parse(&text).unwrap_err();
        assert_eq!((error.kind(), error.path()), (kind, path), "{text}: {error}");
        assert!(!format!("{error} {error:?}").contains("PLANTED"), "{error}");
        assert!(!serde_json::from_str::<Builtin>(&text).unwrap_err().to_string().contains("PLANTED"));
    }
    assert_eq!(Builtin::parse(b"{\"action\":\"\xff\"}").unwrap_err().kind(), Syntax);
}

#[test]
fn a_message_says_how_to_correct_the_call() {
    let calls = [
        json!({"action": "restart", "arguments": {}}),
        sample("scale_replica", json!({"replicas": 5})),
        sample("scale_replica", json!({"to": "5"})),
        sample("scale_replica", json!({"kind": "Deployment"})),
        sample("set_config", json!({"to": 1})),
        sample("git_revert", json!({"commit": "abc1234"})),
        sample("read_events", json!({"window": {"start": at("14:00"), "end": at("13:00")}})),
        sample("read_events", json!({"window": {"start": at("14:00")}})),
    ];
    insta::assert_snapshot!(calls.map(|call| Builtin::from_value(&call).unwrap_err().to_string()).join("\n"));
}

#[test]
fn a_128_bit_integer_from_another_format_does_not_pass_for_null() {
    let text = toml::to_string(&sample("read_events", json!({"object": "web"}))).unwrap();
    assert!(toml::from_str::<Builtin>(&text).is_ok());
    for huge in [i128::MIN.to_string(), u128::MAX.to_string()] {
        let error = toml::from_str::<Builtin>(&text.replace(r#""web""#, &huge)).unwrap_err();
        assert!(error.message().contains("arguments.object"), "{error}");
    }
}

#[test]
fn the_size_limit_is_exact() {
    let call = sample("scale_replica", json!({})).to_string();
    let padded = |length: usize| call.clone() + &" ".repeat(length - call.len());
    assert!(Builtin::parse(padded(MAX_CALL_BYTES)).is_ok());
    assert_eq!(Builtin::parse(padded(MAX_CALL_BYTES + 1)).unwrap_err().kind(), TooLong);
    for huge in [json!("a".repeat(MAX_CALL_BYTES)), json!(vec![0; MAX_CALL_BYTES])] {
        assert_eq!(Builtin::from_tool_value("scale_replica", &huge).unwrap_err().kind(), TooLong);
    }
}

#[test]
fn the_depth_limit_is_exact() {
    let nested = |depth| (0..depth).fold(Value::Null, |inner, _| json!([inner]));
    assert_eq!(Builtin::parse(nested(32).to_string()).unwrap_err().kind(), WrongType);
    assert_eq!(Builtin::parse(nested(33).to_string()).unwrap_err().kind(), TooDeep);
    assert_eq!(Builtin::from_value(&nested(33)).unwrap_err().kind(), TooDeep);
    assert_eq!(Builtin::parse("[".repeat(60_000)).unwrap_err().kind(), TooDeep);
}

#[test]
fn serde_jsons_private_key_does_not_make_a_map_a_number() {
    let disguised = json!({"$serde_json::private::Number": "5"});
    // With `arbitrary_precision` on, serde_json itself cannot tell the two apart.
    let is_number = serde_json::from_value::<Value>(disguised.clone()).unwrap().is_number();
    let call = serde_json::from_value::<Builtin>(sample("scale_replica", json!({"to": disguised})));
    assert_eq!(call.is_ok(), is_number);
}
