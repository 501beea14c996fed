use std::time::Duration;

use super::{Claim, ClaimKind, EvidencePacket};
use crate::Timestamp;

/// How far two honest clocks may differ. It never excuses a cause that comes after its symptom.
const CLOCK_SKEW: Duration = Duration::from_secs(5);

/// A reason not to rely on a packet. Names claims by number, and holds none of their text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// An empty packet supports nothing.
    #[error("the packet has no claims")]
    NoClaims,
    /// A claim has no observation, or one with a blank query or result.
    #[error("claim {claim} has no observation")]
    Unobserved {
        /// Its number.
        claim: usize,
    },
    /// An observation is too old.
    #[error("the telemetry of claim {claim} is stale: {} s old", age.as_secs())]
    Stale {
        /// Its number.
        claim: usize,
        /// How old it is.
        age: Duration,
    },
    /// An observation was captured in the future, or covers time after its capture.
    #[error("the observation of claim {claim} has times that cannot both be true")]
    ContradictoryTimes {
        /// Its number.
        claim: usize,
    },
    /// A claim dates an event to a time that its observation does not cover.
    #[error("claim {claim} is dated outside the range that was observed")]
    OutsideRange {
        /// Its number.
        claim: usize,
    },
    /// A cause has no symptom in the packet to explain.
    #[error("claim {cause} is a cause with no symptom")]
    NoSymptom {
        /// Its number.
        cause: usize,
    },
    /// A cause comes after the symptom that it should explain.
    #[error(
        "claim {cause}, at {cause_at}, cannot explain claim {symptom}, which began earlier, at {symptom_at}"
    )]
    CauseAfterSymptom {
        /// The cause's number.
        cause: usize,
        /// When it happened.
        cause_at: Timestamp,
        /// The symptom's number.
        symptom: usize,
        /// When it began.
        symptom_at: Timestamp,
    },
}

impl EvidencePacket {
    /// Finds every flaw, in the order of the claims.
    ///
    /// An observation is stale if it was captured more than `max_age` before `now`. A symptom's is also stale
    /// if its data ends that long ago, because it then says nothing about the present.
    pub fn check(&self, now: impl Into<Timestamp>, max_age: Duration) -> Result<(), Vec<Flaw>> {
        let now = now.into();
        let onset = |index: usize| match self.claims.get(index)?.kind {
            ClaimKind::Symptom { at } => Some((at, index)),
            _ => None,
        };
        let first_onset = (0..self.claims.len()).filter_map(onset).min();

        let mut flaws = Vec::from_iter(self.claims.is_empty().then_some(Flaw::NoClaims));
        for (index, claim) in self.claims.iter().enumerate() {
            flaws.extend(claim.observation_flaws(index, now, max_age));
            let ClaimKind::Cause { at: cause_at, explains } = claim.kind else { continue };
            match explains.map_or(first_onset, onset) {
                None => flaws.push(Flaw::NoSymptom { cause: index }),
                Some((symptom_at, symptom)) if cause_at > symptom_at => {
                    flaws.push(Flaw::CauseAfterSymptom { cause: index, cause_at, symptom, symptom_at });
                }
                Some(_) => {}
            }
        }
        if flaws.is_empty() { Ok(()) } else { Err(flaws) }
    }
}

impl Claim {
    fn observation_flaws(&self, claim: usize, now: Timestamp, max_age: Duration) -> Vec<Flaw> {
        let observation = self.observation.as_ref();
        let Some(seen) =
            observation.filter(|seen| !seen.query.trim().is_empty() && !seen.result.trim().is_empty())
        else {
            return vec![Flaw::Unobserved { claim }];
        };
        let (dated, newest) = match self.kind {
            ClaimKind::Symptom { at } => (Some(at), seen.captured_at.min(seen.range.end())),
            ClaimKind::Cause { at, .. } => (Some(at), seen.captured_at),
            ClaimKind::Context => (None, seen.captured_at),
        };
        let age = now.saturating_duration_since(newest);
        let after = |time: Timestamp, other: Timestamp| time > other.saturating_add(CLOCK_SKEW);
        let contradictory = after(seen.captured_at, now) || after(seen.range.end(), seen.captured_at);
        let flaws = [
            (age > max_age).then_some(Flaw::Stale { claim, age }),
            contradictory.then_some(Flaw::ContradictoryTimes { claim }),
            dated.is_some_and(|at| !seen.range.contains(at)).then_some(Flaw::OutsideRange { claim }),
        ];
        flaws.into_iter().flatten().collect()
    }
}
