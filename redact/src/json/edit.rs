//! Changes to the tokens of a document, and where in it they are.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use super::string::Offsets;
use super::tape::{Kind, Tape};
use crate::engine::Engine;
use crate::rules::RuleId;
use crate::span::Span;

/// A change to the text of one token.
pub(super) struct Edit {
    pub(super) token: usize,
    pub(super) range: Range<usize>,
    pub(super) text: String,
    /// `None` for the suffix that keeps a masked key apart from its neighbours.
    pub(super) rule: Option<RuleId>,
}

impl Edit {
    pub(super) fn mask(engine: &Engine, token: usize, text: &[u8], span: &Span) -> Self {
        let mut mask = String::new();
        engine.write_mask(text, span, &mut mask);
        Self { token, range: span.range(), text: mask, rule: Some(span.rule) }
    }
}

/// The edits for some tokens, out of all, which are in order.
pub(super) fn of(edits: &[Edit], tokens: Range<usize>) -> &[Edit] {
    &edits[edits.partition_point(|edit| edit.token < tokens.start)
        ..edits.partition_point(|edit| edit.token < tokens.end)]
}

pub(super) fn write(text: &[u8], edits: &[Edit], out: &mut Vec<u8>) {
    let mut copied = 0;
    for edit in edits {
        out.extend_from_slice(&text[copied..edit.range.start]);
        out.extend_from_slice(edit.text.as_bytes());
        copied = edit.range.end;
    }
    out.extend_from_slice(&text[copied..]);
}

/// The text of a token, once its edits are made.
pub(super) fn edited(tape: Tape<'_>, token: usize, edits: &[Edit]) -> Vec<u8> {
    let mut out = Vec::new();
    write(&tape.text(token), of(edits, token..token + 1), &mut out);
    out
}

/// The same edits, made to JSON text: at its offsets and with its escapes, so all else stays as it was spelled.
pub(super) fn in_source<'a>(tape: Tape<'a>, edits: &'a [Edit]) -> impl Iterator<Item = Edit> + 'a {
    edits.chunk_by(|a, b| a.token == b.token).flat_map(move |edits| {
        let token = tape.tokens[edits[0].token];
        let mut offsets = Offsets::new(&tape.source[token.start..token.end]);
        edits.iter().map(move |edit| {
            let escaped = edit.text.replace('\\', "\\\\").replace('"', "\\\"");
            let text = if token.kind == Kind::Number { format!("\"{escaped}\"") } else { escaped };
            let range =
                token.start + offsets.raw(edit.range.start)..token.start + offsets.raw(edit.range.end);
            Edit { range, text, ..*edit }
        })
    })
}

/// Numbers the masked keys that would clash in any of these objects.
pub(super) fn keep_keys_apart(tape: Tape<'_>, objects: &BTreeSet<usize>, edits: &mut Vec<Edit>) {
    let mut added: Vec<Edit> = objects.iter().flat_map(|&object| suffixes(tape, object, edits)).collect();
    if !added.is_empty() {
        edits.append(&mut added);
        edits.sort_by_key(|edit| edit.token);
    }
}

/// The order of the numbers is the keys' own, which every route agrees on.
fn suffixes(tape: Tape<'_>, object: usize, edits: &[Edit]) -> Vec<Edit> {
    let (mut taken, mut masked) = (HashSet::new(), BTreeMap::<_, Vec<usize>>::new());
    for key in tape.children(object).map(|value| value - 1) {
        if of(edits, key..key + 1).is_empty() {
            taken.insert(tape.text(key).into_owned());
        } else {
            masked.entry(tape.text(key)).or_default().push(key);
        }
    }
    let (mut counts, mut suffixes) = (BTreeMap::new(), Vec::new());
    for (original, tokens) in masked {
        let name = edited(tape, tokens[0], edits);
        let (count, mut suffix) = (counts.entry(name.clone()).or_insert(1), String::new());
        while !taken.insert([&name, suffix.as_bytes()].concat()) {
            *count += 1;
            suffix = format!(" ({count})");
        }
        let end = original.len();
        suffixes.extend(tokens.into_iter().map(|token| Edit {
            token,
            range: end..end,
            text: suffix.clone(),
            rule: None,
        }));
    }
    suffixes
}

/// The JSON Pointer of each edit's token, through the keys as they are after the edits.
pub(super) fn pointers(tape: Tape<'_>, edits: &[Edit]) -> Vec<String> {
    let (mut pointers, mut pointer) = (Vec::new(), String::new());
    // For each open container: its children still to come, and the length of its own pointer.
    let mut open = Vec::new();
    // The next value, and its first token, which is its key if it has one.
    let mut next = Some((0, 0));
    while pointers.len() < edits.len() {
        if let Some((value, first)) = next.take() {
            pointers.extend(std::iter::repeat_n(&pointer, of(edits, first..value + 1).len()).cloned());
            if tape.tokens[value].is_container() {
                open.push((value, tape.children(value).enumerate(), pointer.len()));
            }
        }
        let Some((container, children, len)) = open.last_mut() else { break };
        let keys = usize::from(tape.tokens[*container].kind == Kind::Object);
        let Some((position, child)) =
            children.find(|&(_, child)| !of(edits, child - keys..tape.after(child)).is_empty())
        else {
            open.pop();
            continue;
        };
        let name = if keys == 1 { edited(tape, child - 1, edits) } else { position.to_string().into_bytes() };
        pointer.truncate(*len);
        pointer.push('/');
        pointer.push_str(&String::from_utf8_lossy(&name).replace('~', "~0").replace('/', "~1"));
        next = Some((child, child - keys));
    }
    pointers
}
