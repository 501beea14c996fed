//! No changed payload is accepted, and nobody is counted who did not approve.
//!
//! The input stands in for one part of a good approval: all of it, its payload, its statement or its signature.

#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use base64::prelude::*;
use libfuzzer_sys::fuzz_target;
use serde_json::Value;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_approval::{Approver, Approvers, Envelope, Facts, SigningKey, Validator};

/// Signed by alice, and vouched for carol by the chat service.
const GOOD: &str = include_str!("../../approval/tests/fixtures/proposal-v1.json");

static ORIGINAL: LazyLock<Envelope> = LazyLock::new(|| GOOD.parse().unwrap());
static VALIDATOR: LazyLock<Validator> = LazyLock::new(|| {
    let key = |name: &str| SigningKey::from_seed(&std::array::from_fn(|at| name.as_bytes()[at % name.len()]));
    let people = ["alice", "bob"].map(|name| Approver::person(name, key(name).public_key()));
    let chat = Approver::service(key("chat").public_key(), ["*"]);
    Validator::new(Approvers::new(people.into_iter().chain([chat])).unwrap(), 1).unwrap()
});

fuzz_target!(init: assert!(accepts(GOOD)), |bytes: &[u8]| {
    accepts(&String::from_utf8_lossy(bytes));
    for part in ["/payload", "/signatures/0/sig", "/statements/0/payload", "/statements/0/signatures/0/sig"] {
        let mut wire: Value = serde_json::from_str(GOOD).unwrap();
        *wire.pointer_mut(part).unwrap() = BASE64_STANDARD.encode(bytes).into();
        accepts(&wire.to_string());
    }
});

fn accepts(text: &str) -> bool {
    let Ok(envelope) = text.parse::<Envelope>() else { return false };
    let proposal = ORIGINAL.proposal().unwrap();
    let now = proposal.created_at() + Duration::from_secs(1);
    let facts = Facts::new().telemetry_at(now);
    let Ok(valid) = VALIDATOR.validate::<Builtin>(&envelope, proposal.ledger(), now, &facts) else {
        return false;
    };
    assert_eq!(envelope.signed_bytes(), ORIGINAL.signed_bytes());
    assert_eq!(serde_json::to_value(valid.action()).unwrap(), *proposal.call());
    assert!(valid.approvers().iter().all(|person| person == "alice" || person == "carol@example.com"));
    true
}
