use std::thread;

use stanchion_action_catalog::Reason;
use stanchion_action_catalog::builtin::ScaleReplica;

use crate::support::*;

#[test]
fn an_approval_is_spent_once_whoever_signs_it_again() {
    let world = World::new();
    let unsigned = world.proposed("web");
    let permit = world.claim(&signed(&unsigned, &["alice"])).unwrap();
    assert_eq!((permit.action(), permit.expected_state()), (&call("web"), "revision 41"));
    let permit = permit.narrow::<ScaleReplica>().unwrap_err();
    world.gate.record(&permit.not_applied("the state had changed")).unwrap();
    let again = world.replica().claim(&signed(&unsigned, &["bob"]), &Facts::new());
    assert_eq!(refusal(again), Refusal::AlreadyClaimed);
    assert_eq!(world.kinds(), ["created", "proposed", "claimed", "reported", "refused"]);
}

#[test]
fn racing_threads_have_one_winner_and_no_other_refusal() {
    let world = World::new();
    let envelopes: Vec<_> = (0..40).map(|index| world.approved(&format!("web-{index}"))).collect();
    let race = |gate: Gate<Builtin>| {
        let claim = |envelope| gate.claim(envelope, &Facts::new()).map_err(|error| refusal::<()>(Err(error)));
        let won = envelopes.iter().map(claim).filter(|it| !matches!(it, Err(Refusal::AlreadyClaimed)));
        won.map(|permit| permit.unwrap().claim()).collect::<Vec<_>>()
    };
    let mut won: Vec<Id> = thread::scope(|scope| {
        let gates = (0..8).map(|index| if index < 4 { world.replica() } else { world.gate.clone() });
        let racers: Vec<_> = gates.map(|gate| scope.spawn(|| race(gate))).collect();
        racers.into_iter().flat_map(|racer| racer.join().unwrap()).collect()
    });
    let mut all: Vec<_> = envelopes.iter().map(Envelope::id).collect();
    won.sort();
    all.sort();
    assert_eq!(won, all);
    world.gate.audit(None).unwrap();
}

#[test]
fn only_the_bytes_that_this_ledger_holds_can_be_claimed() {
    let world = World::new();
    assert_eq!(refusal(world.claim(&World::new().approved("web"))), Refusal::WrongLedger);
    let real = world.proposed("web");
    let forged = |from: &str, to: &str| {
        signed(&with_payload(&real, payload(&real).replace(from, to)).unwrap(), &["alice"])
    };
    assert_eq!(refusal(world.claim(&forged("revision 41", "revision 42"))), Refusal::WrongDigest);
    assert_eq!(refusal(world.claim(&forged(&real.id().to_string(), &"0".repeat(32)))), Refusal::NotFound);
}

#[test]
fn the_policy_is_checked_again_and_a_refusal_spends_nothing() {
    let world = World::new();
    let envelope = world.approved("web");
    let under = |policy: &Policy<Builtin>| {
        world.replica_with(|gate| gate.policy(policy.clone())).claim(&envelope, &Facts::new())
    };
    assert!(matches!(refusal(under(&policy(Level::R3))), Refusal::Policy(Reason::Level { .. })));
    let strict = Policy::builder().level(Level::R4).allow_target("**").min_confidence(0.95).build().unwrap();
    assert!(matches!(refusal(under(&strict)), Refusal::Policy(Reason::LowConfidence { .. })));
    let unset = Gate::<Builtin>::builder().approvers(approvers()).clock(world.clock.clone());
    assert!(matches!(
        refusal(unset.open(world.ledger.clone()).unwrap().claim(&envelope, &Facts::new())),
        Refusal::Policy(_)
    ));
    let live = policy(Level::R4);
    live.switches().stop_all();
    assert_eq!(refusal(under(&live)), Refusal::Policy(Reason::Stopped));
    live.switches().resume_all();
    assert!(under(&live).is_ok());
}

#[test]
fn a_stop_halts_every_replica_within_its_scope_until_lifted() {
    let world = World::new();
    let (other, envelope) = (world.replica(), world.approved("web"));
    other.stop(&StopScope::Action("git_revert".into()), "bob", "").unwrap();
    other.stop(&StopScope::Targets("config/db".parse().unwrap()), "bob", "").unwrap();
    assert!(other.stop(&StopScope::Action("set-config".into()), "bob", "").is_err());
    let scopes = [StopScope::Action("set_config".into()), StopScope::Targets("config/*".parse().unwrap())];
    // Enough rounds that some stop follows a checkpoint.
    for scope in scopes.iter().chain([&StopScope::Everything]).cycle().take(140) {
        let stop = other.stop(scope, "bob", "freeze").unwrap();
        assert_eq!(world.gate.stop(scope, "bob", "freeze").unwrap(), stop);
        assert_eq!(
            refusal(world.claim(&envelope)),
            Refusal::Stopped { stop: stop.name().into(), by: "bob".into() }
        );
        world.gate.lift(stop.name(), "alice").unwrap();
        assert_eq!(refusal(other.lift(stop.name(), "alice")), Refusal::NoSuchStop);
    }
    assert!(world.claim(&envelope).is_ok());
}

#[test]
fn decisions_gather_in_the_ledger_and_count_once() {
    let world = World::new();
    let gate = || world.replica_with(|gate| gate.quorum(2));
    let unsigned = world.proposed("web");
    let click = |person| {
        world.clock.advance(secs(1));
        let mut envelope = gate().case(unsigned.id()).unwrap().envelope().clone();
        envelope.vouch(&key("chat"), person, Decision::Approve, world.clock.now()).unwrap();
        gate().decide(&envelope)
    };
    assert_eq!([click("alice").unwrap(), click("alice").unwrap()], [Standing::Pending, Standing::Pending]);
    assert_eq!(refusal(click("mallory")), Refusal::NoAuthority);
    assert_eq!(gate().status().unwrap().pending()[0].approvers(), ["alice"]);
    assert_eq!(gate().decide(&signed(&unsigned, &["bob"])).unwrap(), Standing::Ready);

    let status = gate().status().unwrap();
    let no_bob =
        world.replica_with(|gate| gate.approvers(Approvers::new([person("alice")]).unwrap()).quorum(2));
    assert_eq!(refusal(no_bob.claim(&unsigned, &Facts::new())), Refusal::NoAuthority);
    drop(gate().claim(status.ready()[0].envelope(), &Facts::new()).unwrap());
    assert_eq!(click("alice").unwrap(), Standing::Claimed);
    assert_eq!(
        world.kinds(),
        ["created", "proposed", "approved", "refused", "approved", "refused", "claimed"]
    );
}

#[test]
fn a_decision_can_be_repeated_but_no_new_one_follows_the_claim() {
    let world = World::new();
    let unsigned = world.proposed("web");
    let decide = |name| world.gate.decide(&signed(&unsigned, &[name]));
    assert_eq!(world.gate.decide(&unsigned).unwrap(), Standing::Pending);
    assert_eq!([decide("alice").unwrap(), decide("alice").unwrap()], [Standing::Ready, Standing::Ready]);
    assert_eq!(world.kinds(), ["created", "proposed", "approved"]);

    drop(world.claim(&unsigned).unwrap());
    assert_eq!(decide("alice").unwrap(), Standing::Claimed);
    let mut denied = unsigned.clone();
    denied.deny(&key("bob"), "bob", start()).unwrap();
    for too_late in [decide("bob"), decide("mallory"), world.gate.decide(&denied)] {
        assert_eq!(refusal(too_late), Refusal::AlreadyClaimed);
    }
}

#[test]
fn a_denial_or_a_revocation_is_final() {
    let world = World::new();
    let denied = |envelope: &Envelope, by| {
        let mut envelope = envelope.clone();
        envelope.deny(&key(by), by, start()).unwrap();
        envelope
    };
    let (decided, carried, revoked) = (world.approved("a"), world.approved("b"), world.approved("c"));
    assert_eq!(refusal(world.gate.decide(&denied(&decided, "mallory"))), Refusal::NoAuthority);
    for _ in 0..2 {
        assert_eq!(
            world.gate.decide(&denied(&decided, "bob")).unwrap(),
            Standing::Denied { by: "bob".into() }
        );
        assert_eq!(refusal(world.claim(&denied(&carried, "bob"))), Refusal::Denied { by: "bob".into() });
        world.gate.revoke(revoked.id(), "bob", "wrong cause").unwrap();
    }
    let claim = |envelope| refusal(world.replica().claim(&signed(envelope, &["bob"]), &Facts::new()));
    assert_eq!(claim(&decided), Refusal::Denied { by: "bob".into() });
    assert_eq!(claim(&carried), Refusal::Denied { by: "bob".into() });
    assert_eq!(claim(&revoked), Refusal::Revoked { by: "bob".into() });
    assert_eq!(refusal(world.gate.revoke(world.permit("d").claim(), "bob", "")), Refusal::AlreadyClaimed);
}

#[test]
fn expiry_once_seen_stays_and_a_jump_spares_other_approvals() {
    let world = World::new();
    let (claimed, listed, unseen) = (world.approved("a"), world.approved("b"), world.approved("c"));
    world.clock.advance(1_000_000 * MINUTE);
    let expired = Refusal::Expired { at: start() + TTL };
    assert_eq!(refusal(world.claim(&claimed)), expired);
    assert_eq!(world.gate.case(listed.id()).unwrap().standing(), &Standing::Expired);
    assert!(world.gate.status().unwrap().pending().is_empty());
    let from_the_future = world.approved("d");

    world.clock.set(start());
    assert_eq!(refusal(world.replica().claim(&claimed, &Facts::new())), expired);
    assert!(matches!(refusal(world.claim(&from_the_future)), Refusal::NotYetValid { .. }));
    assert!(
        world.claim(&listed).is_ok()
            && world.claim(&unseen).is_ok()
            && world.claim(&world.approved("e")).is_ok()
    );
}

#[test]
fn no_write_begins_that_could_outlast_the_lease_or_after_expiry() {
    let world = World::new();
    let begins = |instance, after, timeout| {
        world.clock.set(start());
        let envelope = world.approved(instance);
        world.clock.advance(TTL - secs(50));
        let permit = world.claim(&envelope).unwrap();
        world.clock.advance(secs(after));
        permit.begin(secs(timeout)).map(drop).map_err(|report| report.outcome())
    };
    assert_eq!(begins("a", 40, 19), Ok(()));
    assert_eq!(begins("b", 40, 20), Err(Outcome::NotApplied));
    assert_eq!(begins("c", 50, 1), Err(Outcome::NotApplied));
}

#[test]
fn a_permit_says_what_is_left_of_its_lease() {
    let world = World::new();
    let permit = world.permit("web");
    world.clock.advance(secs(45));
    assert_eq!(permit.remaining(), secs(15));
    world.clock.advance(MINUTE);
    assert_eq!(permit.remaining(), secs(0));
}

#[test]
fn setting_the_clock_back_does_not_lengthen_a_lease() {
    let world = World::new();
    let lease = std::time::Duration::from_millis(20);
    let permit =
        world.replica_with(|gate| gate.lease(lease)).claim(&world.approved("web"), &Facts::new()).unwrap();
    world.clock.set(start() - TTL);
    thread::sleep(lease);
    assert!(permit.begin(secs(0)).is_err());
}
