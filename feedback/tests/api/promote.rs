use proptest::prelude::*;
use serde_json::json;
use stanchion_action_catalog::Level;
use stanchion_approval::{Draft, Facts, Outcome, ReadBack};
use stanchion_feedback::*;

use crate::support::*;

/// A draft made by hand, which gets round the checks of `promotion_draft`.
fn by_hand(id: &Fingerprint, base: &str, wrap: fn(Promote) -> Call, expected: &str) -> Draft<Call> {
    let call =
        Promote { artifact: "rules".parse().unwrap(), candidate: id.clone(), base: Fingerprint::of(base) };
    Draft::new(wrap(call), "operator", Fingerprint::of(expected).as_str(), HOUR).plan(plan())
}

fn ready() -> (Loop, Fingerprint, Draft<Call>) {
    let mut system = Loop::new(BASE);
    let (id, _) = system.replayed(GOOD);
    let draft = system.draft(&id).unwrap();
    (system, id, draft)
}

#[test]
fn a_promotion_is_shown_applied_recorded_and_can_be_undone() {
    let (mut system, id, draft) = ready();
    let shown = system.signed(&draft).render();
    assert!(
        ["Replay passed", r#"- {\"version\": 1}"#, r#"+ {\"version\": 2}"#]
            .iter()
            .all(|part| shown.contains(part)),
        "{shown}"
    );

    let claim = system.apply(system.permit(&draft)).claim();
    let promotion = system.feedback.record(&system.gate.case(claim).unwrap()).unwrap();
    assert_eq!(
        (&*promotion.by, &promotion.approvers[..], promotion.at),
        ("operator", &["owner".to_owned()][..], now())
    );
    assert_eq!((&*system.store["rules"], system.feedback.promotions()), (GOOD, &[promotion][..]));
    assert!(system.feedback.open_triggers(now()).is_empty());

    let undo = system.feedback.rollback_draft(&id, "operator", HOUR, plan()).unwrap();
    assert_eq!(system.apply(system.permit(&undo)).outcome(), Outcome::Applied);
    assert_eq!((&*system.store["rules"], system.feedback.open_triggers(now()).len()), (BASE, 1));
    assert_eq!(
        system.feedback.rollback_draft::<Call>(&id, "operator", HOUR, plan()).unwrap_err(),
        Error::NotPromoted
    );
}

#[test]
fn a_secret_next_to_a_change_stays_out_of_the_ledger() {
    let artifact = |version: u32| format!("{:#}", json!({"password": "EXAMPLE_ONLY", "version": version}));
    let mut system = Loop::new(&artifact(1));
    let (id, _) = system.replayed(&artifact(2));
    let shown = system.signed(&system.draft(&id).unwrap()).render();
    assert!(
        !shown.contains("EXAMPLE_ONLY") && shown.contains("A change inside a mask does not show"),
        "{shown}"
    );
}

#[test]
fn a_static_pass_is_not_enough_and_nor_is_another_candidates_replay() {
    let (mut system, ..) = ready();
    let id = system.propose("{}");
    system.feedback.static_trial(&id, &policy(Level::R6), &Scripted).unwrap();
    assert_eq!(system.draft(&id).unwrap_err(), Error::NoReplayPass);
}

#[test]
fn a_changed_or_missing_base_is_refused() {
    for (current, expected) in [(Some("edited"), "has changed"), (None, "is missing")] {
        let (mut system, _, draft) = ready();
        system.store = current.map(|content| ("rules".into(), content.into())).into_iter().collect();
        let report = system.apply(system.permit(&draft));
        assert!(report.outcome() == Outcome::NotApplied && report.detail().contains(expected));
        assert_eq!(
            (system.store.get("rules").map(String::as_str), system.feedback.promotions()),
            (current, &[][..])
        );
    }
}

#[test]
fn what_changes_after_the_approval_still_stops_the_write() {
    let changes: [fn(&mut Feedback, &Fingerprint); 3] = [
        |feedback, _| feedback.refuse_kind(Kind::Rule, true),
        |feedback, _| feedback.dismiss(1, "operator", now()).unwrap(),
        |feedback, id| drop(feedback.static_trial(id, &policy(Level::R4), &Scripted)),
    ];
    for change in changes {
        let (mut system, id, draft) = ready();
        let permit = system.permit(&draft);
        change(&mut system.feedback, &id);
        assert_eq!((system.apply(permit).outcome(), &*system.store["rules"]), (Outcome::NotApplied, BASE));
    }
}

#[test]
fn an_edited_state_cannot_change_what_was_approved() {
    let (mut system, id, draft) = ready();
    let mut stored = json!(system.feedback);
    stored["candidates"][id.as_str()]["content"] = json!(BAD);
    system.feedback = serde_json::from_value(stored).unwrap();
    assert_eq!(
        (system.apply(system.permit(&draft)).outcome(), &*system.store["rules"]),
        (Outcome::NotApplied, BASE)
    );
}

#[test]
fn a_call_must_match_its_candidate_and_a_rollback_needs_a_promotion() {
    let (mut system, id, _) = ready();
    for draft in [by_hand(&id, BAD, Call::Promote, BASE), by_hand(&id, BASE, Call::Promote, BAD)] {
        assert_eq!(system.apply(system.permit(&draft)).outcome(), Outcome::NotApplied);
    }
    system.store.insert("rules".into(), GOOD.into());
    let rollback = by_hand(&id, BASE, |call| RollBack(call).into(), GOOD);
    assert_eq!(system.apply(system.permit(&rollback)).detail(), Error::NotPromoted.to_string());
}

#[test]
fn an_unknown_write_is_recorded_only_once_it_is_reconciled() {
    struct Silent;
    impl ArtifactStore for Silent {
        fn replace_if(&mut self, _: &str, _: &Fingerprint, _: &str) -> Replaced {
            Replaced::Unknown
        }
    }
    let (Loop { mut feedback, gate, .. }, permit) = {
        let (system, _, draft) = ready();
        let permit = system.permit(&draft).narrow().unwrap();
        (system, permit)
    };
    let report = feedback.promote(permit, &mut Silent);
    gate.record(&report).unwrap();
    assert_eq!(feedback.record(&gate.case(report.claim()).unwrap()), Err(Error::NotApplied));
    gate.reconcile(report.claim(), &ReadBack::applied("it is there"), "operator").unwrap();
    assert!(feedback.record(&gate.case(report.claim()).unwrap()).is_ok());
}

proptest! {
    #![proptest_config(seeded(48))]

    /// Steps in any order on three candidates, of which the last fails its replay. A small model says when a
    /// write must happen, and the store must agree after every step.
    #[test]
    fn nothing_is_promoted_without_a_replay_pass_and_an_approval(steps in prop::collection::vec((0..3usize, 0..9u8), 1..24)) {
        let mut system = Loop::new(BASE);
        let contents = [GOOD, "{}", BAD];
        let ids = contents.map(|content| system.propose(content));
        let (mut checked, mut passed, mut current) = ([false; 3], [false; 3], BASE);
        for (index, step) in steps {
            let (id, draft) = (&ids[index], by_hand(&ids[index], BASE, Call::Promote, BASE));
            match step {
                0..=2 => checked[index] = system.feedback.static_trial(id, &policy(Level::R6), &Scripted).is_ok(),
                3..=5 => {
                    let _ = system.feedback.replay(id, &recordings(), &Scripted);
                    passed[index] = checked[index] && contents[index] != BAD;
                }
                6 => prop_assert!(system.gate.claim(&system.gate.propose(&draft).unwrap(), &Facts::new()).is_err()),
                _ => {
                    let allowed = passed[index] && current == BASE;
                    prop_assert_eq!(system.draft(id).is_ok(), allowed);
                    prop_assert_eq!(system.apply(system.permit(&draft)).outcome() == Outcome::Applied, allowed);
                    current = if allowed { contents[index] } else { current };
                }
            }
            prop_assert_eq!(&system.store["rules"], current);
            prop_assert_eq!(system.feedback.promotions().len(), usize::from(current != BASE));
        }
    }
}
