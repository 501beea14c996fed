//! Denials and a service's word, which are signed apart from the proposal.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::grants::grant;
use crate::support::*;

const PAYLOAD_TYPE: &str = "application/vnd.stanchion.statement.v1+json";

/// The envelope with other words in its statement. If there is a `signer`, they sign those with their own key.
fn reworded(envelope: &Envelope, from: &str, to: &str, signer: Option<&str>) -> Envelope {
    let mut wire = json!(envelope);
    let statement = &mut wire["statements"][0];
    let said =
        String::from_utf8(BASE64_STANDARD.decode(statement["payload"].as_str().unwrap()).unwrap()).unwrap();
    assert!(said.contains(from), "{said}");
    let said = said.replace(from, to);
    statement["payload"] = Value::from(BASE64_STANDARD.encode(&said));
    if let Some(name) = signer {
        let message = format!("DSSEv1 {} {PAYLOAD_TYPE} {} {said}", PAYLOAD_TYPE.len(), said.len());
        let signature = key(name).sign(APPROVAL_NAMESPACE, message.as_bytes()).unwrap();
        statement["signatures"][0]["sig"] = Value::from(BASE64_STANDARD.encode(signature.to_string()));
    }
    wire.to_string().parse().unwrap()
}

fn denied(envelope: &Envelope, signer: &str, name: &str) -> Envelope {
    let mut envelope = envelope.clone();
    envelope.deny(&key(signer), name, start()).unwrap();
    envelope
}

#[test]
fn a_statement_that_was_changed_after_signing_counts_for_nothing() {
    let world = World::new();
    let (envelope, other) = (world.proposed("web"), world.proposed("db"));
    let in_chat = |decision| vouched(&envelope, "chat", "carol@example.com", decision);
    let moved = |statement: &Envelope| {
        let (from, to) = (envelope.digest().to_string(), other.digest().to_string());
        with_payload(&reworded(statement, &from, &to, None), payload(&other)).unwrap()
    };
    for changed in [
        reworded(&in_chat(Decision::Approve), "carol", "dave", None),
        reworded(&in_chat(Decision::Deny), "deny", "approve", None),
        reworded(&denied(&envelope, "bob", "bob"), "deny", "approve", None),
        moved(&in_chat(Decision::Approve)),
        moved(&denied(&envelope, "bob", "bob")),
    ] {
        assert_eq!(refusal(world.claim(&changed)), Refusal::BadSignature);
    }
}

#[test]
fn a_personal_key_states_an_approval_only_in_its_owners_name() {
    let envelope = World::new().proposed("web");
    let by_bob = |name| reworded(&denied(&envelope, "bob", name), "deny", "approve", Some("bob"));
    assert_eq!(validate(approvers(), 1, &by_bob("Bob")).unwrap(), ["bob"]);
    assert_eq!(validate(approvers(), 1, &by_bob("alice")), Err(Refusal::NoAuthority));
}

#[test]
fn a_denial_stops_a_write_that_a_grant_covers() {
    let world = World::new();
    let (grant, envelope) = (world.granted(&grant(1)), world.proposed("web"));
    // The first claim records the denial, so cutting it out afterwards does not help.
    for envelope in [denied(&envelope, "bob", "bob"), envelope] {
        let claim = world.gate.claim_under(grant, &envelope, &Facts::new());
        assert_eq!(refusal(claim), Refusal::Denied { by: "bob".into() });
    }
}
