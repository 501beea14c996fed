use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::json;
use stanchion_action_catalog::builtin::ConfigKey;

use crate::trial::Trial;
use crate::{Error, Fingerprint, Promote, Scorecard};

/// The longest content of an artifact or a candidate.
pub const MAX_ARTIFACT_BYTES: usize = 1 << 20;

/// A named text that a workflow runs on, such as its definition, a prompt or a rule file.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Artifact {
    pub(crate) name: ConfigKey,
    pub(crate) content: String,
}

impl Artifact {
    /// The name is one word of letters, digits, `_`, `-` and inner dots, such as `rules.toml`, and never a path.
    pub fn new(name: &str, content: impl Into<String>) -> Result<Self, Error> {
        let name =
            name.parse().map_err(|_| Error::Invalid("an artifact's name of one word, such as rules.toml"))?;
        Ok(Self { name, content: within_limit(content.into())? })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// Its content.
    pub fn content(&self) -> &str {
        &self.content
    }
}

/// Leaves out the content, which nothing has redacted.
impl fmt::Debug for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Artifact").field("name", &self.name()).finish_non_exhaustive()
    }
}

pub(super) fn within_limit(content: String) -> Result<String, Error> {
    (content.len() <= MAX_ARTIFACT_BYTES).then_some(content).ok_or(Error::TooLong)
}

/// A kind of proposal. Each can be refused with [`Feedback::refuse_kind`](crate::Feedback::refuse_kind).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A step gets more retries, or fewer.
    RetryBudget,
    /// A verifier is put after a step.
    VerifierStep,
    /// A rule is added or changed.
    Rule,
    /// A prompt is reworded.
    Prompt,
    /// Anything else.
    Other,
}

/// New content for one artifact, with what it was built from and how its trials went.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    pub(super) trigger: u64,
    pub(super) kind: Kind,
    pub(super) base: Artifact,
    pub(super) content: String,
    pub(super) rationale: String,
    pub(super) asked_by: String,
    pub(crate) trial: Trial,
}

impl Candidate {
    /// A hash of its trigger, kind, artifact, base and content. So a replay or an approval of one candidate
    /// is worth nothing to another.
    pub fn id(&self) -> Fingerprint {
        let (base, content) = (Fingerprint::of(&self.base.content), Fingerprint::of(&self.content));
        Fingerprint::of(json!([self.trigger, self.kind, self.base.name, base, content]).to_string())
    }

    /// The trigger that it answers.
    pub fn trigger(&self) -> u64 {
        self.trigger
    }

    /// Its kind.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The artifact as it was when this was built.
    pub fn base(&self) -> &Artifact {
        &self.base
    }

    /// What the artifact would become.
    pub fn content(&self) -> &str {
        &self.content
    }

    /// Why, in the words of its recipe or generator.
    pub fn rationale(&self) -> &str {
        &self.rationale
    }

    /// The operator who asked for it.
    pub fn asked_by(&self) -> &str {
        &self.asked_by
    }

    /// The scorecard of its latest replay.
    pub fn scorecard(&self) -> Option<&Scorecard> {
        match &self.trial {
            Trial::Replayed(scorecard) => Some(scorecard),
            Trial::Untried | Trial::StaticFailed | Trial::StaticPassed => None,
        }
    }

    pub(crate) fn promotion(&self) -> Promote {
        Promote {
            artifact: self.base.name.clone(),
            candidate: self.id(),
            base: Fingerprint::of(&self.base.content),
        }
    }
}

/// Leaves out the content and the rationale, which nothing has redacted.
impl fmt::Debug for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Candidate")
            .field("id", &self.id())
            .field("trial", &self.trial)
            .finish_non_exhaustive()
    }
}
