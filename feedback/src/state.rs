use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use stanchion_action_catalog::Timestamp;
use stanchion_approval::Id;

use crate::detect::Tuning;
use crate::version::Version;
use crate::{Candidate, Fingerprint, Gap, Kind, Label, Promotion, Trigger};

/// All that the loop remembers. It is plain serde data with a version, which the host stores.
///
/// Guard it as you would configuration: whoever can edit it can mark a replay as passed, though not approve
/// a promotion or alter what was approved.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feedback {
    version: Version,
    pub(crate) labels: BTreeMap<Id, Label>,
    pub(crate) last_trigger: u64,
    pub(crate) triggers: Vec<Trigger>,
    pub(crate) tunings: Vec<Tuning>,
    pub(crate) generator_paused: bool,
    pub(crate) refused_kinds: BTreeSet<Kind>,
    pub(crate) candidates: BTreeMap<Fingerprint, Candidate>,
    pub(crate) promotions: Vec<Promotion>,
    /// The checks that still drifted after the last audit.
    pub(crate) findings: BTreeSet<String>,
    pub(crate) gaps: BTreeSet<Gap>,
}

impl Feedback {
    /// A state that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops the triggers that were closed before `time`, and those of their candidates that were never promoted.
    pub fn forget_closed_before(&mut self, time: impl Into<Timestamp>) {
        let time = time.into();
        self.triggers.retain(|trigger| trigger.closed_at().is_none_or(|closed| closed >= time));
        let triggers: BTreeSet<_> = self.triggers.iter().map(Trigger::id).collect();
        let promoted: BTreeSet<_> = self.promotions.iter().map(|promotion| &promotion.candidate).collect();
        self.candidates
            .retain(|id, candidate| triggers.contains(&candidate.trigger()) || promoted.contains(id));
    }
}
