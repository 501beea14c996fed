//! What the host saw around a write.

use std::collections::BTreeMap;
use std::time::SystemTime;

use crate::time::Timestamp;

/// One reading of a measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub(super) at: Timestamp,
    pub(super) value: f64,
    pub(super) requests: u64,
}

impl Sample {
    /// The measure's value over the `requests` that were served since the sample before, up to `at`.
    pub fn new(at: SystemTime, value: f64, requests: u64) -> Self {
        Self { at: at.into(), value, requests }
    }
}

pub(super) type Series = BTreeMap<String, Vec<Sample>>;

/// Telemetry from before and after one write. Samples may come in any order, and more than once.
#[derive(Clone, Debug)]
#[must_use]
pub struct Observations {
    pub(super) took_effect: Timestamp,
    pub(super) target: Series,
    pub(super) controls: BTreeMap<String, Series>,
    pub(super) checks: BTreeMap<String, (Option<bool>, Option<bool>)>,
}

impl Observations {
    /// Observations of a change that took effect at this time, which may be well after the write returned.
    pub fn new(took_effect: SystemTime) -> Self {
        Self {
            took_effect: took_effect.into(),
            target: Series::new(),
            controls: BTreeMap::new(),
            checks: BTreeMap::new(),
        }
    }

    /// Adds samples from the target. Those up to the time of the claim are the state before.
    pub fn target(mut self, measure: &str, samples: impl IntoIterator<Item = Sample>) -> Self {
        self.target.entry(measure.to_owned()).or_default().extend(samples);
        self
    }

    /// Adds samples, from before and after, from an instance that was not changed.
    pub fn control(
        mut self,
        instance: &str,
        measure: &str,
        samples: impl IntoIterator<Item = Sample>,
    ) -> Self {
        let series = self.controls.entry(instance.to_owned()).or_default();
        series.entry(measure.to_owned()).or_default().extend(samples);
        self
    }

    /// Whether a check was healthy before the write, and is now. `None` means that it could not be read.
    pub fn health_check(mut self, name: &str, before: Option<bool>, after: Option<bool>) -> Self {
        self.checks.insert(name.to_owned(), (before, after));
        self
    }
}
