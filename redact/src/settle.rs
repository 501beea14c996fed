//! Makes a second pass change nothing.
//!
//! A mask changes the context of what stands next to it: a word that began inside a secret now
//! begins after a bracket, and a value that was a path is one no longer. So each line where that can
//! happen is searched again as it will be written, until nothing more is found.

use std::ops::Range;

use crate::detect::Found;
use crate::engine::Engine;
use crate::fit;
use crate::span::{self, Span};
use crate::text::{Peek, lines};

/// After this many rounds, all between a line's first and last finding is masked, to keep time linear.
const PATIENT_ROUNDS: usize = 3;
const MAX_ROUNDS: usize = 6;

pub(crate) fn lines(engine: &Engine, text: &[u8], found: &mut Found) {
    found.doubts.sort();
    let mut doubts = found.doubts.iter().copied().peekable();
    let (mut added, mut written, mut own) = (Vec::new(), Vec::new(), Vec::new());
    let (mut next, mut settled) = (0, 0);
    while let Some(span) = found.spans.get(next) {
        while doubts.next_if(|&doubt| doubt < settled).is_some() {}
        let mut is_suspect = !stands_alone(text, span);
        // Looking no further than the doubt keeps a long line from being read once for each span.
        while let Some(doubt) = doubts.next_if(|&doubt| doubt < span.end) {
            is_suspect |= doubt >= span.start || memchr::memchr(b'\n', &text[doubt..span.start]).is_none();
        }
        let next_start = found.spans.get(next + 1).map_or(text.len(), |next| next.start);
        if let Some(&doubt) = doubts.peek().filter(|&&doubt| doubt <= next_start) {
            is_suspect |= memchr::memchr(b'\n', &text[span.end..doubt]).is_none();
        }
        if !is_suspect {
            next += 1;
            continue;
        }
        let (line, spans) = line_around(text, &found.spans, next);
        (next, settled) = (spans.end, line.end);
        own.clear();
        own.extend_from_slice(&found.spans[spans]);
        if settle(engine, text, line, &mut own, &mut written) {
            added.append(&mut own);
        }
    }
    if !added.is_empty() {
        found.spans.append(&mut added);
        span::merge(&mut found.spans);
    }
}

/// Whether the bytes on both sides end a word for every rule, so that a mask opens no new start.
#[inline]
fn stands_alone(text: &[u8], span: &Span) -> bool {
    let is_border = |near: u8, far: u8| {
        matches!(near, b' ' | b'\n' | b'\r' | b'\t' | b'"' | b'\'' | b',' | b'(' | b')' | b'[' | b']' | b'=' | b';')
            && !far.is_ascii_digit()
            || matches!(near, b'\n' | b'\r')
    };
    let is_address = matches!(span.rule, crate::rules::RuleId::Pii(crate::pii::Pii::Ipv4));
    let before = text.before(span.start);
    is_address && !matches!(before, b'@' | b'.' | b'-') && !matches!(text.at(span.end), b'@' | b'.' | b'-')
        || is_border(before, text.before(span.start.saturating_sub(1))) && is_border(text.at(span.end), text.at(span.end + 1))
}

/// The line of one span, with the lines that spans join to it, and the indices of all their spans.
fn line_around(text: &[u8], spans: &[Span], index: usize) -> (Range<usize>, Range<usize>) {
    let mut line = lines::start(text, spans[index].start)..lines::next(text, spans[index].end);
    let mut indices = index..index + 1;
    while let Some(span) = spans[..indices.start].last().filter(|span| span.end >= line.start) {
        indices.start -= 1;
        if span.start < line.start {
            line.start = lines::start(text, span.start);
        }
    }
    while let Some(span) = spans.get(indices.end).filter(|span| span.start < line.end) {
        indices.end += 1;
        if span.end >= line.end {
            line.end = lines::next(text, span.end);
        }
    }
    (line, indices)
}

/// Grows `spans` until the written line holds nothing to mask. Returns whether they grew.
fn settle(engine: &Engine, text: &[u8], line: Range<usize>, spans: &mut Vec<Span>, written: &mut Vec<u8>) -> bool {
    for round in 0..MAX_ROUNDS {
        written.clear();
        engine.write(text, line.clone(), spans, written);
        let mut again = Found::default();
        engine.search(written, engine.decode_depth, &mut again);
        if again.spans.is_empty() {
            return round > 0;
        }
        fit::to_syntax(written, &mut again.spans);
        span::merge(&mut again.spans);
        let masks = mask_positions(engine, text, line.start, spans);
        let restored: Vec<_> = again.spans.iter().map(|span| restore(span, line.start, spans, &masks)).collect();
        spans.extend(restored);
        span::merge(spans);
        if round >= PATIENT_ROUNDS
            && let Some((first, last)) = spans.first().zip(spans.last())
        {
            *spans = vec![Span::new(first.start..last.end, first.rule)];
            fit::to_syntax(text, spans);
        }
    }
    true
}

/// Where each span's mask stands in the written line.
fn mask_positions(engine: &Engine, text: &[u8], line_start: usize, spans: &[Span]) -> Vec<Range<usize>> {
    let (mut copied, mut end, mut mask) = (line_start, 0, Vec::new());
    let position = |span: &Span| {
        mask.clear();
        engine.write_mask(text, span, &mut mask);
        let start = end + span.start - copied;
        (copied, end) = (span.end, start + mask.len());
        start..end
    };
    spans.iter().map(position).collect()
}

/// Turns a span of the written line into one of the original text.
fn restore(found: &Span, line_start: usize, spans: &[Span], masks: &[Range<usize>]) -> Span {
    let original = |at: usize, edge: fn(&Span) -> usize| match masks.partition_point(|mask| mask.start < at) {
        0 => line_start + at,
        count if at < masks[count - 1].end => edge(&spans[count - 1]),
        count => spans[count - 1].end + at - masks[count - 1].end,
    };
    Span { start: original(found.start, |span| span.start), end: original(found.end, |span| span.end), ..*found }
}
