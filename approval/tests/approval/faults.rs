use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use crate::support::*;

/// A store whose rows a test can rewrite, and which fails on request.
#[derive(Default)]
struct Faulty {
    rows: Mutex<Vec<Entry>>,
    fault: Mutex<Option<Fault>>,
    rows_read: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Unreadable,
    Full,
    LostAcknowledgement,
    FalseConflict,
    IndexLoses(u64),
    IndexAdds(u64),
    ShortPages,
}

impl Ledger for Faulty {
    fn head(&self) -> Result<u64, LedgerError> {
        Ok(self.rows.lock().unwrap().last().map_or(0, Entry::seq))
    }

    fn read(&self, subject: Option<&str>, after: u64, limit: usize) -> Result<Vec<Entry>, LedgerError> {
        let fault = *self.fault.lock().unwrap();
        if fault == Some(Fault::Unreadable) {
            return Err(LedgerError::store("connection lost"));
        }
        let filed = |row: &Entry, id| match fault {
            Some(Fault::IndexLoses(seq)) if seq == row.seq() => false,
            Some(Fault::IndexAdds(seq)) if seq == row.seq() => true,
            _ => row.subject() == id,
        };
        let limit = if fault == Some(Fault::ShortPages) { limit.min(2) } else { limit };
        let rows = self.rows.lock().unwrap();
        let wanted = rows.iter().filter(|row| row.seq() > after && subject.is_none_or(|id| filed(row, id)));
        Ok(wanted.take(limit).inspect(|_| _ = self.rows_read.fetch_add(1, SeqCst)).cloned().collect())
    }

    fn append(&self, entry: &Entry) -> Result<Append, LedgerError> {
        let (fault, mut rows) = (*self.fault.lock().unwrap(), self.rows.lock().unwrap());
        if fault == Some(Fault::Full) {
            return Err(LedgerError::store("disk full"));
        }
        if fault == Some(Fault::FalseConflict) || entry.seq() != rows.last().map_or(0, Entry::seq) + 1 {
            return Ok(Append::Conflict);
        }
        rows.push(entry.clone());
        if fault == Some(Fault::LostAcknowledgement) {
            Err(LedgerError::store("no answer"))
        } else {
            Ok(Append::Stored)
        }
    }
}

fn faulty() -> (World, Arc<Faulty>) {
    let store = Arc::new(Faulty::default());
    (World::on(store.clone()), store)
}

fn claim_under(fault: Fault, world: &World, store: &Faulty, envelope: &Envelope) {
    *store.fault.lock().unwrap() = Some(fault);
    assert!(matches!(world.claim(envelope), Err(Error::Ledger(_))));
    *store.fault.lock().unwrap() = None;
}

#[test]
fn a_failing_store_gives_no_permit_and_spends_nothing() {
    let (world, store) = faulty();
    let envelope = world.approved("web");
    for fault in [Fault::Unreadable, Fault::Full, Fault::FalseConflict] {
        claim_under(fault, &world, &store, &envelope);
    }
    assert!(world.claim(&envelope).is_ok());
}

#[test]
fn an_ambiguous_commit_gives_no_permit_and_shows_as_in_flight() {
    let (world, store) = faulty();
    let envelope = world.approved("web");
    claim_under(Fault::LostAcknowledgement, &world, &store, &envelope);
    assert_eq!(refusal(world.claim(&envelope)), Refusal::AlreadyClaimed);
    assert_eq!(world.gate.status().unwrap().unresolved()[0].id(), envelope.id());
}

#[test]
fn an_index_that_loses_a_claim_cannot_revive_its_approval() {
    let (world, store) = faulty();
    let envelope = world.approved("web");
    let permit = world.claim(&envelope).unwrap();
    claim_under(Fault::IndexLoses(3), &world, &store, &envelope);
    world.gate.record(&applied(permit)).unwrap();
    claim_under(Fault::IndexLoses(3), &world, &store, &envelope);
}

#[test]
fn a_store_that_reads_short_of_its_own_head_does_not_open() {
    let (world, store) = faulty();
    drop(world.permit("web"));
    *store.fault.lock().unwrap() = Some(Fault::ShortPages);
    assert!(matches!(builder(&world.clock).open(store), Err(Error::Ledger(LedgerError::Broken { seq: 3 }))));
}

#[test]
fn an_index_that_loses_a_proposal_or_adds_anothers_entry_is_a_fault_of_the_store() {
    let (world, store) = faulty();
    let envelope = world.approved("web");
    world.gate.decide(&world.approved("db")).unwrap();
    assert_eq!(world.kinds(), ["created", "proposed", "proposed", "approved"]);
    for fault in [Fault::IndexLoses(2), Fault::IndexAdds(4)] {
        claim_under(fault, &world, &store, &envelope);
    }
    assert!(world.claim(&envelope).is_ok());
}

#[test]
fn any_changed_removed_or_swapped_entry_refuses_the_claim_and_fails_the_audit() {
    let (world, store) = faulty();
    world.gate.record(&applied(world.permit("a"))).unwrap();
    let envelope = world.approved("b");
    let good = world.entries();
    for at in 0..good.len() {
        let rewrite = |seq, subject: &str, body: &str, hash: &str| {
            let mut rows = good.clone();
            rows[at] = Entry::new(seq, subject.into(), body.into(), hash.into());
            rows
        };
        let (row, other) = (&good[at], &good[(at + 1) % good.len()]);
        let mut damaged = vec![
            rewrite(row.seq(), row.subject(), &row.body().replace("2026", "2025"), row.hash()),
            rewrite(row.seq(), "elsewhere", row.body(), row.hash()),
            rewrite(row.seq(), row.subject(), row.body(), other.hash()),
            rewrite(row.seq(), other.subject(), other.body(), other.hash()),
        ];
        damaged.extend((at + 1 < good.len()).then(|| [&good[..at], &good[at + 1..]].concat()));
        for rows in damaged {
            *store.rows.lock().unwrap() = rows;
            let claim = builder(&world.clock)
                .open(store.clone())
                .and_then(|gate| gate.claim(&envelope, &Facts::new()));
            assert!(matches!(claim, Err(Error::Ledger(LedgerError::Broken { .. }))), "{at}: {claim:?}");
            assert!(world.gate.audit(None).is_err());
        }
    }
}

#[test]
fn a_restore_shows_against_a_kept_head_and_voiding_ends_older_approvals() {
    let (world, store) = faulty();
    let (spent, in_flight) = (world.approved("web"), world.permit("db").claim());
    let backup = world.entries();
    world.gate.record(&applied(world.claim(&spent).unwrap())).unwrap();
    let kept: Head = world.gate.audit(None).unwrap().to_string().parse().unwrap();

    *store.rows.lock().unwrap() = backup;
    assert!(matches!(world.claim(&spent), Err(Error::Ledger(LedgerError::Rewound { .. }))));
    let restored = world.replica();
    restored.void_approvals("bob").unwrap();
    assert_eq!(refusal(restored.claim(&spent, &Facts::new())), Refusal::WrongLedger);
    assert!(matches!(restored.audit(Some(kept)), Err(Error::Ledger(LedgerError::Rewound { seq: 6 }))));
    assert_eq!(restored.case(spent.id()).unwrap().standing(), &Standing::Voided);
    assert_eq!(restored.status().unwrap().unresolved()[0].id(), in_flight);
    assert!(
        restored.claim(&signed(&restored.propose(&draft("web")).unwrap(), &["alice"]), &Facts::new()).is_ok()
    );
}

#[test]
fn a_restart_reads_from_the_last_checkpoint_and_forgets_nothing() {
    let (world, store) = faulty();
    let (spent, waiting, blocked) = (world.approved("a"), world.approved("b"), world.permit("c").claim());
    world.gate.record(&applied(world.claim(&spent).unwrap())).unwrap();
    for _ in 0..590 {
        world.clock.advance(secs(1));
        (0..2).for_each(|_| _ = world.claim(&spent).unwrap_err());
    }
    assert_eq!(world.kinds().iter().filter(|kind| **kind == "refused").count(), 590);

    store.rows_read.store(0, SeqCst);
    let gate = world.replica();
    assert!(gate.claim(&waiting, &Facts::new()).is_ok());
    assert!(store.rows_read.load(SeqCst) < 140);
    assert_eq!(refusal(gate.claim(&spent, &Facts::new())), Refusal::AlreadyClaimed);
    assert_eq!(
        refusal(gate.claim(&world.approved("c"), &Facts::new())),
        Refusal::TargetBlocked { claim: blocked }
    );
    assert_eq!(gate.audit(None).unwrap().entries(), world.entries().len() as u64);
}

#[test]
fn only_init_creates_a_ledger_and_only_once() {
    let (store, clock) = (MemoryLedger::new(), ManualClock::new(start()));
    assert!(matches!(builder(&clock).open(store.clone()), Err(Error::Ledger(LedgerError::Missing))));
    assert!(builder(&clock).quorum(0).init(store.clone(), "production").is_err());
    builder(&clock).init(store.clone(), "production").unwrap();
    assert!(matches!(builder(&clock).init(store, "staging"), Err(Error::Ledger(LedgerError::Exists))));
}

#[test]
fn the_conformance_suite_catches_a_store_that_breaks_a_rule() {
    let check = |fault| {
        let store = Arc::new(Faulty { fault: Mutex::new(fault), ..Faulty::default() });
        check_ledger(|| Ok(store.clone()))
    };
    check(None).unwrap();
    for fault in [Fault::FalseConflict, Fault::IndexLoses(4)] {
        assert!(matches!(check(Some(fault)), Err(Nonconformance::Rule(_))));
    }
    assert!(matches!(check_ledger(|| Ok(MemoryLedger::new())), Err(Nonconformance::Rule(_))));
}

#[test]
fn a_replica_that_is_pages_behind_catches_up_before_it_answers() {
    let world = World::new();
    let idle = world.replica();
    (0..600).for_each(|n| _ = world.gate.void_approvals(&format!("operator {n}")).unwrap());
    assert_eq!(idle.head().unwrap().entries(), world.entries().len() as u64);
}
