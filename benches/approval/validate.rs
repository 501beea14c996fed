//! The baseline is `verify_strict` over the same signed bytes, once a signature, with the keys decoded already.

use std::hint::black_box;
use std::time::SystemTime;

use ed25519_dalek::Signer;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_approval::{Envelope, Facts, Gate, MemoryLedger, Validator};

use crate::{approvers, compare, draft, key, time};

pub(crate) fn run() {
    let gate = Gate::builder().init(MemoryLedger::new(), "production").unwrap();
    for quorum in [1, 3] {
        let mut envelope = gate.propose(&draft(0)).unwrap();
        let (message, ledger) = (envelope.signed_bytes(), envelope.proposal().unwrap().ledger());
        let mut bare = Vec::new();
        for index in 0..quorum {
            envelope.sign(&key(index)).unwrap();
            let key = ed25519_dalek::SigningKey::from_bytes(&[index; 32]);
            bare.push((key.verifying_key(), key.sign(&message)));
        }
        let baseline =
            || bare.iter().for_each(|(key, sig)| key.verify_strict(black_box(&message), sig).unwrap());
        let (validator, json) = (Validator::new(approvers(), quorum.into()).unwrap(), envelope.to_string());
        let validate = |envelope: &Envelope| {
            validator
                .validate::<Builtin>(black_box(envelope), ledger, SystemTime::now(), &Facts::new())
                .unwrap()
        };
        let label = format!("validate, {quorum} signing {} bytes", message.len());
        compare(&label, 5000, |_| [time(baseline), time(|| validate(&envelope))]);
        compare("  with parsing the envelope's JSON", 5000, |_| {
            [time(baseline), time(|| validate(&json.parse().unwrap()))]
        });
    }
}
