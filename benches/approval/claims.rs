//! Whole claims: catch up, validate, check the policy, append durably.

use std::thread;

use stanchion_action_catalog::builtin::{Builtin, SetConfig};
use stanchion_action_catalog::{Level, Policy};
use stanchion_approval::{Envelope, Facts, Gate, GateBuilder, Permit};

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

/// The large ledger is filled through the gate, a whole write at a time, which takes some minutes.
pub(crate) fn by_size(kind: Kind) {
    let large = Store::new(kind);
    let filler = builder().init(large.open(), "production").unwrap();
    for instance in 0..(LARGE as usize).div_ceil(3) {
        give_up(&filler, claim(&filler, &approved(&filler, instance)));
    }
    let audit = time(|| assert!(filler.audit(None).unwrap().entries() >= LARGE));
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
        compare(&format!("{kind:?}, claim on a million entries, {label}"), 129, |_| {
            let empty = Store::new(kind);
            let gate = builder().init(empty.open(), "production").unwrap();
            [timed_claim(&empty, &gate), timed_claim(&large, &filler)]
        });
    }
}
