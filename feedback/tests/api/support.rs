use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::SetConfig;
use stanchion_action_catalog::{Level, Policy, Timestamp, catalog};
use stanchion_approval::{
    Approver, Approvers, Draft, Envelope, Facts, Gate, ManualClock, MemoryLedger, Permit, Plan, Report,
    SigningKey,
};
use stanchion_feedback::*;

pub(crate) const HOUR: Duration = Duration::from_hours(1);

catalog! {
    pub(crate) enum Call {
        writes { Promote(Promote), RollBack(RollBack), SetConfig(SetConfig) }
    }
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}

pub(crate) fn now() -> Timestamp {
    (UNIX_EPOCH + HOUR * 24 * 20_000).into()
}

pub(crate) fn run(id: impl ToString, age: Duration, cost: u64) -> Run {
    Run::new(id.to_string(), "shop", "triage", now().saturating_sub(age), cost)
}

/// Ten healthy runs in the baseline, and ten recent ones named 0 to 9 that pass through `change`.
pub(crate) fn history(change: impl Fn(Run) -> Run) -> Vec<Run> {
    (0..10).flat_map(|id| [change(run(id, HOUR, 100)), run(format!("old-{id}"), 48 * HOUR, 100)]).collect()
}

/// A state whose trigger 1 is open, with runs 0 to 4 as its evidence.
pub(crate) fn triggered(change: impl Fn(Run) -> Run) -> Feedback {
    let mut feedback = Feedback::new();
    assert_eq!(feedback.detect(&history(change), now()).len(), 1);
    feedback
}

pub(crate) fn recordings() -> Vec<Recording> {
    let exchanges =
        || ["busy", "ok"].map(|answer| Exchange::new("model", json!(answer), 7, Duration::from_millis(3)));
    (0..5).map(|id| Recording::new(id.to_string(), Value::Null, exchanges().into())).collect()
}

pub(crate) fn policy(level: Level) -> Policy<Call> {
    Policy::builder().level(level).allow_target("artifact/rules").allow_target("config/*").build().unwrap()
}

/// The content is JSON that spells out its own score, and how often it calls the model.
pub(crate) struct Scripted;

impl Harness for Scripted {
    fn check_shape(&self, content: &str) -> Result<(), &'static str> {
        serde_json::from_str::<Value>(content).map(drop).map_err(|_| "not JSON")
    }

    fn run(&self, content: &str, _: &Value, effects: &mut Effects<'_>) -> Result<Score, Unrecorded> {
        let script: Value = serde_json::from_str(content).unwrap();
        let number = |name: &str| script[name].as_u64().unwrap_or(0);
        let mut answer = None;
        for _ in 0..number("calls") {
            answer = effects.call(script["request"].as_str().unwrap_or("model")).ok();
        }
        let mut score = Score::new(script["fails"] != true && answer.is_none_or(|answer| answer == "ok"));
        (score.cost, score.latency) = (number("cost"), Duration::from_millis(number("latency")));
        (score.hallucinations, score.verifier_failures) =
            (number("hallucinations"), number("verifier_failures"));
        Ok(score)
    }
}

pub(crate) const BASE: &str = r#"{"version": 1}"#;
pub(crate) const GOOD: &str = r#"{"version": 2}"#;
pub(crate) const BAD: &str = r#"{"fails": true}"#;

/// The whole loop around one artifact, `rules`, with a real gate.
pub(crate) struct Loop {
    pub(crate) feedback: Feedback,
    pub(crate) store: BTreeMap<String, String>,
    pub(crate) gate: Gate<Call>,
}

fn owner() -> SigningKey {
    SigningKey::from_seed(&[8; 32])
}

pub(crate) fn plan() -> Plan {
    Plan::new().confidence(0.9)
}

impl Loop {
    pub(crate) fn new(base: &str) -> Self {
        let approvers = Approvers::new([Approver::person("owner", owner().public_key())]).unwrap();
        let gate = Gate::builder()
            .policy(policy(Level::R6))
            .approvers(approvers)
            .clock(ManualClock::new(now().into()));
        Self {
            feedback: triggered(|run| run.failed("redact", Cause::Other)),
            store: [("rules".into(), base.into())].into(),
            gate: gate.init(MemoryLedger::new(), "test").unwrap(),
        }
    }

    pub(crate) fn propose(&mut self, content: &str) -> Fingerprint {
        let change =
            Generated::Change { kind: Kind::Rule, content: content.into(), rationale: "a reason".into() };
        let artifact = Artifact::new("rules", &self.store["rules"]).unwrap();
        match self.feedback.propose(1, &artifact, "operator", |_, _| change).unwrap() {
            Proposed::Candidate(id) => id,
            other => panic!("{other:?}"),
        }
    }

    pub(crate) fn replayed(&mut self, content: &str) -> (Fingerprint, Scorecard) {
        let id = self.propose(content);
        self.feedback.static_trial(&id, &policy(Level::R6), &Scripted).unwrap();
        let scorecard = self.feedback.replay(&id, &recordings(), &Scripted).unwrap();
        (id, scorecard)
    }

    pub(crate) fn draft(&self, id: &Fingerprint) -> Result<Draft<Call>, Error> {
        self.feedback.promotion_draft(id, &policy(Level::R6), "operator", HOUR, plan())
    }

    pub(crate) fn signed(&self, draft: &Draft<Call>) -> Envelope {
        let mut envelope = self.gate.propose(draft).unwrap();
        envelope.sign(&owner()).unwrap();
        envelope
    }

    pub(crate) fn permit(&self, draft: &Draft<Call>) -> Permit<Call> {
        self.gate.claim(&self.signed(draft), &Facts::new()).unwrap()
    }

    /// Makes the write, and records it in the ledger and in the state.
    pub(crate) fn apply(&mut self, permit: Permit<Call>) -> Report {
        let report = match permit.narrow() {
            Ok(promotion) => self.feedback.promote(promotion, &mut self.store),
            Err(other) => self.feedback.roll_back(other.narrow().unwrap(), &mut self.store),
        };
        self.gate.record(&report).unwrap();
        let _ = self.feedback.record(&self.gate.case(report.claim()).unwrap());
        report
    }
}
