//! Whatever the values, every cap holds on the final text, JSON stays valid, and only a tight cap is refused.
#![no_main]

mod prompt_input;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(input) = prompt_input::Input::parse(data) {
        prompt_input::promises::budget_holds(input.texts(), input.flag(3), input.flag(5), input.caps);
    }
});
