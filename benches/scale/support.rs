//! Inputs and engines that the sizes and the limits share.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Catalog, Level, Policy, PolicyBuilder};
use stanchion_approval::{
    Approver, Approvers, Draft, Envelope, Facts, Gate, GateBuilder, MemoryLedger, Permit, Plan, SigningKey,
};
use stanchion_prompt_guard::Guard;
use stanchion_redact::Redactor;

pub(crate) const HOUR: Duration = Duration::from_hours(1);

pub(crate) fn now() -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(1_800_000_000)
}

pub(crate) fn guard() -> Guard {
    Guard::builder().redact_with(&Redactor::default()).build().unwrap()
}

pub(crate) fn policy() -> PolicyBuilder<Builtin> {
    Policy::builder().level(Level::R4).allow_target("config/*").allow_target("kubernetes/**")
}

pub(crate) fn set_config(instance: usize) -> Value {
    let arguments = json!({"instance": format!("web-{instance}"), "key": "retries", "from": "3", "to": "1"});
    json!({"action": "set_config", "arguments": arguments})
}

pub(crate) fn triage(alternatives: Vec<String>) -> String {
    let triage = json!({
        "root_cause_hypothesis": "Retries went from 1 to 3.", "recommended_action": "Set them back.",
        "reasoning": "Latency rose just after.", "affected_services": ["checkout"], "confidence": 0.9,
        "alternatives": alternatives, "call": set_config(0),
    });
    triage.to_string()
}

pub(crate) fn key(person: usize) -> SigningKey {
    let mut seed = [1; 32];
    seed[..8].copy_from_slice(&(person as u64).to_le_bytes());
    SigningKey::from_seed(&seed)
}

pub(crate) fn people(count: usize) -> Vec<Approver> {
    (0..count).map(|index| Approver::person(&format!("person-{index}"), key(index).public_key())).collect()
}

pub(crate) fn gate_builder() -> GateBuilder<Builtin> {
    Gate::builder().policy(policy().build().unwrap()).approvers(Approvers::new(people(1)).unwrap()).clock(now)
}

pub(crate) fn gate() -> Gate<Builtin> {
    gate_builder().init(MemoryLedger::new(), "production").unwrap()
}

pub(crate) fn draft(instance: usize, evidence: &str) -> Draft<Builtin> {
    let call = Builtin::from_value(&set_config(instance)).unwrap();
    Draft::new(call, "triage-bot", "revision 41", HOUR).plan(Plan::new().confidence(0.9).evidence(evidence))
}

pub(crate) fn approved(gate: &Gate<Builtin>) -> Envelope {
    let mut envelope = gate.propose(&draft(0, "Retries went from 1 to 3.")).unwrap();
    envelope.sign(&key(0)).unwrap();
    envelope
}

pub(crate) fn permit(gate: &Gate<Builtin>) -> Permit<Builtin> {
    gate.claim(&approved(gate), &Facts::new()).unwrap()
}
