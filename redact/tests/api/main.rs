//! The redactor through its public API.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail its test")]

#[cfg(feature = "tokio")]
mod asynchronous;
mod builder;
mod contexts;
mod encoded;
mod examples;
mod gitleaks;
mod gitleaks_oracle;
mod json_text;
mod known;
mod marked;
mod memory;
mod pii;
mod promises;
mod properties;
mod regressions;
mod rule_files;
mod seal;
mod shared;
mod splicer;
mod stream;
mod structures;
mod support;
mod tracing;
#[cfg(feature = "tracing")]
mod tracing_fields;
mod window;
