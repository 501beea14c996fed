//! The crate, through its public API only.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail its test")]

mod agreement;
mod builtin;
mod declared;
mod declared_agreement;
mod declared_keywords;
mod evidence;
mod ladder;
mod names;
mod own_catalog;
mod parse;
mod policy;
mod roles;
mod schemas;
mod support;
mod tool_calling;
mod triage;
mod undo;
