//! The crate's promises, through its public API.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test's helpers may panic too")]

#[cfg(feature = "tokio")]
mod asynchronous;
mod chain;
mod claims;
mod faults;
mod formats;
mod grants;
mod judging;
mod model;
mod outcomes;
mod own_catalog;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(all(unix, feature = "sqlite", feature = "postgres"))]
mod processes;
mod proposals;
mod signatures;
mod stores;
mod support;
