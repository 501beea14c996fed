// The README's example is a test only with the feature that it uses.
#![cfg_attr(any(not(doctest), feature = "kubernetes"), doc = include_str!("../README.md"))]
#![forbid(unsafe_code)]

#[cfg(any(feature = "git", feature = "kubernetes"))]
mod answer;
#[cfg(any(feature = "git", feature = "kubernetes"))]
mod common;
#[cfg(any(feature = "git", feature = "kubernetes"))]
mod error;
#[cfg(feature = "git")]
mod git;
#[cfg(feature = "kubernetes")]
mod kubernetes;

#[cfg(any(feature = "git", feature = "kubernetes"))]
pub use error::Error;
#[cfg(feature = "git")]
pub use git::{Forge, ForgeBuilder};
#[cfg(feature = "kubernetes")]
pub use kubernetes::Cluster;
