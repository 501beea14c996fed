//! Builds a `serde_json::Value` for a redactor that needs one, and says beforehand what it will cost.

use std::collections::BTreeMap;

use serde_json::{Map, Number, Value};

use super::document::{Document, Node, View};
use super::text::{Token, tokens, unquote};
use crate::error::RenderError;

/// What an allocator adds to each block, in bookkeeping and rounding.
const BLOCK_OVERHEAD: usize = 24;
/// A map's node has room for this many members, however few it holds.
const MEMBERS_PER_NODE: usize = 11;
/// A full node is split in two, so a large map has a node for about this many members.
const MEMBERS_PER_SPLIT_NODE: usize = 5;
const MAP_NODE_BYTES: usize =
    MEMBERS_PER_NODE * (size_of::<String>() + size_of::<Value>()) + 16 + BLOCK_OVERHEAD;

#[derive(Default)]
pub(crate) struct Measure {
    /// The bytes in all strings and keys, and one for each value.
    pub(crate) weight: usize,
    pub(crate) depth: usize,
    /// The memory that a tree takes, at most.
    tree_bytes: usize,
}

pub(crate) fn measure(json: &str) -> Measure {
    let mut total = Measure::default();
    // Each open container, with the keys and values that it has had.
    let mut open: Vec<(Token, usize)> = Vec::new();
    for (token, range) in tokens(json) {
        if token == Token::Close {
            total.tree_bytes += open.pop().map_or(0, container_bytes);
            continue;
        }
        let is_key = open.last_mut().is_some_and(|(container, count)| {
            *count += 1;
            *container == Token::Object && *count % 2 == 1
        });
        total.weight += usize::from(!is_key);
        if token == Token::String {
            let len = unquote(&json[range]).len();
            total.weight += len;
            total.tree_bytes += block(len);
        } else if token != Token::Scalar {
            open.push((token, 0));
            total.depth = total.depth.max(open.len());
        }
    }
    total
}

fn container_bytes((container, count): (Token, usize)) -> usize {
    match (container, count / 2) {
        (Token::Array, _) => block(count * size_of::<Value>()),
        (_, members @ ..=MEMBERS_PER_NODE) => members.min(1) * MAP_NODE_BYTES,
        (_, members) => members.div_ceil(MEMBERS_PER_SPLIT_NODE) * MAP_NODE_BYTES,
    }
}

fn block(len: usize) -> usize {
    if len == 0 { 0 } else { len + BLOCK_OVERHEAD }
}

/// What becomes of a key that an object has twice.
pub(crate) enum Repeats<'a> {
    LastWins,
    /// Its values are gathered in an array, and counted here. This is for keys that became equal by losing invisible
    /// text: to rename one would hide `password` from the redactor, and to drop one would let a look-alike erase it.
    Gather(&'a mut usize),
}

/// Refuses, before it builds anything, a tree that would take more than `limit` bytes.
pub(crate) fn build(
    json: &str,
    mut repeats: Repeats<'_>,
    limit: usize,
    slot: &str,
) -> Result<Value, RenderError> {
    let bytes = measure(json).tree_bytes;
    match (bytes <= limit).then(|| Document::parse(json)).flatten() {
        Some(document) => Ok(value(&document, Node::ROOT, &mut repeats)),
        None => Err(RenderError::TreeTooLarge { slot: slot.to_owned(), bytes, limit }),
    }
}

fn value(document: &Document, node: Node, repeats: &mut Repeats<'_>) -> Value {
    match document.view(node) {
        View::String(text) => text.into(),
        View::Scalar(spelling) => scalar(spelling),
        View::Array(items) => items.iter().map(|&item| value(document, item, repeats)).collect(),
        View::Object(keys) => {
            let (mut members, mut later) = (Map::new(), BTreeMap::<&str, Vec<Value>>::new());
            for &key in keys.iter() {
                let (name, value) = (document.key(key), value(document, key.value(), repeats));
                match repeats {
                    Repeats::Gather(count) if members.contains_key(name) => {
                        **count += 1;
                        later.entry(name).or_default().push(value);
                    }
                    _ => drop(members.insert(name.to_owned(), value)),
                }
            }
            for (name, values) in later {
                members[name] = [members[name].take()].into_iter().chain(values).collect();
            }
            members.into()
        }
    }
}

fn scalar(spelling: &str) -> Value {
    match serde_json::from_str(spelling) {
        // serde_json may read a fraction one bit off, where the standard library is exact.
        Ok(Value::Number(read)) if read.is_f64() && read.to_string() != spelling => {
            spelling.parse().ok().and_then(Number::from_f64).unwrap_or(read).into()
        }
        Ok(value) => value,
        Err(_) => spelling.into(),
    }
}
