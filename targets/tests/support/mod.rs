//! What the tests of both targets use.

pub(crate) mod proxy;

use std::time::{Duration, SystemTime};

use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Level, Policy, WriteAction};
use stanchion_approval::{
    Approver, Approvers, Draft, Envelope, Facts, Gate, ManualClock, MemoryLedger, Outcome, Permit, Plan,
    ReadBack, Report, SigningKey,
};

pub(crate) fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run this test through .ci/suites/"))
}

#[track_caller]
pub(crate) fn assert_report(report: &Report, outcome: Outcome, words: &str) {
    assert!(
        report.outcome() == outcome && report.detail().contains(words),
        "{}: {}",
        report.outcome(),
        report.detail()
    );
}

/// One signed proposal, in a real gate of its own.
pub(crate) struct Approval {
    pub(crate) gate: Gate<Builtin>,
    pub(crate) envelope: Envelope,
    pub(crate) clock: ManualClock,
}

impl Approval {
    pub(crate) fn of(call: Builtin, state: &str, plan: Plan) -> Self {
        let (key, clock) = (SigningKey::generate().unwrap(), ManualClock::new(SystemTime::now()));
        let policy = Policy::builder().level(Level::R4).allow_target("**").max_blast_radius(10);
        let gate = Gate::builder()
            .policy(policy.build().unwrap())
            .approvers(Approvers::new([Approver::person("owner", key.public_key())]).unwrap())
            .clock(clock.clone())
            .init(MemoryLedger::new(), "test")
            .unwrap();
        let draft = Draft::new(call, "triage", state, Duration::from_secs(600)).plan(plan.confidence(0.95));
        let mut envelope = gate.propose(&draft).unwrap();
        envelope.sign(&key).unwrap();
        Self { gate, envelope, clock }
    }

    pub(crate) fn permit<A: WriteAction>(&self) -> Permit<A> {
        self.gate.claim(&self.envelope, &Facts::new()).unwrap().narrow().unwrap()
    }

    /// Records an unknown, waits out the lease, and settles the claim by `found`.
    pub(crate) fn reconcile(&self, report: &Report, found: &ReadBack) -> stanchion_approval::Claim {
        self.gate.record(report).unwrap();
        self.clock.advance(Duration::from_secs(120));
        self.gate.reconcile(report.claim(), found, "operator").unwrap();
        self.gate.case(report.claim()).unwrap().claim().unwrap().clone()
    }
}
