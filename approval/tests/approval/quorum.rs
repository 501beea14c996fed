//! The quorum that a ledger holds.

use crate::support::*;

fn with_floor(people: usize) -> World {
    let (clock, ledger) = (ManualClock::new(start()), std::sync::Arc::new(MemoryLedger::new()));
    let gate = builder(&clock).init_with_quorum(ledger.clone(), "production", people).unwrap();
    World { gate, clock, ledger }
}

#[test]
fn no_gate_goes_below_the_ledgers_quorum() {
    let world = with_floor(2);
    let too_few = |needed| Refusal::NoQuorum { approved: 1, needed };
    let changes: [&dyn Fn(); 3] =
        [&|| {}, &|| world.pass_a_checkpoint(), &|| _ = world.gate.void_approvals("bob").unwrap()];
    for change in changes {
        change();
        let envelope = world.approved("web");
        for (asked, needed) in [(1, 2), (2, 2), (3, 3)] {
            let gate = world.replica_with(|gate| gate.quorum(asked));
            assert_eq!(gate.decide(&envelope).unwrap(), Standing::Pending);
            assert_eq!(refusal(gate.claim(&envelope, &Facts::new())), too_few(needed));
        }
        let watch = Watch::new(MINUTE).measure(Measure::lower_is_better("errors"));
        let terms = GrantDraft::new("bot", 1, TTL, watch)
            .allow_action("set_config")
            .allow_target(call("web").target());
        let grant = signed(&world.gate.propose_grant(&terms).unwrap(), &["alice"]);
        world.gate.decide(&grant).unwrap();
        assert_eq!(refusal(world.replica().claim_under(grant.id(), &envelope, &Facts::new())), too_few(2));
        world.gate.record(&applied(world.claim(&signed(&envelope, &["bob"])).unwrap())).unwrap();
    }
    // A reader starts at one of these, wherever it starts.
    assert_eq!(world.newer_kinds(), ["created", "checkpoint"]);
}

#[test]
fn a_gates_own_quorum_is_not_stored() {
    let (clock, store) = (ManualClock::new(start()), MemoryLedger::new());
    assert_eq!(builder(&clock).quorum(2).init(store.clone(), "production").unwrap().quorum(), 2);
    assert_eq!(builder(&clock).open(store).unwrap().quorum(), 1);

    let world = with_floor(1);
    world.pass_a_checkpoint();
    assert_eq!(world.newer_kinds(), [""; 0]);
    for unusable in [0, 65] {
        invalid(builder(&clock).init_with_quorum(MemoryLedger::new(), "production", unusable));
    }
}
