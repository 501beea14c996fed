//! `Cluster` against a real API server, which `.ci/suites/kubernetes` starts, under the generated role.

#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers")]

mod controllers;
mod faults;
mod role;
mod server;
mod settings;
mod state;
#[path = "../support/mod.rs"]
mod support;
