//! The promises, on inputs that are spliced together from the examples.

use fastrand::Rng;
use serde_json::{Value, json};
use stanchion_redact::{Pii, Redactor};

use crate::support::{input_and_output, token};
use crate::{contexts, examples, promises};

const GLUE: [&str; 16] =
    ["\n", "\n", "\r\n", "\n  ", " ", " ", "", "\"", "'", "\\", ":", "=", ",", "é", "\\n", "[REDACTED]"];
const KEYS: [&str; 15] = [
    "password", "token", "note", "name", "value", "key", "data", "kind", "auth", "args", "cookie", "secrets",
    "pwd:a", "pwd=name", "shop_key",
];
const WORDS: [&str; 7] = ["Secret", "DB_PASSWORD", "--token", "mysql", "-pa1", "ada", "token:a"];

struct Splicer {
    rng: Rng,
    examples: Vec<Vec<char>>,
}

impl Splicer {
    fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            examples: examples::all(seed).iter().map(|(input, _)| input.chars().collect()).collect(),
        }
    }

    fn text(&mut self, most_parts: usize) -> String {
        let (rng, mut text) = (&mut self.rng, String::new());
        for _ in 0..rng.usize(1..=most_parts) {
            let example = rng.choice(&self.examples).unwrap();
            let start = if rng.bool() { 0 } else { rng.usize(..example.len()) };
            let end = if rng.bool() { example.len() } else { rng.usize(start..example.len()) };
            text.extend(&example[start..end]);
            text.push_str(rng.choice(GLUE).unwrap());
        }
        text
    }

    fn string(&mut self, secret: &str, words: &[&str]) -> String {
        match self.rng.u8(..8) {
            0 => format!("{} {secret} {}", self.text(1), self.text(1)),
            1 | 2 => self.text(2),
            _ => self.rng.choice(words).unwrap().to_string(),
        }
    }

    fn value(&mut self, secret: &str, depth: usize) -> Value {
        let len = self.rng.usize(..5);
        match self.rng.u8(if depth == 0 { 0..4 } else { 2..9 }) {
            0 => json!(self.rng.i32(..)),
            1 => json!([json!(null), json!(true), json!(1.5)][len % 3]),
            2 | 3 => json!(self.string(secret, &WORDS)),
            4 => json!(self.value(secret, depth - 1).to_string()),
            5 => (0..len).map(|_| self.value(secret, depth - 1)).collect(),
            _ => (0..len).map(|_| (self.string(secret, &KEYS), self.value(secret, depth - 1))).collect(),
        }
    }
}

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
    for marked in examples::marked(6) {
        // A short secret could turn up in a margin by chance.
        let marked = marked.replace("a1»", "a1Zk9q»").replace("b2»", "b2Xq7w»");
        let (input, output) = input_and_output(&marked);
        let secrets = marked
            .split(['«', '»'])
            .skip(1)
            .step_by(2)
            .flat_map(|secret| secret.split(|c: char| !c.is_alphanumeric()));
        let secrets: Vec<_> = secrets.filter(|word| word.len() > 4 && !output.contains(word)).collect();
        for context in 0..contexts::CONTEXTS {
            contexts::hold_in_context(&redactor, &input, &secrets, context, rng.usize(..200));
        }
    }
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
