//! The crate's promises, through its public API.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test's helpers may panic too")]

#[cfg(feature = "tokio")]
mod asynchronous;
mod caveats;
mod chain;
mod claims;
mod faults;
#[cfg(all(unix, feature = "sqlite"))]
mod files;
mod formats;
mod grants;
mod hardware;
mod judging;
mod leases;
mod looking;
mod model;
mod openssh;
mod outcomes;
mod own_catalog;
mod people;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(all(unix, feature = "sqlite", feature = "postgres"))]
mod processes;
mod proposals;
mod quorum;
mod signatures;
mod statements;
mod stores;
mod support;
