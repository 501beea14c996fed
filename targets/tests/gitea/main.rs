//! `Forge` against a real Gitea, which `.ci/suites/gitea` starts.

#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers")]

mod faults;
mod github;
mod read_back;
mod reverts;
mod server;
#[path = "../support/mod.rs"]
mod support;
