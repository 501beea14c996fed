//! Streams that remember what they have masked.

use std::io::Write;

use fastrand::Rng;
use stanchion_redact::{BuildError, Memory, Redactor, Stream, Writer};

use crate::support::{input_and_output, random};

fn remembered(memory: &Memory, text: &str, piece_len: usize) -> String {
    let mut writer = Writer::new(Redactor::default().stream().remembering(memory), Vec::new());
    text.as_bytes().chunks(piece_len).for_each(|piece| writer.write_all(piece).unwrap());
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

#[test]
fn a_password_that_is_a_key_word_is_not_masked_elsewhere() {
    let (input, expected) =
        input_and_output("DB_PASS=«Password» pwd=«supersecret»\nPassword: «a1»\nsaw «supersecret»\n");
    assert_eq!(remembered(&Memory::new(), &input, 64), expected);
}

#[test]
fn a_value_is_masked_from_its_own_line_on_however_the_input_is_cut() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        // Values that share a start, as tokens of one provider do.
        let values: Vec<_> =
            (0..6).map(|index| format!("q7shared{index}{}", random(&mut rng, index))).collect();
        let (mut marked, mut known) = (String::new(), Vec::new());
        for _ in 0..30 {
            let value = rng.choice(&values).unwrap();
            marked += &match rng.u8(..4) {
                0 => {
                    known.push(value);
                    format!("use «{value}» as password=«{value}»\n")
                }
                _ if known.contains(&value) => format!("saw «{value}», and q7shared\n"),
                _ => format!("saw {value}\n"),
            };
        }
        let (input, expected) = input_and_output(&marked);
        assert_eq!(remembered(&Memory::new(), &input, rng.usize(1..2000)), expected, "seed {seed}");
    }
}

#[test]
fn a_value_is_known_in_its_other_spellings() {
    for marked in [
        "dial pg://a:«p%40ss-w0rd»@db\nsaw «p@ss-w0rd»\n",
        "password=«p@ss-w0rd»\nGET /?q=«p%40ss-w0rd» and «cEBzcy13MHJk»\n",
        "{\"password\":\"«ab\\\"cd-1234»\"}\nsaw «ab\"cd-1234»\n",
        "kind: Secret\ndata:\n  db: «cEBzcy13MHJk»\n---\nsaw «p@ss-w0rd»\n",
    ] {
        let (input, expected) = input_and_output(marked);
        assert_eq!(remembered(&Memory::new(), &input, 7), expected);
    }
}

#[test]
fn json_stays_json_and_a_finding_keeps_its_rule() {
    let redactor = Redactor::builder().always_mask_path("/user").build().unwrap();
    let (mut stream, mut out) =
        (redactor.json_stream().remembering(&Memory::new()).with_findings(), Vec::new());
    stream
        .push(b"{\"pwd\":\"48151623\",\"user\":\"lovelace\"}\n[48151623,\"by lovelace\"]\n", &mut out)
        .unwrap();
    stream.finish(&mut out).unwrap();
    assert!(out.ends_with(b"\n[\"[REDACTED]\",\"by [REDACTED]\"]\n"), "{}", out.escape_ascii());
    let findings = stream.take_findings();
    let rules: Vec<_> = findings.iter().map(|finding| finding.rule()).collect();
    assert_eq!(rules, ["sensitive-key", "masked-path", "known-value", "known-value"]);
}

#[test]
fn a_full_memory_forgets_the_oldest_but_never_what_was_added() {
    let memory = Memory::with_max_bytes(20_000);
    memory.add("added by the host").unwrap();
    remembered(&memory, &(0..200).map(|index| format!("pwd=value{index:04}\n")).collect::<String>(), 100);
    let out = remembered(&memory, "value0000 value0199 added by the host", 100);
    assert!(out == "value0000 [REDACTED] [REDACTED]" && memory.forgotten() > 150, "{out}");
    assert!((0..200).any(|index| memory.add(&format!("more{index:04}")).is_err()));
    assert!(Memory::new().add("short").is_err() && !format!("{memory:?}").contains("host"));
}

#[test]
fn a_value_that_would_not_be_masked_is_refused() {
    let add = |value: &str| Memory::new().add(value);
    assert!(matches!(add("one\ntwo\nthree"), Err(BuildError::KnownValueTooShort { .. })));
    assert!(matches!(add(&"x".repeat(32 * 1024 + 1)), Err(BuildError::KnownValueTooLong { .. })));
}

#[test]
fn a_value_is_masked_where_a_long_line_is_cut() {
    let (memory, value) = (Memory::new(), format!("q{}", "the value ".repeat(100).trim_end()));
    memory.add(&value).unwrap();
    let count = Stream::WINDOW_BYTES * 5 / 4 / value.len();
    assert!(remembered(&memory, &format!("{value}; ").repeat(count), 70_001) == "[REDACTED]; ".repeat(count));
}
