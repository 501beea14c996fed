//! Version 1 of each stored and signed format stays readable. The fixtures are never rewritten.

use std::fs;
use std::path::PathBuf;

use sha2::{Digest as _, Sha256};

use crate::support::*;

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures", name].iter().collect()
}

fn envelope(name: &str) -> Envelope {
    fs::read_to_string(fixture(name)).unwrap().parse().unwrap()
}

pub(crate) fn load_v1<L: Ledger>(store: L) -> L {
    for line in fs::read_to_string(fixture("ledger-v1.tsv")).unwrap().lines() {
        let [seq, subject, hash, body] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        store.append(&Entry::new(seq.parse().unwrap(), subject.into(), body.into(), hash.into())).unwrap();
    }
    store
}

pub(crate) fn carries_on_from(ledger: impl Ledger) {
    let gate = builder(&ManualClock::new(start() + 6 * MINUTE)).quorum(2).open(ledger).unwrap();
    let kinds: std::collections::BTreeSet<_> = gate.records().map(|record| record.unwrap().kind()).collect();
    assert_eq!(kinds.len(), 16, "{kinds:?}");
    assert_eq!(gate.status().unwrap().grants()[0].envelope().digest(), envelope("grant-v1.json").digest());
    let permit =
        gate.claim(&envelope("proposal-v1.json"), &Facts::new().telemetry_at(start() + 6 * MINUTE)).unwrap();
    assert_eq!(permit.action(), &call("checkout-01"));
    assert_eq!(gate.case(permit.claim()).unwrap().approvers(), ["alice", "carol@example.com"]);
}

#[test]
fn entries_and_envelopes_of_version_1_are_read() {
    carries_on_from(load_v1(MemoryLedger::new()));
}

#[cfg(feature = "sqlite")]
#[test]
fn an_sqlite_file_of_version_1_is_read() {
    let dir = tempfile::tempdir().unwrap();
    fs::copy(fixture("ledger-v1.sqlite"), dir.path().join("ledger")).unwrap();
    carries_on_from(SqliteLedger::open(dir.path().join("ledger")).unwrap());
}

#[test]
fn an_entry_of_a_newer_version_is_refused() {
    let store = load_v1(MemoryLedger::new());
    let (seq, body) = (store.head().unwrap() + 1, r#"{"version":2}"#);
    let parts = [&seq.to_be_bytes()[..], b"", body.as_bytes()];
    let hash = Sha256::digest(parts.map(|part| [&(part.len() as u64).to_be_bytes(), part].concat()).concat());
    store.append(&Entry::new(seq, String::new(), body.into(), hex::encode(hash))).unwrap();
    let opened = Gate::<Builtin>::builder().open(store);
    assert!(matches!(opened, Err(Error::Ledger(LedgerError::Newer { found: 2, supported: 1 }))));
}
