use stanchion_redact::{Redactor, RuleSet};

use crate::support::assert_masks;

const VERSION_1: &str = include_str!("fixtures/rules-v1.toml");

#[test]
fn version_1_opens_whole_however_it_was_saved() {
    for text in [VERSION_1.to_owned(), format!("\u{feff}\n{VERSION_1}\n\n").replace('\n', "\r\n")] {
        let redactor = Redactor::builder().rules(RuleSet::from_toml(&text).unwrap()).build().unwrap();
        assert_masks(
            &redactor,
            "badge #«204817» badge #123456 badge #000000 pwd=changeme doorCode=«1» csrf_token=a1",
        );
        assert!(redactor.rule_ids().all(|id| id != "jwt"));
        let json = redactor.redact_json(r#"{"user":{"a":"b"},"public":{"pwd":"c"}}"#);
        assert_eq!(json.unwrap(), r#"{"user":{"a":"[REDACTED]"},"public":{"pwd":"c"}}"#);
    }
}

#[test]
fn a_fault_is_reported_with_its_rule_and_line() {
    let errors = [
        VERSION_1.replace(r"(\d{6})", r"(\d{6}"),
        VERSION_1.replace("keywords", "keyword"),
        VERSION_1.replace("secret_group = 2", "secret_group = 3"),
        VERSION_1.replace("version = 1", "version = 2"),
        VERSION_1.replace("version = 1", ""),
        VERSION_1.replace(r#"["changeme"]"#, r#""changeme""#),
        "[[rules]]\nid = 'open'\n\nregex = '['".to_owned(),
    ]
    .map(|text| RuleSet::from_toml(&text).unwrap_err());
    assert_eq!((errors[0].rule(), errors[0].line()), (Some("badge"), Some(13)));
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}

#[test]
fn a_rule_that_would_mask_only_fixed_words_gets_a_notice() {
    let notices = |rule: &str| {
        RuleSet::from_toml(&format!("version = 1\n[[rule]]\nid = 'own'\n{rule}")).unwrap().notices().count()
    };
    assert_eq!(notices("pattern = 'corp_(live|test)_[a-z0-9]{20}'"), 1);
    assert_eq!(notices("pattern = 'corp_(live|test)_[a-z0-9]{20}'\nsecret_group = 0"), 0);
    assert_eq!(notices("pattern = 'corp_(?:live|test)_([a-z0-9]{20})'"), 0);
    assert_eq!(notices("pattern = 'code (red|blue)'"), 0);
}
