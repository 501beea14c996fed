use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE};
use stanchion_redact::{BuildError, Redactor};

use crate::support::{assert_masks, streamed};

const VALUE: &str = "né/w \"ord\"?>+&1";

fn knowing(value: &str) -> Redactor {
    Redactor::builder().known_value(value).build().unwrap()
}

#[test]
fn a_known_value_is_masked_as_each_encoder_spells_it() {
    for spelling in [
        VALUE,
        r#"né/w \"ord\"?>+&1"#,
        r#"n\u00e9\/w \"ord\"?>+&1"#,
        r#"né/w \"ord\"?\u003e+\u00261"#,
        r#"né/w\ \"ord\"\?\>+\&1"#,
        r#"n\\u00e9/w \\\"ord\\\"?>+&1"#,
        "n%C3%A9%2Fw%20%22ord%22%3F%3E%2B%261",
        "n%c3%a9%2fw+%22ord%22%3f%3e%2b%261",
    ] {
        assert_masks(&knowing(VALUE), &format!("saw x«{spelling}»x there"));
    }
}

#[test]
fn a_known_value_is_masked_as_a_shell_quotes_it() {
    for spelling in
        [r"'«it'\''s $5 now»'", r#"'«it'"'"'s $5 now»'"#, r#""«it's \$5 now»""#, r"«it\'s\ \$5\ now»"]
    {
        assert_masks(&knowing("it's $5 now"), &format!("+ deploy {spelling} shop"));
    }
}

#[test]
fn a_known_value_is_masked_in_base64_at_any_alignment() {
    let redactor = knowing(VALUE);
    for (lead, trail) in (0..4).flat_map(|lead| (0..3).map(move |trail| (lead, trail))) {
        let bytes = [&[0xff; 3][..lead], VALUE.as_bytes(), &[0xfe; 2][..trail]].concat();
        for engine in [BASE64_STANDARD, BASE64_URL_SAFE] {
            assert_masks(&redactor, &format!("saw «{}» there", engine.encode(&bytes)));
        }
    }
}

#[test]
fn a_known_value_is_masked_whichever_of_its_letters_are_escaped() {
    assert_masks(&knowing("abcdefgh"), r#"{"note": "saw «ab\u0063defgh»"}"#);
    assert_masks(&knowing("abcdefgh"), r"saw «ab\u0063defgh»");
}

#[test]
fn known_values_that_overlap_are_both_masked() {
    let redactor = Redactor::builder().known_value("abcdefgh12").known_value("12ijklmnop").build().unwrap();
    assert_masks(&redactor, "«abcdefgh12ijklmnop» abcdefgh");
}

#[test]
fn a_known_value_of_several_lines_is_held_by_a_stream() {
    assert_eq!(streamed(&knowing("one\ntwo\nthree"), b"a one\ntwo\nthree b\n".chunks(1)), "a [REDACTED] b\n");
}

#[test]
fn the_line_break_of_a_value_from_a_file_is_no_part_of_it() {
    assert_masks(&knowing("abcdefgh\r\n"), "is «abcdefgh» ok");
}

#[test]
fn lengths_are_checked_on_both_sides() {
    let build = |len| Redactor::builder().known_value("x".repeat(len)).build();
    assert!(matches!(build(7), Err(BuildError::KnownValueTooShort { index: 0, minimum: 8, .. })));
    assert!(build(8).is_ok() && build(32 * 1024).is_ok());
    assert!(matches!(build(32 * 1024 + 1), Err(BuildError::KnownValueTooLong { .. })));
}
