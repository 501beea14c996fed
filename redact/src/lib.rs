//! No recognised secret leaves.

#![forbid(unsafe_code)]
