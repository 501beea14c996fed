//! Entries whose own hash is right, so that only their place in the chain can give them away.

use serde_json::{Value, json};
use stanchion_action_catalog::Target;

use crate::support::*;

/// Appends a harmless entry with `changes` to its body, and claims on the running gate and on a new one.
fn claims_after(changes: Value) -> [Result<Permit<Builtin>, Error>; 2] {
    let world = World::new();
    let (first, second, last) = (world.approved("web"), world.approved("db"), world.entries().pop().unwrap());
    let event = json!({"lifted": {"stop": "stop-1", "by": "bob"}});
    let mut body = json!({"version": 1, "at": "2026-03-01T14:00:00Z", "previous": last.hash(), "base": 1, "event": event});
    body.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    forge(&world.ledger, &body);

    let restarted = builder(&world.clock).open(world.ledger.clone());
    [world.claim(&first), restarted.and_then(|gate| gate.claim(&second, &Facts::new()))]
}

#[test]
fn an_entry_that_does_not_follow_refuses_every_claim() {
    assert!(claims_after(json!({})).iter().all(Result::is_ok));
    let created = json!({"created": {"ledger": "0".repeat(32), "environment": "production"}});
    for changes in [
        json!({"previous": "0".repeat(64)}),
        json!({"previous": null}),
        json!({"base": 2}),
        json!({"version": 0}),
        json!({"event": "of no known kind"}),
        json!({"event": created}),
        json!({"event": created, "base": 4}),
    ] {
        for claim in claims_after(changes.clone()) {
            assert!(matches!(claim, Err(Error::Ledger(LedgerError::Broken { .. }))), "{changes}: {claim:?}");
        }
    }
}

#[test]
fn an_entry_of_a_later_release_refuses_every_claim() {
    for claim in claims_after(json!({"version": 3})) {
        assert!(matches!(claim, Err(Error::Ledger(LedgerError::Newer { found: 3, supported: 2 }))));
    }
}

#[test]
fn a_stop_that_is_no_pattern_is_refused_and_one_that_0_1_0_stored_can_be_lifted() {
    for segments in [&["config", ""][..], &["", "web"], &["a", "", "b"], &[""], &[]] {
        let (world, target) = (World::new(), Target::new(segments));
        invalid(world.gate.stop(&StopScope::Targets(target.clone().into()), "bob", ""));
        assert_eq!(world.kinds(), ["created"]);

        let event = json!({"stopped": {"scope": {"targets": target}, "by": "bob", "reason": ""}});
        let previous = world.entries()[0].hash().to_owned();
        forge(
            &world.ledger,
            &json!({"version": 1, "at": "2026-03-01T14:00:00Z", "previous": previous, "base": 1, "event": event}),
        );
        world.pass_a_checkpoint();
        assert!(world.replica().status().unwrap().stops()[0].scope().covers("any", &target));
        world.replica().lift("stop-2", "bob").unwrap();
        world.gate.audit(None).unwrap();
    }
}

#[test]
fn a_stops_target_cannot_carry_a_secret_into_the_ledger() {
    let (world, token) = (World::new(), format!("ghp_{}", "aB3dE5fG7hJ9".repeat(3)));
    let scope = StopScope::Targets(Target::new(["config", &token]).into());
    assert_eq!(invalid(world.gate.stop(&scope, "bob", "")), Invalid::HoldsSecret("the stop's target"));
}
