//! Random operations on two replicas, against a model that knows nothing of entries, boards or checkpoints.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::*;

#[derive(Clone, Debug)]
enum Op {
    Propose(u8),
    Approve(usize),
    Deny(usize),
    Revoke(usize),
    Claim(usize, bool),
    Record(usize, Outcome),
    Reconcile(usize, bool),
    ToggleStop,
    SetClock(i64),
    Void,
    Sweep,
    Restart,
}

fn op() -> impl Strategy<Value = Op> {
    let recent = || 0..4usize;
    let outcome = prop::sample::select(&[Outcome::Applied, Outcome::NotApplied, Outcome::Unknown][..]);
    prop_oneof![
        16 => (0..3u8).prop_map(Op::Propose),
        8 => recent().prop_map(Op::Approve),
        2 => recent().prop_map(Op::Deny),
        2 => recent().prop_map(Op::Revoke),
        24 => (recent(), prop::bool::weighted(0.7)).prop_map(|(at, signed)| Op::Claim(at, signed)),
        12 => (recent(), outcome).prop_map(|(at, outcome)| Op::Record(at, outcome)),
        10 => (recent(), any::<bool>()).prop_map(|(at, applied)| Op::Reconcile(at, applied)),
        2 => Just(Op::ToggleStop),
        8 => prop::sample::select(&[-600, -60, 30, 60, 60, 600][..]).prop_map(Op::SetClock),
        1 => Just(Op::Void),
        1 => Just(Op::Sweep),
        4 => Just(Op::Restart),
    ]
}

struct Item {
    envelope: Envelope,
    target: u8,
    made: i64,
    approved: bool,
    /// The refusal that it gives from now on.
    closed: Option<&'static str>,
    lease_ends: i64,
    outcome: Option<Outcome>,
}

impl Item {
    fn unresolved(&self) -> bool {
        self.closed == Some("AlreadyClaimed") && self.outcome.is_none_or(|it| it == Outcome::Unknown)
    }

    fn usable(&mut self, now: i64) -> Result<(), &'static str> {
        if self.closed.is_none() && now >= self.made + 600 {
            self.closed = Some("Expired");
        }
        self.closed.or((self.made > now + 30).then_some("NotYetValid")).map_or(Ok(()), Err)
    }
}

#[derive(Default)]
struct Model {
    items: Vec<Item>,
    now: i64,
    stop: Option<String>,
}

impl Model {
    /// The item that an operation means: counted from the newest, among the claimed if it needs a claim.
    fn pick(&self, back: usize, claimed: bool) -> Option<usize> {
        let fits = |at: &usize| !claimed || self.items[*at].closed == Some("AlreadyClaimed");
        (0..self.items.len()).rev().filter(fits).nth(back)
    }

    fn claim(&mut self, at: usize, signed: bool) -> Result<(), &'static str> {
        let blocked =
            self.items.iter().any(|other| other.target == self.items[at].target && other.unresolved());
        let item = &mut self.items[at];
        item.usable(self.now)?;
        match () {
            () if !signed && !item.approved => return Err("NoQuorum"),
            () if self.stop.is_some() => return Err("Stopped"),
            () if blocked => return Err("TargetBlocked"),
            () => (item.closed, item.lease_ends) = (Some("AlreadyClaimed"), self.now + 60),
        }
        Ok(())
    }

    fn step(&mut self, op: &Op, gate: &Gate<Builtin>) -> Option<()> {
        let now = self.now;
        match *op {
            Op::Propose(target) => {
                let envelope = gate.propose(&draft(&format!("web-{target}"))).unwrap();
                let item = Item {
                    envelope,
                    target,
                    made: now,
                    approved: false,
                    closed: None,
                    lease_ends: 0,
                    outcome: None,
                };
                self.items.push(item);
            }
            Op::Approve(back) => {
                let item =
                    self.pick(back, false).map(|at| &mut self.items[at]).filter(|it| it.closed.is_none())?;
                let expected = item.usable(now).map(|()| item.approved = true);
                agree(gate.decide(&signed(&item.envelope, &["alice"])), expected);
            }
            Op::Deny(back) => {
                let item = self.pick(back, false).map(|at| &mut self.items[at])?;
                let mut denial = item.envelope.clone();
                denial.deny(&key("bob"), "bob", start()).unwrap();
                let expected = if item.closed == Some("Denied") { Ok(()) } else { item.usable(now) };
                agree(gate.decide(&denial), expected.map(|()| item.closed = Some("Denied")));
            }
            Op::Revoke(back) => {
                let item = self.pick(back, false).map(|at| &mut self.items[at])?;
                let closed = *item.closed.get_or_insert("Revoked");
                agree(
                    gate.revoke(item.envelope.id(), "bob", ""),
                    if closed == "AlreadyClaimed" { Err(closed) } else { Ok(()) },
                );
            }
            Op::Claim(back, sign) => {
                let at = self.pick(back, false)?;
                let envelope = signed(&self.items[at].envelope, if sign { &["alice"] } else { &[] });
                agree(gate.claim(&envelope, &Facts::new()), self.claim(at, sign));
            }
            Op::Record(back, outcome) => {
                let item = self.pick(back, true).map(|at| &mut self.items[at])?;
                gate.record(&Report::dangerous_without_permit(item.envelope.id(), outcome, "")).unwrap();
                let stands = *item.outcome.get_or_insert(outcome);
                assert_eq!(gate.case(item.envelope.id()).unwrap().claim().unwrap().outcome(), stands);
            }
            Op::Reconcile(back, applied) => {
                let item = self.pick(back, true).map(|at| &mut self.items[at])?;
                let found = if applied { ReadBack::applied("") } else { ReadBack::not_applied("") };
                let expected = match item.unresolved() {
                    true if !applied && now < item.lease_ends => Err("LeaseRunning"),
                    false if item.outcome != Some(found.outcome()) => Err("AlreadyFinal"),
                    _ => Ok(()),
                };
                agree(
                    gate.reconcile(item.envelope.id(), &found, "bob"),
                    expected.map(|()| item.outcome = Some(found.outcome())),
                );
            }
            Op::ToggleStop => match self.stop.take() {
                Some(name) => gate.lift(&name, "bob").unwrap(),
                None => {
                    self.stop = Some(gate.stop(&StopScope::Everything, "bob", "").unwrap().name().to_owned())
                }
            },
            Op::SetClock(by) => self.now = (now + by).max(0),
            Op::Void => {
                gate.void_approvals("bob").unwrap();
                self.items.iter_mut().for_each(|item| _ = item.closed.get_or_insert("WrongLedger"));
            }
            Op::Sweep => {
                let due =
                    self.items.iter_mut().filter(|item| item.closed.is_none() && now >= item.made + 600);
                let due: Vec<_> = due.collect();
                assert_eq!(gate.sweep().unwrap(), due.len());
                due.into_iter().for_each(|item| item.closed = Some("Expired"));
            }
            Op::Restart => self.check_status(gate),
        }
        Some(())
    }

    fn check_status(&self, gate: &Gate<Builtin>) {
        let (head, status) = (gate.head().unwrap(), gate.status().unwrap());
        assert_eq!(gate.head().unwrap(), head);
        let is_open = |item: &Item| item.closed.is_none() && self.now < item.made + 600;
        let listed = |cases: &[Case], belongs: &dyn Fn(&Item) -> bool| {
            let expected = self.items.iter().filter(|item| belongs(item)).map(|item| item.envelope.id());
            assert_eq!(std::collections::BTreeSet::from_iter(cases.iter().map(Case::id)), expected.collect());
        };
        listed(status.pending(), &|item| is_open(item) && !item.approved);
        listed(status.ready(), &|item| is_open(item) && item.approved);
        listed(status.unresolved(), &Item::unresolved);
    }
}

#[track_caller]
fn agree<T: std::fmt::Debug>(got: Result<T, Error>, expected: Result<(), &str>) {
    match expected {
        Ok(()) => drop(got.unwrap()),
        Err(name) => assert_eq!(format!("{:?}", refusal(got)).split(' ').next(), Some(name)),
    }
}

/// `new_store` makes an empty store, and returns a way to open handles on it.
pub(crate) fn check<L: Ledger, Open: Fn() -> L>(cases: u32, new_store: impl Fn() -> Open) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    };
    let run = |ops: Vec<(Op, bool)>| {
        let (open, clock) = (new_store(), ManualClock::new(start()));
        let first = builder(&clock).init(open(), "production").unwrap();
        let mut gates = [first, builder(&clock).open(open()).unwrap()];
        let mut model = Model::default();
        for (op, which) in ops {
            let gate = &mut gates[usize::from(which)];
            if matches!(op, Op::Restart) {
                *gate = builder(&clock).open(open()).unwrap();
            }
            model.step(&op, gate);
            clock.set(start() + secs(model.now.cast_unsigned()));
        }
        model.check_status(&gates[0]);
        gates[1].audit(None).unwrap();
        Ok(())
    };
    TestRunner::new(config).run(&prop::collection::vec((op(), any::<bool>()), 0..400), run).unwrap();
}
