//! JSON, as a tree or as text. Both are laid out on one [`tape`] and go before one [`judge`],
//! so the routes cannot disagree.

mod edit;
pub(crate) mod judge;
mod marks;
pub(crate) mod parse;
pub(crate) mod path;
mod settle;
pub(crate) mod stream;
mod string;
mod tape;
pub(crate) mod tree;
