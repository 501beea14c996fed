//! The promises, on inputs that are spliced together from the examples.

use fastrand::Rng;
use serde_json::Value;
use stanchion_redact::{Pii, Redactor};

use crate::splicer::Splicer;
use crate::support::token;
use crate::{contexts, examples, marked, promises};

fn redactors() -> [Redactor; 2] {
    [Redactor::default(), Redactor::builder().pii(Pii::ALL).known_value("registry.example").build().unwrap()]
}

/// Set `STANCHION_ROUNDS` for a longer search.
fn rounds() -> usize {
    std::env::var("STANCHION_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap())
}

#[test]
fn only_findings_change_and_a_second_pass_changes_nothing() {
    let (redactors, mut splicer) = (redactors(), Splicer::new(1));
    for round in 0..rounds() {
        promises::hold_for_text(&redactors[round % 2], splicer.text(4).as_bytes());
    }
}

#[test]
fn a_stream_does_not_depend_on_how_it_is_cut() {
    let (redactors, mut splicer) = (redactors(), Splicer::new(2));
    for round in 0..rounds() {
        promises::hold_for_stream(
            &redactors[round % 2],
            splicer.text(6).as_bytes(),
            &[1 + round % 7, 1 + round % 61],
        );
    }
}

#[test]
fn json_that_is_redacted_as_text_stays_valid_and_loses_its_secret() {
    let (redactors, mut splicer, secret) = (redactors(), Splicer::new(3), token(1));
    for round in 0..rounds() {
        let value = splicer.value(&secret, 3);
        let text = if round % 4 < 2 { value.to_string() } else { format!("{value:#}") };
        promises::hold_for_text(&redactors[round % 2], text.as_bytes());
        assert!(!redactors[round % 2].redact(&text).contains(&secret), "{text}");
    }
}

#[test]
fn every_json_route_gives_the_same_result() {
    let (redactors, mut splicer, secret) = (redactors(), Splicer::new(4), token(1));
    for round in 0..rounds() {
        promises::hold_for_json(&redactors[round % 2], &splicer.value(&secret, 3), &secret);
    }
}

#[test]
fn the_layout_of_an_example_does_not_change_its_masks() {
    let redactor = Redactor::default();
    let documents =
        examples::all(8).into_iter().filter_map(|(text, _)| serde_json::from_str::<Value>(&text).ok());
    for document in documents {
        let parsed =
            |text: &str| serde_json::from_str::<Value>(&redactor.redact_json(text).unwrap()).unwrap();
        assert_eq!(parsed(&format!("{document:#}")), parsed(&document.to_string()));
    }
}

#[test]
fn a_piece_that_is_repeated_settles_too() {
    let (redactors, mut splicer) = (redactors(), Splicer::new(5));
    for round in 0..rounds() / 3 {
        let piece: String = splicer.text(2).chars().skip(round % 8).take(4 + round % 24).collect();
        promises::hold_for_text(&redactors[round % 2], piece.repeat(24).as_bytes());
        promises::hold_for_stream(&redactors[round % 2], piece.repeat(24).as_bytes(), &[1 + round % 7]);
    }
}

#[test]
fn what_is_masked_alone_is_masked_in_any_context() {
    let (redactor, mut rng) = (Redactor::default(), Rng::with_seed(6));
    let mut leaks = Vec::new();
    for example in marked::examples(6) {
        let (text, secrets) = contexts::text_and_secrets(&example);
        let mut leak =
            |context| contexts::leak_in_context(&redactor, &text, &secrets, context, rng.usize(..200));
        leaks.extend((0..contexts::CONTEXTS).find_map(&mut leak));
    }
    assert!(leaks.is_empty(), "a secret is left in {} examples:\n{}", leaks.len(), leaks.join("\n\n"));
}

#[test]
fn any_password_is_masked_whole() {
    let (redactor, mut rng) = (Redactor::default(), Rng::with_seed(7));
    for round in 0..rounds() * 4 {
        let special = |rng: &mut Rng| {
            if rng.bool() {
                rng.char(' '..='~')
            } else {
                rng.choice("'\"\\ ,;:=$&(){}<>#é".chars().collect::<Vec<_>>()).unwrap()
            }
        };
        let inner: String = (0..rng.usize(..12)).map(|_| special(&mut rng)).collect();
        contexts::hold_for_password(&redactor, &inner, round);
    }
}
