use std::collections::BTreeMap;

use serde_json::json;

use crate::support::*;

#[test]
fn a_dropped_permit_is_unknown_and_blocks_its_target_alone() {
    let world = World::new();
    let claim = world.permit("web").claim();
    world.clock.advance(10 * TTL);
    let (gate, next) = (world.replica(), world.approved("web"));
    assert_eq!(refusal(gate.claim(&next, &Facts::new())), Refusal::TargetBlocked { claim });
    gate.record(&applied(world.permit("db"))).unwrap();

    let status = gate.status().unwrap();
    let [case] = status.unresolved() else { panic!("{status:?}") };
    assert_eq!((case.id(), case.claim().unwrap().outcome()), (claim, Outcome::Unknown));
    gate.reconcile(claim, &ReadBack::not_applied("still revision 41"), "bob").unwrap();
    assert_eq!(gate.case(claim).unwrap().claim().unwrap().reconciled_by(), Some("bob"));
    assert!(gate.claim(&next, &Facts::new()).is_ok());
}

#[test]
fn not_applied_waits_for_the_lease_and_applied_does_not() {
    let world = World::new();
    let (lost, landed) = (begin(world.permit("a")).unknown("timed out"), world.permit("b").claim());
    world.gate.record(&lost).unwrap();
    world.gate.reconcile(landed, &ReadBack::applied(""), "bob").unwrap();

    world.clock.advance(secs(59));
    let absent = || world.gate.reconcile(lost.claim(), &ReadBack::not_applied(""), "bob");
    assert_eq!(refusal(absent()), Refusal::LeaseRunning { until: start() + MINUTE });
    let second_thought = Report::dangerous_without_permit(lost.claim(), Outcome::NotApplied, "");
    assert_eq!(world.gate.record(&second_thought).unwrap(), Recorded::Late(Outcome::Unknown));
    assert_eq!(refusal(world.claim(&world.approved("a"))), Refusal::TargetBlocked { claim: lost.claim() });
    world.clock.advance(secs(1));
    absent().unwrap();
}

#[test]
fn a_final_outcome_never_changes() {
    let world = World::new();
    let late = applied(world.permit("web"));
    let id = late.claim();
    world.clock.advance(MINUTE);
    for _ in 0..2 {
        world.gate.reconcile(id, &ReadBack::not_applied(""), "bob").unwrap();
    }
    assert_eq!(world.gate.record(&late).unwrap(), Recorded::Late(Outcome::NotApplied));
    let second_look = world.gate.reconcile(id, &ReadBack::applied(""), "alice");
    assert_eq!(refusal(second_look), Refusal::AlreadyFinal { outcome: Outcome::NotApplied });
    let case = world.replica().case(id).unwrap();
    let claim = case.claim().unwrap();
    assert_eq!((claim.outcome(), claim.late_reports()), (Outcome::NotApplied, &[Outcome::Applied][..]));
}

#[test]
fn an_outcome_is_recorded_after_expiry_once_and_whatever_its_size() {
    let world = World::new();
    let report = begin(world.permit("web")).applied(&(), "é\0".repeat(100_000));
    world.clock.advance(10 * TTL);
    for _ in 0..2 {
        assert_eq!(world.gate.record(&report).unwrap(), Recorded::Accepted);
    }
    assert_eq!(world.kinds(), ["created", "proposed", "claimed", "reported"]);

    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    world
        .gate
        .reconcile(world.permit("db").claim(), &ReadBack::applied("").with_receipt(&deep), "bob")
        .unwrap();
    assert!(world.replica().status().unwrap().unresolved().is_empty());
}

#[test]
fn only_a_claim_can_have_an_outcome() {
    let world = World::new();
    let report = Report::dangerous_without_permit(world.approved("web").id(), Outcome::Applied, "");
    assert_eq!(refusal(world.gate.record(&report)), Refusal::NotClaimed);
    assert_eq!(refusal(World::new().gate.record(&report)), Refusal::NotFound);
}

#[test]
fn claims_list_stated_confidence_beside_outcomes() {
    let world = World::new();
    world.gate.record(&applied(world.permit("a"))).unwrap();
    world.proposed("b");
    let awkward = 0.7 + 0.2 / 3.0;
    let unsure = world.gate.propose(&draft("c").plan(Plan::new().confidence(awkward))).unwrap();
    drop(world.claim(&signed(&unsure, &["bob"])).unwrap());
    let row =
        |case: Case| (case.proposal().unwrap().confidence().unwrap().get(), case.claim().unwrap().outcome());
    let rows: Vec<_> = world.gate.claims().map(Result::unwrap).map(row).collect();
    assert_eq!(rows, [(0.9, Outcome::Applied), (awkward, Outcome::Unknown)]);
}

#[test]
fn a_receipt_is_kept_exactly_or_its_loss_is_explained() {
    let world = World::new();
    let stored = |found: ReadBack| {
        let id = world.permit("web").claim();
        world.gate.reconcile(id, &found, "bob").unwrap();
        let claim = world.replica().case(id).unwrap().claim().unwrap().clone();
        (claim.receipt().clone(), claim.detail().to_owned())
    };
    let nested = |depth| (0..depth).fold(json!(1), |inner, _| json!([inner]));
    let found = || ReadBack::applied("done");
    for kept in [json!({"row": (1u64 << 53) + 1}), json!([u64::MAX, i64::MIN]), nested(100)] {
        assert_eq!(stored(found().with_receipt(&kept)), (kept, "done".to_owned()));
    }
    for (lost, cause) in [
        (found().with_receipt(&nested(101)), "nested"),
        (found().with_receipt(&"and so on ".repeat(7000)), "longer"),
        (found().with_receipt(&BTreeMap::from([((1, 2), 3)])), "JSON cannot hold"),
    ] {
        let (receipt, detail) = stored(lost);
        assert!(
            receipt.is_null() && detail.starts_with("done[the receipt was dropped") && detail.contains(cause)
        );
    }
}
