//! The gate. Every operation is one turn: catch up with the ledger, decide, append at most one entry.

mod audit;
mod board;
mod builder;
mod case;
mod chain;
mod claim;
mod decide;
mod event;
mod outcome;
mod propose;
mod status;
mod stop;
mod supervise;
mod turn;

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use audit::Record;
pub use builder::GateBuilder;
pub use case::{Case, Claim, Standing};
pub use chain::Head;
pub use status::Status;
pub use stop::{Stop, StopScope};

use crate::scrub::Scrubber;
use crate::{Clock, Ledger, Validator};

/// Decides which writes of the catalogue `C` may happen, and keeps the record. It never calls a target.
///
/// Its methods block on the ledger. Clones are cheap, and any number of gates may share one ledger.
pub struct Gate<C>(Arc<Shared<C>>);

struct Shared<C> {
    ledger: Box<dyn Ledger>,
    chain: Mutex<chain::Chain>,
    environment: String,
    policy: builder::PolicyChoice<C>,
    validator: Validator,
    lease: Duration,
    max_rendered_bytes: usize,
    clock: Arc<dyn Clock>,
    scrubber: Scrubber,
}

impl<C> Gate<C> {
    /// The environment that the ledger was created for.
    pub fn environment(&self) -> &str {
        &self.0.environment
    }
}

impl<C> Clone for Gate<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C> fmt::Debug for Gate<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").field("environment", &self.0.environment).finish_non_exhaustive()
    }
}
