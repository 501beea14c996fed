//! Conditional writes to Kubernetes and Git.

#![forbid(unsafe_code)]
