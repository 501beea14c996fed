//! The JSON that scripts and people read. Its fixture is never rewritten.

use std::time::{Duration, SystemTime};

use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Catalog, Timestamp};
use stanchion_approval::{Gate, GrantDraft, Measure, SqliteLedger, Watch};

use super::*;

/// Fields that differ from run to run, or are wording.
const VARYING: &[&str] = &[
    "ledger",
    "head",
    "id",
    "at",
    "created_at",
    "expires_at",
    "claimed_at",
    "lease_ends",
    "seconds_left",
    "description",
];

/// A field may be added. One that varies has only to keep its type.
fn assert_keeps(now: &Value, then: &Value, name: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (name, then) in then {
                assert!(now.contains_key(name), "`{name}` is gone");
                assert_keeps(&now[name], then, name);
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_keeps(now, then, name));
        }
        (Value::String(_), Value::String(_)) | (Value::Number(_), Value::Number(_))
            if VARYING.contains(&name) => {}
        _ => assert_eq!(now, then, "`{name}`"),
    }
}

#[test]
fn status_as_json_keeps_the_fields_of_version_1() {
    let desk = Desk::new();
    let unknown = desk.ready("");
    desk.ok(&format!("claim {unknown} --lease 1h"));
    desk.ok(&format!("record {unknown} --outcome unknown --detail timeout"));
    let (ready, _pending) = (desk.ready(""), desk.propose(""));
    desk.ok("stop --by bob --target config/** --reason Freeze");
    let watch = Watch::new(Duration::from_mins(5)).measure(Measure::lower_is_better("errors"));
    let grant = GrantDraft::new("bot", 2, Duration::from_hours(1), watch)
        .allow_action("scale_replica")
        .allow_target(Builtin::from_value(&call()).unwrap().target());
    let gate = Gate::<Builtin>::builder().open(SqliteLedger::open(desk.path("db")).unwrap()).unwrap();
    gate.propose_grant(&grant).unwrap();

    let stored: Value = serde_json::from_str(include_str!("../fixtures/approval-status-v1.json")).unwrap();
    assert_eq!(stored["version"], 1);
    assert_keeps(&desk.status(""), &stored, "");
    assert_keeps(&desk.status(&ready), &stored["proposals"][1], "");
}

#[test]
fn observe_prints_times_to_the_millisecond_and_means_to_six_digits() {
    let desk = Desk::new();
    let measures =
        ["errors", "bytes", "drift", "idle"].map(|name| format!("{{name = '{name}', better = 'lower'}}"));
    desk.write("plan", format!("[watch]\nduration = '1ms'\nmeasures = [{}]", measures.join(", ")));
    let id = desk.ready(" --plan plan");
    desk.ok(&format!("run {id} -- true"));
    let claimed: Timestamp = desk.status(&id)["claim"]["claimed_at"].as_str().unwrap().parse().unwrap();
    let [earlier, end] =
        [claimed.saturating_sub(Duration::from_millis(1)), claimed.saturating_add(Duration::from_millis(1))];
    let observe = |seen: Value| {
        serde_json::from_str::<Value>(&desk.run(&format!("observe {id}"), &seen.to_string()).1).unwrap()
    };

    let later = SystemTime::from(claimed) + Duration::from_secs(20);
    let until = humantime::format_rfc3339_millis(later + Duration::from_millis(1)).to_string();
    assert_eq!(observe(json!({"took_effect": Timestamp::from(later), "target": {}}))["until"], until);

    let series = |values: [f64; 3]| -> Value {
        let samples = [(earlier, 100), (claimed, 200), (end, 100)].into_iter().zip(values);
        samples
            .map(|((at, requests), value)| json!({"at": at, "value": value, "requests": requests}))
            .collect()
    };
    let target = json!({
        "errors": series([0.001, 0.002, 0.0016]), "bytes": series([1e9, 1e9 + 1.0, 1_000_000_123.4]),
        "drift": series([-1e-9, -2e-9, -1.6e-9]), "idle": series([0.0; 3]),
    });
    let controls = json!({"cart": {"errors": series([0.1 + 0.2, 0.1 + 0.2, 0.3])}});
    let judged = observe(json!({"target": target, "controls": controls}));
    let figures =
        |at: usize| ["before", "after", "control_change"].map(|it| judged["findings"][at][it].to_string());
    assert_eq!(figures(0), ["0.00166667", "0.0016", "0.0"]);
    assert_eq!(figures(1), ["1000000001.0", "1000000123.0", "null"]);
    assert_eq!(figures(2), ["-1.66667e-9", "-1.6e-9", "null"]);
    assert_eq!(figures(3), ["0.0", "0.0", "null"]);
    let first = &judged["findings"][0];
    assert_eq!([&judged["impact"], &first["name"], &first["reason"]], ["unchanged", "errors", "steady"]);
}
