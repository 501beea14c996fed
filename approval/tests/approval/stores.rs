//! The memory and SQLite stores.

use crate::model;
use crate::support::*;

#[test]
fn memory_conforms() {
    let store = MemoryLedger::new();
    check_ledger(|| Ok(store.clone())).unwrap();
}

#[test]
fn memory_agrees_with_the_model() {
    model::check(12, || {
        let store = MemoryLedger::new();
        move || store.clone()
    });
}

#[cfg(feature = "sqlite")]
mod sqlite {
    use std::fs;

    use super::*;

    #[test]
    fn conforms() {
        let dir = tempfile::tempdir().unwrap();
        check_ledger(|| SqliteLedger::create(dir.path().join("ledger"))).unwrap();
    }

    #[test]
    fn agrees_with_the_model() {
        model::check(6, || {
            let dir = tempfile::tempdir().unwrap();
            move || SqliteLedger::create(dir.path().join("ledger")).unwrap()
        });
    }

    #[test]
    fn a_missing_foreign_or_newer_file_is_refused_and_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("ledger");
        assert!(matches!(SqliteLedger::open(&path), Err(LedgerError::Missing)) && !path.exists());

        rusqlite::Connection::open(&path)
            .unwrap()
            .execute_batch("CREATE TABLE orders (id); PRAGMA user_version = 1")
            .unwrap();
        let before = fs::read(&path).unwrap();
        assert!(SqliteLedger::create(&path).is_err() && SqliteLedger::open(&path).is_err());
        assert_eq!(fs::read(&path).unwrap(), before);

        let path = dir.path().join("newer");
        SqliteLedger::create(&path).unwrap();
        rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 2).unwrap();
        assert!(matches!(SqliteLedger::open(&path), Err(LedgerError::Newer { found: 2, supported: 1 })));
    }

    #[test]
    fn no_damage_to_the_file_revives_a_spent_approval() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("ledger");
        let world = World::on(SqliteLedger::create(&path).unwrap());
        let spent = world.approved("a");
        world.gate.record(&applied(world.claim(&spent).unwrap())).unwrap();
        let unspent = world.approved("b");
        let clock = world.clock.clone();
        drop(world);

        let good = fs::read(&path).unwrap();
        let claim = |bytes: &[u8], envelope| {
            fs::write(&path, bytes).unwrap();
            builder(&clock).open(SqliteLedger::open(&path)?)?.claim(envelope, &Facts::new())
        };
        assert!(claim(&good, &unspent).is_ok());
        let in_a_claim = good.windows(10).position(|bytes| bytes == b"lease_ends").unwrap();
        let mut flipped = good.clone();
        flipped[in_a_claim] ^= 1;
        for corrupt in [&flipped, &good[..good.len() / 2], &good[..0], &vec![7; good.len()]] {
            assert!(matches!(claim(corrupt, &unspent), Err(Error::Ledger(_))));
        }
        for at in (0..good.len()).step_by(64) {
            let mut damaged = good.clone();
            damaged[at..at + 64].fill(0);
            assert!(damaged == good || claim(&damaged, &spent).is_err(), "zeros at {at}");
        }
    }
}
