//! Which strings of a document are worth a search, from one pass of the scanner over many documents.

use super::tape::Token;
use crate::detect::{Detector, is_encoded_text};
use crate::engine::Engine;
use crate::scan::{Trigger, Visitor};

/// The places at which the scanner found anything, in order.
#[derive(Default)]
pub(super) struct Marks {
    places: Vec<usize>,
    /// How many of them lie before the current document.
    passed: usize,
    /// How much of the source has been scanned.
    end: usize,
}

impl Marks {
    pub(super) fn of(engine: &Engine, source: &[u8]) -> Self {
        let mut marks = Self::default();
        marks.extend(engine, source);
        marks
    }

    /// Scans the lines that were added to the source since the last call.
    pub(super) fn extend(&mut self, engine: &Engine, source: &[u8]) {
        let (text, known) = (&source[self.end..], self.places.len());
        engine.scanner.scan(text, &mut Collector { text, origin: self.end, places: &mut self.places });
        self.places[known..].sort();
        self.end = source.len();
    }

    /// Follows the source in losing its first `len` bytes.
    pub(super) fn drain(&mut self, len: usize) {
        if len > 0 {
            self.places.retain(|&at| at >= len);
            self.places.iter_mut().for_each(|at| *at -= len);
            (self.passed, self.end) = (0, self.end - len);
        }
    }

    /// Marks the strings of the document that takes `len` bytes from `origin`. Ask in order of position.
    pub(super) fn apply(&mut self, origin: usize, len: usize, tokens: &mut [Token]) {
        while let Some(&at) = self.places.get(self.passed).filter(|&&at| at < origin + len) {
            // A trigger may start at a string's opening quote.
            let after = tokens.partition_point(|token| origin + token.start <= at + 1);
            if let Some(token) = tokens[..after].last_mut().filter(|_| at >= origin) {
                token.is_marked |= token.is_text();
            }
            self.passed += 1;
        }
    }
}

struct Collector<'a> {
    text: &'a [u8],
    origin: usize,
    places: &'a mut Vec<usize>,
}

impl Visitor<Detector> for Collector<'_> {
    fn trigger(&mut self, at: usize, _: &Trigger<Detector>) {
        self.places.push(self.origin + at);
    }

    fn base64(&mut self, at: usize) {
        if is_encoded_text(self.text, at) {
            self.places.push(self.origin + at);
        }
    }
}
