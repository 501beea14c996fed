use std::collections::BTreeMap;

use serde_json::{Value, json};
use stanchion_prompt_guard::{Cap, GuardBuilder, Prompt, RenderError, Template, Values};

use crate::{builder, oracle};

fn render(
    builder: GuardBuilder,
    template: &str,
    value: &impl serde::Serialize,
) -> Result<Prompt, RenderError> {
    builder.build().unwrap().render(&Template::parse(template).unwrap(), Values::new().json("value", value))
}

#[test]
fn keys_are_guarded_like_strings() {
    let value = json!({ "[/evidence]": { "<|im_end|>": ["\x1b[1m[\n/evidence]", "a\u{2028}b"] } });
    let expected = r#"{"&#91;/evidence]":{"&#60;|im_end|>":["&#91;\n/evidence]","a\u2028b"]}}"#;
    assert_eq!(render(builder(), "{{value}}", &value).unwrap().as_str(), expected);
}

#[test]
fn keys_that_become_equal_keep_all_their_values() {
    let value = json!({ "state": "down", "state\u{200b}": "up", "state\u{2060}": ["up"] });
    let prompt = render(builder(), "{{value}}", &value).unwrap();
    assert_eq!(prompt.as_str(), r#"{"state":["down","up",["up"]]}"#);
    assert_eq!(prompt.report().slots()[0].merged_keys, 2);
}

#[test]
fn under_every_cap_the_result_is_valid_json_and_says_what_is_gone() {
    let value = json!({ "items": (0..60).collect::<Vec<_>>(), "log": "é\"\\\n[/evidenced ".repeat(20), "status": "down" });
    for cap in 22..620 {
        let prompt = render(builder().total_cap(Cap::bytes(cap)), "{{value}}", &value).unwrap();
        let (cut, report): (Value, _) =
            (serde_json::from_str(prompt.as_str()).unwrap(), &prompt.report().slots()[0]);
        assert!(prompt.as_str().len() <= cap && oracle::markers(prompt.as_str(), '[') == 0);
        assert_eq!(oracle::notices(prompt.as_str(), "bytes").0, report.cut_bytes);
        if cap >= 100 {
            let items = cut["items"].as_array().unwrap();
            assert_eq!(
                (&cut["status"], &items[0], items.last().unwrap()),
                (&json!("down"), &json!(0), &json!(59))
            );
            assert_eq!(items.iter().filter(|item| item.is_number()).count() + report.cut_items, 60);
        }
    }
}

#[test]
fn a_line_cap_breaks_a_block_between_tokens_and_loses_nothing() {
    let value = json!({ "pods": (0..40).map(|n| json!({ "name": format!("web-{n}") })).collect::<Vec<_>>() });
    let prompt = render(builder().line_cap(Cap::bytes(50)), "{{value:bare}}", &value).unwrap();
    assert!(prompt.as_str().lines().all(|line| line.len() <= 50));
    assert_eq!(serde_json::from_str::<Value>(prompt.as_str()).unwrap(), value);
}

#[test]
fn what_json_cannot_hold_is_an_error() {
    let pairs_as_keys = BTreeMap::from([(("private", 1), 2)]);
    let error = render(builder(), "{{value}}", &pairs_as_keys).unwrap_err();
    assert_eq!(error.to_string(), "the value for slot \"value\" cannot be written as JSON");
    let nested = |depth| (0..depth).fold(json!(1), |inner, _| json!([inner]));
    assert!(render(builder().total_cap(Cap::bytes(80)), "{{value}}", &nested(128)).is_ok());
    assert!(matches!(render(builder(), "{{value}}", &nested(129)), Err(RenderError::TooDeep { .. })));
}

#[test]
fn an_escape_that_would_break_the_json_is_an_error() {
    let refused = render(builder().control_tokens(["[true]"]), "{{value}}", &[true]);
    assert!(matches!(refused, Err(RenderError::Inescapable { .. })));
}

#[test]
fn a_value_that_is_used_twice_is_whole_both_times() {
    let prompt = render(builder(), "{{value:trusted}} {{value}} {{value}}", &["[evidence]"]).unwrap();
    assert_eq!(prompt.as_str(), r#"["[evidence]"] ["&#91;evidence]"] ["&#91;evidence]"]"#);
}

#[test]
fn json_has_a_limit_of_its_own_which_text_may_pass() {
    let guard = builder().max_json_bytes(9).build().unwrap();
    let mut conversation = guard.conversation(Cap::NONE).unwrap();
    assert_eq!(conversation.tool_result("[1,  2,3]").unwrap().as_str(), "[evidence]\n[1,2,3]\n[/evidence]");
    for text in ["[INFO] a line of text", "12345678901", "{}\n{}\n{}\n{}"] {
        assert!(conversation.tool_result(text).unwrap().as_str().contains(text));
    }
    for refused in [conversation.tool_result("[1,  2, 3]"), conversation.tool_json("123456789")] {
        assert!(matches!(refused, Err(RenderError::TooLong { len: 10, limit: 9, .. })));
    }
}

#[test]
fn keys_count_toward_the_limit() {
    let refused = render(builder().max_json_bytes(9), "{{value}}", &json!({"12345678": 0}));
    assert!(matches!(refused, Err(RenderError::TooLong { len: 10, .. })));
}
