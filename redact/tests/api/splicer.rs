//! Makes texts and JSON values out of pieces of the examples.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::examples;

const GLUE: [&str; 16] =
    ["\n", "\n", "\r\n", "\n  ", " ", " ", "", "\"", "'", "\\", ":", "=", ",", "é", "\\n", "[REDACTED]"];
const KEYS: [&str; 15] = [
    "password", "token", "note", "name", "value", "key", "data", "kind", "auth", "args", "cookie", "secrets",
    "pwd:a", "pwd=name", "shop_key",
];
const WORDS: [&str; 7] = ["Secret", "DB_PASSWORD", "--token", "mysql", "-pa1", "ada", "token:a"];

pub(crate) struct Splicer {
    rng: Rng,
    examples: Vec<Vec<char>>,
}

impl Splicer {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            examples: examples::all(seed).iter().map(|(input, _)| input.chars().collect()).collect(),
        }
    }

    pub(crate) fn text(&mut self, most_parts: usize) -> String {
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

    pub(crate) fn value(&mut self, secret: &str, depth: usize) -> Value {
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
