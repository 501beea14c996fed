//! A planted secret never survives, the shape is kept, JSON stays valid, and all routes agree.
#![no_main]

#[expect(dead_code, reason = "each target checks some of the promises")]
#[path = "../../redact/tests/api/promises.rs"]
mod promises;

use std::sync::LazyLock;

use serde_json::{Value, json};
use stanchion_redact::Redactor;

static REDACTOR: LazyLock<Redactor> = LazyLock::new(Redactor::default);
/// Stands for the secret in the input, so that the fuzzer decides where it goes.
const SLOT: &str = "§";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let secret = format!("ghp_{}", "q7Xa4".repeat(8));
    if text.contains("ghp_") {
        return;
    }
    let text = text.replace(SLOT, &format!(" {secret} "));
    let redacted = REDACTOR.redact_json(&text).unwrap();
    assert!(!redacted.contains(&secret), "{redacted}");

    // Text that is not JSON is still tried, as a key and as a value.
    let value = serde_json::from_str(&text).unwrap_or_else(|_| json!({&text: [&text]}));
    // Printing and parsing may round a float, and parsing stops at a depth of 128.
    if serde_json::from_str::<Value>(&value.to_string()).is_ok_and(|again| again == value) {
        promises::hold_for_json(&REDACTOR, &value, &secret);
        promises::hold_for_text(&REDACTOR, value.to_string().as_bytes());
    }
});
