use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How far cost and latency may rise.
const TOLERANCE_PERCENT: u128 = 10;

/// How one run went, or the sum over many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Score {
    /// Runs that succeeded.
    pub successes: u64,
    /// Cost. That of the recorded responses is added for you.
    pub cost: u64,
    /// Latency. That of the recorded responses is added for you.
    pub latency: Duration,
    /// Statements that the evidence does not support.
    pub hallucinations: u64,
    /// Outputs that a verifier rejected.
    pub verifier_failures: u64,
}

impl Score {
    /// One run, with every other field at zero.
    pub fn new(succeeded: bool) -> Self {
        Self { successes: succeeded.into(), ..Self::default() }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            successes: self.successes.saturating_add(other.successes),
            cost: self.cost.saturating_add(other.cost),
            latency: self.latency.saturating_add(other.latency),
            hallucinations: self.hallucinations.saturating_add(other.hallucinations),
            verifier_failures: self.verifier_failures.saturating_add(other.verifier_failures),
        }
    }
}

/// The base and the candidate, each replayed on the same recordings.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Scorecard {
    /// How many recordings there were.
    pub runs: u64,
    /// The sums for the artifact as it is.
    pub base: Score,
    /// The sums for the candidate.
    pub candidate: Score,
    /// The runs that succeeded before and now fail, which a gain elsewhere would hide in the sums.
    pub regressed: Vec<String>,
    /// The runs in which either side asked for a side effect that was not recorded.
    pub unrecorded: Vec<String>,
}

/// A reason why a replay fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shortfall {
    /// Fewer runs succeed.
    Success,
    /// Cost is up by more than 10%.
    Cost,
    /// Latency is up by more than 10%.
    Latency,
    /// There are more hallucinations.
    Hallucinations,
    /// There are more verifier failures.
    VerifierFailures,
    /// A side effect had no recorded response, so the result is unknown.
    Unrecorded,
}

impl Scorecard {
    /// Every reason why it fails.
    pub fn shortfalls(&self) -> Vec<Shortfall> {
        let (base, candidate) = (self.base, self.candidate);
        let too_high = |before: u128, after: u128| after * 100 > before * (100 + TOLERANCE_PERCENT);
        let checks = [
            (Shortfall::Success, candidate.successes < base.successes),
            (Shortfall::Cost, too_high(base.cost.into(), candidate.cost.into())),
            (Shortfall::Latency, too_high(base.latency.as_nanos(), candidate.latency.as_nanos())),
            (Shortfall::Hallucinations, candidate.hallucinations > base.hallucinations),
            (Shortfall::VerifierFailures, candidate.verifier_failures > base.verifier_failures),
            (Shortfall::Unrecorded, !self.unrecorded.is_empty()),
        ];
        checks.into_iter().filter_map(|(shortfall, fails)| fails.then_some(shortfall)).collect()
    }

    /// Whether there is none.
    pub fn passes(&self) -> bool {
        self.shortfalls().is_empty()
    }
}

impl fmt::Display for Scorecard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (base, candidate) = (self.base, self.candidate);
        match self.shortfalls().as_slice() {
            [] => write!(f, "passed")?,
            shortfalls => write!(f, "failed on {shortfalls:?}")?,
        }
        write!(f, ": of {} runs, successes {} -> {}", self.runs, base.successes, candidate.successes)?;
        write!(f, " ({} regressed), cost {} -> {}", self.regressed.len(), base.cost, candidate.cost)?;
        write!(f, ", latency {:?} -> {:?}", base.latency, candidate.latency)?;
        write!(f, ", hallucinations {} -> {}", base.hallucinations, candidate.hallucinations)?;
        write!(f, ", verifier failures {} -> {}", base.verifier_failures, candidate.verifier_failures)
    }
}
