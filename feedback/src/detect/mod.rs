//! Each workflow's last 24 hours, against the 7 days before.

mod run;
mod trigger;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use stanchion_action_catalog::Timestamp;

pub use self::run::{Cause, Run};
pub use self::trigger::{Class, Subject, Totals, Trigger, TriggerStatus};
use crate::error::require_text;
use crate::{Error, Feedback};

const RECENT: Duration = Duration::from_hours(24);
const BASELINE: Duration = Duration::from_hours(7 * 24);
const MIN_RUNS: u64 = 10;
const MAX_EVIDENCE: usize = 5;

/// An operator's settings for one subject.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tuning {
    subject: Subject,
    muted_until: Option<Timestamp>,
    rise_percent: Option<u16>,
}

impl Feedback {
    /// Opens a trigger for each measure that has risen by its threshold or more, and returns the new ones.
    ///
    /// The runs can be in any order. From a baseline of zero, any rise at all opens a trigger.
    pub fn detect<'a>(
        &mut self,
        runs: impl IntoIterator<Item = &'a Run>,
        now: impl Into<Timestamp>,
    ) -> Vec<Trigger> {
        let now = now.into();
        // A closed trigger holds its place for a day, or the very runs that were dealt with would open the next.
        let standing =
            |trigger: &&Trigger| trigger.closed_at().is_none_or(|at| now < at.saturating_add(RECENT));
        let quiet: HashSet<_> =
            self.triggers.iter().filter(standing).map(Trigger::subject).chain(self.muted(now)).collect();
        let thresholds: HashMap<_, _> =
            self.tunings.iter().filter_map(|tuning| Some((&tuning.subject, tuning.rise_percent?))).collect();

        let mut opened = Vec::new();
        for ((project, workflow), history) in histories(runs, now) {
            for (class, default_percent) in [(Class::FailureRate, 25), (Class::Cost, 40)] {
                let subject = Subject::new(project, workflow, class);
                let percent = thresholds.get(&subject).copied().unwrap_or(default_percent);
                if !quiet.contains(&subject) && history.has_risen(class, percent) {
                    opened.push(history.trigger(subject, now));
                }
            }
        }
        opened.sort_by(|a, b| a.subject.cmp(&b.subject));
        for trigger in &mut opened {
            self.last_trigger = self.last_trigger.saturating_add(1);
            trigger.id = self.last_trigger;
        }
        self.triggers.extend_from_slice(&opened);
        opened
    }

    /// Every trigger, oldest first.
    pub fn triggers(&self) -> &[Trigger] {
        &self.triggers
    }

    /// The triggers that want an operator's attention: open, and not muted.
    pub fn open_triggers(&self, now: impl Into<Timestamp>) -> Vec<&Trigger> {
        let muted: HashSet<_> = self.muted(now.into()).collect();
        self.triggers
            .iter()
            .filter(|trigger| trigger.closed_at().is_none() && !muted.contains(&trigger.subject))
            .collect()
    }

    /// Closes a trigger. Its subject gets no new one for 24 hours, and its candidates cannot be promoted.
    pub fn dismiss(
        &mut self,
        trigger: u64,
        by: impl Into<String>,
        now: impl Into<Timestamp>,
    ) -> Result<(), Error> {
        let by = require_text(by, "the operator's name")?;
        self.close(trigger, TriggerStatus::Dismissed { by, at: now.into() })
            .ok_or(Error::TriggerNotOpen(trigger))
    }

    /// Opens no trigger for `subject`, and hides its open one, until that time. A past time lifts a mute.
    pub fn mute(&mut self, subject: &Subject, until: impl Into<Timestamp>) {
        self.tune(subject, |tuning| tuning.muted_until = Some(until.into()));
    }

    /// Gives `subject` its own threshold, as a relative rise in percent. `None` restores the default.
    pub fn set_threshold(&mut self, subject: &Subject, rise_percent: Option<u16>) {
        self.tune(subject, |tuning| tuning.rise_percent = rise_percent);
    }

    pub(crate) fn open_trigger(&self, id: u64) -> Result<&Trigger, Error> {
        let found = self.triggers.iter().find(|trigger| trigger.id == id && trigger.closed_at().is_none());
        found.ok_or(Error::TriggerNotOpen(id))
    }

    pub(crate) fn close(&mut self, id: u64, status: TriggerStatus) -> Option<()> {
        self.triggers.iter_mut().find(|trigger| trigger.id == id && trigger.closed_at().is_none())?.status =
            status;
        Some(())
    }

    /// Opens a resolved trigger again, unless a later one has taken its place.
    pub(crate) fn reopen(&mut self, id: u64) {
        let subject =
            self.triggers.iter().find(|trigger| trigger.id == id).map(|trigger| trigger.subject.clone());
        let latest = self.triggers.iter_mut().rfind(|trigger| Some(&trigger.subject) == subject.as_ref());
        if let Some(trigger) = latest
            .filter(|trigger| trigger.id == id && matches!(trigger.status, TriggerStatus::Resolved { .. }))
        {
            trigger.status = TriggerStatus::Open;
        }
    }

    fn muted(&self, now: Timestamp) -> impl Iterator<Item = &Subject> {
        let muted =
            self.tunings.iter().filter(move |tuning| tuning.muted_until.is_some_and(|until| now < until));
        muted.map(|tuning| &tuning.subject)
    }

    fn tune(&mut self, subject: &Subject, change: impl FnOnce(&mut Tuning)) {
        let known = self.tunings.extract_if(.., |tuning| tuning.subject == *subject).next();
        let mut tuning =
            known.unwrap_or(Tuning { subject: subject.clone(), muted_until: None, rise_percent: None });
        change(&mut tuning);
        self.tunings.push(tuning);
    }
}

/// One pass, with constant work for each run.
fn histories<'a>(
    runs: impl IntoIterator<Item = &'a Run>,
    now: Timestamp,
) -> HashMap<(&'a str, &'a str), History<'a>> {
    let mut histories = HashMap::<_, History>::new();
    for run in runs {
        let age = now.saturating_duration_since(run.at);
        if run.at > now || age >= RECENT + BASELINE {
            continue;
        }
        let history = histories.entry((run.project.as_str(), run.workflow.as_str())).or_default();
        let totals = if age < RECENT { &mut history.recent } else { &mut history.baseline };
        totals.runs += 1;
        totals.failures += u64::from(run.failure.is_some());
        totals.cost = totals.cost.saturating_add(run.cost);
        if age < RECENT {
            history.consider(run);
        }
    }
    histories
}

#[derive(Default)]
struct History<'a> {
    baseline: Totals,
    recent: Totals,
    evidence: Vec<&'a Run>,
}

impl<'a> History<'a> {
    fn consider(&mut self, run: &'a Run) {
        let rank = |run: &'a Run| (run.failure.is_none(), Reverse(run.cost), Reverse(run.at), &run.id);
        if self.evidence.get(MAX_EVIDENCE - 1).is_none_or(|last| rank(run) < rank(last)) {
            self.evidence.insert(self.evidence.partition_point(|kept| rank(kept) < rank(run)), run);
            self.evidence.truncate(MAX_EVIDENCE);
        }
    }

    /// Compares the two means in integers, so that a rise of exactly the threshold is not lost to rounding.
    fn has_risen(&self, class: Class, percent: u16) -> bool {
        let sum = |totals: Totals| match class {
            Class::FailureRate => u128::from(totals.failures),
            Class::Cost => u128::from(totals.cost),
        };
        let recent = sum(self.recent) * u128::from(self.baseline.runs);
        let baseline = sum(self.baseline) * u128::from(self.recent.runs);
        self.baseline.runs.min(self.recent.runs) >= MIN_RUNS
            && recent > baseline
            && (recent - baseline).saturating_mul(100) >= baseline.saturating_mul(percent.into())
    }

    fn trigger(&self, subject: Subject, opened_at: Timestamp) -> Trigger {
        let (baseline, recent, evidence) =
            (self.baseline, self.recent, self.evidence.iter().copied().cloned().collect());
        Trigger { id: 0, subject, opened_at, baseline, recent, evidence, status: TriggerStatus::Open }
    }
}
