//! The crate, through its public API only.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail its test")]

mod agreement;
mod builtin;
mod evidence;
mod ladder;
mod names;
mod own_catalog;
mod parse;
mod policy;
mod roles;
mod schemas;
mod support;
mod triage;
mod undo;
