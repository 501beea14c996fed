//! Whatever parses is exactly the listed call that the bytes spell, with inert arguments; whatever does not
//! gets a message that quotes none of it.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Catalog, Confidence, Level, ParseError, Policy, Triage};

/// In the dictionary and the seeds, and in no message of the library's own.
const MARKER: &str = "qzq";

static POLICY: LazyLock<Policy<Builtin>> = LazyLock::new(|| {
    Policy::builder().level(Level::R4).allow_target("kubernetes/shop/**").max_blast_radius(3).build().unwrap()
});

fuzz_target!(|input: &[u8]| {
    match Builtin::parse(input) {
        Ok(call) => check_call(&call, &plain_json(input)),
        Err(error) => check_message(&error),
    }
    match Triage::<Builtin>::parse(input) {
        Ok(triage) => {
            assert!((0.0..=1.0).contains(&triage.confidence().get()));
            let written = plain_json(input);
            triage.call().into_iter().for_each(|call| check_call(call, &written["call"]));
        }
        Err(error) => check_message(&error),
    }
});

/// Reads accepted input with serde_json alone. A duplicate key would leave a colon that no field accounts for.
fn plain_json(input: &[u8]) -> Value {
    fn colons(json: &[u8]) -> usize {
        let (mut quoted, mut escaped, mut count) = (false, false, 0);
        for &byte in json {
            count += usize::from(byte == b':' && !quoted);
            quoted ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
        }
        count
    }
    let value: Value = serde_json::from_slice(input).unwrap();
    assert_eq!(colons(input), colons(value.to_string().as_bytes()));
    value
}

fn check_call(call: &Builtin, written: &Value) {
    let kept = json!(call);
    assert_eq!(Builtin::parse(kept.to_string()).as_ref(), Ok(call));
    assert_eq!((written.as_object().unwrap().len(), &written["action"]), (2, &kept["action"]));

    let arguments = &written["arguments"];
    for (name, value) in arguments.as_object().unwrap() {
        let kept = kept["arguments"].get(name).unwrap();
        match value {
            Value::String(text) => {
                assert_eq!(value, kept);
                assert!(!text.starts_with(['-', '.', '/']) && !text.contains(".."));
                assert!(text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:".contains(&byte)));
            }
            _ => assert_eq!(value.as_f64(), kept.as_f64()),
        }
    }

    let in_policy = written["action"] == "scale_replica"
        && arguments["namespace"] == "shop"
        && (arguments["from"].as_f64().unwrap() - arguments["to"].as_f64().unwrap()).abs() <= 3.0;
    assert_eq!(POLICY.check_write(call, Some(Confidence::CERTAIN)).is_ok(), in_policy);
}

fn check_message(error: &ParseError) {
    let message = error.to_string();
    assert!(!message.contains(MARKER) && !message.contains(char::is_control) && message.len() < 400);
}
