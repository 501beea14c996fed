//! Prints a [`Value`] for the engine to search, and makes the edits to it.

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;

use serde_json::Value;

use super::JsonOptions;
use super::document::{Edits, within};
use super::scalars::unescaped;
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

/// A key or a value.
struct Node {
    /// Where it is printed, without a string's quotes.
    text: Range<usize>,
    /// The index of the first node after it and all that it holds.
    after: usize,
    is_container: bool,
}

/// A tree as JSON text, with its nodes in the same order.
#[derive(Default)]
struct Printed {
    text: Vec<u8>,
    nodes: Vec<Node>,
}

enum Children<'a> {
    Members(serde_json::map::Iter<'a>),
    Items(std::slice::Iter<'a, Value>),
}

impl Printed {
    fn new(root: &Value, byte_arrays: ByteArrays) -> Self {
        let (mut printed, mut open, mut next) = (Self::default(), Vec::new(), Some(root));
        loop {
            if let Some(value) = next.take() {
                let index = printed.nodes.len();
                open.extend(printed.push_value(value, byte_arrays).map(|children| (index, children)));
            }
            let Some((container, children)) = open.last_mut() else { return printed };
            let (key, value, closer) = match children {
                Children::Items(items) => (None, items.next(), b']'),
                Children::Members(members) => {
                    members.next().map_or((None, None, b'}'), |(key, value)| (Some(key), Some(value), b'}'))
                }
            };
            next = value;
            if next.is_none() {
                printed.text.push(closer);
                (printed.nodes[*container].text.end, printed.nodes[*container].after) =
                    (printed.text.len(), printed.nodes.len());
                open.pop();
            } else if printed.nodes.len() > *container + 1 {
                printed.text.push(b',');
            }
            if let Some(key) = key {
                printed.push_string(key.as_bytes());
                printed.text.push(b':');
            }
        }
    }

    fn push_value<'a>(&mut self, value: &'a Value, byte_arrays: ByteArrays) -> Option<Children<'a>> {
        let byte = |item: &Value| item.as_u64().and_then(|number| u8::try_from(number).ok());
        let are_bytes =
            |items: &[Value]| items.len() >= MIN_BYTES && items.iter().all(|item| byte(item).is_some());
        let start = self.text.len();
        let children = match value {
            Value::Array(items) if byte_arrays == ByteArrays::AreText && are_bytes(items) => {
                self.push_string(&items.iter().filter_map(byte).collect::<Vec<_>>());
                return None;
            }
            Value::String(text) => {
                self.push_string(text.as_bytes());
                return None;
            }
            Value::Array(items) => Some(Children::Items(items.iter())),
            Value::Object(members) => Some(Children::Members(members.iter())),
            _ => None,
        };
        match children {
            Some(Children::Items(_)) => self.text.push(b'['),
            Some(Children::Members(_)) => self.text.push(b'{'),
            None => _ = write!(self.text, "{value}"),
        }
        self.push_node(start, children.is_some());
        children
    }

    fn push_string(&mut self, mut bytes: &[u8]) {
        self.text.push(b'"');
        let start = self.text.len();
        while let Some(plain) = bytes.iter().position(|&byte| byte < b' ' || byte == b'"' || byte == b'\\') {
            self.text.extend_from_slice(&bytes[..plain]);
            match bytes[plain] {
                byte @ (b'"' | b'\\') => self.text.extend([b'\\', byte]),
                byte @ (b'\n' | b'\r' | b'\t') => self.text.extend(byte.escape_ascii()),
                8 => self.text.extend(b"\\b"),
                12 => self.text.extend(b"\\f"),
                byte => _ = write!(self.text, "\\u{byte:04x}"),
            }
            bytes = &bytes[plain + 1..];
        }
        self.text.extend_from_slice(bytes);
        self.push_node(start, false);
        self.text.push(b'"');
    }

    fn push_node(&mut self, start: usize, is_container: bool) {
        self.nodes.push(Node { text: start..self.text.len(), after: self.nodes.len() + 1, is_container });
    }

    fn edits(&self, engine: &Engine, options: &JsonOptions) -> Edits {
        Edits::of(engine, options, &self.text, &engine.find(&self.text, true))
    }

    /// The index of each node right inside a container. In an object, keys and values take turns.
    fn children(&self, container: usize) -> impl Iterator<Item = usize> {
        let inside = move |index: usize| (index < self.nodes[container].after).then_some(index);
        std::iter::successors(inside(container + 1), move |&child| inside(self.nodes[child].after))
    }
}

pub(crate) fn findings(engine: &Engine, options: &JsonOptions, root: &Value) -> Vec<Finding> {
    let printed = Printed::new(root, ByteArrays::AreNumbers);
    let edits = printed.edits(engine, options);
    let (mut findings, mut pointers) = (Vec::new(), edits.pointers(engine, &printed.text).into_iter());
    for node in printed.nodes.iter().filter(|node| !node.is_container) {
        let (mut printed_at, mut at) = (node.text.start, 0);
        let mut place = |next: usize| {
            at += unescaped(&printed.text[std::mem::replace(&mut printed_at, next)..next]).len();
            at
        };
        let spans = within(&edits.spans, &node.text);
        let secrets = spans
            .iter()
            .map(|span| (place(span.start)..place(span.end), engine.rule_name(span.rule), pointers.next()));
        if !spans.is_empty() {
            Position::default().locate(&unescaped(&printed.text[node.text.clone()]), secrets, &mut findings);
        }
    }
    findings
}

pub(crate) fn redact(engine: &Engine, options: &JsonOptions, root: &mut Value, byte_arrays: ByteArrays) {
    let printed = Printed::new(root, byte_arrays);
    let edits = printed.edits(engine, options);
    let is_edited = |index: usize| !within(&edits.spans, &printed.nodes[index].text).is_empty();
    let edited = |index: usize| {
        let mut written = Vec::new();
        edits.write(engine, &printed.text, printed.nodes[index].text.clone(), &mut written);
        unescaped(&written).into_owned()
    };
    // Spans end on character boundaries, so nothing is lost here.
    let edited_string = |index: usize| String::from_utf8_lossy(&edited(index)).into_owned();
    let mut pending = vec![(0, root)];
    while let Some((index, value)) = pending.pop() {
        match value {
            _ if !is_edited(index) => {}
            Value::Array(_) if !printed.nodes[index].is_container => *value = edited(index).into(),
            Value::Array(items) => pending.extend(printed.children(index).zip(items)),
            Value::Object(members) => {
                // If any key changes, the map may reorder.
                let mut moved = HashMap::new();
                if printed.children(index).step_by(2).any(is_edited) {
                    for ((_, member), key) in
                        std::mem::take(members).into_iter().zip(printed.children(index).step_by(2))
                    {
                        moved.insert(edited_string(key), key + 1);
                        members.insert(edited_string(key), member);
                    }
                }
                let members = members.iter_mut().zip(printed.children(index).skip(1).step_by(2));
                pending
                    .extend(members.map(|((key, member), node)| (*moved.get(key).unwrap_or(&node), member)));
            }
            Value::Number(_) => *value = edited_string(index).trim_matches('"').into(),
            _ => *value = edited_string(index).into(),
        }
    }
}
