#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod action;
pub mod builtin;
mod catalog;
mod confidence;
mod evidence;
mod investigation;
mod kubernetes;
mod level;
mod macros;
mod parse;
mod policy;
mod schemas;
mod shape;
mod table;
mod target;
mod time;
mod triage;
mod value;
mod verdict;
mod view;

pub use action::{Effect, ReadAction, WriteAction};
pub use catalog::{Catalog, UndoError};
pub use confidence::Confidence;
pub use evidence::{Claim, ClaimKind, EvidencePacket, Flaw, Observation};
pub use investigation::{Investigation, ReadPermit};
pub use kubernetes::{KubernetesAccess, Roles};
pub use level::Level;
pub use parse::{MAX_CALL_BYTES, ParseError, ParseErrorKind};
pub use policy::{Bound, Policy, PolicyBuilder, PolicyError, Switches};
pub use schemas::{Provider, Schemas};
pub use table::{ActionInfo, CatalogError};
pub use target::{Target, TargetPattern};
pub use time::{Timestamp, Window, parse_duration};
pub use triage::{MAX_TRIAGE_BYTES, Triage};
pub use value::InvalidValue;
pub use verdict::{Authority, Reason, Verdict};

/// What [`catalog!`] expands to. Not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use serde;

    pub use crate::macros::{deserialize, names_are_distinct, names_are_portable, serialize};
    pub use crate::table::{Entry, Table};
    pub use crate::view::View;
}

#[cfg(doctest)]
#[doc = include_str!("../tests/compile_fail.md")]
struct CompileFail;
