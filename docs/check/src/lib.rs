//! Runs the Rust blocks of the READMEs and the manual as doc tests. `build.rs` finds the pages.

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
