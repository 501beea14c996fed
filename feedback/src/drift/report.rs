use serde::{Deserialize, Serialize};
use serde_json::Value;
use stanchion_approval::Report;

/// What became of a heal's call, which the host put to its approval gate.
#[derive(Debug)]
#[non_exhaustive]
pub enum Written {
    /// It was claimed, and this is the target's report.
    Reported(Report),
    /// It is proposed, and nobody has approved it yet.
    AwaitingApproval,
    /// The policy, the gate or an approver said no.
    Refused,
}

/// Why a drift was not healed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Heal {
    /// The check has no heal.
    NoneRegistered,
    /// The check could not observe, so its heal was not tried.
    NotTried,
    /// The heal waits for an approver.
    AwaitingApproval,
    /// The heal was refused.
    Refused,
    /// The heal's write was not applied.
    NotApplied,
    /// Nobody knows whether the write was applied. Reconcile its claim.
    Unknown,
    /// The write was applied, and the second pass still did not see what was expected.
    Failed,
}

/// A drift that is left for a person. Its values are as observed, so redact it on its way out.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The check's id.
    pub check: String,
    /// The rules that it covers.
    pub rules: Vec<String>,
    /// What was expected.
    pub expected: Value,
    /// What was last observed, or `None` if the check could not tell.
    pub observed: Option<Value>,
    /// What became of the heal.
    pub heal: Heal,
}

/// Something that nothing enforces yet.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Gap {
    /// No check covers this rule.
    RuleWithoutCheck(String),
    /// No rule covers this finding.
    FindingWithoutRule(String),
    /// No rule covers this lesson.
    LessonWithoutRule(String),
}

/// The result of one audit.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[must_use]
pub struct AuditReport {
    /// Every gap, once.
    pub gaps: Vec<Gap>,
    /// Those that the audit before did not have. File these, and no ticket is filed twice.
    pub new_gaps: Vec<Gap>,
    /// The checks that drifted, were healed, and then passed.
    pub healed: Vec<String>,
    /// One for each check that still drifts.
    pub suggestions: Vec<Suggestion>,
    /// 2 if a heal was applied, or else 1.
    pub passes: u8,
}
