//! Strict JSON, and the errors of parsing.

mod error;
mod json;

pub use self::error::{ParseError, ParseErrorKind};
pub(crate) use self::json::{from_deserializer, from_text, from_value};

/// The longest call, in bytes of JSON.
pub const MAX_CALL_BYTES: usize = 64 * 1024;

/// The deepest nesting of objects and lists.
const MAX_DEPTH: usize = 32;
