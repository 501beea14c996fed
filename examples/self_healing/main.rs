//! The feedback loop, turned on Stanchion's own redaction rules: `cargo run --example self_healing`.
//!
//! The logs are made up, and the generator and the people are scripted. Every verdict comes from the crates.

mod export;

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use export::Export;
use stanchion_action_catalog::{Level, Policy, catalog};
use stanchion_approval::{Approver, Approvers, Facts, Gate, MemoryLedger, Outcome, Plan, SigningKey};
use stanchion_feedback::{
    Artifact, Feedback, Fingerprint, Generated, Kind, Promote, Proposed, Recording, RollBack,
};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const RULES: &str = "rules.toml";
const OPERATOR: &str = "operator";
const TOO_BROAD: &str = "[A-Za-z0-9-]{24,}";
const EXACT: &str = "acme1-[0-9A-F]{24}";

catalog! {
    enum Call {
        writes { Promote(Promote), RollBack(RollBack) }
    }
}

struct Service {
    feedback: Feedback,
    policy: Policy<Call>,
    gate: Gate<Call>,
    files: BTreeMap<String, String>,
    recordings: Vec<Recording>,
    /// In real use this stays on the owner's own machine.
    owner: SigningKey,
}

fn main() -> Fallible<()> {
    story(&mut |line| println!("{line}"))
}

fn story(say: &mut dyn FnMut(String)) -> Fallible<()> {
    let (now, rules, owner) = (SystemTime::now(), "version = 1\n", SigningKey::generate()?);
    let policy = Policy::builder().level(Level::R6).allow_target("artifact/rules.toml").build()?;
    let approvers = Approvers::new([Approver::person("owner", owner.public_key())])?;
    let gate =
        Gate::builder().policy(policy.clone()).approvers(approvers).init(MemoryLedger::new(), "demo")?;
    let (runs, recordings) = export::history(rules, now)?;
    let files = [(RULES.into(), rules.into())].into();
    let mut service = Service { feedback: Feedback::new(), policy, gate, files, recordings, owner };

    say("1. An in-house token format, made up for this example, starts to leak.".into());
    say(format!("   exported: {}", export::exported(rules, &export::log_line(0))?));
    let trigger = service.feedback.detect(&runs, now).pop().ok_or("no trigger opened")?;
    let (id, recent, baseline) = (trigger.id(), trigger.recent(), trigger.baseline());
    say(format!(
        "   trigger {id} opened: {} of {} runs failed today, {} of {} in the week before",
        recent.failures, recent.runs, baseline.failures, baseline.runs
    ));

    say(format!(
        "\n2. The operator asks for a fix. The scripted generator offers {TOO_BROAD}, which hides trace ids too."
    ));
    let too_broad = service.try_rule(id, TOO_BROAD, say)?;
    service.promote(&too_broad, say)?;

    say(format!("\n3. Asked again, it offers {EXACT}."));
    let stale = service.try_rule(id, EXACT, say)?;

    say("\n4. Before that is promoted, someone else edits the rule file.".into());
    service.files.insert(RULES.into(), format!("{rules}sensitive_keys = ['pin']\n"));
    service.promote(&stale, say)?;

    say("\n5. The same rule is built on the current file, replayed and approved afresh.".into());
    let fresh = service.try_rule(id, EXACT, say)?;
    service.promote(&fresh, say)?;

    say("\n6. The leak has stopped, and the other edit is still there.".into());
    say(format!("   exported: {}", export::exported(&service.files[RULES], &export::log_line(0))?));
    say(format!("   open triggers: {}", service.feedback.open_triggers(now).len()));
    say(format!("   the audit trail verifies, with {} entries", service.gate.audit(None)?.entries()));
    service.files[RULES].lines().for_each(|line| say(format!("   | {line}")));
    Ok(())
}

impl Service {
    fn try_rule(
        &mut self,
        trigger: u64,
        pattern: &str,
        say: &mut dyn FnMut(String),
    ) -> Fallible<Fingerprint> {
        let current = Artifact::new(RULES, &self.files[RULES])?;
        let proposed = self.feedback.propose(trigger, &current, OPERATOR, |_, rules| Generated::Change {
            kind: Kind::Rule,
            content: format!("{}[[rule]]\nid = 'acme'\npattern = '{pattern}'\n", rules.content()),
            rationale: "The billing service's tokens are not recognised.".into(),
        })?;
        let Proposed::Candidate(candidate) = proposed else { return Err(format!("{proposed:?}").into()) };
        self.feedback.static_trial(&candidate, &self.policy, &Export)?;
        say(format!("   candidate {candidate:.12} passed its static trial"));
        say(format!("   replay {}", self.feedback.replay(&candidate, &self.recordings, &Export)?));
        Ok(candidate)
    }

    fn promote(&mut self, candidate: &Fingerprint, say: &mut dyn FnMut(String)) -> Fallible<()> {
        let (ttl, plan) = (Duration::from_mins(10), Plan::new().confidence(0.9));
        let mut envelope = match self.feedback.promotion_draft(candidate, &self.policy, OPERATOR, ttl, plan) {
            Ok(draft) => self.gate.propose(&draft)?,
            Err(refusal) => {
                say(format!("   promotion refused: {refusal}"));
                return Ok(());
            }
        };
        envelope.sign(&self.owner)?;
        say(format!("   the owner signs: {}", envelope.proposal().ok_or("not a proposal")?.description()));

        let report = match self.gate.claim(&envelope, &Facts::new())?.narrow() {
            Ok(permit) => self.feedback.promote(permit, &mut self.files),
            Err(other) => other.not_applied("not a promotion"),
        };
        self.gate.record(&report)?;
        say(format!("   promotion {}: {}", report.outcome(), report.detail()));
        if report.outcome() == Outcome::Applied {
            let promotion = self.feedback.record(&self.gate.case(report.claim())?)?;
            say(format!(
                "   asked by {}, approved by {}, at {}",
                promotion.by,
                promotion.approvers.join(", "),
                promotion.at
            ));
        }
        Ok(())
    }
}

#[test]
fn the_story_unfolds_in_order() {
    let mut told = Vec::new();
    story(&mut |line| told.push(line)).unwrap();
    let mut told = told.iter();
    for beat in [
        "billing accepted acme1-",
        "6 of 24 runs failed today, 0 of 168",
        "replay failed on [Success]",
        "promotion refused: the candidate has no passing replay",
        "replay passed",
        "promotion not applied: the artifact has changed",
        "replay passed",
        "promotion applied",
        "billing accepted [REDACTED]",
        "open triggers: 0",
        "sensitive_keys",
    ] {
        assert!(told.any(|line| line.contains(beat)), "{beat}");
    }
}
