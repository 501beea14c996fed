//! Layer 9: the drivers for JSON, as text or as a tree.
//!
//! **The idea.** There is one search, the engine's, and it reads text. A tree is printed, searched, and edited where
//! the spans fall. So no route can find what another misses. This layer adds only what needs a whole document:
//! paths, keys that must stay distinct, and pointers.
//!
//! **The invariant.** A document keeps its shape. Only the content of strings, keys and numbers changes.
//!
//! For example, in `{"value":"a1","name":"TOKEN"}` the engine gives the span of `a1`, as it would in a log, and
//! [`document`] adds its pointer `/value`.

mod document;
mod parse;
pub(crate) mod path;
mod scalars;
pub(crate) mod stream;
pub(crate) mod tree;

use self::path::Paths;

pub(crate) struct JsonOptions {
    pub(crate) paths: Paths,
    pub(crate) strings_only: bool,
    pub(crate) max_document_bytes: usize,
}

impl Default for JsonOptions {
    fn default() -> Self {
        Self { paths: Paths::default(), strings_only: false, max_document_bytes: 64 << 20 }
    }
}
