//! What observation found.

use std::fmt;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// What a write did to the service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    /// Better than before, and by more than the controls.
    Improved,
    /// No change beyond noise that is due to the write.
    Unchanged,
    /// Worse. Further writes stop.
    Regressed,
    /// The telemetry cannot say. Further writes stop.
    Unknown,
}

/// How far observation has come.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum Observed {
    /// Nothing is wrong so far, and it is too early to say more.
    Watching {
        /// When a verdict is due. Keep observing before then, so that the stop rule can act early.
        until: SystemTime,
    },
    /// The verdict.
    Judged(Judgement),
}

/// The verdict on one write, with a finding for each measure and each health check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    impact: Impact,
    pub(crate) findings: Vec<Finding>,
}

impl Judgement {
    pub(super) fn new(findings: Vec<Finding>) -> Self {
        let gravest_first = [Impact::Regressed, Impact::Unknown, Impact::Improved, Impact::Unchanged];
        let found = gravest_first.into_iter().find(|impact| findings.iter().any(|it| it.impact() == *impact));
        Self { impact: found.unwrap_or(Impact::Unknown), findings }
    }

    /// Regressed if any finding is; else unknown if any is; else improved if any is; else unchanged.
    pub fn impact(&self) -> Impact {
        self.impact
    }

    /// The measures in the watch's order, then the health checks by name.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

/// What one measure or health check showed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub(crate) name: String,
    pub(super) reason: FindingReason,
    pub(super) before: Option<f64>,
    pub(super) after: Option<f64>,
    pub(super) control_change: Option<f64>,
}

impl Finding {
    /// The measure's or the check's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The verdict on this one alone.
    pub fn impact(&self) -> Impact {
        self.reason.meaning().0
    }

    /// Why.
    pub fn reason(&self) -> FindingReason {
        self.reason
    }

    /// The mean before the write, weighted by requests.
    pub fn before(&self) -> Option<f64> {
        self.before
    }

    /// The mean since the change took effect, weighted by requests.
    pub fn after(&self) -> Option<f64> {
        self.after
    }

    /// How far the controls moved over the same time, on average.
    pub fn control_change(&self) -> Option<f64> {
        self.control_change
    }
}

/// Why a finding has its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each prints its meaning")]
pub enum FindingReason {
    Better,
    Steady,
    ControlsImprovedToo,
    Worse,
    StopRule,
    CheckFailed,
    Missing,
    Stale,
    Contradictory,
    TooFewRequests,
    Confounded,
    Unfinished,
}

impl FindingReason {
    fn meaning(self) -> (Impact, &'static str) {
        match self {
            Self::Better => (Impact::Improved, "better than before"),
            Self::Steady => (Impact::Unchanged, "no worse than before"),
            Self::ControlsImprovedToo => (Impact::Unchanged, "better, but so are the controls"),
            Self::Worse => (Impact::Regressed, "worse than before"),
            Self::StopRule => (Impact::Regressed, "the stop rule was met"),
            Self::CheckFailed => (Impact::Regressed, "healthy before, and not after"),
            Self::Missing => (Impact::Unknown, "telemetry is missing"),
            Self::Stale => (Impact::Unknown, "telemetry is stale or has a gap"),
            Self::Contradictory => (Impact::Unknown, "times or samples contradict each other"),
            Self::TooFewRequests => (Impact::Unknown, "too few requests"),
            Self::Confounded => (Impact::Unknown, "the controls moved too, so the cause is unclear"),
            Self::Unfinished => (Impact::Unknown, "observation had not finished"),
        }
    }
}

impl fmt::Display for FindingReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.meaning().1)
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Improved => "improved",
            Self::Unchanged => "unchanged",
            Self::Regressed => "regressed",
            Self::Unknown => "unknown",
        })
    }
}
