use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use stanchion_redact::Redactor;

use crate::support::{assert_masks, streamed, token};

#[test]
fn base64_that_holds_a_secret_is_masked_whole_at_any_alignment() {
    for lead in ["", "a ", "ab?>~ ", "größe "] {
        let plain = format!("{lead}{}", token(1));
        for encoded in [BASE64_STANDARD.encode(&plain), BASE64_URL_SAFE_NO_PAD.encode(&plain)] {
            assert_masks(&Redactor::default(), &format!("body=«{encoded}» end"));
        }
    }
}

#[test]
fn base64_of_harmless_text_stays() {
    assert_masks(&Redactor::default(), &BASE64_STANDARD.encode("the disk on node seven is full"));
}

#[test]
fn wrapped_base64_is_read_across_its_lines() {
    let redactor = Redactor::default();
    for lead in 30..60 {
        let encoded = BASE64_STANDARD.encode(format!("{} {}", "x".repeat(lead), token(1)));
        let (first, second) = encoded.split_at(76);
        let text = format!("{first}\n{second}\nthe end\n");
        assert_eq!(redactor.redact(&text), "[REDACTED]\n[REDACTED]\nthe end\n");
        assert_eq!(streamed(&redactor, text.as_bytes().chunks(1)), redactor.redact(&text));
    }
}

#[test]
fn layers_are_decoded_to_the_depth_that_is_set() {
    let layers: Vec<_> =
        std::iter::successors(Some(token(1)), |text| Some(BASE64_STANDARD.encode(text))).take(6).collect();
    let deepest = |redactor: Redactor| layers.iter().rposition(|text| redactor.redact(text) == "[REDACTED]");
    assert_eq!(deepest(Redactor::default()), Some(2));
    for depth in 0..=4 {
        assert_eq!(deepest(Redactor::builder().decode_depth(depth).build().unwrap()), Some(depth.into()));
    }
}

#[test]
fn in_percent_encoded_text_only_the_secret_is_masked() {
    assert_masks(
        &Redactor::default(),
        "q=%7B%22password%22%3A%22«a%201»%22%7D u=a%253Ftoken%253D«b2» r=pg%3A%2F%2Fada%3A«c3»%40db",
    );
}
