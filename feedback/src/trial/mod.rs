//! A static trial, then a replay.

mod recording;
mod scorecard;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stanchion_action_catalog::{Catalog, Confidence, Level, Policy};

pub use self::recording::{Effects, Exchange, Recording, Unrecorded};
pub use self::scorecard::{Score, Scorecard, Shortfall};
use crate::{Candidate, Error, Feedback, Fingerprint, Promote};

/// The host's way to check and to run the content of one artifact.
pub trait Harness {
    /// Whether `content` is well formed. The words of a refusal are fixed, so that they cannot quote it.
    fn check_shape(&self, content: &str) -> Result<(), &'static str>;

    /// Runs the workflow once, as `content` defines it. Every side effect must go through `effects`.
    fn run(&self, content: &str, input: &Value, effects: &mut Effects<'_>) -> Result<Score, Unrecorded>;
}

/// How far a candidate has come.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trial {
    Untried,
    StaticFailed,
    StaticPassed,
    Replayed(Scorecard),
}

impl Trial {
    pub(crate) fn has_failed(&self) -> bool {
        match self {
            Self::Untried | Self::StaticPassed => false,
            Self::StaticFailed => true,
            Self::Replayed(scorecard) => !scorecard.passes(),
        }
    }
}

impl Feedback {
    /// Checks a candidate's shape, and that `policy` is at R6 and would let it be promoted. Nothing runs.
    ///
    /// A pass lets it be replayed, and no more. A failure also voids an earlier replay.
    pub fn static_trial<C: Catalog + From<Promote>>(
        &mut self,
        id: &Fingerprint,
        policy: &Policy<C>,
        harness: &impl Harness,
    ) -> Result<(), Error> {
        let candidate = self.candidate(id)?;
        let result = self.check_policy(candidate, policy);
        let result = result.and_then(|()| harness.check_shape(candidate.content()).map_err(Error::Shape));
        let trial = match (&result, &candidate.trial) {
            (Err(_), _) => Trial::StaticFailed,
            (Ok(()), replayed @ Trial::Replayed(_)) => replayed.clone(),
            (Ok(()), _) => Trial::StaticPassed,
        };
        self.set_trial(id, trial);
        result
    }

    /// Runs both the base and the candidate on each recording. Only the latest scorecard counts.
    ///
    /// The recordings must include the trigger's evidence. Add healthy runs too, or nothing can show what the
    /// candidate breaks.
    pub fn replay(
        &mut self,
        id: &Fingerprint,
        recordings: &[Recording],
        harness: &impl Harness,
    ) -> Result<Scorecard, Error> {
        let candidate = self.candidate(id)?;
        if matches!(candidate.trial, Trial::Untried | Trial::StaticFailed) {
            return Err(Error::NoStaticPass);
        }
        let recorded: HashSet<_> = recordings.iter().map(|recording| &recording.run).collect();
        let evidence = self.open_trigger(candidate.trigger())?.evidence();
        match evidence.iter().filter(|run| !recorded.contains(&run.id)).count() {
            0 if recorded.len() == recordings.len() => {}
            0 => return Err(Error::Invalid("one recording for each run")),
            missing => return Err(Error::MissingRecordings(missing)),
        }

        let mut scorecard = Scorecard::default();
        for recording in recordings {
            scorecard.runs += 1;
            let play = |content| play(content, recording, harness);
            let Some((before, after)) = play(candidate.base().content()).zip(play(candidate.content()))
            else {
                scorecard.unrecorded.push(recording.run.clone());
                continue;
            };
            scorecard.regressed.extend((after.successes < before.successes).then(|| recording.run.clone()));
            scorecard.base = scorecard.base.plus(before);
            scorecard.candidate = scorecard.candidate.plus(after);
        }
        self.set_trial(id, Trial::Replayed(scorecard.clone()));
        Ok(scorecard)
    }

    pub(crate) fn check_policy<C: Catalog + From<Promote>>(
        &self,
        candidate: &Candidate,
        policy: &Policy<C>,
    ) -> Result<(), Error> {
        self.check_kind(candidate)?;
        if policy.level() < Level::R6 {
            return Err(Error::Level(policy.level()));
        }
        // The confidence is stated later, in the proposal's plan, and the gate checks it.
        policy
            .check_write(&candidate.promotion().into(), Some(Confidence::CERTAIN))
            .map(drop)
            .map_err(Error::Policy)
    }

    fn set_trial(&mut self, id: &Fingerprint, trial: Trial) {
        self.candidates.entry(id.clone()).and_modify(|candidate| candidate.trial = trial);
    }
}

fn play(content: &str, recording: &Recording, harness: &impl Harness) -> Option<Score> {
    let mut effects = Effects::new(recording);
    let score = harness.run(content, &recording.input, &mut effects).ok()?;
    (!effects.unrecorded).then(|| score.plus(effects.spent))
}
