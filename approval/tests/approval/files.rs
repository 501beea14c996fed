//! What people do to an SQLite file: link, move, copy, cut and lock it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::formats::{carries_on_from, fixture};
use crate::support::*;

fn scratch() -> (tempfile::TempDir, PathBuf, PathBuf) {
    let dir = tempfile::tempdir().unwrap();
    let (ledger, other) = (dir.path().join("ledger"), dir.path().join("other ?#%"));
    (dir, ledger, other)
}

fn claim_in(path: &Path, envelope: &Envelope) -> Result<Permit<Builtin>, Error> {
    builder(&ManualClock::new(start())).open(SqliteLedger::open(path)?)?.claim(envelope, &Facts::new())
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, impl std::fmt::Display + std::fmt::Debug>, words: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn a_file_with_two_names_is_refused_under_both() {
    let (_dir, path, link) = scratch();
    let world = World::on(SqliteLedger::create(&path).unwrap());
    let envelope = world.approved("web");
    fs::hard_link(&path, &link).unwrap();
    for claim in [world.claim(&envelope), claim_in(&path, &envelope), claim_in(&link, &envelope)] {
        assert_says(claim, "2 names");
    }
    assert_says(SqliteLedger::create(&link), "2 names");

    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(&path, &link).unwrap();
    drop(claim_in(&link, &envelope).unwrap());
    assert_eq!(refusal(world.claim(&envelope)), Refusal::AlreadyClaimed);
}

#[test]
fn a_file_that_is_copied_or_moved_while_in_use_has_every_claim() {
    let (_dir, path, other) = scratch();
    let world = World::on(SqliteLedger::create(&path).unwrap());
    let (spent, unspent) = (world.approved("web"), world.approved("db"));
    drop(world.claim(&spent).unwrap());
    fs::copy(&path, &other).unwrap();
    assert_eq!(refusal(claim_in(&other, &spent)), Refusal::AlreadyClaimed);

    fs::rename(&path, &other).unwrap();
    assert_eq!(refusal(claim_in(&other, &spent)), Refusal::AlreadyClaimed);
    assert_says(world.claim(&unspent), "moved");
    fs::copy(&other, &path).unwrap();
    assert_says(world.claim(&unspent), "replaced");
}

#[test]
fn a_file_of_0_1_0_is_left_as_it_is_by_looking_and_gives_up_its_log_when_written() {
    let (dir, path, _) = scratch();
    fs::copy(fixture("ledger-v1.sqlite"), &path).unwrap();
    let uses_a_log = || fs::read(&path).unwrap()[18] == 2;
    let look = || Gate::<Builtin>::builder().open(SqliteLedger::open(&path).unwrap()).unwrap();
    look().status().unwrap();
    assert!(uses_a_log() && fs::read(&path).unwrap() == fs::read(fixture("ledger-v1.sqlite")).unwrap());

    // While another connection has the log open, it stays.
    let older = look();
    carries_on_from(SqliteLedger::open(&path).unwrap());
    let head = older.head().unwrap();
    drop(older);
    assert!(uses_a_log());
    look().void_approvals("bob").unwrap();
    assert!(!uses_a_log() && fs::read_dir(&dir).unwrap().count() == 1);
    assert_eq!(look().audit(Some(head)).unwrap().entries(), head.entries() + 1);
}

#[test]
fn a_backup_is_whole_while_the_ledger_is_written_and_overwrites_nothing() {
    let (dir, path, copy) = scratch();
    let world = World::new();
    (0..3).for_each(|_| world.pass_a_checkpoint());
    let kept = world.gate.head().unwrap();
    let backup = std::thread::scope(|scope| {
        scope.spawn(|| world.pass_a_checkpoint());
        SqliteLedger::backup(&world.ledger, &copy).unwrap()
    });
    world
        .gate
        .audit(Some(Gate::<Builtin>::builder().open(backup).unwrap().audit(Some(kept)).unwrap()))
        .unwrap();

    assert_says(SqliteLedger::backup(&world.ledger, &copy), "overwrites nothing");
    fs::write(dir.path().join("ledger-wal"), "left over").unwrap();
    assert_says(SqliteLedger::backup(&world.ledger, &path), "-wal");
    assert!(!path.exists());
}

#[test]
fn a_ledger_with_a_gap_leaves_no_backup() {
    let (_dir, path, copy) = scratch();
    let world = World::on(SqliteLedger::create(&path).unwrap());
    (0..2).for_each(|_| _ = world.proposed("web"));
    rusqlite::Connection::open(&path)
        .unwrap()
        .execute_batch("UPDATE entries SET seq = 4 WHERE seq = 3")
        .unwrap();
    assert!(matches!(SqliteLedger::backup(&world.ledger, &copy), Err(LedgerError::Broken { seq: 3 })));
    assert!(!copy.exists());
}

#[test]
fn a_backup_does_not_follow_a_link_to_where_no_file_is() {
    let (_dir, elsewhere, copy) = scratch();
    std::os::unix::fs::symlink(&elsewhere, &copy).unwrap();
    assert!(SqliteLedger::backup(&World::new().ledger, &copy).is_err() && !elsewhere.exists());
}

#[test]
fn a_file_that_is_cut_anywhere_says_so() {
    let (_dir, path, cut) = scratch();
    let world = World::on(SqliteLedger::create(&path).unwrap());
    (0..12).for_each(|_| _ = world.proposed("web"));
    drop(world);
    for whole in [fs::read(&path).unwrap(), fs::read(fixture("ledger-v1.sqlite")).unwrap()] {
        for len in (0..whole.len()).step_by(1024).chain([1, 15, 99, whole.len() - 1]) {
            fs::write(&cut, &whole[..len]).unwrap();
            assert_says(SqliteLedger::open(&cut), "cut short");
        }
    }
}

#[test]
fn waiting_for_a_writer_or_a_reader_costs_no_lease() {
    for script in ["BEGIN IMMEDIATE", "BEGIN; SELECT * FROM entries"] {
        let (_dir, path, _) = scratch();
        crate::leases::check_a_lock_costs_no_lease(SqliteLedger::create(&path).unwrap(), || {
            let other = rusqlite::Connection::open(&path).unwrap();
            other.execute_batch(script).unwrap();
            other
        });
    }
}
