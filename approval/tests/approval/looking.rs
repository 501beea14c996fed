//! What the ledger shows, and that showing it changes nothing.

use serde_json::json;

use crate::grants::grant;
use crate::support::*;

#[test]
fn looking_writes_nothing_whatever_the_clock_says() {
    let world = World::new();
    let (envelope, claim) = (world.approved("web"), world.permit("db").claim());
    world.gate.record(&Report::without_permit(claim, Outcome::NotApplied, "")).unwrap();
    let (before, gate) = (world.entries(), world.replica_with(|gate| gate.clock(|| start() + 1000 * TTL)));
    assert_eq!(json!(gate.overview().unwrap())["lapsed"], 2);
    assert!(gate.status().unwrap().pending().is_empty());
    assert_eq!(gate.case(envelope.id()).unwrap().standing(), &Standing::Expired);
    assert_eq!(gate.claims().chain([gate.case(claim)]).flatten().count(), 2);
    gate.audit(None).unwrap();
    assert_eq!(world.entries(), before);

    assert_eq!([gate.sweep().unwrap(), gate.sweep().unwrap()], [2, 0]);
    assert!(matches!(refusal(world.claim(&envelope)), Refusal::Expired { .. }));
}

#[test]
fn a_listing_says_who_asked_who_signed_and_how_long_is_left() {
    let world = World::new();
    let (pending, claim) = (world.approved("web"), world.permit("db").claim());
    world.replica_with(|gate| gate.quorum(3)).decide(&pending).unwrap();
    world.gate.stop(&StopScope::Everything, "bob", "freeze\u{202e}").unwrap();
    world.clock.advance(secs(15));
    let (overview, status) = (world.gate.overview().unwrap(), world.gate.status().unwrap());
    assert_eq!(json!(overview)["proposals"][1], json!(status.pending()[0].summary()));

    let text = format!("{overview}{}", json!(overview));
    let names =
        [pending.id().to_string(), claim.to_string(), status.ledger().to_string(), status.head().to_string()];
    let text = names
        .iter()
        .zip(["WEB", "DB", "LEDGER", "HEAD"])
        .fold(text, |text, (from, to)| text.replace(from, to));
    let (lines, json) = text.split_at(text.find("\n{").unwrap());
    insta::assert_snapshot!(lines);
    let mut json: serde_json::Value = serde_json::from_str(json).unwrap();
    assert_eq!(
        json["proposals"][1].take(),
        json!({"id": "WEB", "state": "pending", "action": "set_config", "target": "config/web",
            "description": "Set retries on web from 3 to 1", "expected_state": "revision 41",
            "requester": "triage-bot", "approvers": ["alice"], "needed": 3, "seconds_left": 585,
            "created_at": "2026-03-01T14:00:00Z", "expires_at": "2026-03-01T14:10:00Z"})
    );
    let in_flight = &json["proposals"][0];
    assert_eq!((&in_flight["state"], &in_flight["seconds_left"]), (&json!("in-flight"), &json!(45)));
}

#[test]
fn a_listing_leaves_out_nothing_that_waits() {
    let world = World::new();
    let unsigned_grant = world.gate.propose_grant(&grant(1)).unwrap().id();
    let in_force = world.granted(&grant(1));
    let unjudged = applied(world.under(in_force, call("web")).unwrap());
    world.gate.record(&unjudged).unwrap();
    let unresolved = world.under(world.granted(&grant(1)), call("db")).unwrap().claim();
    let ready = world.approved("cache");
    world.gate.decide(&ready).unwrap();

    let overview = world.gate.overview().unwrap();
    let listed: Vec<_> = overview.proposals().iter().map(|it| (it.id(), it.is_open())).collect();
    assert_eq!(listed, [(unresolved, false), (unjudged.claim(), false), (ready.id(), true)]);
    assert_eq!((overview.grants().len(), overview.grants()[2].id()), (3, unsigned_grant));
    let state = |gate: &Gate<Builtin>| json!(gate.case(ready.id()).unwrap().summary())["state"].take();
    assert_eq!([state(&world.gate), state(&world.replica_with(|gate| gate.quorum(2)))], ["ready", "pending"]);
}

#[test]
fn a_revocation_is_still_shown_after_the_expiry() {
    let world = World::new();
    let id = world.proposed("web").id();
    world.gate.revoke(id, "bob", "").unwrap();
    world.clock.advance(TTL);
    let case = world.gate.case(id).unwrap();
    assert_eq!((case.standing(), case.reason()), (&Standing::Revoked { by: "bob".into() }, None));
}

#[test]
fn an_arguments_name_is_shown_as_inert_text() {
    let envelope = World::new().proposed("web");
    let odd = payload(&envelope).replace(r#""to":"1""#, r#""to\u001b`":"1""#);
    let shown = with_payload(&envelope, odd).unwrap().render();
    assert!(shown.contains(r#""to\u{1b}\u{60}": "1""#), "{shown}");
}

#[test]
fn the_audit_trail_shows_each_call_and_its_requester_as_inert_text() {
    let world = World::new();
    world.gate.propose(&Draft::new(call("web"), "b\u{43e}t <!here>", "1", TTL)).unwrap();
    let record = world.gate.records().last().unwrap().unwrap();
    let expected = "requested by \"b\u{43e}t \\u{3c}!here>\": set_config \
                    {from: \"3\", instance: \"web\", key: \"retries\", to: \"1\"}";
    assert!(record.to_string().ends_with(expected), "{record}");
    assert_eq!(json!(record)["summary"], record.summary());
}

#[test]
fn a_prefix_names_an_id_only_if_no_other_ever_began_with_it() {
    let world = World::new();
    let ids: Vec<_> = (0..17).map(|_| world.proposed("web").id()).collect();
    ids[1..].iter().for_each(|id| world.gate.revoke(*id, "bob", "").unwrap());
    for (id, len) in ids.iter().flat_map(|id| [1, 2, 31, 32].map(|len| (*id, len))) {
        let prefix = &id.to_string()[..len];
        match ids.iter().filter(|other| other.to_string().starts_with(prefix)).count() {
            1 => assert_eq!(world.gate.resolve(&prefix.to_uppercase()).unwrap(), id),
            _ => assert_eq!(invalid(world.gate.resolve(prefix)), Invalid::AmbiguousId),
        }
    }
    assert_eq!(refusal(world.gate.resolve(&"0".repeat(31))), Refusal::NotFound);
    ["", "%", "web", &"0".repeat(33)].iter().for_each(|text| _ = invalid(world.gate.resolve(text)));
}
