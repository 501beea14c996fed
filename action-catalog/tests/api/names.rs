use std::str::FromStr;
use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde_json::json;
use stanchion_action_catalog::Timestamp;
use stanchion_action_catalog::builtin::*;

/// Every string of up to four of these, which is where each rule has its edges.
fn short_strings() -> Vec<String> {
    let alphabet = ["a", "Z", "0", "-", "_", ".", "/", ":", "\n", "é"];
    let longer = |strings: &Vec<String>| {
        Some(strings.iter().flat_map(|text| alphabet.map(|c| format!("{text}{c}"))).collect())
    };
    std::iter::successors(Some(vec![String::new()]), longer).take(5).flatten().collect()
}

fn check<T: FromStr + JsonSchema>(valid: &str) {
    let validator = jsonschema::validator_for(schemars::schema_for!(T).as_value()).unwrap();
    let lengths = [39, 40, 41, 63, 64, 65, 140, 141, 200, 201, 253, 254];
    let long =
        lengths.into_iter().flat_map(|length| ["a".repeat(length), format!("a/{}", "a".repeat(length - 2))]);
    for text in short_strings().into_iter().chain(long) {
        assert_eq!(
            text.parse::<T>().is_ok(),
            validator.is_valid(&json!(text)),
            "{} {text:?}",
            T::schema_name()
        );
    }

    assert!(valid.parse::<T>().is_ok(), "{valid}");
    let prefixed = ["-", "--", "/", "./", "../", "~", "@"].map(|prefix| format!("{prefix}{valid}"));
    let suffixed = ["/..", "/../a", "..a", "/"].map(|suffix| format!("{valid}{suffix}"));
    let specials = " \t\n\r\0;&|$`'\"\\<>(){}[]*?!#=%^,\u{202e}".chars().map(|c| format!("{valid}{c}a"));
    for text in prefixed.into_iter().chain(suffixed).chain(specials) {
        assert!(text.parse::<T>().is_err(), "{} {text:?}", T::schema_name());
    }
}

#[test]
fn each_name_agrees_with_its_pattern_and_is_no_option_path_or_command() {
    check::<Namespace>("kube-system");
    check::<ContainerName>("istio-proxy");
    check::<ObjectName>("1checkout.v2");
    check::<Instance>("checkout-canary-01");
    check::<ConfigKey>("retry.MAX_attempts");
    check::<ConfigValue>("0.5");
    check::<MetricName>("job:http_errors:rate5m");
    check::<Repository>("Acme/shop.rs");
    check::<Branch>("release/2.8");
    check::<CommitId>(&"0f".repeat(20));
}

#[test]
fn kubernetes_limits() {
    let a = |length| "a".repeat(length);
    assert!(a(63).parse::<Namespace>().is_ok() && a(64).parse::<Namespace>().is_err());
    assert!(a(253).parse::<ObjectName>().is_ok() && a(254).parse::<ObjectName>().is_err());
    assert!("a.b".parse::<Namespace>().is_err());
}

#[test]
fn git_names_have_one_meaning() {
    for branch in ["HEAD", "refs/tags/v1", "main.lock", "a.lock/b", "main@{1}", "main~1"] {
        assert!(branch.parse::<Branch>().is_err(), "{branch}");
    }
    for repository in
        ["acme/shop.git", "acme/shop.GIT", "https://example.com/a", "git@example.com:a/b", "a/b/c"]
    {
        assert!(repository.parse::<Repository>().is_err(), "{repository}");
    }
}

#[test]
fn a_timestamp_stays_printable_at_both_ends() {
    let first = Timestamp::from(SystemTime::UNIX_EPOCH - Duration::from_secs(1));
    assert_eq!(first.to_string(), "1970-01-01T00:00:00Z");
    let last = first.saturating_add(Duration::MAX);
    assert_eq!(last.to_string().parse(), Ok(last));
    assert_eq!(last.saturating_sub(Duration::MAX), first);
}
