//! Folding keeps each line in its place or names it, stays within its cap, and leaves JSON valid.
#![no_main]

#[path = "../../prompt-guard/tests/guard/folding_holds.rs"]
mod folding_holds;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&[size, repeats], text)) = data.split_first_chunk() else { return };
    let text = String::from_utf8_lossy(text).replace('[', "(").repeat(1 + usize::from(repeats % 4));
    let total = 60 + 6 * usize::from(size);
    folding_holds::lines_are_kept_or_named(&text, total);
    let records: Vec<_> = text.split('~').map(|message| serde_json::json!({ "message": message })).collect();
    folding_holds::json_stays_valid(&records, total);
});
