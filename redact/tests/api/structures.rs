use serde_json::{Value, json};
use stanchion_redact::{Pii, Redactor, Rule};

use crate::support::{input_and_output, token};

/// Checks the tree and the text route against a document in which « and » mark what is masked.
#[track_caller]
fn assert_masks(redactor: &Redactor, marked: &str) {
    let (input, expected) = input_and_output(marked);
    assert_eq!(redactor.redact_json(&input).unwrap(), expected);
    assert_eq!(redacted(redactor, input.parse().unwrap()), expected.parse::<Value>().unwrap());
}

fn redacted(redactor: &Redactor, mut value: Value) -> Value {
    redactor.redact_value(&mut value);
    value
}

#[test]
fn structure_decides_what_is_masked() {
    for marked in [
        r#"{"note": "password=«EXAMPLE_ONLY»", "count": 2, "ok": true, "token": null}"#,
        r#"{"password": "«two words, and more»", "api_keys": ["«a1»", ["«b2»"]], "max_tokens": 5}"#,
        r#"{"credentials": {"user": "ada", "password": {"value": "«a1»"}}}"#,
        r#"{"passwords": {"ada": "«a1»", "count": 1}}"#,
        r#"{"passwords": {"stripe_key": "«a1»", "token_ada": "«b2»"}}"#,
        r#"{"password": {"name": "stripe_key", "value": "«a1»"}}"#,
        r#"[{"name": "DB_PASSWORD", "value": "«a1»"}, {"value": "«b2»", "name": "TOKEN"}, {"name": "HOST", "value": "db"}]"#,
        r#"{"key": "db.password", "value": {"stringValue": "«a1»"}}"#,
        r#"[{"Name": "/shop/db/password", "Value": "«a1»"}, {"Type": "SecureString", "Value": "«b2»"}]"#,
        r#"{"data": {"a": "«b»"}, "stringData": {"c": "«d»"}, "kind": "Secret", "metadata": {"name": "shop"}}"#,
        r#"{"kind": "SecretList", "items": [{"data": {"a": "«b»"}, "metadata": {"name": "shop"}}]}"#,
        r#"{"kind": "List", "items": [{"kind": "Secret", "data": {"a": "«b»"}}, {"kind": "ConfigMap", "data": {"a": "b"}}]}"#,
        r#"{"body": "{\"name\": \"TOKEN\", \"value\": \"«a1»\", \"n\": 1.0}"}"#,
        r#"{"args": ["mysql", "«-pa1»", "--token", "«b2»", "--user", "ada"]}"#,
        r#"{"/oauth/token": "200 in 5 ms"}"#,
    ] {
        assert_masks(&Redactor::default(), marked);
    }
}

#[test]
fn a_number_under_a_sensitive_key_becomes_a_mask() {
    let value = redacted(&Redactor::default(), json!({"password": 4711, "passcode": [1, 2.5], "port": 80}));
    assert_eq!(
        value,
        json!({"password": "[REDACTED]", "passcode": ["[REDACTED]", "[REDACTED]"], "port": 80})
    );
}

#[test]
fn masked_keys_lose_no_entry() {
    let value = redacted(&Redactor::default(), json!({token(1): 1, token(2): 1, "[REDACTED]": 3}));
    assert_eq!(value, json!({"[REDACTED]": 3, "[REDACTED] (2)": 1, "[REDACTED] (3)": 1}));
}

#[test]
fn a_masked_key_keeps_its_own_value_at_any_depth() {
    let (first, second) = (token(1), token(2));
    let inner = json!({&first: "pwd=a1", &second: "pwd=a1", "a": "x pwd=b2"});
    let value = json!({&first: inner, &second: inner, "a": "y pwd=c3"});
    let inner =
        json!({"[REDACTED]": "pwd=[REDACTED]", "[REDACTED] (2)": "pwd=[REDACTED]", "a": "x pwd=[REDACTED]"});
    let expected = json!({"[REDACTED]": inner, "[REDACTED] (2)": inner, "a": "y pwd=[REDACTED]"});
    assert_eq!(redacted(&Redactor::default(), value), expected);
}

#[test]
fn a_document_that_never_settles_has_all_its_values_masked() {
    // The key that gets ` (2)` is masked whole, which hands ` (2)` to the next.
    let redactor = Redactor::builder().rule(Rule::new("second", r"seat \(2\)")).build().unwrap();
    let chain = |len: u64| (0..len).map(|seed| (format!("{} seat", token(seed)), "free")).collect();
    let values =
        |len| redacted(&redactor, chain(len)).as_object().unwrap().values().cloned().collect::<Vec<_>>();
    assert_eq!(values(4), ["free"; 4]);
    assert_eq!(values(50), ["[REDACTED]"; 50]);
}

#[test]
fn strings_only_keeps_every_key_and_number() {
    let redactor = Redactor::builder().strings_only(true).build().unwrap();
    assert_masks(&redactor, r#"{"password": 4711}"#);
    assert_masks(&redactor, &format!(r#"{{"{}": 1, "password": 4711, "token": "«a1»"}}"#, token(1)));
}

#[test]
fn paths_are_always_or_never_masked() {
    let redactor = Redactor::builder()
        .always_mask_path("/users/*/home_*")
        .always_mask_path("/**/a~1b")
        .never_mask_path("/public")
        .always_mask_path("/public/inner")
        .build()
        .unwrap();
    assert_masks(
        &redactor,
        r#"{"users": [{"home_town": ["«Bath»"], "town": "Bath"}], "x": {"y": {"a/b": "«c»"}}, "public": {"token": "a1", "inner": "«b»"}}"#,
    );
}

#[test]
fn a_path_masks_numbers_as_strings_and_keeps_keys() {
    for path in ["/user", "/**"] {
        let redactor = Redactor::builder().always_mask_path(path).build().unwrap();
        assert_eq!(
            redactor.redact_json(r#"{"user":{"age":36}}"#).unwrap(),
            r#"{"user":{"age":"[REDACTED]"}}"#
        );
    }
    let redactor = Redactor::builder().always_mask_path("/**").build().unwrap();
    assert_masks(&redactor, r#""«Bath»""#);
}

#[test]
fn personal_data_is_looked_for_only_in_strings() {
    let redactor = Redactor::builder().pii([Pii::PaymentCard]).build().unwrap();
    assert_masks(&redactor, r#"{"id": 4111111111111111, "card": "«4111111111111111»"}"#);
}

#[test]
fn an_added_rule_sees_each_string_alone_and_unescaped() {
    let redactor = Redactor::builder().rule(Rule::new("badge", r"^badge (\d+)$")).build().unwrap();
    assert_masks(&redactor, r#"["badge «4711»", "b\u0061dge «4712»", "a badge 4713"]"#);
}

#[test]
fn findings_carry_a_pointer_that_holds_no_secret() {
    let value = json!({"a/b": [0, {"note": "x pwd=a1"}], token(1): {"token": "b2"}});
    let findings = Redactor::default().value_findings(&value);
    let mut pointers: Vec<_> = findings.iter().map(|finding| finding.pointer().unwrap()).collect();
    pointers.sort_unstable();
    assert_eq!(pointers, ["/[REDACTED]", "/[REDACTED]/token", "/a~1b/1/note"]);
}

#[test]
fn a_pointer_that_is_too_long_names_the_deepest_container_that_fits() {
    let value = json!({"a": {"b".repeat(1024): {"c": "pwd=a1"}}});
    assert_eq!(Redactor::default().value_findings(&value)[0].pointer(), Some("/a"));
}

#[test]
fn any_depth_fits_the_stack() {
    const DEPTH: usize = 100_000;
    let redactor = Redactor::default();
    let mut value = (0..DEPTH).fold(json!("pwd=a1"), |inner, _| Value::Array(vec![inner]));
    redactor.redact_value(&mut value);
    // Unwrapped by hand, because `Value`'s own `Drop` recurses.
    while let Value::Array(mut items) = value {
        value = items.remove(0);
    }
    assert_eq!(value, "pwd=[REDACTED]");
    let nested = |leaf: &str| format!("{}\"{leaf}\"{}", "{\"a\":".repeat(DEPTH), "}".repeat(DEPTH));
    assert!(redactor.redact_json(&nested("pwd=a1")).unwrap() == nested("pwd=[REDACTED]"));
}
