//! The crate, through its public API only.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail its test")]

mod calibrate;
mod detect;
mod drift;
mod promote;
mod propose;
mod state;
mod support;
mod trial;
