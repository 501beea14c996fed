use std::fmt;

use serde::{Deserialize, Serialize};

/// How well a write is protected from a change that happens after it was approved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// The write itself fails unless its target is in the expected state.
    Conditional,
    /// The state is read again just before the claim. It can still change between that read and the write.
    Checked,
    /// The write has no precondition, as when someone is paged.
    Unconditional,
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Conditional => "conditional",
            Self::Checked => "checked",
            Self::Unconditional => "unconditional",
        })
    }
}
