//! From the alert to a write worth proposing: bounded reads, a guarded prompt, and checks on each answer.

use std::fmt;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{
    Catalog, Claim, ClaimKind, EvidencePacket, Flaw, Investigation, Observation, Policy, Triage, Verdict,
    Window,
};
use stanchion_prompt_guard::{Cap, Guard, Prompt, Template, Values};
use stanchion_redact::Redactor;

use crate::narrator::Narrator;
use crate::shop::{Reading, Record, Shop};
use crate::{Fallible, model};

pub const MAX_TELEMETRY_AGE: Duration = Duration::from_mins(1);

/// An answer that passed every check.
pub struct Diagnosis {
    pub triage: Triage<Builtin>,
    pub call: Builtin,
    pub evidence: EvidencePacket,
    pub telemetry_at: SystemTime,
}

/// Why an answer leads to no proposal. A real host sends this back to the model, which then tries again.
#[derive(Debug, PartialEq)]
pub enum Objection {
    Catalogue(String),
    Timeline(Flaw),
    Policy(String),
    NoCall,
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Catalogue(error) => write!(f, "refused by the catalogue: {error}"),
            Self::Timeline(flaw) => write!(f, "refused on the timeline: {flaw}"),
            Self::Policy(verdict) => f.write_str(verdict),
            Self::NoCall => f.write_str("advice only: the answer asks for nothing"),
        }
    }
}

pub fn diagnose(
    policy: &Policy<Builtin>,
    shop: &Shop,
    story: &mut Narrator,
) -> Fallible<Result<Diagnosis, Objection>> {
    let investigation = Investigation::new(policy, Window::ending_at(shop.now(), Duration::from_hours(1)))?;

    story.chapter("The scripted model asks for evidence. The policy bounds each read.");
    let mut readings = Vec::new();
    for (name, arguments) in model::tool_calls() {
        let verdict = investigation.decide(Builtin::parse_tool_call(name, arguments)?, None);
        story.say(format!("{name:<20} => {verdict}"));
        if let Verdict::Read(permit) = verdict {
            readings.push(shop.read(permit)?);
        }
    }

    story.chapter("The logs hold a password, and a pod label tries to close the fence. The model gets this:");
    let prompt = guarded_prompt(&shop.pod_labels(), &readings)?;
    story.quote(prompt.as_str().lines());
    for slot in prompt.report().slots() {
        story.verdict(format!(
            "{}: markers escaped: {}, redacted: {}",
            slot.name, slot.markers, slot.redacted
        ));
    }

    story.chapter("Each answer has to parse, fit the timeline and pass the policy.");
    let mut last_objection = Objection::NoCall;
    for answer in model::answers() {
        narrate_answer(&answer, story)?;
        match examine(&answer, &investigation, &readings, shop.now(), story) {
            Ok(diagnosis) => return Ok(Ok(diagnosis)),
            Err(objection) => {
                story.verdict(&objection);
                last_objection = objection;
            }
        }
    }
    story.say("No answer held up, so nothing is proposed and the incident goes to a person.");
    Ok(Err(last_objection))
}

fn guarded_prompt(labels: &Value, readings: &[Reading]) -> Fallible<Prompt> {
    let guard = Guard::builder().redact_with(&Redactor::default()).total_cap(Cap::bytes(32_000)).build()?;
    let template = Template::parse("Why is checkout slow? Pod labels: {{labels}}\n{{records:block}}")?;
    let mut records: Vec<_> = readings.iter().flat_map(|reading| &reading.records).collect();
    records.sort_by_key(|record| record.at);
    Ok(guard.render(&template, Values::new().json("labels", labels).text("records", lines(records)))?)
}

fn examine(
    answer: &str,
    investigation: &Investigation<Builtin>,
    readings: &[Reading],
    now: SystemTime,
    story: &mut Narrator,
) -> Result<Diagnosis, Objection> {
    let triage = Triage::<Builtin>::parse(answer).map_err(|error| Objection::Catalogue(error.to_string()))?;

    let symptom = cited("[alert-7]", readings, Claim::symptom);
    let telemetry_at = symptom.observation().map_or(now, |seen| seen.range().end().into());
    let cause = cited(triage.root_cause_hypothesis(), readings, Claim::cause);
    let evidence = EvidencePacket::new().with_claim(symptom).with_claim(cause);
    for (number, claim) in evidence.claims().iter().enumerate() {
        story.say(format!("  claim {number}: {}", claim.statement()));
    }
    evidence.check(now, MAX_TELEMETRY_AGE).map_err(|flaws| Objection::Timeline(flaws[0]))?;

    let verdict = investigation.decide_triage(&triage).ok_or(Objection::NoCall)?;
    let Verdict::NeedsApproval { call, .. } = &verdict else {
        return Err(Objection::Policy(verdict.to_string()));
    };
    story.verdict(&verdict);
    Ok(Diagnosis { call: call.clone(), triage, evidence, telemetry_at })
}

/// The model only points at a record. Its time and its observation come from what the host read.
fn cited(text: &str, readings: &[Reading], dated: fn(String, SystemTime) -> Claim) -> Claim {
    let claim_in = |reading: &Reading| {
        let record = reading.records.iter().find(|record| text.contains(&format!("[{}]", record.id)))?;
        let seen =
            Observation::new(&reading.query, reading.covers, reading.captured_at, lines(&reading.records));
        Some(dated(record.to_string(), record.at).observed(seen))
    };
    let unfounded = || Claim::new("a record that no read returned", ClaimKind::Context);
    readings.iter().find_map(claim_in).unwrap_or_else(unfounded)
}

fn lines<'a>(records: impl IntoIterator<Item = &'a Record>) -> String {
    records.into_iter().map(Record::to_string).collect::<Vec<_>>().join("\n")
}

fn narrate_answer(answer: &str, story: &mut Narrator) -> Fallible<()> {
    let answer: Value = serde_json::from_str(answer)?;
    let text = |pointer| answer.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    story.say(format!("scripted model: {} {}", text("/root_cause_hypothesis"), text("/recommended_action")));
    story.say(format!("  asks for {} {}", text("/call/action"), answer["call"]["arguments"]));
    Ok(())
}
