//! `stanchion mcp`, between a scripted agent and a scripted server. `.ci/suites/gateway` has the real programs.

#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may panic too")]

#[path = "mcp/calls.rs"]
mod calls;
#[path = "mcp/desk.rs"]
mod desk;
#[path = "mcp/faults.rs"]
mod faults;
#[path = "mcp/formats.rs"]
mod formats;
#[path = "common/keys.rs"]
mod keys;
#[path = "mcp/kills.rs"]
mod kills;
#[path = "mcp/protocol.rs"]
mod protocol;
#[path = "mcp/results.rs"]
mod results;
#[path = "mcp/setup.rs"]
mod setup;
#[path = "mcp/shop.rs"]
mod shop;
#[path = "mcp/web.rs"]
mod web;
#[path = "mcp/writes.rs"]
mod writes;
