use serde::{Deserialize, Serialize};
use stanchion_action_catalog::Timestamp;

use crate::{Fingerprint, Run};

/// What got worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Class {
    /// The share of runs that failed. By default a rise of 25% opens a trigger.
    FailureRate,
    /// The mean cost of a run. By default a rise of 40% opens a trigger.
    Cost,
}

/// What a trigger is about. At most one trigger is open for each.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Subject {
    /// The project.
    pub project: String,
    /// The workflow.
    pub workflow: String,
    /// The measure.
    pub class: Class,
}

impl Subject {
    /// One measure of one workflow.
    pub fn new(project: impl Into<String>, workflow: impl Into<String>, class: Class) -> Self {
        Self { project: project.into(), workflow: workflow.into(), class }
    }
}

/// The sums over one period.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Totals {
    /// How many runs there were.
    pub runs: u64,
    /// How many of them failed.
    pub failures: u64,
    /// What they cost together, up to `u64::MAX`.
    pub cost: u64,
}

/// Where a trigger stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum TriggerStatus {
    /// It waits for an operator.
    Open,
    /// An operator closed it.
    Dismissed {
        /// Who.
        by: String,
        /// When.
        at: Timestamp,
    },
    /// One of its candidates was promoted.
    Resolved {
        /// Which.
        candidate: Fingerprint,
        /// When.
        at: Timestamp,
    },
}

/// A finding that a workflow has got worse. It changes nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trigger {
    pub(super) id: u64,
    pub(super) subject: Subject,
    pub(super) opened_at: Timestamp,
    pub(super) baseline: Totals,
    pub(super) recent: Totals,
    pub(super) evidence: Vec<Run>,
    pub(crate) status: TriggerStatus,
}

impl Trigger {
    /// Its number, which is never used again.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// What it is about.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// When it was opened.
    pub fn opened_at(&self) -> Timestamp {
        self.opened_at
    }

    /// The 7 days before the last 24 hours, as of then.
    pub fn baseline(&self) -> Totals {
        self.baseline
    }

    /// The last 24 hours, as of then.
    pub fn recent(&self) -> Totals {
        self.recent
    }

    /// Up to five recent runs: the failed ones first, then the dearest.
    pub fn evidence(&self) -> &[Run] {
        &self.evidence
    }

    /// Where it stands.
    pub fn status(&self) -> &TriggerStatus {
        &self.status
    }

    pub(crate) fn closed_at(&self) -> Option<Timestamp> {
        match self.status {
            TriggerStatus::Open => None,
            TriggerStatus::Dismissed { at, .. } | TriggerStatus::Resolved { at, .. } => Some(at),
        }
    }
}
