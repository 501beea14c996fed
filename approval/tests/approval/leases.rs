//! A target is not freed while a write may still land on it.

use std::thread;
use std::time::{Duration, SystemTime};

use Outcome::{Applied, NotApplied, Unknown};

use crate::support::*;

fn by_anyone(claim: Id, outcome: Outcome) -> Report {
    Report::without_permit(claim, outcome, "from a script")
}

#[test]
fn not_applied_without_a_permit_is_held_until_the_lease_ends() {
    for swept in [false, true] {
        let world = World::new();
        let (claim, next) = (world.permit("web").claim(), world.approved("web"));
        for _ in 0..2 {
            assert_eq!(world.gate.record(&by_anyone(claim, NotApplied)).unwrap(), Recorded::Accepted);
        }
        world.clock.advance(secs(59));
        assert_eq!(world.gate.sweep().unwrap(), 0);
        assert_eq!(refusal(world.replica().claim(&next, &Facts::new())), Refusal::TargetBlocked { claim });

        world.clock.advance(secs(1));
        assert!(world.gate.status().unwrap().unresolved().is_empty());
        assert!(!swept || world.gate.sweep().unwrap() == 1);
        drop(world.claim(&next).unwrap());
        assert_eq!(world.kinds()[4..], ["reported_late", "refused", "reported", "claimed"]);
        let case = world.gate.case(claim).unwrap();
        assert_eq!(case.claim().map(|it| (it.outcome(), it.detail())), Some((NotApplied, "from a script")));
    }
}

#[test]
fn the_true_outcome_replaces_one_that_is_held() {
    for (truth, wait) in [(Applied, 0), (Unknown, 0), (Applied, 90), (Unknown, 90)] {
        let world = World::new();
        let claim = world.permit("web").claim();
        world.gate.record(&by_anyone(claim, NotApplied)).unwrap();
        world.clock.advance(secs(wait));
        assert_eq!(world.gate.record(&by_anyone(claim, truth)).unwrap(), Recorded::Accepted);
        world.clock.advance(TTL);
        assert_eq!(world.gate.case(claim).unwrap().claim().unwrap().outcome(), truth);
        assert_eq!(world.claim(&world.approved("web")).is_ok(), truth == Applied);
    }
}

#[test]
fn a_late_report_that_contradicts_a_freed_target_stops_it() {
    for (stands, reconciled, late, stops) in [
        (NotApplied, false, Applied, true),
        (NotApplied, false, Unknown, true),
        (NotApplied, true, Applied, true),
        (Applied, false, Unknown, true),
        (NotApplied, true, Unknown, false),
        (Applied, true, Applied, false),
        (Applied, false, NotApplied, false),
    ] {
        let world = World::new();
        let write = begin(world.permit("web"));
        let claim = write.permit().claim();
        world.clock.advance(MINUTE);
        match (reconciled, stands) {
            (true, Applied) => world.gate.reconcile(claim, &ReadBack::applied(""), "bob").unwrap(),
            (true, _) => world.gate.reconcile(claim, &ReadBack::not_applied(""), "bob").unwrap(),
            (false, _) => _ = world.gate.record(&by_anyone(claim, stands)).unwrap(),
        }
        let report = match late {
            Applied => write.applied(&(), ""),
            NotApplied => write.not_applied(""),
            Unknown => write.unknown(""),
        };
        assert_eq!(world.gate.record(&report).unwrap(), Recorded::Late(stands));
        drop(world.permit("db"));
        if stops {
            let Refusal::Stopped { stop, .. } = refusal(world.claim(&world.approved("web"))) else {
                panic!()
            };
            world.gate.lift(&stop, "bob").unwrap();
            world.gate.record(&report).unwrap();
        }
        assert!(world.claim(&world.approved("web")).is_ok(), "{stands} {reconciled} {late}");
    }
}

#[test]
fn a_read_back_from_inside_the_lease_stays_refused_after_it() {
    let world = World::new();
    let claim = world.permit("web").claim();
    world.clock.advance(secs(70));
    let aged = |seconds| world.gate.reconcile(claim, &ReadBack::not_applied("").aged(secs(seconds)), "bob");
    assert_eq!(refusal(aged(11)), Refusal::ReadTooEarly { lease_ended: start() + MINUTE });
    aged(10).unwrap();

    // With a real clock, a read-back ages by itself.
    let (early, lease) = (ReadBack::not_applied(""), Duration::from_millis(20));
    let gate = world.replica_with(|gate| gate.clock(SystemTime::now).lease(lease));
    let envelope = signed(&gate.propose(&draft("db")).unwrap(), &["alice"]);
    let claim = gate.claim(&envelope, &Facts::new()).unwrap().claim();
    thread::sleep(2 * lease);
    assert!(matches!(refusal(gate.reconcile(claim, &early, "bob")), Refusal::ReadTooEarly { .. }));
    gate.reconcile(claim, &ReadBack::not_applied(""), "bob").unwrap();
}

/// Passes on to a store, and says when that has given up waiting.
struct Impatient<L>(L, std::sync::mpsc::Sender<()>);

impl<L: Ledger> Ledger for Impatient<L> {
    fn head(&self) -> Result<u64, LedgerError> {
        self.0.head()
    }

    fn read(&self, subject: Option<&str>, after: u64, limit: usize) -> Result<Vec<Entry>, LedgerError> {
        self.0.read(subject, after, limit)
    }

    fn append(&self, entry: &Entry) -> Result<Append, LedgerError> {
        self.0.append(entry)
    }

    fn append_within(&self, entry: &Entry, patience: Duration) -> Result<Option<Append>, LedgerError> {
        self.0.append_within(entry, patience).inspect(|answer| _ = answer.is_none().then(|| self.1.send(())))
    }
}

/// `lock` keeps writers out of the store until what it returns is dropped.
#[cfg_attr(
    not(any(feature = "sqlite", feature = "postgres")),
    expect(dead_code, reason = "memory is never locked")
)]
pub(crate) fn check_a_lock_costs_no_lease<G>(store: impl Ledger, lock: impl FnOnce() -> G) {
    let (sender, gave_up) = std::sync::mpsc::channel();
    let world = World::on(Impatient(store, sender));
    let (envelope, guard) = (world.approved("web"), lock());
    let permit = thread::scope(|scope| {
        let claim = scope.spawn(|| world.claim(&envelope));
        gave_up.recv_timeout(MINUTE).unwrap();
        world.clock.advance(secs(55));
        // The second of these tries began after the clock moved.
        gave_up.try_iter().for_each(drop);
        (0..2).for_each(|_| gave_up.recv_timeout(MINUTE).unwrap());
        drop(guard);
        claim.join().unwrap().unwrap()
    });
    assert_eq!(permit.lease_ends(), start() + secs(55) + MINUTE);
    assert_eq!(world.kinds(), ["created", "proposed", "claimed"]);
}
