//! Whatever the redactor masks, the guard masks, and so it does a token that invisible text has split.
#![no_main]

#[allow(dead_code, reason = "this target reads no markers")]
#[path = "../../prompt-guard/tests/guard/oracle.rs"]
mod oracle;
#[path = "../../prompt-guard/tests/guard/secrets_hold.rs"]
mod secrets_hold;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((seed, text)) = data.split_first_chunk() {
        secrets_hold::masks_a_split_token(u64::from_le_bytes(*seed));
        secrets_hold::masks_what_the_redactor_masks(&String::from_utf8_lossy(text));
    }
});
