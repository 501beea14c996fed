//! The gate. Every operation is one turn: catch up with the ledger, decide, and append what was decided.
//!
//! Only an append at the ledger's head succeeds, so each decision rests on everything before it. That is all that
//! keeps two replicas from spending one approval. `turn` holds that loop, `event`, `chain`, `board` and `case` are
//! what it reads, and each other file is one group of operations.

mod audit;
mod board;
mod builder;
mod case;
mod chain;
mod claim;
mod decide;
mod event;
mod identities;
mod outcome;
mod propose;
mod status;
mod stop;
mod summary;
mod supervise;
mod turn;

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use audit::Record;
pub use builder::GateBuilder;
pub use case::{Case, Claim, Standing};
pub use chain::Head;
pub use status::{Overview, Status};
pub use stop::{Stop, StopScope};
pub use summary::Summary;

use crate::scrub::Scrubber;
use crate::{Clock, Id, Ledger, Validator};

/// Decides which writes of the catalogue `C` may happen, and keeps the record. It never calls a target.
///
/// Its methods block on the ledger. Clones are cheap, and any number of gates may share one ledger.
pub struct Gate<C>(Arc<Shared<C>>);

struct Shared<C> {
    ledger: Box<dyn Ledger>,
    chain: Mutex<chain::Chain>,
    /// The ledger's identities, newest first, as they were last worked out.
    identities: Mutex<Vec<Id>>,
    environment: String,
    policy: builder::PolicyChoice<C>,
    checks_proposals: bool,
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

    /// How many people must approve: the gate's own quorum, or the ledger's if that is higher.
    pub fn quorum(&self) -> usize {
        self.0.validator.quorum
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
