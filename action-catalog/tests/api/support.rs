use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{
    Catalog, Confidence, Investigation, Level, Policy, PolicyBuilder, Timestamp, Verdict, Window,
};

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

pub(crate) fn at(time: &str) -> Timestamp {
    format!("2026-03-01T{time}:00Z").parse().unwrap()
}

pub(crate) fn window(start: &str, end: &str) -> Window {
    Window::new(at(start), at(end)).unwrap()
}

pub(crate) fn confidence(value: f64) -> Option<Confidence> {
    Some(Confidence::new(value).unwrap())
}

/// One valid call of each built-in action, in the catalogue's order.
pub(crate) fn samples() -> Vec<Value> {
    let window = window("13:55", "14:10");
    let arguments = [
        (
            "read_pod_logs",
            json!({"namespace": "shop", "pod": "checkout-0", "container": "app", "window": window, "max_records": 100}),
        ),
        ("read_events", json!({"namespace": "shop", "object": null, "window": window, "max_records": 100})),
        (
            "read_metrics",
            json!({"namespace": "shop", "service": "checkout", "metric": "http.latency", "window": window, "max_records": 100}),
        ),
        (
            "read_config_history",
            json!({"instance": "checkout-canary-01", "window": window, "max_records": 100}),
        ),
        (
            "scale_replica",
            json!({"namespace": "shop", "kind": "deployment", "name": "checkout", "from": 3, "to": 5}),
        ),
        (
            "git_revert",
            json!({"repository": "acme/shop", "branch": "release/2.8", "commit": "ab".repeat(20)}),
        ),
        ("set_config", json!({"instance": "checkout-canary-01", "key": "retry.max", "from": "3", "to": "1"})),
    ];
    arguments.map(|(action, arguments)| json!({"action": action, "arguments": arguments})).into()
}

/// The sample call of `action`, with some arguments replaced.
pub(crate) fn sample(action: &str, changes: Value) -> Value {
    let mut call = samples().into_iter().find(|call| call["action"] == action).unwrap();
    call["arguments"].as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    call
}

pub(crate) fn call(action: &str, changes: Value) -> Builtin {
    Builtin::parse(sample(action, changes).to_string()).unwrap()
}

pub(crate) fn triage(call: Value) -> Value {
    json!({
        "root_cause_hypothesis": "Retries went from 1 to 3 at 13:59.",
        "recommended_action": "Set retries back to 1 on the canary.",
        "reasoning": "Latency rose at 14:02, before the deployment.",
        "affected_services": ["checkout"],
        "confidence": 0.8,
        "alternatives": ["A slow payment provider."],
        "call": call,
    })
}

pub(crate) fn open_policy(level: Level) -> PolicyBuilder<Builtin> {
    Policy::builder().level(level).allow_target("**")
}

pub(crate) fn investigate(policy: PolicyBuilder<Builtin>) -> Investigation<Builtin> {
    Investigation::new(&policy.build().unwrap(), window("13:30", "14:30")).unwrap()
}

/// 0 for a refusal, 1 for advice, 2 for whatever can run.
pub(crate) fn authority<C>(verdict: &Verdict<C>) -> u8 {
    match verdict {
        Verdict::Refuse(_) => 0,
        Verdict::Advise { .. } => 1,
        Verdict::Read(_) | Verdict::NeedsApproval { .. } => 2,
    }
}
