//! What a policy and an approver are told about each built-in action.

use serde_json::json;
use stanchion_action_catalog::Catalog;
use stanchion_action_catalog::builtin::Builtin;

use crate::support::{call, sample, samples};

#[test]
fn each_write_has_its_target_and_blast_radius() {
    for (action, target, radius) in [
        ("scale_replica", "kubernetes/shop/deployment/checkout", 2),
        ("git_revert", "git/acme/shop/release/2.8", 1),
        ("set_config", "config/checkout-canary-01", 1),
    ] {
        let call = call(action, json!({}));
        assert_eq!((call.target().as_str(), call.blast_radius()), (target, radius));
    }
}

#[test]
fn each_description_names_every_argument() {
    for sample in samples() {
        let description = Builtin::from_value(&sample).unwrap().describe();
        for value in sample["arguments"].as_object().unwrap().values().filter(|value| !value.is_null()) {
            let shown = value.get("start").unwrap_or(value).to_string();
            assert!(description.contains(shown.trim_matches('"')), "{description} lacks {shown}");
        }
    }
}

#[test]
fn only_a_stateful_sets_name_must_be_one_label() {
    for (kind, name, parses) in
        [("statefulset", "db", true), ("statefulset", "a.b", false), ("deployment", "a.b", true)]
    {
        let call = sample("scale_replica", json!({"kind": kind, "name": name, "to": 10_000}));
        assert_eq!(Builtin::from_value(&call).is_ok(), parses, "{call}");
    }
}
