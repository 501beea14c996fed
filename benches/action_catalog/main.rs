//! Parse plus decide, against parsing the same call to `serde_json::Value`. The target is a ratio of 3 or less.
//! Then a declared call against the same typed one. The target is 2 or less.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde_json::Value;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{
    Bound, Catalog, Confidence, Declaration, DeclaredCatalog, Investigation, Level, Policy, Provider,
    Schemas, Timestamp, Verdict, Window, catalog,
};

const ROUNDS: usize = 301;
const BATCH: u32 = 500;

const SCALE: &str = r#"{"action":"scale_replica","arguments":{"namespace":"shop","kind":"deployment","name":"checkout","from":3,"to":5}}"#;
const REVERT: &str = r#"{"action":"git_revert","arguments":{"repository":"acme/shop","branch":"main","commit":"0123456789012345678901234567890123456789"}}"#;
const CONFIG: &str = r#"{"action":"set_config","arguments":{"instance":"checkout-canary-01","key":"retry.max","from":"3","to":"1"}}"#;
const LOGS: &str = r#"{"action":"read_pod_logs","arguments":{"namespace":"shop","pod":"checkout-7d4b9c-x2x9z","container":"app","window":{"start":"2026-03-01T13:55:00Z","end":"2026-03-01T14:10:00Z"},"max_records":200}}"#;

catalog! { enum Declared { declared { Tool } } }

/// The built-in actions again, from the schemas that they publish.
fn declare() {
    let tools = Schemas::of::<Builtin>().expect("a valid catalogue").tools(Provider::Mcp);
    let declarations =
        Builtin::actions().expect("a valid catalogue").iter().zip(tools).map(|(info, tool)| {
            Declaration::new(info.name(), info.effect(), tool["inputSchema"].clone()).target(
                match info.name() {
                    "scale_replica" => "kubernetes/{namespace}/{kind}/{name}",
                    "read_pod_logs" => "kubernetes/{namespace}/pod/{pod}",
                    "git_revert" => "git/acme/shop/{branch...}",
                    "set_config" => "config/{instance}",
                    other => other,
                },
            )
        });
    Declared::declare(declarations).expect("valid declarations");
}

fn investigation<C: Catalog>(bounded: bool) -> Investigation<C> {
    let mut policy = Policy::builder().level(Level::R4).query_budget(u32::MAX);
    for pattern in ["metrics/shop/*", "git/acme/shop/main", "config/checkout-*", "kubernetes/shop/**"] {
        policy = policy.allow_target(pattern);
    }
    if bounded {
        policy = policy.bound("scale_replica", "to", Bound::between(2, 12));
    }
    let end: Timestamp = "2026-03-01T14:30:00Z".parse().expect("a valid time");
    let window = Window::ending_at(end, Duration::from_hours(1));
    Investigation::new(&policy.build().expect("a valid policy"), window).expect("a short window")
}

fn nanos_each<T>(work: impl Fn() -> T) -> f64 {
    let start = Instant::now();
    (0..BATCH).for_each(|_| drop(black_box(work())));
    start.elapsed().as_nanos() as f64 / f64::from(BATCH)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let cases = [
        ("scale_replica", SCALE, false),
        ("scale_replica_bounded", SCALE, true),
        ("git_revert", REVERT, false),
        ("set_config", CONFIG, false),
        ("read_pod_logs", LOGS, false),
    ];
    declare();
    println!(
        "{:<24}{:>10}{:>18}{:>8}{:>12}{:>10}",
        "call", "Value", "parse + decide", "ratio", "declared", "to typed"
    );
    for (name, text, bounded) in cases {
        let (typed, declared) = (decider::<Builtin>(text, bounded), decider::<Declared>(text, bounded));
        let value = || serde_json::from_str::<Value>(black_box(text));

        // Short batches in turn, so that a busy machine slows all sides alike.
        let rounds: Vec<_> =
            (0..ROUNDS).map(|_| [nanos_each(value), nanos_each(&typed), nanos_each(&declared)]).collect();
        let of = |figure: fn(&[f64; 3]) -> f64| median(rounds.iter().map(figure).collect());
        println!(
            "{name:<24}{:>7.0} ns{:>15.0} ns{:>8.2}{:>9.0} ns{:>10.2}",
            of(|it| it[0]),
            of(|it| it[1]),
            of(|it| it[1] / it[0]),
            of(|it| it[2]),
            of(|it| it[2] / it[1]),
        );
    }
}

fn decider<C: Catalog>(text: &str, bounded: bool) -> impl Fn() -> Verdict<C> {
    let investigation = investigation(bounded);
    let decide = move || {
        let call = C::parse(black_box(text)).expect("a valid call");
        investigation.decide(call, Some(Confidence::CERTAIN))
    };
    // A refusal would skip checks, and so be faster.
    assert!(matches!(decide(), Verdict::Read(_) | Verdict::NeedsApproval { .. }));
    decide
}
