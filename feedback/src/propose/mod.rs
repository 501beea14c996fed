//! From a trigger to a candidate, when an operator asks.

mod candidate;
mod recipes;
mod spans;

use std::fmt;

pub use self::candidate::{Artifact, Candidate, Kind, MAX_ARTIFACT_BYTES};
use crate::error::require_text;
use crate::trial::Trial;
use crate::{Error, Feedback, Fingerprint, Trigger};

/// A generator's answer.
#[non_exhaustive]
pub enum Generated {
    /// New content for the artifact.
    Change {
        /// What kind of change it is. Let your code say, not a model.
        kind: Kind,
        /// The whole new content.
        content: String,
        /// Why.
        rationale: String,
    },
    /// No change is warranted, for this reason.
    NoChange(String),
    /// The generator could not answer.
    Failed,
}

impl fmt::Debug for Generated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Change { kind, .. } => f.debug_struct("Change").field("kind", kind).finish_non_exhaustive(),
            Self::NoChange(_) => f.debug_tuple("NoChange").finish_non_exhaustive(),
            Self::Failed => f.write_str("Failed"),
        }
    }
}

/// What came of asking for a proposal.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub enum Proposed {
    /// A candidate with this id is ready for its trials.
    Candidate(Fingerprint),
    /// No change is warranted, for this reason.
    NoChange(String),
    /// No recipe fits, and the generator is paused.
    GeneratorPaused,
    /// No recipe fits, and the generator could not answer.
    GeneratorFailed,
    /// The generator's change is of a kind that is refused. It was not kept.
    KindRefused(Kind),
}

struct Change {
    kind: Kind,
    content: String,
    rationale: String,
}

impl Feedback {
    /// Looks for a change to `artifact` that answers an open trigger: from a recipe, or else from `generator`.
    ///
    /// A recipe is passed over if its kind is refused or its candidate has already failed a trial.
    pub fn propose(
        &mut self,
        trigger: u64,
        artifact: &Artifact,
        operator: impl Into<String>,
        generator: impl FnOnce(&Trigger, &Artifact) -> Generated,
    ) -> Result<Proposed, Error> {
        let (operator, trigger) =
            (require_text(operator, "the operator's name")?, self.open_trigger(trigger)?);
        let build = |Change { kind, content, rationale }| -> Result<Candidate, Error> {
            let (base, asked_by, content) =
                (artifact.clone(), operator.clone(), candidate::within_limit(content)?);
            Ok(Candidate {
                trigger: trigger.id(),
                kind,
                base,
                content,
                rationale,
                asked_by,
                trial: Trial::Untried,
            })
        };
        let is_usable = |recipe: &Candidate| {
            let has_failed = self.candidates.get(&recipe.id()).is_some_and(|known| known.trial.has_failed());
            !has_failed && !self.refused_kinds.contains(&recipe.kind)
        };
        let recipe = recipes::suggest(trigger, artifact.content()).map(build).transpose()?;
        let candidate = match recipe.filter(is_usable) {
            Some(recipe) => recipe,
            None if self.generator_paused => return Ok(Proposed::GeneratorPaused),
            None => match generator(trigger, artifact) {
                Generated::Failed => return Ok(Proposed::GeneratorFailed),
                Generated::NoChange(reason) => return Ok(Proposed::NoChange(reason)),
                Generated::Change { content, .. } if content == artifact.content() => {
                    return Ok(Proposed::NoChange("the generator left the artifact as it is".into()));
                }
                Generated::Change { kind, .. } if self.refused_kinds.contains(&kind) => {
                    return Ok(Proposed::KindRefused(kind));
                }
                Generated::Change { kind, content, rationale } => build(Change { kind, content, rationale })?,
            },
        };
        let id = candidate.id();
        self.candidates.entry(id.clone()).or_insert(candidate);
        Ok(Proposed::Candidate(id))
    }

    /// Pauses or resumes the generator. Recipes go on.
    pub fn pause_generator(&mut self, paused: bool) {
        self.generator_paused = paused;
    }

    /// Refuses a kind of proposal, or allows it again. It also halts candidates that were already made.
    pub fn refuse_kind(&mut self, kind: Kind, refused: bool) {
        if refused {
            self.refused_kinds.insert(kind);
        } else {
            self.refused_kinds.remove(&kind);
        }
    }

    /// The candidate with this id. One whose stored content no longer hashes to its id is not found.
    pub fn candidate(&self, id: &Fingerprint) -> Result<&Candidate, Error> {
        self.candidates.get(id).filter(|candidate| candidate.id() == *id).ok_or(Error::UnknownCandidate)
    }

    /// Every candidate.
    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.values()
    }

    pub(crate) fn check_kind(&self, candidate: &Candidate) -> Result<(), Error> {
        if self.refused_kinds.contains(&candidate.kind) {
            Err(Error::KindRefused(candidate.kind))
        } else {
            Ok(())
        }
    }
}
