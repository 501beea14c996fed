//! A gate's settings.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use stanchion_action_catalog::{Authority, Catalog, Effect, Level, Policy, Reason};
use stanchion_redact::Redactor;

use super::chain::{Chain, Link};
use super::event::Event;
use super::{Gate, Shared};
use crate::scrub::Scrubber;
use crate::signing::MAX_SIGNATURES;
use crate::{Append, Approvers, Clock, Error, Id, Invalid, Ledger, LedgerError, Refusal, Validator};

/// The settings of a [`Gate`]. With none changed, it can propose, record and audit, and refuses every claim.
#[must_use]
pub struct GateBuilder<C> {
    policy: PolicyChoice<C>,
    checks_proposals: bool,
    names_arguments: bool,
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

impl<C> PolicyChoice<C> {
    pub(super) fn ask(
        &self,
        check: impl FnOnce(&Policy<C>) -> Result<Authority, Reason>,
    ) -> Result<Authority, Refusal> {
        let authority = match self {
            Self::Check(policy) => check(policy),
            Self::Skip => Ok(Authority::Approval),
            Self::Unset => Err(Reason::Level { level: Level::default(), effect: Effect::Write }),
        };
        authority.map_err(Refusal::Policy)
    }
}

impl<C: Catalog> Gate<C> {
    /// Starts from the defaults.
    pub fn builder() -> GateBuilder<C> {
        GateBuilder {
            policy: PolicyChoice::Unset,
            checks_proposals: false,
            names_arguments: false,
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

    /// Makes [`Gate::propose`] refuse what the policy can never allow, so that nobody is asked to sign it.
    /// A kill switch does not count, since it can be lifted.
    pub fn check_policy_when_proposing(mut self) -> Self {
        self.checks_proposals = true;
        self
    }

    /// Refuses every call that holds a secret with [`Invalid::SecretInArgument`], which names the argument. Without it,
    /// a typed, conditional write with an undo gets [`Invalid::HoldsSecret`], which programs already match on.
    pub fn name_secret_arguments(mut self) -> Self {
        self.names_arguments = true;
        self
    }

    /// Whose approval counts.
    pub fn approvers(mut self, approvers: Approvers) -> Self {
        self.approvers = approvers;
        self
    }

    /// How many different people must approve. One by default. The requester is never one of them.
    ///
    /// It binds only this gate. [`init_with_quorum`](Self::init_with_quorum) sets a floor for all of them.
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
        self.init_with_quorum(store, environment, 1)
    }

    /// As [`init`](Self::init), and stores a quorum that no gate on this ledger can lower.
    ///
    /// Release 0.1.0 would not keep to a quorum above one, and so refuses such a ledger.
    pub fn init_with_quorum(
        self,
        store: impl Ledger,
        environment: &str,
        people: usize,
    ) -> Result<Gate<C>, Error> {
        Scrubber::default().check_name("the environment", environment)?;
        Invalid::unless((1..=MAX_SIGNATURES).contains(&people), "a quorum from 1 to 64")?;
        let quorum = (people > 1).then_some(people);
        let created = Event::Created { ledger: Id::random()?, environment: environment.to_owned(), quorum };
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
        validator.quorum = chain.board.quorum.into_iter().fold(validator.quorum, Ord::max);
        Ok(Gate(Arc::new(Shared {
            environment: chain.board.environment.clone(),
            chain: Mutex::new(chain),
            ledger: Box::new(ledger),
            identities: Mutex::default(),
            policy: self.policy,
            checks_proposals: self.checks_proposals,
            validator,
            lease: self.lease,
            max_rendered_bytes: self.max_rendered_bytes,
            clock: self.clock,
            scrubber: Scrubber::new(self.redactor, self.names_arguments),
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
