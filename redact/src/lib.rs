#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// The layers. Each imports only those above it, and opens with its idea and its invariant.
mod error;
mod text; // Bytes, lines, words and escapes.

mod vocab; // Data: formats, key words, programs, idioms and exemptions.

mod scan; // Where something may start.

mod syntax; // The reader, margins, strings, and where a value ends.

mod rules; // Users' rules and rule files.

mod detect; // The detectors, which claim secrets.

mod engine; // Dispatch, exemptions, wrappers, the second pass and writing.

mod finding;
mod stream; // The driver for text in pieces.

mod json; // The drivers for JSON.

// What a user holds.
mod alias;
mod builder;
mod redactor;
mod sealed;
#[cfg(feature = "tracing")]
mod tracing_fields;

#[cfg(any(test, fuzzing))]
mod differential;
#[cfg(test)]
mod tests;

pub use alias::{AliasError, Aliases, AliasesBuilder, HideStream, RestoreStream};
pub use builder::RedactorBuilder;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub use differential::Differential;
pub use engine::replace::Replacement;
pub use error::{BuildError, JsonError, RuleError, SealError};
pub use finding::Finding;
pub use json::stream::JsonStream;
pub use redactor::Redactor;
pub use rules::rule::Rule;
pub use rules::set::RuleSet;
pub use sealed::Redacted;
pub use stream::Stream;
#[cfg(feature = "tokio")]
pub use stream::asynchronous::{AsyncReader, AsyncWriter};
pub use stream::memory::Memory;
pub use stream::writer::Writer;
#[cfg(feature = "tracing")]
pub use tracing_fields::TracingFields;
pub use vocab::rule::Pii;
