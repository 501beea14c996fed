//! Rules against checks, and expected against observed. There is no loop: the two passes are written out.

mod check;
mod report;

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;
use stanchion_action_catalog::Catalog;
use stanchion_approval::Outcome;

pub use self::check::Check;
use self::check::Seen;
pub use self::report::{AuditReport, Gap, Heal, Suggestion, Written};
use crate::{Error, Feedback};

/// The rules, lessons, findings and checks of one system, each known by an id.
#[must_use]
pub struct Audit<W, C> {
    rules: BTreeSet<String>,
    /// The findings and lessons that some rule covers.
    covered: BTreeSet<String>,
    findings: BTreeSet<String>,
    lessons: BTreeSet<String>,
    check_ids: BTreeSet<String>,
    checks: Vec<Check<W, C>>,
}

impl<W, C> fmt::Debug for Audit<W, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audit")
            .field("rules", &self.rules)
            .field("checks", &self.checks)
            .finish_non_exhaustive()
    }
}

impl<W, C> Default for Audit<W, C> {
    fn default() -> Self {
        let [rules, covered, findings, lessons, check_ids] = Default::default();
        Self { rules, covered, findings, lessons, check_ids, checks: Vec::new() }
    }
}

impl<W, C: Catalog> Audit<W, C> {
    /// An audit of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule, with the findings and lessons that it covers.
    pub fn rule<'a>(mut self, id: impl Into<String>, covers: impl IntoIterator<Item = &'a str>) -> Self {
        self.rules.insert(id.into());
        self.covered.extend(covers.into_iter().map(Into::into));
        self
    }

    /// Adds a finding from elsewhere, such as a review. Those of the audit before are remembered for you.
    pub fn finding(mut self, id: impl Into<String>) -> Self {
        self.findings.insert(id.into());
        self
    }

    /// Adds a lesson, such as one from a post-mortem.
    pub fn lesson(mut self, id: impl Into<String>) -> Self {
        self.lessons.insert(id.into());
        self
    }

    /// Adds a check. Refuses a second one with the same id.
    pub fn check(mut self, check: Check<W, C>) -> Result<Self, Error> {
        if !self.check_ids.insert(check.id.clone()) {
            return Err(Error::Invalid("a different id for each check"));
        }
        self.checks.push(check);
        Ok(self)
    }

    fn gaps(&self, earlier_findings: &BTreeSet<String>) -> BTreeSet<Gap> {
        let checked: BTreeSet<_> = self.checks.iter().flat_map(|check| &check.rules).collect();
        // A check's own finding is covered by the rules that it enforces.
        let ruled =
            self.checks.iter().filter(|check| check.rules.iter().any(|rule| self.rules.contains(rule)));
        let covered: BTreeSet<_> = ruled.map(|check| &check.id).chain(&self.covered).collect();

        let rules = self.rules.iter().filter(|id| !checked.contains(id)).cloned().map(Gap::RuleWithoutCheck);
        let findings = self.findings.union(earlier_findings).filter(|id| !covered.contains(id));
        let lessons = self.lessons.iter().filter(|id| !covered.contains(id));
        rules
            .chain(findings.cloned().map(Gap::FindingWithoutRule))
            .chain(lessons.cloned().map(Gap::LessonWithoutRule))
            .collect()
    }
}

impl Feedback {
    /// Lists the gaps. Then it observes every check and heals what it can, observes only the healed again, and stops.
    ///
    /// A heal is a write like any other: `write` must put its call through the approval gate. It is called at
    /// most once for each check.
    pub fn audit<W, C: Catalog>(
        &mut self,
        audit: &Audit<W, C>,
        world: &mut W,
        mut write: impl FnMut(&mut W, C) -> Written,
    ) -> AuditReport {
        // Before any check runs, so that what this audit finds waits for the next one.
        let gaps = audit.gaps(&self.findings);
        let new_gaps = gaps.difference(&self.gaps).cloned().collect();
        let mut report =
            AuditReport { gaps: gaps.iter().cloned().collect(), new_gaps, passes: 1, ..Default::default() };

        let first_pass: Vec<_> = audit.checks.iter().map(|check| (check, check.observe(world))).collect();
        let mut applied = Vec::new();
        for (check, seen) in first_pass {
            let (observed, heal) = match (seen, &check.heal) {
                (Seen::AsExpected, _) => continue,
                (seen, None) => (seen.into_value(), Heal::NoneRegistered),
                (Seen::Unobservable, Some(_)) => (None, Heal::NotTried),
                (Seen::Drifted(observed), Some(heal)) => {
                    let call = heal(world);
                    let Some(obstacle) = obstacle(&write(world, call)) else {
                        applied.push(check);
                        continue;
                    };
                    (Some(observed), obstacle)
                }
            };
            report.suggestions.push(suggestion(check, observed, heal));
        }

        for check in applied {
            report.passes = 2;
            match check.observe(world) {
                Seen::AsExpected => report.healed.push(check.id.clone()),
                seen => report.suggestions.push(suggestion(check, seen.into_value(), Heal::Failed)),
            }
        }
        self.findings = report.suggestions.iter().map(|suggestion| suggestion.check.clone()).collect();
        self.gaps = gaps;
        report
    }
}

/// Why a heal is not known to have been applied.
fn obstacle(written: &Written) -> Option<Heal> {
    match written {
        Written::AwaitingApproval => Some(Heal::AwaitingApproval),
        Written::Refused => Some(Heal::Refused),
        Written::Reported(report) => match report.outcome() {
            Outcome::Applied => None,
            Outcome::NotApplied => Some(Heal::NotApplied),
            Outcome::Unknown => Some(Heal::Unknown),
        },
    }
}

fn suggestion<W, C>(check: &Check<W, C>, observed: Option<Value>, heal: Heal) -> Suggestion {
    Suggestion {
        check: check.id.clone(),
        rules: check.rules.clone(),
        expected: check.expected.clone(),
        observed,
        heal,
    }
}
