use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Authority, Bound, Catalog, Effect, Level, Policy, PolicyBuilder, Verdict};

use crate::support::*;

#[test]
fn every_level_and_effect() {
    let table = [
        (Level::R0, "refuse", "refuse"),
        (Level::R1, "refuse", "refuse"),
        (Level::R2, "advise", "advise"),
        (Level::R3, "read", "advise"),
        (Level::R4, "read", "approval"),
        (Level::R5, "read", "approval or grant"),
        (Level::R6, "read", "approval or grant"),
    ];
    assert_eq!(table.map(|row| row.0), Level::ALL);
    for (level, read, write) in table {
        for sample in samples() {
            let expected = if sample["action"].as_str().unwrap().starts_with("read_") { read } else { write };
            let call = Builtin::from_value(&sample).unwrap();
            let verdict = match investigate(open_policy(level)).decide(call, confidence(1.0)) {
                Verdict::Refuse(_) => "refuse",
                Verdict::Advise { .. } => "advise",
                Verdict::Read(_) => "read",
                Verdict::NeedsApproval { authority: Authority::Approval, .. } => "approval",
                Verdict::NeedsApproval { authority: Authority::ApprovalOrGrant, .. } => "approval or grant",
            };
            assert_eq!(verdict, expected, "{level} {sample}");
        }
    }
}

#[derive(Debug, Clone)]
struct Scope {
    level: Level,
    targets: Vec<&'static str>,
    radius: u32,
    most_replicas: u32,
    records: u32,
    budget: u32,
    threshold: f64,
}

impl Scope {
    fn policy(&self) -> PolicyBuilder<Builtin> {
        let policy = Policy::builder().level(self.level).min_confidence(self.threshold);
        let policy = policy.max_blast_radius(self.radius).max_records(self.records).query_budget(self.budget);
        let policy = policy.bound("scale_replica", "to", Bound::at_most(self.most_replicas));
        self.targets.iter().fold(policy, PolicyBuilder::allow_target)
    }

    fn authority(&self, call: &Builtin, stated: Option<f64>) -> u8 {
        authority(&investigate(self.policy()).decide(call.clone(), stated.and_then(confidence)))
    }
}

fn scope() -> impl Strategy<Value = Scope> {
    let targets =
        subsequence(vec!["kubernetes/shop/**", "config/*", "git/acme/**", "metrics/*/*", "**"], 0..=5);
    (select(&Level::ALL[..]), targets, 0..8u32, 3..12u32, 50..400u32, 0..4u32, 0.0..=1.0).prop_map(
        |(level, targets, radius, most_replicas, records, budget, threshold)| Scope {
            level,
            targets,
            radius,
            most_replicas,
            records,
            budget,
            threshold,
        },
    )
}

fn calls() -> impl Strategy<Value = Builtin> {
    let scale = (0..10u32, select(&["shop", "bank"][..]))
        .prop_map(|(to, namespace)| call("scale_replica", json!({"to": to, "namespace": namespace})));
    scale.boxed().prop_union(select(samples()).prop_map(|call| Builtin::from_value(&call).unwrap()).boxed())
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_lower_level_never_allows_more(wide in scope(), other in scope(), call in calls(), stated in 0.0..=1.0) {
        let lower = Scope { level: wide.level.min(other.level), ..wide.clone() };
        prop_assert!(lower.authority(&call, Some(stated)) <= wide.authority(&call, Some(stated)));
    }

    #[test]
    fn a_narrower_scope_never_allows_more(wide in scope(), other in scope(), call in calls(), stated in 0.0..=1.0) {
        let narrow = Scope {
            level: wide.level,
            targets: wide.targets.iter().copied().filter(|target| other.targets.contains(target)).collect(),
            radius: wide.radius.min(other.radius),
            most_replicas: wide.most_replicas.min(other.most_replicas),
            records: wide.records.min(other.records),
            budget: wide.budget.min(other.budget),
            threshold: wide.threshold.max(other.threshold),
        };
        prop_assert!(narrow.authority(&call, Some(stated)) <= wide.authority(&call, Some(stated)));
    }

    #[test]
    fn a_lower_confidence_never_allows_more(scope in scope(), call in calls(), a in 0.0..=1.0f64, b in 0.0..=1.0) {
        let (low, high) = (scope.authority(&call, Some(a.min(b))), scope.authority(&call, Some(a.max(b))));
        prop_assert!(low <= high);
        prop_assert_eq!(low == 0, high == 0, "confidence never lifts a refusal");
        match call.effect() {
            Effect::Write => prop_assert!(scope.authority(&call, None) <= low.min(1)),
            Effect::Read => prop_assert!(high <= scope.authority(&call, None)),
        }
    }

    #[test]
    fn the_gates_check_agrees_with_decide(scope in scope(), call in calls(), stated in prop::option::of(0.0..=1.0)) {
        let stated = stated.and_then(confidence);
        let checked = scope.policy().build().unwrap().check_write(&call, stated).ok();
        let decided = match investigate(scope.policy()).decide(call, stated) {
            Verdict::NeedsApproval { authority, .. } => Some(authority),
            _ => None,
        };
        prop_assert_eq!(checked, decided);
    }
}
