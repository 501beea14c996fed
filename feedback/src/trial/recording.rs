use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Score;
use crate::version::Version;

/// What one run was given, and what each of its side effects answered. `Debug` leaves that raw data out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recording {
    #[serde(default)]
    version: Version,
    /// The id of its [`Run`](crate::Run).
    pub run: String,
    /// The run's input, with whatever the harness needs to judge the output.
    pub input: Value,
    /// Its side effects, in order.
    pub exchanges: Vec<Exchange>,
}

impl Recording {
    /// A recording of one run.
    pub fn new(run: impl Into<String>, input: Value, exchanges: Vec<Exchange>) -> Self {
        Self { version: Version, run: run.into(), input, exchanges }
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("run", &self.run)
            .field("exchanges", &self.exchanges)
            .finish_non_exhaustive()
    }
}

/// One side effect: a model's call, a tool's, or a write.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exchange {
    /// What was asked, in as much detail as a replay must match, such as `model:triage`.
    pub request: String,
    /// What came back, an error included.
    pub response: Value,
    /// What it cost.
    pub cost: u64,
    /// How long it took.
    pub latency: Duration,
}

impl Exchange {
    /// One request and its response.
    pub fn new(request: impl Into<String>, response: Value, cost: u64, latency: Duration) -> Self {
        Self { request: request.into(), response, cost, latency }
    }
}

impl fmt::Debug for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exchange")
            .field("cost", &self.cost)
            .field("latency", &self.latency)
            .finish_non_exhaustive()
    }
}

/// Stands in for the world during a replay. It has nothing but recorded responses to give.
pub struct Effects<'a> {
    /// Each request's exchanges, the next one last.
    waiting: HashMap<&'a str, Vec<&'a Exchange>>,
    pub(super) spent: Score,
    pub(super) unrecorded: bool,
}

impl fmt::Debug for Effects<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Effects").field("spent", &self.spent).finish_non_exhaustive()
    }
}

/// A replay asked for a side effect that the recording lacks. It fails even if the harness carries on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the recording has no response to this request")]
#[non_exhaustive]
pub struct Unrecorded;

impl<'a> Effects<'a> {
    pub(super) fn new(recording: &'a Recording) -> Self {
        let mut waiting = HashMap::<_, Vec<_>>::new();
        for exchange in recording.exchanges.iter().rev() {
            waiting.entry(exchange.request.as_str()).or_default().push(exchange);
        }
        Self { waiting, spent: Score::default(), unrecorded: false }
    }

    /// The next recorded response to `request`, whose cost and latency are charged to the run.
    ///
    /// The last one repeats, so an extra retry costs something and is never assumed to succeed.
    pub fn call(&mut self, request: &str) -> Result<&'a Value, Unrecorded> {
        let next =
            |left: &mut Vec<&'a Exchange>| if left.len() > 1 { left.pop() } else { left.last().copied() };
        let Some(exchange) = self.waiting.get_mut(request).and_then(next) else {
            self.unrecorded = true;
            return Err(Unrecorded);
        };
        self.spent =
            self.spent.plus(Score { cost: exchange.cost, latency: exchange.latency, ..Score::default() });
        Ok(&exchange.response)
    }
}
