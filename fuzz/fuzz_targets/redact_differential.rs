//! Every SIMD level finds what the plain matcher finds, only the findings change, and a second pass changes nothing.
#![no_main]

#[expect(dead_code, reason = "each target checks some of the promises")]
#[path = "../../redact/tests/api/promises.rs"]
mod promises;

use std::sync::LazyLock;

use stanchion_redact::{Differential, Pii, Redactor};

static LEVELS: LazyLock<Differential> =
    LazyLock::new(|| Differential::new(|| Redactor::builder().pii(Pii::ALL)));
static REDACTOR: LazyLock<Redactor> = LazyLock::new(Redactor::default);

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    LEVELS.assert_agrees(text);
    promises::hold_for_text(&REDACTOR, text);
});
