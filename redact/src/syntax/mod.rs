//! Layer 4: how programs write names, values, strings and records. Nothing here decides what is secret.
//!
//! **The idea.** Each question has one answer, which every detector shares:
//!
//! | Question | Answered by |
//! |---|---|
//! | What is the next line, without its margin? | [`reader`], with [`margin`] |
//! | Is this place inside a string, and which string goes on from there? | [`strings`], [`siblings`] |
//! | What ties this name to a value? | [`link`] |
//! | Where does the value end? | [`value`], with [`word`], [`phrase`] and [`header`] |
//! | What are the fields of this record, the cells of this row, the arguments of this command? | [`fields`], [`cells`], [`arguments`] |
//! | Is this a JSON document? | [`json`] |
//!
//! **The invariant.** Only the [`Reader`](reader::Reader) crosses a line break. It only goes down, and it notes that it
//! did. So a line's verdict depends on that line and on noted reads, which is what lets a stream equal a batch.
//!
//! For example, from the `password` of this text the reader hands out `a1` as a line that is indented by two, and
//! `port: 5` as one that is not. It notes that three lines were read together.
//!
//! ```text
//! api-1 | password: |
//! api-1 |   a1
//! api-1 | port: 5
//! ```

pub(crate) mod arguments;
pub(crate) mod cells;
pub(crate) mod fields;
mod header;
pub(crate) mod json;
pub(crate) mod link;
mod long_value;
pub(crate) mod margin;
mod phrase;
pub(crate) mod reader;
pub(crate) mod siblings;
pub(crate) mod strings;
pub(crate) mod value;
pub(crate) mod word;
