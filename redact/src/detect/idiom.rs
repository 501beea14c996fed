//! Matches the patterns of [`idioms`](crate::vocab::idioms), forward and back from their anchors, mostly within one line.

use std::ops::Range;
use std::sync::LazyLock;

use super::{Claims, Detector, Hit};
use crate::scan::{Anchor, Place};
use crate::syntax::arguments::argument;
use crate::syntax::margin::Margin;
use crate::syntax::reader::Reader;
use crate::syntax::value::Value;
use crate::text::class::{ALNUM, BLANK, Class, DOTTED, is_break, is_quote};
use crate::text::{Peek, lines};
use crate::vocab::idioms::{self, IDIOMS};
use crate::vocab::keys::Sensitivity;
use crate::vocab::{Key, Link};

/// How far `...` skips, and how far back a leading word is looked for.
const REACH: usize = 96;

pub(super) struct Idiom;

#[derive(PartialEq)]
enum Part {
    /// One of these. An empty one comes last, and makes the part optional.
    Words(Vec<&'static str>),
    Any,
    Name,
    Secret,
    Quoted,
    AfterUser,
    Skip,
    LineEnd,
}

struct Pattern {
    before: Vec<Part>,
    anchors: &'static str,
    after: Vec<Part>,
}

static PATTERNS: LazyLock<Vec<Pattern>> =
    LazyLock::new(|| IDIOMS.iter().map(|idiom| Pattern::parse(idiom.pattern)).collect());

impl Pattern {
    fn parse(pattern: &'static str) -> Self {
        let part = |part: &'static str| match part {
            "{any}" => Part::Any,
            "{name}" => Part::Name,
            "{secret}" => Part::Secret,
            "{quoted}" => Part::Quoted,
            "{user:secret}" => Part::AfterUser,
            "..." => Part::Skip,
            "$" => Part::LineEnd,
            words => Part::Words(words.split(['/', '?']).collect()),
        };
        let parts = |parts: &'static str| parts.split_ascii_whitespace().map(part).collect();
        let (before, rest) = pattern.split_once('*').unwrap_or(("", pattern));
        let (anchors, after) = rest.split_once(' ').unwrap_or((rest, ""));
        Self { before: parts(before), anchors, after: parts(after) }
    }

    /// What can come right after its anchor.
    fn followers(&self) -> &'static Class {
        static QUOTE: Class = Class::new(" \t\"");
        static PUNCTUATION: Class = Class::new(" \t:=[](");
        static BREAK: Class = Class::new("\r\n");
        match &self.after[0] {
            Part::LineEnd => &BREAK,
            Part::Words(words) if words[0] == "\"" => &QUOTE,
            Part::Words(words) if PUNCTUATION.has(words[0].as_bytes()[0]) => &PUNCTUATION,
            _ => &BLANK,
        }
    }
}

impl Detector for Idiom {
    type State = ();
    const READS_NAMES: bool = true;

    fn anchors() -> impl Iterator<Item = Anchor<u16>> {
        let place = |word: &str| if word.ends_with('0') { Place::Stem } else { Place::Ending };
        let rows = PATTERNS.iter().zip(0..);
        rows.flat_map(move |(pattern, row)| {
            pattern
                .anchors
                .split('/')
                .map(move |word| Anchor::new(word, place(word), row).before(pattern.followers()))
        })
    }

    #[inline]
    fn glance(text: &[u8], found: &Range<usize>, row: u16) -> bool {
        let (next, lead) = (text.at(found.end), text.before(found.start));
        let is_in_string = is_quote(next) && (text.at(found.end + 1) != b' ' || lead != next);
        if ALNUM.has(lead) || is_in_string {
            return false;
        }
        let (pattern, at) = (&PATTERNS[usize::from(row)], text.skip_blanks(found.end));
        let is_followed = match &pattern.after[0] {
            Part::Words(words) => words_end(text, at, words).is_some(),
            Part::LineEnd => true,
            part => at > found.end && (*part != Part::Quoted || is_quote(text.at(at))),
        };
        let is_preceded = || match pattern.before.last() {
            Some(Part::Words(words)) => words_start(text, found.start, words).is_some(),
            _ => true,
        };
        is_followed && is_preceded() && is_led(text, &IDIOMS[usize::from(row)], found)
    }

    fn detect((): &mut (), Hit { found, row, string }: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let (idiom, pattern) = (&IDIOMS[usize::from(row)], &PATTERNS[usize::from(row)]);
        let mut matched = Matched { key: Key::of_place(found.clone(), idiom.rule, idiom.link), secret: None };
        if string.is_none_or(|string| string.content == found)
            && matched.backward(reader, &pattern.before, found.start).is_some()
            && matched.forward(reader, &pattern.after, found.end).is_some()
            && let Some(secret) = matched.secret
        {
            out.value(&matched.key, secret);
        }
    }
}

fn is_led(text: &[u8], idiom: &idioms::Idiom, found: &Range<usize>) -> bool {
    let Some(leads) = idiom.leads else { return true };
    let is_shouted = !text[found.clone()].iter().any(u8::is_ascii_lowercase);
    is_shouted
        || !leads.is_empty()
            && (lines::start_within(text, found.start, REACH)..found.start).any(|at| text.has_any(at, leads))
}

#[inline]
fn words_end(text: &[u8], at: usize, words: &[&str]) -> Option<usize> {
    let ends_word = |end: usize| end == at || !ALNUM.has(text.before(end)) || !ALNUM.has(text.at(end));
    words.iter().find(|word| text.has(at, word) && ends_word(at + word.len())).map(|word| at + word.len())
}

#[inline]
fn words_start(text: &[u8], before: usize, words: &[&str]) -> Option<usize> {
    let end = text.skip_back(before, 8, |byte| byte == b' ');
    words.iter().find(|word| text.has_before(end, word)).map(|word| end - word.len())
}

struct Matched {
    key: Key,
    secret: Option<Value>,
}

impl Matched {
    fn name(&mut self, reader: &Reader<'_>, name: Range<usize>) -> Option<()> {
        let sensitivity = reader.names.classify(b"", &reader.text[name.clone()])?;
        let sensitivity = if sensitivity.is_sure() { Sensitivity::Password } else { sensitivity };
        self.key = Key { name, sensitivity, ..self.key.clone() };
        Some(())
    }

    fn backward(&mut self, reader: &Reader<'_>, parts: &[Part], mut at: usize) -> Option<()> {
        let text = reader.text;
        for part in parts.iter().rev() {
            let Part::Words(words) = part else {
                let end = text.skip_back(at, 4, |byte| b" :]".contains(&byte) || is_quote(byte));
                return self.name(reader, DOTTED.start_within(text, end, REACH)..end);
            };
            at = words_start(text, at, words)?;
        }
        Some(())
    }

    fn forward(&mut self, reader: &mut Reader<'_>, parts: &[Part], mut at: usize) -> Option<()> {
        let text = reader.text;
        for (index, part) in parts.iter().enumerate() {
            let start = text.skip_blanks(at);
            let line = |reach: usize| start..text.skip_at_most(start, reach, |byte| !is_break(byte));
            at = match (part, parts.get(index + 1)) {
                (Part::Words(words), _) => words_end(text, start, words)?,
                (Part::LineEnd, None) => lines::ends_at(text, start).then_some(start)?,
                (Part::LineEnd, Some(_)) => {
                    let margin = Margin::before(self.key.name.start);
                    lines::ends_at(text, start).then(|| reader.below(&margin, start))??.content.start
                }
                (Part::Skip, Some(Part::Words(words))) => {
                    line(REACH).find(|&at| words_end(text, at, words).is_some())?
                }
                (Part::Secret, Some(Part::Words(words))) if *words == ["]"] => {
                    let line = text.get(line(4 * REACH))?;
                    let end = start + memchr::memmem::find(line, b"]; ").or(memchr::memrchr(b']', line))?;
                    self.secret = Some(Value::quoted(start..end));
                    end
                }
                _ => self.word(reader, part, start)?,
            };
        }
        Some(())
    }

    /// Reads the word or the string at `start`, and returns its end.
    fn word(&mut self, reader: &mut Reader<'_>, part: &Part, start: usize) -> Option<usize> {
        let (text, found) = (reader.text, argument(reader, start)?);
        let (is_quoted, mut range) = (found.is_quoted(), found.content);
        match part {
            Part::Any => return Some(found.end),
            Part::Name => {
                return self
                    .name(reader, range.start..DOTTED.end_within(text, range.start, REACH))
                    .and(Some(found.end));
            }
            Part::Quoted if !is_quoted => return None,
            Part::AfterUser => range.start += memchr::memchr(b':', &text[range.clone()])? + 1,
            // Any punctuation may be in it.
            _ if self.key.link == Link::Place && !is_quoted => {
                range.end = text.skip_at_most(found.end, REACH, |byte| byte > b' ');
            }
            _ => {}
        }
        self.secret = Some(Value { is_quoted, range, part_of: None });
        Some(found.end)
    }
}
