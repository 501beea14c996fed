use serde::{Deserialize, Serialize};
use stanchion_action_catalog::Timestamp;

/// One finished run of a workflow. It holds names and numbers only, since it may be stored as evidence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The host's name for it. A [`Recording`](crate::Recording) of it has the same.
    pub id: String,
    /// The project that owns the workflow.
    pub project: String,
    /// The workflow.
    pub workflow: String,
    /// When it ended.
    pub at: Timestamp,
    /// What it cost, in any one small unit, such as tokens or millionths of a dollar.
    pub cost: u64,
    /// The step at which it failed, and why. `None` is a success, so never use it for an unknown outcome.
    pub failure: Option<(String, Cause)>,
    /// The step that it retried most, if any.
    pub retried: Option<String>,
}

/// Why a run failed. The recipes choose by it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// A timeout, a rate limit, or anything else that another try might get past.
    Transient,
    /// A model stated what the evidence does not support.
    Hallucination,
    /// Anything else, an unknown outcome included.
    Other,
}

impl Run {
    /// A run that succeeded.
    pub fn new(
        id: impl Into<String>,
        project: impl Into<String>,
        workflow: impl Into<String>,
        at: impl Into<Timestamp>,
        cost: u64,
    ) -> Self {
        let (id, project, workflow) = (id.into(), project.into(), workflow.into());
        Self { id, project, workflow, at: at.into(), cost, failure: None, retried: None }
    }

    /// Marks it as failed at `step`.
    #[must_use]
    pub fn failed(self, step: impl Into<String>, cause: Cause) -> Self {
        Self { failure: Some((step.into(), cause)), ..self }
    }

    /// Notes the step that it retried most.
    #[must_use]
    pub fn retried(self, step: impl Into<String>) -> Self {
        Self { retried: Some(step.into()), ..self }
    }
}
