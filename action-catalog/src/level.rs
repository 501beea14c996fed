use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::InvalidValue;

/// A ceiling on autonomy. An operator sets it, and nothing raises it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Level {
    /// Guards only. Every call is refused.
    R0,
    /// Calls are parsed and validated, then refused.
    R1,
    /// Triage. Every call is advice.
    #[default]
    R2,
    /// Bounded reads run. Writes are advice.
    R3,
    /// Reads run, and each write needs an approval.
    R4,
    /// As R4, but a signed grant can stand in for an approval.
    R5,
    /// As R5, with learning from labelled outcomes.
    R6,
}

impl Level {
    /// Every level, lowest first.
    pub const ALL: [Self; 7] = [Self::R0, Self::R1, Self::R2, Self::R3, Self::R4, Self::R5, Self::R6];
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl FromStr for Level {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let level = Self::ALL.into_iter().find(|level| level.to_string().eq_ignore_ascii_case(text));
        level.ok_or(InvalidValue::expected("a level from R0 to R6"))
    }
}
