//! A test program of its own, because it replaces the allocator.

use stanchion_redact::{Pii, Redactor, Rule};

#[test]
fn clean_input_needs_no_allocation_once_warm() {
    let lines = include_str!("api/examples/kept.txt").to_owned()
        + "a%20b%2520c dGhlIGRpc2sgb24gbm9kZSBzZXZlbiBpcyBmdWxs\n";
    let configured = Redactor::builder()
        .pii([Pii::Iban])
        .known_value("EXAMPLE_ONLY")
        .rule(Rule::new("badge", r"badge #\d+"));
    for redactor in [Redactor::default(), configured.build().unwrap()] {
        let redact =
            || lines.lines().chain([&*lines]).for_each(|text| assert_eq!(redactor.redact(text), text));
        redact();
        assert_eq!(allocation_counter::measure(redact).count_total, 0);
        assert!(allocation_counter::measure(|| drop(redactor.redact("pwd=a"))).count_total > 0);
    }
}
