//! Another renderer finds no refused link, HTML or mention in a defused answer, and a stream equals one call.
#![no_main]

#[path = "../../prompt-guard/tests/guard/defuse_holds.rs"]
mod defuse_holds;
#[allow(dead_code, reason = "this target reads no markers")]
#[path = "../../prompt-guard/tests/guard/oracle.rs"]
mod oracle;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&piece_len, markdown)) = data.split_first() {
        defuse_holds::answer_is_inert(&String::from_utf8_lossy(markdown), piece_len.into());
    }
});
