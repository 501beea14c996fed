//! A write happens at most once, exactly as approved.

#![forbid(unsafe_code)]
