//! Each format, tried on examples that are generated from its entry.

use std::collections::HashSet;

use fastrand::Rng;

use crate::Redactor;
use crate::text::class::{ALNUM, Class};
use crate::vocab::formats::FORMATS;
use crate::vocab::shape::{Format, Part};

fn random(rng: &mut Rng, class: &Class, len: usize) -> String {
    // Letters and digits at the end, where punctuation would belong to the sentence.
    let fits = |at: usize, byte: u8| {
        class.has(byte) && (byte != b'=' || !class.has(b'/')) && (at + 1 < len || ALNUM.has(byte))
    };
    let mut bytes = std::iter::repeat_with(|| rng.u8(b'!'..=b'z'));
    (0..len).map(|at| char::from(bytes.find(|&byte| fits(at, byte)).unwrap())).collect()
}

/// The shortest credential of the format.
pub(super) fn example(rng: &mut Rng, format: &Format, prefix: &str) -> String {
    let body = format.body.iter().map(|part| match *part {
        Part::Text(text) => text.to_owned(),
        Part::Run(class, len) | Part::Field(class, len, _) => random(rng, class, len),
    });
    let example = prefix.to_owned() + &body.collect::<String>();
    if example.ends_with('.') { example + &random(rng, &ALNUM, 20) } else { example }
}

pub(super) fn examples(seed: u64) -> impl Iterator<Item = (&'static Format, String)> {
    let mut rng = Rng::with_seed(seed);
    let prefixes = FORMATS
        .iter()
        .filter(|format| !format.is_after_number)
        .flat_map(|format| format.prefixes().map(move |prefix| (format, prefix)));
    prefixes.map(move |(format, prefix)| (format, example(&mut rng, format, prefix)))
}

#[test]
fn there_are_over_150_providers_formats_with_distinct_ids() {
    let ids: HashSet<_> = FORMATS.iter().map(|format| format.id).collect();
    assert_eq!(ids.len(), FORMATS.len());
    assert!(ids.iter().filter(|id| !id.ends_with("-hash")).count() > 150);
}

#[test]
fn each_format_is_found_by_its_own_rule() {
    for (format, example) in examples(1) {
        let others = FORMATS.iter().filter(|other| other.id != format.id);
        let alone = others.fold(Redactor::builder(), |builder, other| builder.disable_rule(other.id));
        let findings = alone.build().unwrap().findings(&example);
        let found: Vec<_> = findings.iter().map(|finding| (finding.rule(), finding.span())).collect();
        assert_eq!(found, [(format.id, 0..example.len())], "{example}");
    }
}

#[test]
fn each_format_is_found_wherever_a_word_can_start() {
    let redactor = Redactor::default();
    let leads = ["saw ", "\x1b[1;31m", "密钥是", "a%20", "line\\n", "\\u001b[0m", "(", "\"", "x=", "\t"];
    for (_, example) in examples(2) {
        for lead in leads {
            let text = format!("{lead}{example} and so on");
            assert_eq!(redactor.redact(&text), format!("{lead}[REDACTED] and so on"));
        }
    }
}

#[test]
fn a_format_that_grows_is_still_masked_whole() {
    let redactor = Redactor::default();
    let is_open = |format: &Format| !matches!(format.body.last(), Some(Part::Field(..)));
    for (_, example) in examples(3).filter(|(format, _)| is_open(format)) {
        assert_eq!(redactor.redact(&format!("{example}7aB3cD9eF1 ok")), "[REDACTED] ok", "{example}");
    }
}

#[test]
fn no_format_is_found_inside_a_word_unless_its_prefix_is_long_and_set_off() {
    let redactor = Redactor::default();
    let is_set_off = |example: &str| {
        example
            .split_once('_')
            .is_some_and(|(lead, _)| lead.len() > 2 && lead.bytes().all(|byte| byte.is_ascii_alphabetic()))
    };
    assert_eq!(redactor.redact(&format!("INFOghp_{}", "q7Xa4Zk9m".repeat(4))), "INFO[REDACTED]");
    for (format, example) in
        examples(4).filter(|(_, example)| ALNUM.has(example.as_bytes()[0]) && !is_set_off(example))
    {
        let findings = redactor.findings(format!("ta{example}"));
        assert!(
            findings.iter().all(|found| found.rule() != format.id || found.span().start != 2),
            "{example}"
        );
    }
}

#[test]
fn random_bodies_are_not_taken_for_words() {
    let (redactor, mut rng) = (Redactor::default(), Rng::with_seed(5));
    for format in FORMATS.iter().filter(|format| format.unless_words) {
        for prefix in format.prefixes() {
            let examples = (0..200).map(|_| example(&mut rng, format, prefix));
            let missed: Vec<_> = examples.filter(|example| redactor.redact(example) == **example).collect();
            assert!(missed.is_empty(), "{missed:?}");
        }
    }
}
