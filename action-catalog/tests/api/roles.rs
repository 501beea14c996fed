use serde_json::Value;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Level, Roles};

use crate::support::*;

/// Each right that a role gives, as `verb resource`.
fn rights(role: &Value) -> Vec<String> {
    let strings = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap();
    let mut rights = Vec::new();
    for rule in role["rules"].as_array().unwrap() {
        for resource in strings(&rule["resources"]) {
            rights.extend(strings(&rule["verbs"]).iter().map(|verb| format!("{verb} {resource}")));
        }
    }
    rights
}

#[test]
fn the_reader_cannot_write_and_the_executor_can_only_scale() {
    let roles = Roles::of::<Builtin>().unwrap().manifests();
    assert_eq!(rights(&roles[0]), ["list events", "get pods", "get pods/log"]);
    let scaling = ["deployments", "statefulsets"].map(|workload| {
        [format!("get {workload}")]
            .into_iter()
            .chain(["get", "patch", "update"].map(|verb| format!("{verb} {workload}/scale")))
    });
    assert_eq!(rights(&roles[1]), scaling.into_iter().flatten().collect::<Vec<_>>());
    assert!(roles.len() == 2 && roles.iter().all(|role| role["kind"] == "ClusterRole"));
}

#[test]
fn each_namespace_gets_its_own_pair() {
    let roles = Roles::of::<Builtin>().unwrap();
    let roles =
        ["shop", "no", "shop"].into_iter().map(|name| name.parse().unwrap()).fold(roles, Roles::in_namespace);
    let manifests = roles.manifests();
    assert!(manifests.iter().all(|role| role["kind"] == "Role"));
    assert_eq!(
        manifests.iter().map(|role| &role["metadata"]["namespace"]).collect::<Vec<_>>(),
        ["no", "no", "shop", "shop"]
    );
    insta::assert_snapshot!(roles.to_yaml());
}

#[test]
fn below_r4_the_executor_has_no_rights() {
    let roles = Roles::allowed_by(&open_policy(Level::R3).build().unwrap()).unwrap();
    assert_eq!(roles.manifests().iter().map(|role| rights(role).len()).collect::<Vec<_>>(), [3, 0]);
    assert!(roles.to_yaml().ends_with("rules: []\n"));
}
