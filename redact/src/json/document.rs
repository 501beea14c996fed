//! From the engine's spans to the edits of one document: paths, keys that stay distinct, and pointers.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::JsonOptions;
use super::path::{Progress, Verdict};
use super::scalars::{Event, unescaped, walk};
use crate::engine::Engine;
use crate::engine::span::Span;
use crate::syntax::json::skip_space;
use crate::syntax::strings::next_unescaped;
use crate::text::Peek;
use crate::vocab::rule::RuleId;

/// After this many rounds, a document that still changes has all its values masked, to keep time linear.
const ROUNDS: usize = 4;
const MAX_POINTER_LEN: usize = 1024;

#[derive(Default)]
pub(super) struct Edits {
    pub(super) spans: Vec<Span>,
    /// Where a masked key ends that needs a number to stay apart from its neighbours, and that number. In order.
    suffixes: Vec<(usize, usize)>,
}

/// Whether the spans can be written as they are: no option applies, and none is in a key or is a number's digits.
pub(super) fn are_final(options: &JsonOptions, text: &[u8], spans: &[Span]) -> bool {
    let mut string_end = 0;
    let is_final = |span: &Span| {
        if span.quotes == Some(0) {
            return !options.strings_only && names_number(span.rule);
        } else if span.end > string_end {
            string_end = next_unescaped(text, span.end, b'"');
        }
        text.at(skip_space(text, string_end + 1)) != b':'
    };
    options.paths.is_empty() && spans.iter().all(is_final)
}

/// Personal data is looked for in strings only.
fn names_number(rule: RuleId) -> bool {
    !matches!(rule, RuleId::Pii(_))
}

impl Edits {
    /// `spans` are what the engine has found in the document.
    pub(super) fn of(engine: &Engine, options: &JsonOptions, document: &[u8], spans: &[Span]) -> Self {
        if are_final(options, document, spans) {
            return Self { spans: spans.to_vec(), suffixes: Vec::new() };
        }
        let mut whole = BTreeMap::new();
        let mut edits = Self::fitted(engine, options, document, spans, |_| None);
        // A path's mask or a key's number may uncover a secret, which the engine has not seen.
        for round in 1..=ROUNDS {
            let mut written = Vec::new();
            edits.write(engine, document, 0..document.len(), &mut written);
            let again = Self::fitted(engine, options, &written, &engine.find(&written, true), |_| None).spans;
            let Some(first) = again.first() else { break };
            let rest = (round == ROUNDS).then_some(first.rule);
            let mut count = 0;
            walk(&written, |event| {
                if let Event::Key(scalar) | Event::String(scalar) | Event::Number(scalar) = event {
                    whole.extend(within(&again, &scalar).first().map(|span| (count, span.rule)));
                    count += 1;
                }
            });
            edits = Self::fitted(engine, options, document, spans, |(count, is_key)| {
                whole.get(&count).copied().or(rest.filter(|_| !is_key))
            });
        }
        edits
    }

    /// Applies the options to the spans. `whole` says which scalars, by their count, are masked whole in any case.
    fn fitted(
        engine: &Engine,
        options: &JsonOptions,
        document: &[u8],
        spans: &[Span],
        whole: impl Fn((usize, bool)) -> Option<RuleId>,
    ) -> Self {
        let (mut edits, paths) = (Self::default(), &options.paths);
        // For each open container: the paths that could still match, their verdict, and where its keys start in `keys`.
        let mut open: Vec<(Progress, Option<Verdict>, usize)> = Vec::new();
        let mut place = (paths.at_root(), None);
        place.1 = paths.verdict(&place.0);
        let (mut keys, mut count) = (Vec::new(), 0);
        walk(document, |event| {
            let outer_verdict = open.last().and_then(|outer| outer.1);
            let mut step = |name: &dyn Fn() -> Vec<u8>| {
                let progress = open
                    .last()
                    .filter(|outer| !outer.0.is_over())
                    .map(|outer| paths.step(&outer.0, &name()))
                    .unwrap_or_default();
                place = (progress.clone(), paths.verdict(&progress).or(outer_verdict));
            };
            let (scalar, is_key, is_number) = match event {
                Event::Key(key) => {
                    step(&|| unescaped(&document[key.clone()]).into_owned());
                    keys.push(key.clone());
                    (key, true, false)
                }
                Event::String(content) => (content, false, false),
                Event::Number(number) => (number, false, true),
                Event::Item(index) => return step(&|| index.to_string().into_bytes()),
                Event::Open => return open.push((std::mem::take(&mut place.0), place.1, keys.len())),
                Event::Close => {
                    let first = open.pop().map_or(0, |container| container.2);
                    edits.keep_apart(engine, document, &keys[first..]);
                    return keys.truncate(first);
                }
            };
            let verdict =
                if is_key { outer_verdict.filter(|&verdict| verdict == Verdict::Never) } else { place.1 };
            let rule =
                (verdict == Some(Verdict::Always)).then_some(RuleId::MaskedPath).or(whole((count, is_key)));
            let content = &document[scalar.clone()];
            count += 1;
            match rule.filter(|&rule| engine.is_wanted(rule, content)) {
                _ if verdict == Some(Verdict::Never) || options.strings_only && (is_key || is_number) => {}
                Some(_) if engine.masks.is_mask(content) => {}
                Some(rule) => {
                    edits.spans.push(Span { quotes: is_number.then_some(0), ..Span::new(scalar, rule) })
                }
                None => edits.spans.extend(
                    within(spans, &scalar).iter().filter(|span| !is_number || names_number(span.rule)),
                ),
            }
        });
        edits.suffixes.sort_unstable();
        edits
    }

    /// Numbers the masked keys of one object that would clash. The order is the keys' own, which every route agrees on.
    fn keep_apart(&mut self, engine: &Engine, document: &[u8], keys: &[Range<usize>]) {
        if keys.iter().all(|key| within(&self.spans, key).is_empty()) {
            return;
        }
        let (mut taken, mut masked) = (HashSet::new(), BTreeMap::<_, Vec<&Range<usize>>>::new());
        for key in keys {
            match within(&self.spans, key) {
                [] => _ = taken.insert(unescaped(&document[key.clone()]).into_owned()),
                _ => masked.entry(unescaped(&document[key.clone()])).or_default().push(key),
            }
        }
        let mut counts = BTreeMap::new();
        for same in masked.values() {
            let mut written = Vec::new();
            engine.write(document, same[0].clone(), within(&self.spans, same[0]), &mut written);
            let name = unescaped(&written).into_owned();
            let (count, mut number) = (counts.entry(name.clone()).or_insert(1), 1);
            while !taken.insert([&name, suffix(number).as_bytes()].concat()) {
                *count += 1;
                number = *count;
            }
            self.suffixes.extend(same.iter().filter(|_| number > 1).map(|key| (key.end, number)));
        }
    }

    /// Appends a part of the document that cuts no span.
    pub(super) fn write(&self, engine: &Engine, document: &[u8], mut part: Range<usize>, out: &mut Vec<u8>) {
        let first = self.suffixes.partition_point(|&(at, _)| at < part.start);
        for &(at, number) in self.suffixes[first..].iter().take_while(|&&(at, _)| at <= part.end) {
            engine.write(document, part.start..at, within(&self.spans, &(part.start..at)), out);
            out.extend_from_slice(suffix(number).as_bytes());
            part.start = at;
        }
        engine.write(document, part.clone(), within(&self.spans, &part), out);
    }

    /// The JSON Pointer of each span, through the keys as they are after the edits.
    pub(super) fn pointers(&self, engine: &Engine, document: &[u8]) -> Vec<Arc<str>> {
        let (mut pointers, mut pointer) = (Vec::<Arc<str>>::new(), String::new());
        // For each open container, the length of its own pointer, and whether that was cut.
        let (mut open, mut is_cut) = (Vec::new(), false);
        if self.spans.is_empty() {
            return pointers;
        }
        walk(document, |event| {
            let mut step = |name: &[u8]| {
                let &(len, is_outer_cut) = open.last().unwrap_or(&(0u16, false));
                let name = String::from_utf8_lossy(name).replace('~', "~0").replace('/', "~1");
                pointer.truncate(len.into());
                is_cut = is_outer_cut || pointer.len() + name.len() >= MAX_POINTER_LEN;
                pointer.extend(["/", &name].into_iter().filter(|_| !is_cut));
            };
            let scalar = match event {
                Event::Key(key) => {
                    let mut written = Vec::new();
                    self.write(engine, document, key.clone(), &mut written);
                    step(&unescaped(&written));
                    key
                }
                Event::String(scalar) | Event::Number(scalar) => scalar,
                Event::Item(index) => return step(index.to_string().as_bytes()),
                Event::Open => return open.push((pointer.len() as u16, is_cut)),
                Event::Close => return open.truncate(open.len().saturating_sub(1)),
            };
            for _ in within(&self.spans, &scalar) {
                pointers.push(
                    pointers
                        .last()
                        .filter(|last| ***last == *pointer)
                        .cloned()
                        .unwrap_or_else(|| pointer.as_str().into()),
                );
            }
        });
        pointers
    }
}

fn suffix(number: usize) -> String {
    if number > 1 { format!(" ({number})") } else { String::new() }
}

/// The spans that lie in `range`, out of all, which are in order.
pub(super) fn within<'a>(spans: &'a [Span], range: &Range<usize>) -> &'a [Span] {
    let rest = &spans[spans.partition_point(|span| span.start < range.start)..];
    &rest[..rest.partition_point(|span| span.end <= range.end)]
}
