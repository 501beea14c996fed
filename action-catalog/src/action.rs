use std::fmt::{self, Debug};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Grade, KubernetesAccess, Target, Window};

/// Whether an action only looks, or changes something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing.
    Read,
    /// It changes its target.
    Write,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Read => "read",
            Self::Write => "write",
        })
    }
}

/// An action that looks at a bounded slice of telemetry and changes nothing.
///
/// The struct's fields are the arguments. Its doc comments become the descriptions that a model reads.
pub trait ReadAction:
    Serialize + DeserializeOwned + JsonSchema + Clone + Debug + PartialEq + Send + Sync + 'static
{
    /// The name in a call. It must match `^[a-z][a-z0-9_]{0,63}$`, which every provider accepts.
    const NAME: &'static str;

    /// What performing it needs from the Kubernetes API, for the generated reader role.
    const KUBERNETES: &'static [KubernetesAccess] = &[];

    /// Set it to false for a read of the present, such as a pod's status, and leave out [`window`](Self::window).
    const HAS_WINDOW: bool = true;

    /// What it reads.
    fn target(&self) -> Target;

    /// The time that it covers. The default is all of time, which no investigation allows, so a read that forgets both
    /// this and [`HAS_WINDOW`](Self::HAS_WINDOW) is refused.
    fn window(&self) -> Window {
        Window::ALL
    }

    /// The most records that it returns.
    fn max_records(&self) -> u32;

    /// One plain sentence for a person.
    fn describe(&self) -> String;

    /// Rules that a schema cannot state, such as one that relates two arguments.
    ///
    /// # Errors
    ///
    /// The rule that is broken, worded so that a model can correct its call.
    fn validate(&self) -> Result<(), &'static str> {
        Ok(())
    }
}

/// An action that changes its target, and knows how to change it back or says that it cannot.
///
/// The struct's fields are the arguments. Its doc comments become the descriptions that a model reads.
pub trait WriteAction:
    Serialize + DeserializeOwned + JsonSchema + Clone + Debug + PartialEq + Send + Sync + 'static
{
    /// The name in a call. It must match `^[a-z][a-z0-9_]{0,63}$`, which every provider accepts.
    const NAME: &'static str;

    /// What performing it needs from the Kubernetes API, for the generated executor role.
    const KUBERNETES: &'static [KubernetesAccess] = &[];

    /// How well it is protected from a change after its approval. The approver sees a weaker grade, and no grant covers
    /// it.
    const GRADE: Grade = Grade::Conditional;

    /// What the undo needs and only the write can tell, such as a new commit's id. Often `()`.
    type Receipt: Serialize + DeserializeOwned;

    /// The write that reverses this one, often `Self`. It must be in the same catalogue, or be [`NoUndo`].
    type Undo: WriteAction;

    /// What it changes. Two spellings of one thing must give one target.
    fn target(&self) -> Target;

    /// How many instances it adds, removes or changes.
    fn blast_radius(&self) -> u32;

    /// One plain sentence for the approver.
    fn describe(&self) -> String;

    /// The write that restores the state from before this one.
    fn undo(&self, receipt: &Self::Receipt) -> Self::Undo;

    /// Rules that a schema cannot state, such as one that relates two arguments.
    ///
    /// # Errors
    ///
    /// The rule that is broken, worded so that a model can correct its call.
    fn validate(&self) -> Result<(), &'static str> {
        Ok(())
    }
}

/// The [`Undo`](WriteAction::Undo) of a write that cannot be reversed, such as a restart.
///
/// It is in no catalogue, so no model is offered it. The approver reads "cannot be undone", and no grant covers the
/// write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NoUndo;

/// Only so that it can stand where an undo does. [`catalog!`](crate::catalog!) refuses its empty name.
impl WriteAction for NoUndo {
    const NAME: &'static str = "";
    type Receipt = ();
    type Undo = Self;

    fn target(&self) -> Target {
        Target::new([Self::NAME])
    }

    fn blast_radius(&self) -> u32 {
        0
    }

    fn describe(&self) -> String {
        "Nothing".into()
    }

    fn undo(&self, (): &()) -> Self {
        Self
    }
}
