//! Layer 5: users' rules, from a builder or a file to something that runs on a line.
//!
//! **The idea.** A regex over every byte is slow, so each rule is given literals that any match has to hold, and one
//! pass looks for the literals of all rules. If every rule is for a long token, that pass keeps to where a [`body`] is.
//!
//! **The invariant.** A rule finds what its regex finds on each line. The literals only spare it the other lines.
//!
//! For example, `badge #(\d{6})` gets the literal `badge #`, and runs only where that stands.

mod allowlist;
mod anchor;
pub(crate) mod body;
pub(crate) mod compiled;
mod file;
mod gitleaks;
mod gitleaks_keys;
pub(crate) mod keywords;
mod pattern;
pub(crate) mod rule;
pub(crate) mod set;
