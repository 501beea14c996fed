//! What to observe after a write, and the rule for stopping. It is signed with the proposal or the grant.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::scrub::Scrubber;
use crate::text::check_name;
use crate::time::Span;

/// What to observe after a write, and for how long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Watch {
    pub(super) duration: Span,
    #[serde(default = "default_max_gap")]
    pub(super) max_gap: Span,
    #[serde(default = "default_min_requests")]
    pub(super) min_requests: u64,
    pub(super) measures: Vec<Measure>,
    #[serde(default)]
    pub(super) controls: Vec<String>,
    #[serde(default)]
    pub(super) checks: Vec<String>,
}

fn default_max_gap() -> Span {
    Span(Duration::from_secs(60))
}

fn default_min_requests() -> u64 {
    100
}

impl Watch {
    /// Observes for this long from when the change took effect. It needs at least one measure.
    pub fn new(duration: Duration) -> Self {
        Self {
            duration: Span(duration),
            max_gap: default_max_gap(),
            min_requests: default_min_requests(),
            measures: Vec::new(),
            controls: Vec::new(),
            checks: Vec::new(),
        }
    }

    /// Adds a measure.
    pub fn measure(mut self, measure: Measure) -> Self {
        self.measures.push(measure);
        self
    }

    /// Adds an unchanged instance that must be observed too, on every measure.
    pub fn control(mut self, instance: impl Into<String>) -> Self {
        self.controls.push(instance.into());
        self
    }

    /// Adds a health check that must be reported, before and after.
    pub fn health_check(mut self, name: impl Into<String>) -> Self {
        self.checks.push(name.into());
        self
    }

    /// The longest silence between samples before telemetry counts as stale. One minute by default.
    pub fn max_gap(mut self, gap: Duration) -> Self {
        self.max_gap = Span(gap);
        self
    }

    /// The fewest requests, before and again after, that a comparison may rest on. 100 by default.
    pub fn min_requests(mut self, requests: u64) -> Self {
        self.min_requests = requests;
        self
    }

    pub(crate) fn check(&self) -> Result<(), Invalid> {
        Invalid::unless(
            !self.duration.0.is_zero() && !self.max_gap.0.is_zero(),
            "a watch's times above zero",
        )?;
        let names: BTreeSet<_> = self.measures.iter().map(|measure| &measure.name).collect();
        let distinct = !names.is_empty() && names.len() == self.measures.len();
        Invalid::unless(distinct, "at least one measure in a watch, each with a name of its own")?;
        self.names().try_for_each(|name| check_name("a name in a watch", name))?;
        let sound = |measure: &Measure| {
            measure.tolerance.is_none_or(|tolerance| tolerance.is_finite() && tolerance >= 0.0)
                && measure.stop.as_ref().is_none_or(|stop| stop.at.is_finite())
        };
        Invalid::unless(self.measures.iter().all(sound), "finite limits, and tolerances of zero or more")
    }

    pub(crate) fn check_names(&self, scrubber: &Scrubber) -> Result<(), Invalid> {
        self.names().try_for_each(|name| scrubber.check_text("a name in a watch", name))
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.measures.iter().map(|measure| &measure.name).chain(&self.controls).chain(&self.checks)
    }
}

/// One number to follow, such as an error rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Measure {
    pub(super) name: String,
    pub(super) better: Better,
    pub(super) tolerance: Option<f64>,
    pub(super) stop: Option<StopRule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Better {
    Lower,
    Higher,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StopRule {
    pub(super) at: f64,
    pub(super) held_for: Span,
}

impl Measure {
    /// A measure such as latency.
    pub fn lower_is_better(name: impl Into<String>) -> Self {
        Self { name: name.into(), better: Better::Lower, tolerance: None, stop: None }
    }

    /// A measure such as a success rate.
    pub fn higher_is_better(name: impl Into<String>) -> Self {
        Self { better: Better::Higher, ..Self::lower_is_better(name) }
    }

    /// The largest change that is only noise, in the measure's own unit. By default, 10% of its value before.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = Some(tolerance);
        self
    }

    /// The stop rule: the write has regressed once samples stay at `limit`, or worse, for this long.
    pub fn stop_at(mut self, limit: f64, held_for: Duration) -> Self {
        self.stop = Some(StopRule { at: limit, held_for: Span(held_for) });
        self
    }

    /// How much worse `value` is than `reference`. Negative when it is better.
    pub(super) fn worse_by(&self, value: f64, reference: f64) -> f64 {
        match self.better {
            Better::Lower => value - reference,
            Better::Higher => reference - value,
        }
    }
}
