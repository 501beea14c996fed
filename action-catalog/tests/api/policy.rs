use std::time::Duration;

use serde_json::{Value, json};
use stanchion_action_catalog::builtin::{Builtin, ReadEvents, ReadPodLogs, ScaleReplica};
use stanchion_action_catalog::{
    Authority, Bound, Catalog, Investigation, Level, Policy, PolicyBuilder, PolicyError, Reason, Target,
    TargetPattern, Verdict,
};

use crate::support::*;

fn fixture() -> PolicyBuilder<Builtin> {
    toml::from_str(include_str!("fixtures/policy-v1.toml")).unwrap()
}

#[test]
fn the_default_is_r2_with_no_target() {
    for policy in [Policy::<Builtin>::builder(), serde_json::from_str("{}").unwrap()] {
        assert_eq!(policy.clone().build().unwrap().level(), Level::R2);
        let investigation = investigate(policy.level(Level::R6));
        for sample in samples() {
            let verdict = investigation.decide(Builtin::from_value(&sample).unwrap(), confidence(1.0));
            assert!(matches!(verdict, Verdict::Refuse(Reason::TargetNotAllowed)), "{verdict}");
        }
    }
}

#[test]
fn each_limit_holds_on_both_sides() {
    let cases: [(&str, Value, f64, &str); 19] = [
        ("scale_replica", json!({"to": 7}), 0.8, "needs approval"),
        ("scale_replica", json!({"to": 8}), 0.8, "refused: the blast radius is 5; the limit is 4"),
        ("scale_replica", json!({"from": 9, "to": 4}), 0.8, "refused: the blast radius is 5"),
        ("scale_replica", json!({"to": 2}), 0.8, "needs approval"),
        ("scale_replica", json!({"to": 1}), 0.8, "refused: `to` must be at least 2 and at most 12"),
        ("scale_replica", json!({"from": 11, "to": 12}), 0.8, "needs approval"),
        ("scale_replica", json!({"from": 11, "to": 13}), 0.8, "refused: `to`"),
        ("scale_replica", json!({}), 0.799, "advice only: the confidence of 0.799 is below"),
        ("scale_replica", json!({"namespace": "shop2"}), 1.0, "refused: the target"),
        ("set_config", json!({"to": "3"}), 0.8, "needs approval"),
        ("set_config", json!({"key": "admin"}), 0.8, r#"refused: `key` must be one of ["retry.max"]"#),
        ("git_revert", json!({}), 1.0, "refused: the policy does not allow this action"),
        ("read_events", json!({}), 1.0, "refused: a kill switch"),
        ("read_pod_logs", json!({"max_records": 500}), 0.8, "may read"),
        ("read_pod_logs", json!({"max_records": 501}), 0.8, "refused: 501 records"),
        ("read_pod_logs", json!({}), 0.799, "advice only"),
        ("read_pod_logs", json!({"window": window("13:30", "14:30")}), 0.8, "may read"),
        ("read_pod_logs", json!({"window": window("13:29", "14:00")}), 0.8, "refused: a read must stay"),
        ("read_pod_logs", json!({"window": window("14:00", "14:31")}), 0.8, "refused: a read must stay"),
    ];
    for (action, changes, stated, expected) in cases {
        let verdict = investigate(fixture()).decide(call(action, changes.clone()), confidence(stated));
        assert!(verdict.to_string().starts_with(expected), "{action} {changes}: {verdict}");
    }
}

#[test]
fn version_1_opens_with_a_level_for_each_action_and_no_confidence() {
    let policy: Policy<Builtin> = toml::from_str(include_str!("fixtures/policy-v1-levels.toml")).unwrap();
    let check = |action| policy.check_write(&call(action, json!({})), None);
    assert_eq!(check("scale_replica"), Ok(Authority::ApprovalOrGrant));
    assert_eq!(check("set_config"), Ok(Authority::Approval));
    assert!(matches!(check("git_revert"), Err(Reason::Level { level: Level::R2, .. })));
}

#[test]
fn a_range_takes_only_a_plain_decimal_string() {
    let holds = |to| Bound::between(0, 3).holds_for(&call("set_config", json!({"to": to})), "to");
    assert!(["0", "3", "2.5"].into_iter().all(holds));
    assert!(!["4", "3.01", "01", "1e0", "1s", "NaN", "inf", "0x1", "1_0"].into_iter().any(holds));
}

#[test]
fn a_list_of_numbers_takes_those_alone_however_they_are_written() {
    let holds =
        |to| Bound::one_of([json!(2), json!(4.0)]).holds_for(&call("scale_replica", json!({"to": to})), "to");
    assert_eq!([1, 2, 4, 5].map(holds), [false, true, true, false]);
}

#[test]
fn limits_set_in_code_hold_on_both_sides() {
    let limited =
        open_policy(Level::R4).max_blast_radius(2).max_records(50).max_window(Duration::from_hours(1));
    let investigation = investigate(limited.clone());
    let decide = |action, changes| authority(&investigation.decide(call(action, changes), confidence(1.0)));
    assert_eq!([5, 6].map(|to| decide("scale_replica", json!({"to": to}))), [2, 0]);
    assert_eq!([50, 51].map(|records| decide("read_events", json!({"max_records": records}))), [2, 0]);
    assert!(Investigation::new(&limited.build().unwrap(), window("13:30", "14:31")).is_err());
}

#[test]
fn a_read_past_the_budget_is_not_even_advice() {
    let investigation = investigate(open_policy(Level::R3).query_budget(0));
    let verdict = investigation.decide(call("read_events", json!({})), confidence(0.1));
    assert!(matches!(verdict, Verdict::Refuse(Reason::BudgetSpent(0))), "{verdict}");
}

#[test]
fn an_absent_argument_is_outside_its_bound() {
    let bound = Bound::one_of(["app"]);
    assert!(bound.holds_for(&call("read_pod_logs", json!({})), "container"));
    assert!(!bound.holds_for(&call("read_pod_logs", json!({"container": null})), "container"));
}

#[test]
fn a_write_without_confidence_is_below_even_a_threshold_of_zero() {
    let investigation = investigate(open_policy(Level::R6).min_confidence(0.0));
    let verdict = investigation.decide(call("set_config", json!({})), None);
    assert!(matches!(verdict, Verdict::Advise { reason: Reason::NoConfidence, .. }));
}

#[test]
fn a_call_built_in_code_is_validated_too() {
    let scale = call("scale_replica", json!({})).narrow::<ScaleReplica>().unwrap();
    let scale = ScaleReplica { from: 10_000, to: 10_001, ..scale };
    let checked = open_policy(Level::R4).build().unwrap().check_write(&scale.into(), confidence(1.0));
    assert!(matches!(checked, Err(Reason::InvalidArguments(_))));
}

#[test]
fn bad_configuration_fails_at_build() {
    let cases = [
        (json!({"level": "R7"}), "unknown variant"),
        (json!({"version": 2}), "version 2"),
        (json!({"target": []}), "unknown field"),
        (json!({"targets": ["kubernetes/**/x"]}), "malformed"),
        (json!({"actions": ["run_shell"]}), "no action"),
        (json!({"stop": ["scale"]}), "no action"),
        (json!({"min_confidence": 80}), "from 0 to 1"),
        (json!({"max_window": "6"}), "unit"),
        (json!({"bounds": {"scale": {"to": {"max": 1}}}}), "no action"),
        (json!({"bounds": {"scale_replica": {"too": {"max": 1}}}}), "no such argument"),
        (json!({"bounds": {"scale_replica": {"to": {}}}}), "give `min`"),
        (json!({"bounds": {"scale_replica": {"to": {"most": 1}}}}), "unknown field"),
        (json!({"bounds": {"scale_replica": {"to": {"min": 2, "max": 1}}}}), "no number"),
        (json!({"bounds": {"scale_replica": {"kind": {"max": 1}}}}), "not a number"),
        (json!({"bounds": {"scale_replica": {"kind": {"one_of": ["Deployment"]}}}}), "cannot take"),
    ];
    for (policy, expected) in cases {
        let error = serde_json::from_value::<Policy<Builtin>>(policy).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(open_policy(Level::R4).bound("scale_replica", "to", Bound::at_most(f64::NAN)).build().is_err());
    assert!(open_policy(Level::R4).min_confidence(f64::NAN).build().is_err());
}

#[test]
fn a_slip_of_the_pen_does_not_widen_a_policy() {
    for (policy, expected) in [
        (r#"{"max_window": "30M"}"#, "such as 90s"),
        (r#"{"actions": null}"#, "expected a sequence"),
        (r#"{"level": "R2", "level": "R4"}"#, "duplicate"),
        (r#"{"bounds": {"scale_replica": {"to": {"max": 5}}, "scale_replica": {}}}"#, "duplicate"),
        (r#"{"bounds": {"scale_replica": {"to": {"max": 5}, "to": {"min": 1}}}}"#, "duplicate"),
    ] {
        let error = serde_json::from_str::<Policy<Builtin>>(policy).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_investigation_is_no_longer_than_the_policy_allows() {
    let policy = fixture().build().unwrap();
    assert!(Investigation::new(&policy, window("12:00", "14:00")).is_ok());
    let refused = Investigation::new(&policy, window("12:00", "14:01")).unwrap_err();
    assert_eq!(refused, PolicyError::WindowTooLong(Duration::from_hours(2)));
}

#[test]
fn only_a_permitted_read_is_charged() {
    let investigation = investigate(fixture());
    let _ = investigation.decide(call("read_pod_logs", json!({"max_records": 501})), None);
    let _ = investigation.decide(call("read_pod_logs", json!({})), confidence(0.1));
    let _ = investigation.decide(call("scale_replica", json!({})), confidence(1.0));
    assert_eq!(investigation.queries_left(), 3);

    let Verdict::Read(permit) = investigation.decide(call("read_pod_logs", json!({})), None) else {
        panic!()
    };
    let permit = permit.narrow::<ReadEvents>().unwrap_err().narrow::<ReadPodLogs>().unwrap();
    assert_eq!((permit.action().pod.as_str(), investigation.queries_left()), ("checkout-0", 2));
}

#[test]
fn racing_threads_cannot_overspend_the_budget() {
    let (investigation, read) =
        (investigate(open_policy(Level::R3).query_budget(1000)), call("read_events", json!({})));
    let permits: usize = std::thread::scope(|scope| {
        let spend = || (0..400).filter(|_| authority(&investigation.decide(read.clone(), None)) == 2).count();
        [(); 8].map(|()| scope.spawn(spend)).into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert_eq!(permits, 1000);
    assert!(matches!(investigation.decide(read, None), Verdict::Refuse(Reason::BudgetSpent(1000))));
}

/// Only the last read of a budget can be overspent, so there are many budgets. A refusal is quicker than a permit, which
/// keeps the threads abreast.
#[test]
fn racing_threads_cannot_both_take_the_last_read() {
    let (policy, read) =
        (open_policy(Level::R3).query_budget(1).build().unwrap(), call("read_events", json!({})));
    let hour = window("13:30", "14:30");
    let all: Vec<_> = (0..20_000).map(|_| Investigation::new(&policy, hour).unwrap()).collect();
    let permits: usize = std::thread::scope(|scope| {
        let spend = || all.iter().filter(|it| authority(&it.decide(read.clone(), None)) == 2).count();
        [(); 4].map(|()| scope.spawn(spend)).into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert_eq!(permits, all.len());
}

#[test]
fn switches_reach_an_open_investigation() {
    let policy = open_policy(Level::R4).build().unwrap();
    let (investigation, switches) =
        (Investigation::new(&policy, window("13:30", "14:30")).unwrap(), policy.switches());
    let runs = || {
        ["read_events", "set_config"]
            .map(|name| authority(&investigation.decide(call(name, json!({})), confidence(1.0))))
    };
    assert_eq!(runs(), [2, 2]);
    switches.stop("set_config").unwrap();
    assert_eq!(runs(), [2, 0]);
    assert_eq!(policy.check_write(&call("set_config", json!({})), confidence(1.0)), Err(Reason::Stopped));
    switches.stop_all();
    let could = |stated| policy.could_allow_write(&call("set_config", json!({})), confidence(stated));
    assert!(could(1.0).is_ok() && matches!(could(0.1), Err(Reason::LowConfidence { .. })));
    assert_eq!(runs(), [0, 0]);
    switches.resume_all();
    assert_eq!(runs(), [2, 0]);
    assert!(switches.stop("setconfig").is_err());

    // A reload adds its own stop, and lifts none.
    fixture().switches(switches).build().unwrap();
    assert_eq!(runs(), [0, 0]);
    switches.resume("set_config").unwrap();
    assert_eq!(runs(), [0, 2]);
}

#[test]
fn patterns_match_whole_segments() {
    let target = Target::new(["kubernetes", "shop", "pod", "web-0"]);
    let matches = |pattern: &str| pattern.parse::<TargetPattern>().unwrap().matches(&target);
    for pattern in ["**", "kubernetes/shop/**", "kubernetes/*/pod/web-*", "kubernetes/shop/pod/web-0/**"] {
        assert!(matches(pattern), "{pattern}");
    }
    for pattern in
        ["*", "kubernetes/sho/**", "kubernetes/shop", "kubernetes/shop/*", "kubernetes/shop/pod/web-0/*"]
    {
        assert!(!matches(pattern), "{pattern}");
    }
    for pattern in ["", "/a", "a/", "a//b", "*a", "a**", "**/a", "a b", "a/**/**"] {
        assert!(pattern.parse::<TargetPattern>().is_err(), "{pattern}");
    }
}

#[test]
fn a_wildcard_matches_only_what_begins_as_it_does() {
    let canaries: TargetPattern = "config/canary-*".parse().unwrap();
    let matches = |name| canaries.matches(&Target::new(["config", name]));
    assert_eq!(
        ["canary-1", "canary-", "canary", "prod", "not-canary-1"].map(matches),
        [true, true, false, false, false]
    );
    assert_eq!(canaries.as_str(), "config/canary-*");
}

#[test]
fn an_argument_cannot_add_a_segment_or_a_wildcard() {
    let target = Target::new(["cache", "public/x", "**", "\u{1b}é%"]);
    assert_eq!(target.as_str(), "cache/public%2Fx/%2A%2A/%1B%C3%A9%25");
    assert!(!"cache/public/**".parse::<TargetPattern>().unwrap().matches(&target));
    assert!(!TargetPattern::from(Target::new(["**"])).matches(&target));
    assert_eq!(target.as_str().parse(), Ok(target));
}

#[test]
fn a_repository_is_one_target_in_any_case() {
    let target = call("git_revert", json!({"repository": "Acme/Shop"})).target();
    assert_eq!(target.as_str(), "git/acme/shop/release/2.8");
}
