//! No changed payload is accepted, and nobody is counted who did not approve.
//!
//! The input stands in for one part of a good approval: all of it, its payload, its statement or its signature.
//! It is also added to an approvers' file, where no line without an Ed25519 key may lift a person's limits.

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
    let people = ["alice", "bob"].map(|name| Approver::person(name, key(name).public_key()));
    let chat = Approver::service(key("chat").public_key(), ["*"]);
    Validator::new(Approvers::new(people.into_iter().chain([chat])).unwrap(), 1).unwrap()
});

fuzz_target!(init: assert!(accepts(GOOD)), |bytes: &[u8]| {
    accepts(&String::from_utf8_lossy(bytes));
    lifts_no_limit(&String::from_utf8_lossy(bytes));
    for part in ["/payload", "/signatures/0/sig", "/statements/0/payload", "/statements/0/signatures/0/sig"] {
        let mut wire: Value = serde_json::from_str(GOOD).unwrap();
        *wire.pointer_mut(part).unwrap() = BASE64_STANDARD.encode(bytes).into();
        accepts(&wire.to_string());
    }
});

fn key(name: &str) -> SigningKey {
    SigningKey::from_seed(&std::array::from_fn(|at| name.as_bytes()[at % name.len()]))
}

fn lifts_no_limit(lines: &str) {
    static LIMITED: LazyLock<String> = LazyLock::new(|| {
        let [carol, chat] = ["carol", "chat"].map(|name| key(name).public_key());
        format!("carol namespaces=\"*,target:config/db\" {carol}\n* namespaces=\"stanchion-vouch\" {chat}\n")
    });
    let Ok(approvers) = Approvers::from_allowed_signers(&format!("{}{lines}", *LIMITED)) else { return };
    _ = approvers.warnings();
    let has_a_key = lines.split([' ', '\t']).any(|word| word == "ssh-ed25519");
    assert!(has_a_key || !accepted_by(&Validator::new(approvers, 1).unwrap(), &ORIGINAL));
}

fn accepts(text: &str) -> bool {
    text.parse().is_ok_and(|envelope| accepted_by(&VALIDATOR, &envelope))
}

fn accepted_by(validator: &Validator, envelope: &Envelope) -> bool {
    let proposal = ORIGINAL.proposal().unwrap();
    let now = proposal.created_at() + Duration::from_secs(1);
    let facts = Facts::new().telemetry_at(now);
    let Ok(valid) = validator.validate::<Builtin>(envelope, proposal.ledger(), now, &facts) else {
        return false;
    };
    assert_eq!(envelope.signed_bytes(), ORIGINAL.signed_bytes());
    assert_eq!(serde_json::to_value(valid.action()).unwrap(), *proposal.call());
    assert!(valid.approvers().iter().all(|person| person == "alice" || person == "carol@example.com"));
    true
}
