//! What is masked alone is masked in any context, and any password is masked whole.
#![no_main]

#[path = "../../redact/tests/api/contexts.rs"]
mod contexts;
#[path = "../../redact/tests/api/marked.rs"]
mod marked;

use std::sync::LazyLock;

use stanchion_redact::Redactor;

static REDACTOR: LazyLock<Redactor> = LazyLock::new(Redactor::default);
static EXAMPLES: LazyLock<Vec<(String, Vec<String>)>> =
    LazyLock::new(|| marked::examples(1).iter().map(|example| contexts::text_and_secrets(example)).collect());

libfuzzer_sys::fuzz_target!(|input: (u16, u8, u16, &str)| {
    let (example, place, first_line, password) = input;
    let (text, secrets) = &EXAMPLES[usize::from(example) % EXAMPLES.len()];
    let context = usize::from(place) % contexts::CONTEXTS;
    if let Some(leak) =
        contexts::leak_in_context(&REDACTOR, text, secrets, context, usize::from(first_line) % 999)
    {
        panic!("a secret is left in\n{leak}");
    }
    let password: String = password.chars().filter(|character| !character.is_control()).take(32).collect();
    contexts::hold_for_password(&REDACTOR, &password, place.into());
});
