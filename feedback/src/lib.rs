//! Outcomes lead to proposals, never to changes.

#![forbid(unsafe_code)]
