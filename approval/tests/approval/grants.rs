use serde_json::json;
use stanchion_action_catalog::Reason as Outside;
use stanchion_action_catalog::builtin::{GitRevert, RevertReceipt};

use crate::judging::{series, step, watch};
use crate::support::*;

pub(crate) fn grant(budget: u32) -> GrantDraft {
    GrantDraft::new("triage-bot", budget, 60 * MINUTE, watch())
        .allow_action("set_config")
        .allow_target(call("web").target())
        .allow_target(call("db").target())
        .bound("set_config", "key", Bound::one_of(["retries"]))
        .bound("set_config", "to", Bound::between(1, 2))
}

impl World {
    pub(crate) fn granted(&self, draft: &GrantDraft) -> Id {
        let envelope = signed(&self.gate.propose_grant(draft).unwrap(), &["alice"]);
        assert_eq!(self.gate.decide(&envelope).unwrap(), Standing::Ready);
        envelope.id()
    }

    pub(crate) fn under(&self, grant: Id, call: Builtin) -> Result<Permit<Builtin>, Error> {
        let envelope = self.gate.propose(&Draft::new(call, "triage-bot", "1", TTL).plan(plan())).unwrap();
        self.replica().claim_under(grant, &envelope, &Facts::new())
    }

    /// Records a write, and lets five minutes pass in which the error rate goes from 0.5% to `after`.
    pub(crate) fn observed(&self, report: &Report, after: f64) -> Impact {
        self.gate.record(report).unwrap();
        let now = self.clock.now();
        self.clock.advance(5 * MINUTE);
        let seen = Observations::new(now).target("errors", series(now, -120..=300, step(0.005, after)));
        let Observed::Judged(judgement) = self.gate.observe(report.claim(), &seen).unwrap() else { panic!() };
        judgement.impact()
    }

    fn regressed(&self, grant: Id) -> Id {
        let report = applied(self.under(grant, call("web")).unwrap());
        assert_eq!(self.observed(&report, 0.2), Impact::Regressed);
        report.claim()
    }
}

#[test]
fn a_budget_is_durable_and_each_write_is_judged_before_the_next() {
    let world = World::new();
    let grant = world.granted(&grant(3));
    let first = applied(world.under(grant, call("web")).unwrap());
    assert_eq!(refusal(world.under(grant, call("db"))), Refusal::AwaitingJudgement { claim: first.claim() });
    assert_eq!(world.observed(&first, 0.001), Impact::Improved);
    world.gate.record(&world.under(grant, call("db")).unwrap().not_applied("")).unwrap();
    assert_eq!(world.gate.status().unwrap().grants()[0].budget_left(), Some(1));
    assert_eq!(world.observed(&applied(world.under(grant, call("db")).unwrap()), 0.005), Impact::Unchanged);
    assert_eq!(refusal(world.under(grant, call("web"))), Refusal::BudgetSpent { budget: 3 });
    let case = world.gate.case(first.claim()).unwrap();
    assert_eq!((case.claim().unwrap().grant(), case.approvers()), (Some(grant), &["alice".to_owned()][..]));
}

fn revert() -> Builtin {
    let arguments = json!({"repository": "acme/shop", "branch": "main", "commit": "a1".repeat(20)});
    Builtin::from_tool_value("git_revert", &arguments).unwrap()
}

#[test]
fn a_grant_covers_only_what_it_names() {
    let world = World::new();
    let id = world.granted(&grant(9));
    let outside = |id, call| match refusal(world.under(id, call)) {
        Refusal::OutsideGrant(reason) => reason,
        other => panic!("{other}"),
    };
    assert_eq!(outside(id, call("cache")), Outside::TargetNotAllowed);
    assert_eq!(outside(id, revert()), Outside::ActionNotAllowed);
    assert!(matches!(outside(id, setting("web", "retries", "3", "0")), Outside::OutOfBounds { .. }));
    assert!(matches!(outside(id, setting("web", "timeout", "3", "1")), Outside::OutOfBounds { .. }));
    assert!(matches!(
        outside(world.granted(&grant(1).max_blast_radius(0)), call("web")),
        Outside::BlastRadius { .. }
    ));
    let misspelt = grant(1).bound("set_config", "too", Bound::at_most(2));
    assert!(matches!(invalid(world.gate.propose_grant(&misspelt)), Invalid::Grant(_)));
}

#[test]
fn a_grant_needs_signatures_for_all_its_targets_level_r5_and_time() {
    let world = World::new();
    let unsigned = world.gate.propose_grant(&grant(9)).unwrap();
    assert_eq!(
        refusal(world.under(unsigned.id(), call("web"))),
        Refusal::NoQuorum { approved: 0, needed: 1 }
    );
    assert_eq!(refusal(world.claim(&signed(&unsigned, &["alice"]))), Refusal::WrongKind);
    assert_eq!(refusal(world.under(world.approved("web").id(), call("web"))), Refusal::WrongKind);

    let (id, envelope) = (world.granted(&grant(9)), world.proposed("web"));
    let at_r4 = world.replica_with(|gate| gate.policy(policy(Level::R4)));
    assert_eq!(refusal(at_r4.claim_under(id, &envelope, &Facts::new())), Refusal::LevelTooLowForGrant);
    let web_only = Approvers::new([person("alice").only_for(["config/web"])]).unwrap();
    let narrower = world.replica_with(|gate| gate.approvers(web_only));
    assert_eq!(refusal(narrower.claim_under(id, &envelope, &Facts::new())), Refusal::NoAuthority);

    let revoked = world.granted(&grant(9));
    world.gate.revoke(revoked, "bob", "").unwrap();
    assert_eq!(refusal(world.under(revoked, call("web"))), Refusal::Revoked { by: "bob".into() });
    world.clock.advance(60 * MINUTE - secs(1));
    let last_second = world.under(id, call("web")).unwrap();
    world.clock.advance(secs(1));
    assert!(last_second.begin(secs(1)).is_err());
    assert!(matches!(refusal(world.under(id, call("db"))), Refusal::Expired { .. }));
}

#[test]
fn a_regression_or_an_unknown_stops_all_writes_until_a_person_lifts_it() {
    for (after, impact) in [(0.2, Impact::Regressed), (f64::NAN, Impact::Unknown)] {
        let world = World::new();
        let watched = world
            .gate
            .propose(&Draft::new(call("web"), "bot", "1", MINUTE).plan(plan().watch(watch())))
            .unwrap();
        let report = applied(world.claim(&signed(&watched, &["alice"])).unwrap());
        let nothing = Observations::new(start());
        assert_eq!(refusal(world.gate.observe(watched.id(), &nothing)), Refusal::NothingToObserve);
        // The approval expires four minutes before the watch ends.
        assert_eq!(world.observed(&report, after), impact);
        assert_eq!(world.observed(&report, 0.0), impact);

        let (status, next) = (world.replica().status().unwrap(), world.approved("db"));
        let [stop] = status.stops() else { panic!("{status:?}") };
        assert_eq!(stop.claim(), Some(watched.id()));
        assert_eq!(
            refusal(world.claim(&next)),
            Refusal::Stopped { stop: stop.name().into(), by: "supervision".into() }
        );
        assert_eq!(refusal(world.gate.claim_undo(watched.id(), "2")), Refusal::UndoNotAuthorised);
        world.gate.lift(stop.name(), "bob").unwrap();
        assert!(world.claim(&next).is_ok());
    }
}

#[test]
fn a_grant_that_authorises_it_undoes_a_regression_once() {
    let world = World::new();
    let grant = world.granted(&grant(1).allow_undo());
    let bad = world.regressed(grant);
    let undo = world.replica().claim_undo(bad, "revision 42").unwrap();
    assert_eq!((undo.action(), undo.expected_state()), (&setting("web", "retries", "1", "3"), "revision 42"));
    assert_eq!(refusal(world.gate.claim_undo(bad, "revision 42")), Refusal::UndoNotAuthorised);

    let report = applied(undo);
    assert_eq!(world.observed(&report, 0.2), Impact::Regressed);
    assert_eq!(world.gate.case(report.claim()).unwrap().claim().unwrap().undoes(), Some(bad));
    assert_eq!(refusal(world.gate.claim_undo(report.claim(), "3")), Refusal::UndoNotAuthorised);
    assert_eq!(world.gate.status().unwrap().stops().len(), 2);
    world.gate.audit(None).unwrap();
}

#[test]
fn nothing_else_undoes() {
    let undo_after = |draft: GrantDraft, event: &dyn Fn(&World, Id)| {
        let world = World::new();
        let grant = world.granted(&draft);
        let bad = world.regressed(grant);
        event(&world, grant);
        refusal(world.gate.claim_undo(bad, "2"))
    };
    let allowed = || grant(1).allow_undo();
    assert_eq!(undo_after(grant(1), &|_, _| ()), Refusal::UndoNotAuthorised);
    assert!(matches!(
        undo_after(allowed(), &|world, id| world.gate.revoke(id, "bob", "").unwrap()),
        Refusal::Revoked { .. }
    ));
    assert!(matches!(
        undo_after(allowed(), &|world, _| world.clock.advance(60 * MINUTE)),
        Refusal::Expired { .. }
    ));
    let freeze = |world: &World, _| drop(world.gate.stop(&StopScope::Everything, "bob", "").unwrap());
    assert!(matches!(undo_after(allowed(), &freeze), Refusal::Stopped { by, .. } if by == "bob"));
    let take_over =
        |world: &World, _| world.gate.lift(world.gate.status().unwrap().stops()[0].name(), "bob").unwrap();
    assert_eq!(undo_after(allowed(), &take_over), Refusal::UndoNotAuthorised);

    let world = World::new();
    let blind = applied(world.under(world.granted(&allowed()), call("web")).unwrap());
    assert_eq!(world.observed(&blind, f64::NAN), Impact::Unknown);
    assert_eq!(refusal(world.gate.claim_undo(blind.claim(), "2")), Refusal::UndoNotAuthorised);
}

#[test]
fn an_undo_is_worked_out_from_the_recorded_receipt() {
    let world = World::new();
    let grant =
        world.granted(&grant(1).allow_action("git_revert").allow_target(revert().target()).allow_undo());
    let write = world.under(grant, revert()).unwrap().narrow::<GitRevert>().unwrap().begin(secs(1)).unwrap();
    let report = write.applied(&RevertReceipt::new("b2".repeat(20).parse().unwrap()), "");
    assert_eq!(world.observed(&report, 0.2), Impact::Regressed);
    let undo = world.gate.claim_undo(report.claim(), "head").unwrap().narrow::<GitRevert>().unwrap();
    assert_eq!(undo.action().commit.as_str(), "b2".repeat(20));
}
