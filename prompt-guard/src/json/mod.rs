//! JSON, held as text.
//!
//! A `serde_json::Value` can take 130 times the size of its text, so the guard works without one. Strings are changed
//! where they stand ([`text`]), and a document that has to be cut gets an index of eight bytes a value ([`document`]).
//! Only a redactor that asks for a `Value` gets one ([`tree`]), after its cost has been counted.
//!
//! Everything here but [`Format::of`], [`is_valid`] and [`rewrite_records`] takes text that is known to be valid.

mod document;
mod outline;
mod records;
mod text;
pub(crate) mod tree;

pub(crate) use document::{Document, Node, View};
pub(crate) use outline::Outline;
pub(crate) use records::rewrite_records;
pub(crate) use text::{Format, is_valid, quote, rewrite_strings};

/// As deep as serde_json parses.
pub(crate) const MAX_DEPTH: usize = 128;
