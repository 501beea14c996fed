use std::cell::RefCell;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;
use stanchion_action_catalog::Catalog;
use stanchion_action_catalog::builtin::SetConfig;
use stanchion_approval::{Draft, Outcome, Report};
use stanchion_feedback::*;

use crate::support::*;

/// Settings that should all be zero, and how often each has been looked at.
struct World {
    values: Vec<Option<u8>>,
    looks: RefCell<Vec<u8>>,
}

impl World {
    fn new(values: Vec<Option<u8>>) -> Self {
        Self { looks: vec![0; values.len()].into(), values }
    }
}

fn check(index: usize) -> Check<World, Call> {
    Check::new(index.to_string(), 0, move |world: &World| {
        world.looks.borrow_mut()[index] += 1;
        world.values[index]
    })
}

fn healable(index: usize) -> Check<World, Call> {
    let arguments = json!({"instance": "web", "key": index.to_string(), "from": "1", "to": "0"});
    check(index).healed_by(move |_| Call::from_tool_value("set_config", &arguments).unwrap())
}

fn index_of(call: Call) -> usize {
    call.narrow::<SetConfig>().unwrap().key.as_str().parse().unwrap()
}

fn reported(outcome: Outcome) -> Written {
    Written::Reported(Report::dangerous_without_permit("0".repeat(32).parse().unwrap(), outcome, ""))
}

#[test]
fn a_heal_goes_through_the_gate() {
    let (system, mut world) = (Loop::new(BASE), World::new(vec![Some(1)]));
    let report =
        Feedback::new().audit(&Audit::new().check(healable(0)).unwrap(), &mut world, |world, call| {
            let permit = system.permit(&Draft::new(call, "audit", "1", HOUR).plan(plan()));
            let attempt = permit.narrow::<SetConfig>().unwrap().begin(Duration::ZERO).unwrap();
            world.values[0] = attempt.permit().action().to.as_str().parse().ok();
            Written::Reported(attempt.applied(&(), ""))
        });
    assert_eq!((report.healed, report.suggestions, report.passes), (vec!["0".to_owned()], vec![], 2));
}

#[test]
fn a_suggestion_says_what_became_of_the_heal() {
    let mut world = World::new([vec![Some(1); 6], vec![None]].concat());
    let audit = (1..7).map(healable).try_fold(Audit::new().check(check(0)).unwrap(), Audit::check).unwrap();
    let report = Feedback::new().audit(&audit, &mut world, |world, call| match index_of(call) {
        1 => Written::AwaitingApproval,
        2 => Written::Refused,
        3 => reported(Outcome::NotApplied),
        4 => reported(Outcome::Unknown),
        index => {
            world.values[index] = Some(9);
            reported(Outcome::Applied)
        }
    });
    let heals: Vec<_> = report.suggestions.iter().map(|suggestion| suggestion.heal).collect();
    use Heal::*;
    assert_eq!(heals, [NoneRegistered, AwaitingApproval, Refused, NotApplied, Unknown, NotTried, Failed]);
    assert_eq!(
        json!(report.suggestions[6]),
        json!({"check": "5", "rules": [], "expected": 0, "observed": 9, "heal": "failed"})
    );
}

#[test]
fn gaps_are_listed_once_and_an_audit_never_goes_over_its_own_findings() {
    let audit =
        Audit::new().rule("checked", ["learnt"]).rule("unchecked", ["reviewed"]).rule("unchecked", []);
    let audit = audit.lesson("learnt").lesson("lost").lesson("lost").finding("reviewed").finding("loose");
    let audit = audit.check(check(0).covers("checked")).unwrap().check(check(1).covers("deleted")).unwrap();
    let mut feedback = Feedback::new();
    let mut run = || feedback.audit(&audit, &mut World::new(vec![Some(1); 2]), |_, _| panic!());

    let first = run();
    let gaps = [
        Gap::RuleWithoutCheck("unchecked".into()),
        Gap::FindingWithoutRule("loose".into()),
        Gap::LessonWithoutRule("lost".into()),
    ];
    assert_eq!((first.gaps, first.new_gaps, first.passes), (gaps.to_vec(), gaps.to_vec(), 1));
    assert_eq!(run().new_gaps, [Gap::FindingWithoutRule("1".into())]);
    let third = run();
    assert_eq!((third.gaps.len(), third.new_gaps), (4, vec![]));
    assert!(audit.check(check(0)).is_err());
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Each heal sets its own value to anything and breaks some other, so healing until all is well need never end.
    #[test]
    fn an_audit_ends_after_two_passes(
        rows in prop::collection::vec((prop::option::of(0..2u8), any::<[bool; 2]>(), 0..2u8, 0..8usize), 1..8),
    ) {
        let checks = rows.iter().enumerate().map(|(index, row)| if row.1[0] { healable(index) } else { check(index) });
        let audit = checks.into_iter().try_fold(Audit::new(), Audit::check).unwrap();
        let (mut world, mut writes) = (World::new(rows.iter().map(|row| row.0).collect()), vec![0; rows.len()]);
        let report = Feedback::new().audit(&audit, &mut world, |world, call| {
            let index = index_of(call);
            let (_, [_, approved], result, victim) = rows[index];
            writes[index] += 1;
            if !approved {
                return Written::Refused;
            }
            world.values[victim % rows.len()] = Some(1);
            world.values[index] = Some(result);
            reported(Outcome::Applied)
        });

        for (index, &(initial, [has_heal, approved], ..)) in rows.iter().enumerate() {
            let tried = initial == Some(1) && has_heal;
            prop_assert_eq!((writes[index], world.looks.borrow()[index]), (u8::from(tried), 1 + u8::from(tried && approved)));
            let healed = tried && approved && world.values[index] == Some(0);
            prop_assert_eq!(report.healed.contains(&index.to_string()), healed);
            let suggestions = report.suggestions.iter().filter(|suggestion| suggestion.check == index.to_string());
            prop_assert_eq!(suggestions.count(), usize::from(initial != Some(0) && !healed));
        }
        prop_assert_eq!(Some(report.passes), world.looks.take().into_iter().max());
    }
}
