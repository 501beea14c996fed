#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod alias;
mod builder;
mod detect;
mod engine;
mod error;
mod finding;
mod fit;
mod json;
mod keys;
mod pii;
mod redactor;
mod replace;
mod rules;
mod scan;
mod sealed;
mod settle;
mod span;
mod stream;
#[cfg(test)]
mod tests;
mod text;

pub use alias::{AliasError, Aliases, AliasesBuilder, HideStream, RestoreStream};
pub use builder::RedactorBuilder;
pub use error::{BuildError, JsonError, RuleError, SealError};
pub use finding::Finding;
pub use json::stream::JsonStream;
pub use pii::Pii;
pub use redactor::Redactor;
pub use replace::Replacement;
pub use rules::rule::Rule;
pub use rules::set::RuleSet;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub use scan::reference::Differential;
pub use sealed::Redacted;
pub use stream::Stream;
pub use stream::writer::Writer;
