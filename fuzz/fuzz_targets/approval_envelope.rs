//! Whatever parses as an envelope has one reading, and its text is whole and inert.

#![no_main]

use std::sync::LazyLock;

use base64::prelude::*;
use libfuzzer_sys::fuzz_target;
use regex::Regex;
use serde_json::{Value, json};
use stanchion_approval::{Approvers, Envelope};

static LIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Cf}\p{Cc}\p{Z}\p{DI}`<--[ \n]]|\W@|@everyone|&#?[[:alnum:]]+;").unwrap()
});

fuzz_target!(|text: &str| {
    _ = Approvers::from_allowed_signers(text);
    check(text);
    // Base64 would hide the payload's structure from the fuzzer, so try the input as a payload too.
    for kind in ["proposal", "grant"] {
        let kind = format!("application/vnd.stanchion.{kind}.v1+json");
        check(&json!({"payloadType": kind, "payload": BASE64_STANDARD.encode(text)}).to_string());
    }
});

fn check(text: &str) {
    let Ok(envelope) = text.parse::<Envelope>() else { return };
    let again: Envelope = envelope.to_string().parse().unwrap();
    assert_eq!((again.to_string(), again.digest()), (envelope.to_string(), envelope.digest()));

    let payload = BASE64_STANDARD.decode(json!(envelope)["payload"].as_str().unwrap()).unwrap();
    assert!(envelope.signed_bytes().ends_with(&payload));
    let shown = envelope.render();
    let inside = shown.strip_prefix("```\n").unwrap().strip_suffix("```\n").unwrap();
    assert!(!LIVE.is_match(inside), "{inside}");

    // One line for each value, with the title and the digest: nothing is left out, and nothing adds a line.
    let value: Value = serde_json::from_slice(&payload).unwrap();
    assert_eq!(inside.lines().count(), count_shown(&value, inside) + 1);
}

fn count_shown(value: &Value, shown: &str) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(|item| count_shown(item, shown)).sum(),
        Value::Object(members) => members.values().map(|member| count_shown(member, shown)).sum(),
        Value::String(text) => {
            assert!(text.split(|c: char| !c.is_ascii_alphanumeric()).all(|word| shown.contains(word)));
            0
        }
        _ => 0,
    }
}
