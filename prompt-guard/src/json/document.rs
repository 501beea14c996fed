//! A flat index of one JSON document, for cutting it.
//!
//! Each key and value is a node, in the order written. `text` holds one byte for each node's sort, followed by what
//! a string says or how a scalar is spelled. So `{"a": [1, "b"]}` is `{"a[=1"b`, and all that a value holds is one
//! slice of it.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::MAX_DEPTH;
use super::text::{Token, tokens, unquote};

/// The entries of a container with more nodes than this are remembered: a search for a cut asks for them often.
const FEW_NODES: u32 = 256;

pub(crate) struct Document {
    text: String,
    spans: Vec<Span>,
    long_lists: RefCell<HashMap<Node, Rc<[Node]>>>,
}

struct Span {
    /// Where the node begins in `text`.
    start: u32,
    /// The first node that is not inside this one.
    after: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node(u32);

pub(crate) enum View<'a> {
    String(&'a str),
    Scalar(&'a str),
    Array(Rc<[Node]>),
    /// The keys. [`Node::value`] gives their values.
    Object(Rc<[Node]>),
}

impl Node {
    pub(crate) const ROOT: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    /// The value of this key.
    pub(crate) fn value(self) -> Self {
        Self(self.0 + 1)
    }
}

impl Document {
    /// `None` past 4 GiB. What is nested deeper than [`MAX_DEPTH`] becomes a string, which bounds all recursion.
    pub(crate) fn parse(json: &str) -> Option<Self> {
        let (mut text, mut spans, mut open) = (String::new(), Vec::<Span>::new(), Vec::<usize>::new());
        let mut tokens = tokens(json);
        while let Some((token, range)) = tokens.next() {
            let (start, count) = (u32::try_from(text.len()).ok()?, u32::try_from(spans.len()).ok()?);
            match token {
                Token::Close => {
                    spans[open.pop()?].after = count;
                    continue;
                }
                Token::Array | Token::Object if open.len() == MAX_DEPTH => {
                    text.extend(["\"", &json[range.start..container_end(&mut tokens)?]]);
                }
                Token::Array | Token::Object => {
                    open.push(spans.len());
                    text.push_str(&json[range]);
                }
                Token::String => text.extend(["\"", &unquote(&json[range])]),
                Token::Scalar => text.extend(["=", &json[range]]),
            }
            spans.push(Span { start, after: count.checked_add(1)? });
        }
        (!spans.is_empty()).then(|| Self { text, spans, long_lists: RefCell::default() })
    }

    pub(crate) fn view(&self, node: Node) -> View<'_> {
        match self.text_of(node).split_at(1) {
            ("[", _) => View::Array(self.entries(node, |item| item)),
            ("{", _) => View::Object(self.entries(node, Node::value)),
            ("=", scalar) => View::Scalar(scalar),
            (_, string) => View::String(string),
        }
    }

    pub(crate) fn key(&self, key: Node) -> &str {
        &self.text_of(key)[1..]
    }

    /// The keys and values inside a node, divided by punctuation.
    pub(crate) fn text_of(&self, node: Node) -> &str {
        let Span { start, after } = self.spans[node.index()];
        let end = self.spans.get(after as usize).map_or(self.text.len(), |next| next.start as usize);
        &self.text[start as usize..end]
    }

    /// Where each of an array's `items` begins in [its text](Self::text_of), and where the last ends.
    pub(crate) fn bounds_in(&self, array: Node, items: &[Node]) -> Vec<u32> {
        let starts =
            items.iter().map(|item| self.spans[item.index()].start - self.spans[array.index()].start);
        starts.chain([self.text_of(array).len() as u32]).collect()
    }

    /// `last_of` leads from the first node of an entry to the node that ends it.
    fn entries(&self, container: Node, last_of: impl Fn(Node) -> Node) -> Rc<[Node]> {
        let after = |node: Node| self.spans[node.index()].after;
        let inside = |index: u32| (index < after(container)).then_some(Node(index));
        let list = || {
            std::iter::successors(inside(container.0 + 1), |&entry| inside(after(last_of(entry)))).collect()
        };
        if after(container) - container.0 <= FEW_NODES {
            return list();
        }
        self.long_lists.borrow_mut().entry(container).or_insert_with(list).clone()
    }
}

/// Passes over the rest of the container that was just opened.
fn container_end(tokens: &mut impl Iterator<Item = (Token, std::ops::Range<usize>)>) -> Option<usize> {
    let mut depth = 1_usize;
    tokens.find_map(|(token, range)| {
        depth += usize::from(matches!(token, Token::Array | Token::Object));
        depth -= usize::from(token == Token::Close);
        (depth == 0).then_some(range.end)
    })
}
