#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod budget;
mod cap;
mod control;
mod conversation;
mod cut;
mod draft;
mod engine;
mod error;
mod evidence;
mod field;
mod fold;
mod guard;
mod invisible;
mod json;
mod liveness;
mod markers;
mod neutralize;
mod prefilter;
mod prompt;
mod rate;
mod reading;
mod redaction;
mod render;
mod spelling;
mod template;
mod terminal;
mod values;

pub use cap::Cap;
pub use conversation::Conversation;
pub use error::{BuildError, RenderError, TemplateError};
pub use evidence::Evidence;
pub use guard::{Guard, GuardBuilder, NeedsRedactor};
pub use liveness::{Health, Liveness, Work};
pub use markers::Markers;
pub use prompt::{Prompt, Report, SlotReport};
pub use rate::{Limit, Rate, RateLimiter, RateLimiterBuilder, Refusal};
pub use template::Template;
pub use values::Values;
