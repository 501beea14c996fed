//! Gives a document lines, so that a range of lines can name any part that folding leaves out.
//!
//! A document is often written on one line, so its own lines are no use. In the outline, the root and each large array
//! or object have one entry on each line, and a large string is broken after each `\n`. Nothing else is broken, so the
//! lines of an array of records are its items.
//!
//! ```text
//! 1  {"kind":"EventList",
//! 2  "items":[{"reason":"Pulled"},
//! 3  {"reason":"Killing"}]}
//! ```

use std::ops::RangeInclusive;

use super::document::{Document, Node, View};
use super::text::quote;

/// A value is large if its keys and values have more bytes.
const LARGE: usize = 2048;

/// The lines on which each node begins and ends, counting from 1.
pub(crate) struct Outline(Vec<[u32; 2]>);

impl Outline {
    pub(crate) fn of(document: &Document) -> Self {
        let mut writer = Writer { document, text: None, line: 1, lines: Vec::new() };
        writer.value(Node::ROOT);
        Self(writer.lines)
    }

    pub(crate) fn text(document: &Document) -> String {
        let mut writer = Writer { document, text: Some(String::new()), line: 1, lines: Vec::new() };
        writer.value(Node::ROOT);
        writer.text.unwrap_or_default()
    }

    pub(crate) fn lines(&self, first: Node, last: Node) -> RangeInclusive<usize> {
        self.0[first.index()][0] as usize..=self.0[last.index()][1] as usize
    }
}

struct Writer<'a> {
    document: &'a Document,
    text: Option<String>,
    line: u32,
    lines: Vec<[u32; 2]>,
}

impl Writer<'_> {
    fn value(&mut self, node: Node) {
        let is_broken = node == Node::ROOT || self.document.text_of(node).len() > LARGE;
        self.lines.push([self.line; 2]);
        debug_assert_eq!(self.lines.len(), node.index() + 1, "nodes are numbered in the order written");
        match self.document.view(node) {
            View::Scalar(spelling) => self.put(spelling),
            View::String(string) => self.string(string, is_broken),
            View::Array(items) => self.list(["[", "]"], &items, is_broken, Self::value),
            View::Object(keys) => self.list(["{", "}"], &keys, is_broken, |this, key| {
                this.value(key);
                this.put(":");
                this.value(key.value());
            }),
        }
        self.lines[node.index()][1] = self.line;
    }

    fn string(&mut self, string: &str, is_broken: bool) {
        self.put("\"");
        for (index, piece) in string.split_inclusive(|c| is_broken && c == '\n').enumerate() {
            if index > 0 {
                self.break_line();
            }
            if let Some(text) = &mut self.text {
                let quoted = quote(piece);
                text.push_str(&quoted[1..quoted.len() - 1]);
            }
        }
        self.put("\"");
    }

    fn list(&mut self, brackets: [&str; 2], entries: &[Node], is_broken: bool, write: fn(&mut Self, Node)) {
        self.put(brackets[0]);
        for (index, &entry) in entries.iter().enumerate() {
            if index > 0 {
                self.put(",");
            }
            if index > 0 && is_broken {
                self.break_line();
            }
            write(self, entry);
        }
        self.put(brackets[1]);
    }

    fn break_line(&mut self) {
        self.put("\n");
        self.line += 1;
    }

    fn put(&mut self, token: &str) {
        self.text.iter_mut().for_each(|text| text.push_str(token));
    }
}
