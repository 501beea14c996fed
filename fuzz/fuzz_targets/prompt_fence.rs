//! Whatever the values, a prompt's markers are the template's, and no control token or hidden text is left.
#![no_main]

mod prompt_input;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(input) = prompt_input::Input::parse(data) {
        prompt_input::promises::fence_holds(
            input.texts(),
            input.flag(3),
            input.flag(4),
            input.flag(5),
            input.caps,
        );
    }
});
