//! A private field can take an auto trait away from a public type, and so break its users. This compiles while none has.

use std::panic::{RefUnwindSafe, UnwindSafe};

use stanchion_prompt_guard::{
    BuildError, Cap, Conversation, DefuseError, DefuseStream, Defused, Defuser, DefuserBuilder, Evidence,
    Guard, GuardBuilder, Health, Limit, Liveness, Markers, NeedsRedactor, Prompt, Rate, RateLimiter,
    RateLimiterBuilder, Refusal, RenderError, Report, ResumeError, SlotReport, Template, TemplateError,
    Values, Work,
};

const fn crosses_threads<T: Send + Sync + Unpin>() {}
const fn crosses_panics_too<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}

// These hold their user's closures.
const _: () =
    crosses_threads::<(Guard, GuardBuilder, Conversation, RateLimiter, RateLimiterBuilder, Liveness, Work)>();

const _: () = {
    crosses_panics_too::<(Values<'_>, Evidence, Template, Markers, Cap, NeedsRedactor)>();
    crosses_panics_too::<(Prompt, Report, SlotReport, Health, Limit, Rate, Refusal)>();
    crosses_panics_too::<(Defuser, DefuserBuilder, DefuseStream, Defused)>();
    crosses_panics_too::<(BuildError, DefuseError, RenderError, ResumeError, TemplateError)>();
};
