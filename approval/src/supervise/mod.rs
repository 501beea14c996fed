//! Supervision: standing grants, and the judging of what a write did.

mod grant;
mod judge;
mod judgement;
mod observations;
mod watch;

pub use grant::{Grant, GrantDraft};
pub use judgement::{Finding, FindingReason, Impact, Judgement, Observed};
pub use observations::{Observations, Sample};
pub use watch::{Measure, Watch};
