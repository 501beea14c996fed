mod check;

use serde::{Deserialize, Serialize};

pub use self::check::Flaw;
use crate::{InvalidValue, Timestamp, Window};

/// What an investigation claims, what was observed for each claim, and what could not be found out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EvidencePacket {
    version: Version,
    claims: Vec<Claim>,
    missing: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl From<Version> for u32 {
    fn from(Version: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = InvalidValue;

    fn try_from(version: u32) -> Result<Self, InvalidValue> {
        (version == u32::from(Self))
            .then_some(Self)
            .ok_or(InvalidValue::expected("an evidence packet of version 1"))
    }
}

impl EvidencePacket {
    /// An empty packet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a claim. Claims are numbered from 0, in this order.
    #[must_use]
    pub fn with_claim(mut self, claim: Claim) -> Self {
        self.claims.push(claim);
        self
    }

    /// Lists evidence that was wanted and is not there.
    #[must_use]
    pub fn with_missing(mut self, what: impl Into<String>) -> Self {
        self.missing.push(what.into());
        self
    }

    /// The claims.
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    /// The evidence that is not there.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }
}

/// One statement about an incident.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    statement: String,
    kind: ClaimKind,
    observation: Option<Observation>,
}

/// The part that a claim plays in the timeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum ClaimKind {
    /// Something went wrong.
    Symptom {
        /// When it began.
        at: Timestamp,
    },
    /// Something is offered as the explanation.
    Cause {
        /// When it happened.
        at: Timestamp,
        /// The number of the symptom that it explains, or `None` for all of them.
        explains: Option<usize>,
    },
    /// Anything else, such as a suspect that was ruled out.
    Context,
}

impl Claim {
    /// A claim of any kind, with no observation yet.
    pub fn new(statement: impl Into<String>, kind: ClaimKind) -> Self {
        Self { statement: statement.into(), kind, observation: None }
    }

    /// Something that began to go wrong `at` that time.
    pub fn symptom(statement: impl Into<String>, at: impl Into<Timestamp>) -> Self {
        Self::new(statement, ClaimKind::Symptom { at: at.into() })
    }

    /// Something that happened `at` that time, offered as the explanation of every symptom.
    pub fn cause(statement: impl Into<String>, at: impl Into<Timestamp>) -> Self {
        Self::new(statement, ClaimKind::Cause { at: at.into(), explains: None })
    }

    /// Backs the claim with what was observed.
    #[must_use]
    pub fn observed(self, observation: Observation) -> Self {
        Self { observation: Some(observation), ..self }
    }

    /// What is claimed.
    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// Its part in the timeline.
    pub fn kind(&self) -> ClaimKind {
        self.kind
    }

    /// What backs it.
    pub fn observation(&self) -> Option<&Observation> {
        self.observation.as_ref()
    }
}

/// A query that was run, in enough detail to run it again. The host records it; never take it from a model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    query: String,
    range: Window,
    captured_at: Timestamp,
    result: String,
}

impl Observation {
    /// `range` is the time that the data really covers, which ends early if the source lags.
    pub fn new(
        query: impl Into<String>,
        range: Window,
        captured_at: impl Into<Timestamp>,
        result: impl Into<String>,
    ) -> Self {
        Self { query: query.into(), range, captured_at: captured_at.into(), result: result.into() }
    }

    /// What was asked.
    pub fn query(&self) -> &str {
        &self.query
    }

    /// The time that the data covers.
    pub fn range(&self) -> Window {
        self.range
    }

    /// When it was asked.
    pub fn captured_at(&self) -> Timestamp {
        self.captured_at
    }

    /// What came back.
    pub fn result(&self) -> &str {
        &self.result
    }
}
