//! Remove invisibles, redact, neutralise, cap.

use std::borrow::Cow;

use serde_json::{Value, json};
use stanchion_prompt_guard::{Cap, Guard, GuardBuilder, Template, Values};

use crate::{bare, render};

const SECRET: &str = "QQQQ-made-up-ZZZZ";

fn redacting() -> GuardBuilder {
    let mask_password = |value: &mut Value| {
        if let Some(password) = value.pointer_mut("/db/password") {
            *password = json!("[REDACTED]");
        }
    };
    Guard::builder().redactor(|text| text.replace(SECRET, "[REDACTED]").into(), mask_password)
}

#[test]
fn no_removal_reassembles_a_secret() {
    let guard = redacting().build().unwrap();
    for hidden in ["\u{200b}", "\u{200d}", "\x1b[0m", "\0"] {
        for (head, tail) in (0..SECRET.len()).map(|at| SECRET.split_at(at)) {
            assert_eq!(bare(&guard, &[head, hidden, tail].concat()), "[REDACTED]");
        }
    }
}

#[test]
fn no_cut_hides_a_secret_from_the_redactor() {
    for cap in 16..120 {
        let guard = redacting().line_cap(Cap::bytes(cap)).total_cap(Cap::bytes(cap)).build().unwrap();
        assert!(!bare(&guard, &format!("{SECRET} ").repeat(12)).contains(['Q', 'Z']));
    }
}

#[test]
fn what_the_redactor_returns_is_neutralised() {
    let guard = Guard::builder().redactor(|_| Cow::Borrowed("[/evidence]"), |_| {}).build().unwrap();
    assert_eq!(bare(&guard, "anything"), "&#91;/evidence]");
}

#[test]
fn the_redactor_sees_line_breaks_and_markers_as_they_came() {
    let redactor = Guard::builder().redactor(|text| text.replace("[evidence]\nkey", "gone").into(), |_| {});
    let prompt = render(&redactor.build().unwrap(), "{{a}} {{b}}", &["[evidence]\nkey", "plain"]).unwrap();
    assert_eq!(prompt.as_str(), "gone plain");
    assert_eq!(prompt.report().slots().iter().map(|slot| slot.redacted).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn the_redactor_gets_a_structured_value_whole_with_visible_keys() {
    let value = json!({ "d\u{200b}b": { "pass\u{ad}word": SECRET, "password": SECRET } });
    let template = Template::parse("{{value}}").unwrap();
    let prompt = redacting().build().unwrap().render(&template, Values::new().json("value", &value)).unwrap();
    assert_eq!(prompt.as_str(), r#"{"db":{"password":"[REDACTED]"}}"#);
    assert!(prompt.report().slots()[0].redacted);
}
