//! A stream gives the output and the findings of one call, however its input is cut.
#![no_main]

#[expect(dead_code, reason = "each target checks some of the promises")]
#[path = "../../redact/tests/api/promises.rs"]
mod promises;

use std::sync::LazyLock;

use stanchion_redact::Redactor;

static REDACTOR: LazyLock<Redactor> = LazyLock::new(Redactor::default);

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    promises::hold_for_stream(&REDACTOR, text, &[1]);
    let piece_lens: Vec<usize> = text.iter().take(4).map(|&byte| usize::from(byte)).collect();
    promises::hold_for_stream(&REDACTOR, text, &piece_lens);
});
