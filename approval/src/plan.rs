//! The case for a write: why, what should follow, and what to do if it does not.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::scrub::Scrubber;
use crate::time::Span;
use crate::{Invalid, Watch};

/// What a proposal tells the approver besides the call. Every part is optional, and all prose is redacted.
///
/// It reads through serde, with the names of its methods as fields and durations such as `"1m"`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Plan {
    pub(crate) confidence: Option<f64>,
    pub(crate) telemetry_max_age: Option<Span>,
    pub(crate) evidence: Vec<String>,
    pub(crate) expected_effect: String,
    pub(crate) risks: Vec<String>,
    pub(crate) watch: Option<Watch>,
    pub(crate) recovery: String,
}

impl Plan {
    /// An empty plan.
    pub fn new() -> Self {
        Self::default()
    }

    /// The model's own claim, from 0 to 1. The policy's threshold is checked against it at the claim.
    pub fn confidence(mut self, confidence: f64) -> Self {
        self.confidence = Some(confidence);
        self
    }

    /// Refuses a claim whose [`Facts`](crate::Facts) do not show telemetry this fresh.
    pub fn telemetry_max_age(mut self, max_age: Duration) -> Self {
        self.telemetry_max_age = Some(Span(max_age));
        self
    }

    /// Adds one piece of evidence.
    pub fn evidence(mut self, evidence: impl Into<String>) -> Self {
        self.evidence.push(evidence.into());
        self
    }

    /// What should happen.
    pub fn expected_effect(mut self, effect: impl Into<String>) -> Self {
        self.expected_effect = effect.into();
        self
    }

    /// Adds one thing that could go wrong, to `risks`.
    pub fn risk(mut self, risk: impl Into<String>) -> Self {
        self.risks.push(risk.into());
        self
    }

    /// What to observe afterwards, for how long, and when to stop.
    pub fn watch(mut self, watch: Watch) -> Self {
        self.watch = Some(watch);
        self
    }

    /// How a person gets back to safety.
    pub fn recovery(mut self, note: impl Into<String>) -> Self {
        self.recovery = note.into();
        self
    }

    pub(crate) fn check(&self) -> Result<(), Invalid> {
        Invalid::unless(
            self.confidence.is_none_or(|it| (0.0..=1.0).contains(&it)),
            "a confidence from 0 to 1",
        )?;
        self.watch.as_ref().map_or(Ok(()), Watch::check)
    }

    /// Checks first, because JSON would turn a NaN into an absent value.
    pub(crate) fn scrubbed(mut self, scrubber: &Scrubber) -> Result<Self, Invalid> {
        self.check()?;
        let lists = self.evidence.iter_mut().chain(&mut self.risks);
        lists.chain([&mut self.expected_effect, &mut self.recovery]).for_each(|text| scrubber.prose(text));
        self.watch.iter().try_for_each(|watch| watch.check_names(scrubber))?;
        Ok(self)
    }
}

/// Leaves out the prose, which may not have been redacted yet.
impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("confidence", &self.confidence).finish_non_exhaustive()
    }
}
