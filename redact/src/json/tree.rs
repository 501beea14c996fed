//! Lays a [`Value`] out on a tape, and makes the edits to it.

use std::collections::HashMap;
use std::io::Write;

use serde_json::{Map, Value};

use super::edit::{self, Edit};
use super::settle;
use super::tape::{Kind, Tape, Token};
use crate::engine::Engine;
use crate::finding::{Finding, Position};

/// A shorter array of small numbers is not read as bytes.
const MIN_BYTES: usize = 6;

/// Whether arrays of numbers from 0 to 255 are read as the bytes that serde turns into them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ByteArrays {
    AreNumbers,
    AreText,
}

#[derive(Default)]
struct Layout {
    /// Every key and scalar, each between quotes, as the scanner would meet them in JSON text.
    source: Vec<u8>,
    tokens: Vec<Token>,
}

enum Children<'a> {
    Members(serde_json::map::Iter<'a>),
    Items(std::slice::Iter<'a, Value>),
}

impl Layout {
    fn new(root: &Value, byte_arrays: ByteArrays) -> Self {
        let (mut layout, mut open, mut next) = (Self::default(), Vec::new(), Some(root));
        loop {
            if let Some(value) = next.take() {
                let index = layout.tokens.len();
                open.extend(layout.push_value(value, byte_arrays).map(|children| (index, children)));
            }
            let Some((container, children)) = open.last_mut() else { return layout };
            next = match children {
                Children::Items(items) => items.next(),
                Children::Members(members) => members.next().map(|(key, value)| {
                    layout.push(Kind::String, |source| source.extend_from_slice(key.as_bytes()));
                    value
                }),
            };
            if next.is_none() {
                layout.tokens[*container].end = layout.tokens.len();
                open.pop();
            }
        }
    }

    fn push_value<'a>(&mut self, value: &'a Value, byte_arrays: ByteArrays) -> Option<Children<'a>> {
        let byte = |item: &Value| item.as_u64().and_then(|number| u8::try_from(number).ok());
        let are_bytes =
            |items: &[Value]| items.len() >= MIN_BYTES && items.iter().all(|item| byte(item).is_some());
        match value {
            Value::Array(items) if byte_arrays == ByteArrays::AreText && are_bytes(items) => {
                self.push(Kind::Bytes, |source| source.extend(items.iter().filter_map(byte)));
            }
            Value::Array(items) => {
                self.push(Kind::Array, |_| ());
                return Some(Children::Items(items.iter()));
            }
            Value::Object(members) => {
                self.push(Kind::Object, |_| ());
                return Some(Children::Members(members.iter()));
            }
            Value::String(text) => {
                self.push(Kind::String, |source| source.extend_from_slice(text.as_bytes()))
            }
            Value::Number(number) => self.push(Kind::Number, |source| _ = write!(source, "{number}")),
            Value::Bool(_) | Value::Null => self.push(Kind::Literal, |_| ()),
        }
        None
    }

    fn push(&mut self, kind: Kind, write: impl FnOnce(&mut Vec<u8>)) {
        self.source.push(b'"');
        let start = self.source.len();
        write(&mut self.source);
        let mut token = Token::new(kind, start..self.source.len());
        // JSON text has to escape these, and a string with an escape is always searched.
        token.is_marked = self.source[start..]
            .iter()
            .fold(false, |any, &byte| any | (byte < b' ') | (byte == b'"') | (byte == b'\\'));
        self.tokens.push(token);
        self.source.extend_from_slice(b"\",");
    }

    fn tape(&self) -> Tape<'_> {
        Tape { source: &self.source, tokens: &self.tokens }
    }
}

pub(crate) fn findings(engine: &Engine, root: &Value) -> Vec<Finding> {
    let mut layout = Layout::new(root, ByteArrays::AreNumbers);
    let edits = settle::edits(engine, &layout.source, &mut layout.tokens, 0);
    let (mut findings, mut pointers) = (Vec::new(), edit::pointers(layout.tape(), &edits).into_iter());
    for edits in edits.chunk_by(|a, b| a.token == b.token) {
        let located = edits.iter().zip(&mut pointers);
        let secrets = located.filter_map(|(edit, pointer)| {
            Some((edit.range.clone(), engine.rule_name(edit.rule?), Some(pointer)))
        });
        Position::default().locate(&layout.tape().text(edits[0].token), secrets, &mut findings);
    }
    findings
}

pub(crate) fn redact(engine: &Engine, root: &mut Value, byte_arrays: ByteArrays) {
    let mut layout = Layout::new(root, byte_arrays);
    let edits = settle::edits(engine, &layout.source, &mut layout.tokens, 0);
    let tape = layout.tape();
    let mut pending = vec![(0, root)];
    while let Some((index, value)) = pending.pop() {
        let own = edit::of(&edits, index..tape.after(index));
        match (tape.tokens[index].kind, value) {
            _ if own.is_empty() => {}
            (Kind::Array, Value::Array(items)) => pending.extend(tape.children(index).zip(items)),
            (Kind::Object, Value::Object(members)) => {
                let renamed = rename_keys(tape, index, own, members);
                let members = members.iter_mut().zip(tape.children(index));
                pending.extend(
                    members.map(|((key, value), token)| (*renamed.get(key).unwrap_or(&token), value)),
                );
            }
            (Kind::Bytes, value) => *value = edit::edited(tape, index, own).into(),
            (_, value) => *value = edited_string(tape, index, own).into(),
        }
    }
}

/// Spans end on character boundaries, so nothing is lost here.
fn edited_string(tape: Tape<'_>, token: usize, edits: &[Edit]) -> String {
    String::from_utf8_lossy(&edit::edited(tape, token, edits)).into_owned()
}

/// If any key changes, the map may reorder. Then this returns the token of each member's value, by its key.
fn rename_keys(
    tape: Tape<'_>,
    object: usize,
    edits: &[Edit],
    members: &mut Map<String, Value>,
) -> HashMap<String, usize> {
    let mut tokens = HashMap::new();
    if tape.children(object).any(|value| !edit::of(edits, value - 1..value).is_empty()) {
        for ((_, value), token) in std::mem::take(members).into_iter().zip(tape.children(object)) {
            let key = edited_string(tape, token - 1, edits);
            tokens.insert(key.clone(), token);
            members.insert(key, value);
        }
    }
    tokens
}
