//! What is masked and what is kept, from the tables in `examples/`.

use stanchion_redact::Redactor;

use crate::marked;
use crate::support::{input_and_output, streamed};

/// Each example's input and expected output.
pub(crate) fn all(seed: u64) -> Vec<(String, String)> {
    marked::examples(seed).iter().map(|example| input_and_output(example)).collect()
}

fn assert_all(change: impl Fn(&str) -> String, redact: impl Fn(&str) -> String) {
    let results = (0..3).flat_map(all).map(|(input, expected)| (redact(&change(&input)), change(&expected)));
    let wrong: std::collections::BTreeSet<_> = results
        .filter(|(got, expected)| got != expected)
        .map(|(got, expected)| format!("{got}\n  is not\n{expected}"))
        .collect();
    assert!(wrong.is_empty(), "{}", Vec::from_iter(wrong.clone()).join("\n\n"));
}

#[test]
fn each_example_comes_out_as_written() {
    let redactor = Redactor::default();
    assert_all(str::to_owned, |text| redactor.redact(text).into_owned());
}

#[test]
fn also_between_other_lines() {
    let redactor = Redactor::default();
    assert_all(
        |text| format!("service started\n{text}\nservice stopped\n"),
        |text| redactor.redact(text).into_owned(),
    );
}

#[test]
fn also_as_windows_saves_it() {
    let redactor = Redactor::default();
    assert_all(
        |text| format!("\u{feff}{text}\n\n").replace('\n', "\r\n"),
        |text| redactor.redact(text).into_owned(),
    );
}

#[test]
fn also_one_byte_at_a_time() {
    let redactor = Redactor::default();
    assert_all(|text| format!("{text}\n"), |text| streamed(&redactor, text.as_bytes().chunks(1)));
}
