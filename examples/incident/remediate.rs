//! From a diagnosis to a judged write: propose, approve, claim, write, reconcile, observe, audit.

use std::time::{Duration, SystemTime};

use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Catalog, Policy};
use stanchion_approval::{
    Approver, Approvers, Draft, Envelope, Error, Facts, Gate, Id, ManualClock, Measure, MemoryLedger,
    Observations, Observed, Outcome, Permit, Plan, Refusal, SigningKey, Watch,
};

use crate::investigate::{Diagnosis, MAX_TELEMETRY_AGE};
use crate::narrator::{Narrator, time_of_day};
use crate::shop::{self, CANARY, CONTROL, Metric, Shop};
use crate::{Ending, Fallible};

const MINUTE: Duration = Duration::from_mins(1);
const METRICS: [Metric; 2] = [Metric::Latency, Metric::Errors];

pub struct Executor {
    gate: Gate<Builtin>,
    /// In real use this stays on the owner's own machine. The gate has only the public key.
    owner: SigningKey,
}

impl Executor {
    pub fn new(policy: &Policy<Builtin>, clock: ManualClock) -> Fallible<Self> {
        let owner = SigningKey::generate()?;
        let gate = Gate::builder()
            .policy(policy.clone())
            .approvers(Approvers::new([Approver::person("owner", owner.public_key())])?)
            .lease(MINUTE)
            .clock(clock)
            .init(MemoryLedger::new(), "production")?;
        Ok(Self { gate, owner })
    }

    pub fn remediate(&self, diagnosis: Diagnosis, shop: &mut Shop, story: &mut Narrator) -> Fallible<Ending> {
        story.chapter("The write is proposed. The owner is shown this:");
        let mut envelope = self.gate.propose(&draft(&diagnosis, shop)?)?;
        let shown = envelope.render();
        story.quote(shown.lines().skip(1).take_while(|line| *line != "plan:"));
        story.say("Below it are the evidence, the risks, the watch and the digest. All of it gets signed.");

        story.chapter("The gate gives one permit, and only for exactly what was approved.");
        let old_facts = Facts::new().telemetry_at(diagnosis.telemetry_at);
        story.say("A claim before anyone has signed:");
        self.expect_refusal(&envelope, &old_facts, story)?;

        shop.wait(3 * MINUTE);
        envelope.sign(&self.owner)?;
        self.gate.decide(&envelope)?;
        story.say(format!(
            "The scripted owner signs at {}. A claim with the telemetry from {}:",
            time_of_day(shop.now()),
            time_of_day(diagnosis.telemetry_at)
        ));
        self.expect_refusal(&envelope, &old_facts, story)?;

        story.say("A claim with the newest telemetry and the config's revision, both just read:");
        let permit = match self.claim(&envelope, &facts(shop), story)? {
            Ok(permit) => permit,
            Err(refusal) => return Ok(Ending::Refused(refusal)),
        };
        let written_at = shop.now();
        let outcome = self.write(permit, shop, story)?;
        story.say("The same signed approval again:");
        self.expect_refusal(&envelope, &facts(shop), story)?;

        match outcome {
            Outcome::Applied => self.observe(envelope.id(), written_at, shop, story),
            Outcome::NotApplied | Outcome::Unknown => Ok(Ending::NotApplied),
        }
    }

    /// A refusal is an answer. Any other error is a failure.
    fn claim(
        &self,
        envelope: &Envelope,
        facts: &Facts,
        story: &mut Narrator,
    ) -> Fallible<Result<Permit<Builtin>, Refusal>> {
        match self.gate.claim(envelope, facts) {
            Ok(permit) => Ok(Ok(permit)),
            Err(Error::Refused(refusal)) => {
                story.verdict(format!("refused: {refusal}"));
                Ok(Err(refusal))
            }
            Err(failure) => Err(failure.into()),
        }
    }

    fn expect_refusal(&self, envelope: &Envelope, facts: &Facts, story: &mut Narrator) -> Fallible<()> {
        match self.claim(envelope, facts, story)? {
            Ok(_) => Err("the gate gave a permit that it should have refused".into()),
            Err(_) => Ok(()),
        }
    }

    /// Makes the write, and settles an unknown outcome by reading back. It never tries again.
    fn write(&self, permit: Permit<Builtin>, shop: &mut Shop, story: &mut Narrator) -> Fallible<Outcome> {
        let report = match permit.narrow() {
            Ok(permit) => shop.set_config(permit),
            Err(other) => other.not_applied("no target for this action"),
        };
        self.gate.record(&report)?;
        story.verdict(format!("{}: {}", report.outcome(), report.detail()));
        if report.outcome() != Outcome::Unknown {
            return Ok(report.outcome());
        }
        story.say("The write may yet land, so the lease is waited out. Then the config is read back:");
        shop.wait(MINUTE);
        let found = shop.read_back(report.claim());
        self.gate.reconcile(report.claim(), &found, "executor")?;
        story.verdict(format!("reconciled: {}", found.outcome()));
        Ok(found.outcome())
    }

    fn observe(&self, id: Id, since: SystemTime, shop: &mut Shop, story: &mut Narrator) -> Fallible<Ending> {
        story.chapter("The canary is watched for five minutes, with a stop at 1% errors for a full minute.");
        let judgement = loop {
            shop.wait(MINUTE);
            let seen = METRICS.into_iter().fold(Observations::new(since), |seen, metric| {
                seen.target(metric.name(), shop.samples(CANARY, metric)).control(
                    CONTROL,
                    metric.name(),
                    shop.samples(CONTROL, metric),
                )
            });
            let line = format!("{}  {}", time_of_day(shop.now()), shop.dashboard());
            match self.gate.observe(id, &seen)? {
                Observed::Watching { .. } => story.say(format!("{line} => watching")),
                Observed::Judged(judgement) => {
                    story.say(format!("{line} => {}", judgement.impact()));
                    break judgement;
                }
            }
        };
        for finding in judgement.findings() {
            story.verdict(format!("{}: {}", finding.name(), finding.reason()));
        }
        let deciding = judgement.findings().iter().find(|finding| finding.impact() == judgement.impact());
        Ok(Ending::Judged(judgement.impact(), deciding.ok_or("a verdict without a finding")?.reason()))
    }

    /// Tells the trail, and whether a stop is left for a person to lift.
    pub fn audit(&self, story: &mut Narrator) -> Fallible<bool> {
        story.chapter("The ledger holds every step, each chained to the one before by its hash.");
        let kinds: Vec<_> = self.gate.records().map(|record| Ok(record?.kind())).collect::<Fallible<_>>()?;
        story.say(kinds.join(", "));
        story.verdict(format!("the chain verifies, with {} entries", self.gate.audit(None)?.entries()));
        let status = self.gate.status()?;
        for stop in status.stops() {
            story.verdict(format!("{} halts {} until a person lifts it", stop.name(), stop.scope()));
        }
        Ok(!status.stops().is_empty())
    }
}

/// The model supplies the call and its reasoning. The deadline and the test of success are the host's.
fn draft(diagnosis: &Diagnosis, shop: &Shop) -> Fallible<Draft<Builtin>> {
    let Diagnosis { triage, call, evidence, .. } = diagnosis;
    let errors = Measure::lower_is_better(Metric::Errors.name()).tolerance(0.001).stop_at(0.01, MINUTE);
    let latency = Measure::lower_is_better(Metric::Latency.name());
    let plan = Plan::new()
        .confidence(triage.confidence().get())
        .telemetry_max_age(MAX_TELEMETRY_AGE)
        .expected_effect("The canary's latency falls, and the control's does not.")
        .watch(Watch::new(5 * MINUTE).measure(latency).measure(errors).control(CONTROL))
        .recovery(call.undo(&serde_json::Value::Null)?.describe());
    let plan = evidence.claims().iter().fold(plan, |plan, claim| plan.evidence(claim.statement()));
    let plan = triage.alternatives().iter().fold(plan.evidence(triage.reasoning()), Plan::risk);
    let time_left = shop::at(14, 20).duration_since(shop.now())?;
    Ok(Draft::new(call.clone(), "triage-bot", shop.revision(), time_left).plan(plan))
}

fn facts(shop: &Shop) -> Facts {
    Facts::new().telemetry_at(shop.newest_sample()).state(shop.revision())
}
