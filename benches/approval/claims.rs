//! Whole claims: catch up, validate, check the policy, append durably.

use std::sync::LazyLock;
use std::thread;

use stanchion_action_catalog::builtin::{Builtin, SetConfig};
use stanchion_action_catalog::{Level, Policy};
use stanchion_approval::{Envelope, Facts, Gate, GateBuilder, Ledger, MemoryLedger, Permit, Plan};

use crate::stores::{Kind, Store};
use crate::{approvers, compare, draft, key, time};

const LARGE: u64 = 1_000_000;

fn builder() -> GateBuilder<Builtin> {
    let policy = Policy::builder().level(Level::R4).allow_target("config/*").build().unwrap();
    Gate::builder().policy(policy).approvers(approvers())
}

fn approved(gate: &Gate<Builtin>, instance: usize) -> Envelope {
    let mut envelope = gate.propose(&draft(instance)).unwrap();
    envelope.sign(&key(0)).unwrap();
    envelope
}

fn claim(gate: &Gate<Builtin>, envelope: &Envelope) -> Permit<Builtin> {
    gate.claim(envelope, &Facts::new()).unwrap()
}

fn give_up(gate: &Gate<Builtin>, permit: Permit<Builtin>) {
    gate.record(&permit.narrow::<SetConfig>().unwrap().not_applied("a benchmark")).unwrap();
}

/// Each writer is a thread with its own gate and connection, and its own share of the approvals.
pub(crate) fn by_writers(kind: Kind) {
    for writers in [1, 16] {
        let store = Store::new(kind);
        let first = builder().init(store.open(), "production").unwrap();
        let envelopes: Vec<_> = (0..3200).map(|instance| approved(&first, instance)).collect();
        let gates: Vec<_> = (0..writers).map(|_| builder().open(store.open()).unwrap()).collect();
        let elapsed = time(|| {
            thread::scope(|scope| {
                for (gate, share) in gates.iter().zip(envelopes.chunks(envelopes.len() / writers)) {
                    scope.spawn(move || share.iter().for_each(|envelope| drop(claim(gate, envelope))));
                }
            });
        });
        assert_eq!(first.status().unwrap().unresolved().len(), envelopes.len());
        println!(
            "{kind:?}, {writers} writing: {:.0} claims a second",
            envelopes.len() as f64 / elapsed.as_secs_f64()
        );
    }
}

/// A million entries that a gate wrote: proposals, each under an id of its own, and their revocations.
static HISTORY: LazyLock<MemoryLedger> = LazyLock::new(|| {
    let history = MemoryLedger::new();
    let (gate, draft) = (builder().init(history.clone(), "production").unwrap(), draft(0).plan(Plan::new()));
    while history.head().unwrap() < LARGE {
        gate.revoke(gate.propose(&draft).unwrap().id(), "person-1", "a benchmark").unwrap();
    }
    history
});

pub(crate) fn by_size(kind: Kind) {
    let large = Store::holding(kind, &HISTORY);
    let on_large = builder().open(large.open()).unwrap();
    let audit = time(|| assert!(on_large.audit(None).unwrap().entries() >= LARGE));
    println!("{kind:?}, audit of a million entries: {audit:.1?}");

    for (label, reopen) in [("a running gate", false), ("opening the ledger too", true)] {
        let timed_claim = |store: &Store, gate: &Gate<Builtin>| {
            let (envelope, mut permit) = (approved(gate, 0), None);
            let elapsed = time(|| {
                let gate = if reopen { builder().open(store.open()).unwrap() } else { gate.clone() };
                permit = Some(claim(&gate, &envelope));
                gate
            });
            give_up(gate, permit.unwrap());
            elapsed
        };
        // The baseline is replaced every few rounds: it stays all but empty, and is seldom on its first use.
        let mut empty = None;
        compare(&format!("{kind:?}, claim on a million entries, {label}"), 129, |round| {
            empty.take_if(|_| round % 8 == 0);
            let (store, gate) = empty.get_or_insert_with(|| {
                let store = Store::new(kind);
                let gate = builder().init(store.open(), "production").unwrap();
                (store, gate)
            });
            [timed_claim(store, gate), timed_claim(&large, &on_large)]
        });
    }
}
