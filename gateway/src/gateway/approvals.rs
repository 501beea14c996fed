//! The ledger and the approvers, as the host provides them.

use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

use stanchion_action_catalog::{Catalog, Policy};
use stanchion_approval::{Gate, GateBuilder};
use stanchion_redact::Redactor;

use crate::Error;

/// Enough for any call that parses, even if each of its characters has to be spelled out for the approver.
const MAX_RENDERED_BYTES: usize = 1 << 20;

type Step<C, T> = Box<dyn Fn(GateBuilder<C>) -> Result<T, String> + Send + Sync>;

/// Where a gateway's writes wait for a person.
#[must_use]
pub struct Approvals<C> {
    open: Step<C, Gate<C>>,
    approvers: Step<C, GateBuilder<C>>,
    ttl: Duration,
    flags: String,
}

impl<C> Approvals<C> {
    /// `open` opens the ledger, and `approvers` says whose signature counts. Both run again for each claim, so a key
    /// that has been removed stops counting at once. Their errors are shown to the model.
    pub fn new(
        open: impl Fn(GateBuilder<C>) -> Result<Gate<C>, String> + Send + Sync + 'static,
        approvers: impl Fn(GateBuilder<C>) -> Result<GateBuilder<C>, String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            open: Box::new(open),
            approvers: Box::new(approvers),
            ttl: Duration::from_mins(15),
            flags: String::new(),
        }
    }

    /// How long a proposal lasts. The default is 15 minutes.
    pub fn ttl(self, ttl: Duration) -> Self {
        Self { ttl, ..self }
    }

    /// What to add to each `stanchion approval` command that a person is told to run, such as `--config FILE`.
    pub fn command_flags(self, flags: &str) -> Self {
        Self { flags: format!(" {flags}"), ..self }
    }
}

impl<C> fmt::Debug for Approvals<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Approvals").field("ttl", &self.ttl).finish_non_exhaustive()
    }
}

pub(super) struct Desk<C> {
    approvals: Approvals<C>,
    policy: Policy<C>,
    redactor: Redactor,
    /// Knows no approver, so it can do everything but claim.
    pub(super) gate: Gate<C>,
    /// Held from counting the open proposals to adding one.
    pub(super) filing: Mutex<()>,
}

impl<C: Catalog> Desk<C> {
    pub(super) fn open(
        approvals: Approvals<C>,
        policy: &Policy<C>,
        redactor: &Redactor,
    ) -> Result<Self, Error> {
        let gate =
            (approvals.open)(builder(policy, redactor)).map_err(|problem| Error::Ledger { problem })?;
        Ok(Self {
            approvals,
            policy: policy.clone(),
            redactor: redactor.clone(),
            gate,
            filing: Mutex::default(),
        })
    }

    pub(super) fn claiming_gate(&self) -> Result<Gate<C>, String> {
        (self.approvals.approvers)(builder(&self.policy, &self.redactor)).and_then(&self.approvals.open)
    }

    pub(super) fn ttl(&self) -> Duration {
        self.approvals.ttl
    }

    pub(super) fn command(&self, words: fmt::Arguments<'_>) -> String {
        format!("stanchion approval {words}{}", self.approvals.flags)
    }
}

fn builder<C: Catalog>(policy: &Policy<C>, redactor: &Redactor) -> GateBuilder<C> {
    Gate::builder().policy(policy.clone()).redactor(redactor.clone()).max_rendered_bytes(MAX_RENDERED_BYTES)
}
