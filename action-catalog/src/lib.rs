#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// The layers. A module imports only from its own group and those above it, and never in a circle.

// Plain values, and what can be wrong with them.
mod access;
mod confidence;
mod evidence;
mod fault;
mod grade;
mod level;
mod ordered;
mod path;
mod provider;
mod target;
mod time;
mod value;

// JSON, and the form that it must have.
mod parse;
mod shape;

// Actions, and closed sets of them.
mod action;
pub mod builtin;
mod catalog;
mod declared;
mod macros;
mod table;
mod triage;
mod view;

// What may happen to a call.
mod investigation;
mod policy;
mod verdict;

// What others are told about a catalogue.
mod kubernetes;
mod schemas;

pub use access::KubernetesAccess;
pub use action::{Effect, NoUndo, ReadAction, WriteAction};
pub use catalog::{Catalog, UndoError};
pub use confidence::Confidence;
pub use declared::{Declaration, Declared, DeclaredCatalog};
pub use evidence::{Claim, ClaimKind, EvidencePacket, Flaw, Observation};
pub use fault::CatalogError;
pub use grade::Grade;
pub use investigation::Investigation;
pub use kubernetes::Roles;
pub use level::Level;
pub use ordered::OrderedJson;
pub use parse::{MAX_CALL_BYTES, ParseError, ParseErrorKind};
pub use policy::{Bound, Policy, PolicyBuilder, PolicyError, Switches};
pub use provider::Provider;
pub use schemas::Schemas;
pub use table::ActionInfo;
pub use target::{Target, TargetPattern};
pub use time::{Timestamp, Window, parse_duration};
pub use triage::{MAX_TRIAGE_BYTES, Triage};
pub use value::InvalidValue;
pub use verdict::{Authority, ReadPermit, Reason, Verdict};

/// What [`catalog!`] expands to. Not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use serde;

    pub use crate::declared::declare;
    pub use crate::macros::{deserialize, names_are_distinct, names_are_portable, serialize};
    pub use crate::table::{Entry, Slot, Table};
    pub use crate::view::{Absent, Listed, UndoIn, View};
}

#[cfg(doctest)]
#[doc = include_str!("../tests/compile_fail.md")]
struct CompileFail;
