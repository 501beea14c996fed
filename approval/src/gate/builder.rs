//! A gate's settings.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use stanchion_action_catalog::{Catalog, Policy};
use stanchion_redact::Redactor;

use super::chain::{Chain, Link};
use super::event::Event;
use super::{Gate, Shared};
use crate::scrub::Scrubber;
use crate::{Append, Approvers, Clock, Error, Id, Invalid, Ledger, LedgerError, Validator};

/// The settings of a [`Gate`]. With none changed, it can propose, record and audit, and refuses every claim.
#[must_use]
pub struct GateBuilder<C> {
    policy: PolicyChoice<C>,
    approvers: Approvers,
    quorum: usize,
    self_approvers: Vec<String>,
    lease: Duration,
    max_rendered_bytes: usize,
    clock: Arc<dyn Clock>,
    redactor: Option<Redactor>,
}

pub(super) enum PolicyChoice<C> {
    Unset,
    Check(Policy<C>),
    Skip,
}

impl<C: Catalog> Gate<C> {
    /// Starts from the defaults.
    pub fn builder() -> GateBuilder<C> {
        GateBuilder {
            policy: PolicyChoice::Unset,
            approvers: Approvers::default(),
            quorum: 1,
            self_approvers: Vec::new(),
            lease: Duration::from_secs(60),
            max_rendered_bytes: 40_000,
            clock: Arc::new(SystemTime::now),
            redactor: None,
        }
    }
}

impl<C: Catalog> GateBuilder<C> {
    /// The policy that every claim is checked against again. Its kill switches stay live.
    pub fn policy(mut self, policy: Policy<C>) -> Self {
        self.policy = PolicyChoice::Check(policy);
        self
    }

    /// Acts at R4 on whatever was approved, with no limit on targets, arguments or confidence.
    pub fn dangerous_without_policy(mut self) -> Self {
        self.policy = PolicyChoice::Skip;
        self
    }

    /// Whose approval counts.
    pub fn approvers(mut self, approvers: Approvers) -> Self {
        self.approvers = approvers;
        self
    }

    /// How many different people must approve. One by default. The requester is never one of them.
    pub fn quorum(mut self, people: usize) -> Self {
        self.quorum = people;
        self
    }

    /// Lets this one person approve what they requested themselves.
    pub fn dangerous_allow_self_approval(mut self, person: impl Into<String>) -> Self {
        self.self_approvers.push(person.into());
        self
    }

    /// How long a permit lasts. One minute by default.
    pub fn lease(mut self, lease: Duration) -> Self {
        self.lease = lease;
        self
    }

    /// Refuses to propose what renders longer than your chat shows whole. 40,000 bytes by default.
    pub fn max_rendered_bytes(mut self, bytes: usize) -> Self {
        self.max_rendered_bytes = bytes;
        self
    }

    /// The clock. The system's by default.
    pub fn clock(mut self, clock: impl Clock) -> Self {
        self.clock = Arc::new(clock);
        self
    }

    /// The redactor for all that enters the ledger. The standard one by default.
    pub fn redactor(mut self, redactor: Redactor) -> Self {
        self.redactor = Some(redactor);
        self
    }

    /// Starts a ledger in an empty store, with a new identity. Nothing else creates one.
    pub fn init(self, store: impl Ledger, environment: &str) -> Result<Gate<C>, Error> {
        Scrubber::default().check_name("the environment", environment)?;
        let created = Event::Created { ledger: Id::random()?, environment: environment.to_owned() };
        let (first, entry) = Link::first(self.clock.now().into(), created)?;
        self.build(store, |store| match store.append(&entry)? {
            Append::Stored => Chain::starting_at(&first),
            Append::Conflict => Err(LedgerError::Exists),
        })
    }

    /// Opens a ledger, and verifies its chain from the last checkpoint on.
    pub fn open(self, ledger: impl Ledger) -> Result<Gate<C>, Error> {
        self.build(ledger, Chain::open)
    }

    fn build(
        self,
        ledger: impl Ledger,
        start: impl FnOnce(&dyn Ledger) -> Result<Chain, LedgerError>,
    ) -> Result<Gate<C>, Error> {
        C::actions().map_err(Invalid::Catalog)?;
        Invalid::unless(self.lease.as_millis() > 0, "a lease above zero")?;
        let mut validator = Validator::new(self.approvers, self.quorum)?;
        for person in &self.self_approvers {
            validator = validator.dangerous_allow_self_approval(person);
        }
        let chain = start(&ledger)?;
        Ok(Gate(Arc::new(Shared {
            environment: chain.board.environment.clone(),
            chain: Mutex::new(chain),
            ledger: Box::new(ledger),
            policy: self.policy,
            validator,
            lease: self.lease,
            max_rendered_bytes: self.max_rendered_bytes,
            clock: self.clock,
            scrubber: Scrubber::new(self.redactor),
        })))
    }
}

impl<C> fmt::Debug for GateBuilder<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GateBuilder")
            .field("quorum", &self.quorum)
            .field("lease", &self.lease)
            .finish_non_exhaustive()
    }
}
