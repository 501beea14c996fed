//! Restoring undoes hiding, never gives another's value, and no secret enters the table.
#![no_main]

#[path = "../../redact/tests/alias/promises.rs"]
mod promises;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&piece_len, text)) = data.split_first() {
        promises::hiding_can_be_undone(&String::from_utf8_lossy(text), piece_len.into());
    }
});
