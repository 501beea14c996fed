//! Every version of each stored and signed format stays readable. The fixtures are never rewritten.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::support::*;

pub(crate) fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures", name].iter().collect()
}

fn envelope(name: &str) -> Envelope {
    fs::read_to_string(fixture(name)).unwrap().parse().unwrap()
}

pub(crate) fn load_v1<L: Ledger>(store: L) -> L {
    load("ledger-v1.tsv", store)
}

fn load<L: Ledger>(name: &str, store: L) -> L {
    for line in fs::read_to_string(fixture(name)).unwrap().lines() {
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
    forge(&store, &json!({"version": 3}));
    let opened = Gate::<Builtin>::builder().open(store);
    assert!(matches!(opened, Err(Error::Ledger(LedgerError::Newer { found: 3, supported: 2 }))));
}

#[test]
fn entries_of_version_2_are_read() {
    let clock = ManualClock::new(start() + MINUTE);
    let builder = builder(&clock).approvers(crate::hardware::approvers_with_a_token().allow_hardware_keys());
    let gate = builder.open(load("ledger-v2.tsv", MemoryLedger::new())).unwrap();
    let status = gate.status().unwrap();
    assert_eq!(
        (gate.quorum(), status.ready()[0].approvers()),
        (2, &["carol", "alice"].map(String::from)[..])
    );
    assert!(gate.claim(status.ready()[0].envelope(), &Facts::new()).is_ok());
    let denied = gate.records().map(Result::unwrap).find(|it| it.kind() == "denied").unwrap();
    assert_eq!(gate.case(denied.id().unwrap()).unwrap().reason(), Some("not during the sale"));
    assert_eq!(gate.claims().next().unwrap().unwrap().claim().unwrap().outcome(), Outcome::NotApplied);
}
