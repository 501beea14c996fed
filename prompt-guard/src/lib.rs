#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// The layers, from the bottom. Each imports only those before it.

// Sizes, errors, templates and the finished prompt.
mod cap;
mod error;
mod prompt;
mod template;

// Invisible text.
mod invisible;
mod terminal;

// Markers and control tokens, in any spelling.
mod control;
mod markers;
mod neutralize;
mod prefilter;
mod reading;
mod spelling;

// What is done to one value: it is read, redacted, folded and cut.
mod cut;
mod fold;
mod json;
mod redaction;

// From values to a prompt that is within its caps.
mod budget;
mod draft;
mod engine;
mod evidence;
mod field;
mod render;
mod values;

// What a user holds.
mod conversation;
#[cfg(feature = "defuse")]
mod defuse;
mod guard;
mod liveness;
mod rate;

pub use cap::Cap;
pub use conversation::Conversation;
#[cfg(feature = "defuse")]
pub use defuse::{DefuseStream, Defused, Defuser, DefuserBuilder};
#[cfg(feature = "defuse")]
pub use error::DefuseError;
pub use error::{BuildError, RenderError, ResumeError, TemplateError};
pub use evidence::Evidence;
pub use guard::{Guard, GuardBuilder, NeedsRedactor};
pub use liveness::{Health, Liveness, Work};
pub use markers::Markers;
pub use prompt::{Prompt, Report, SlotReport};
pub use rate::{Limit, Rate, RateLimiter, RateLimiterBuilder, Refusal};
pub use template::Template;
pub use values::Values;
