//! What the gateway stores, or hands to an operator's scripts, keeps its form. The fixtures are never rewritten.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use stanchion_action_catalog::Grade;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_approval::{Envelope, Gate, SqliteLedger};

use crate::desk::{Desk, TOOLS, eventually, shop_command};

fn fixture(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

fn records(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn web() -> Value {
    json!({"pod": "web", "count": 2})
}

/// A field may be added. One that `varies` from run to run, or is wording, has only to keep its type.
#[track_caller]
fn assert_same_fields(written: &str, stored: &str, varies: &[&str]) {
    let (written, stored) = (records(written), records(stored));
    assert_eq!(written.len(), stored.len());
    for (written, stored) in written.iter().zip(&stored) {
        for (name, then) in stored.as_object().unwrap() {
            let now = written.get(name).unwrap_or_else(|| panic!("`{name}` is gone"));
            let has_its_type = std::mem::discriminant(now) == std::mem::discriminant(then);
            assert!(
                now == then || has_its_type && varies.contains(&&**name),
                "`{name}` was {then}, and is {now}"
            );
        }
    }
}

#[test]
fn gateway_settings_of_version_1_open() {
    let text = fixture("gateway-settings-v1.toml");
    let settings: stanchion_gateway::Settings = toml::from_str(&text).unwrap();
    assert_eq!(settings.writes().collect::<Vec<_>>(), ["page", "update", "restart"]);

    // Only the shop exists.
    let local = text.split_once("[servers.remote]").unwrap().0;
    let desk = Desk::new();
    desk.write("s.toml", &local.replace(r#"["shop-mcp-server"]"#, &json!(shop_command()).to_string()));
    desk.write("rules.toml", "version = 1\n[[rule]]\nid = 'ticket'\npattern = 'TKT-[0-9]+'");
    desk.write("state", "TKT-7 is from ada@shop.io");
    desk.ok("mcp pin --yes");
    let mut agent = desk.agent();
    assert!(agent.call("get", &json!({})).ok().contains("[REDACTED] is from [REDACTED]"));
    agent.call("delete", &json!({})).error("no tool");
    agent.call("restart", &json!({"pod": "db", "count": 2})).error("target");
    agent.call("restart", &json!({"pod": "web", "count": 4})).error("at most 3");
    let shown = desk.approve(&agent.call("restart", &web()).pending());
    assert!(shown.contains("night-shift") && shown.contains("checked"), "{shown}");
    agent.call("restart", &web()).ok();

    desk.edit("version = 1", "version = 2");
    assert!(desk.run("mcp serve").1.contains("it has version 2"));
}

/// With another key, an upgrade would forget a denial. With another state, it would withdraw each open approval.
#[test]
fn a_write_of_each_grade_is_filed_as_in_version_1() {
    let guards = [
        (Grade::Unconditional, ""),
        (Grade::Checked, ", check = { tool = 'get', arguments = ['pod'] }"),
        (Grade::Conditional, ", precondition = 'count'"),
    ];
    let stored = records(&fixture("gateway-proposals-v1.jsonl"));
    assert_eq!(stored.len(), guards.len());
    for ((grade, guard), stored) in guards.into_iter().zip(stored) {
        let desk =
            Desk::with("", "", &TOOLS.replace("resource = ['pod']", &format!("resource = ['pod']{guard}")));
        desk.agent().call("restart", &web()).pending();
        let gate = Gate::<Builtin>::builder().open(SqliteLedger::open(desk.path("db")).unwrap()).unwrap();
        let case = gate.case_with_key(stored["idempotency_key"].as_str().unwrap()).unwrap().unwrap();
        let envelope: Envelope = stored["envelope"].to_string().parse().unwrap();
        let [now, then] = [case.proposal(), envelope.proposal()]
            .map(Option::unwrap)
            .map(|it| (it.grade(), it.expected_state(), it.call(), it.target(), it.description()));
        assert_eq!(now, then);
        assert_eq!(then.0, grade);
    }
}

#[test]
fn the_log_and_the_notification_keep_the_fields_of_version_1() {
    let desk = Desk::with("log = 'log'\nnotify = ['sh', '-c', 'cat >>news']", "", TOOLS);
    let mut agent = desk.agent();
    agent.call("get", &json!({"pod": "web"})).ok();
    agent.call("delete", &json!({})).error("no tool");
    desk.approve(&agent.call("restart", &web()).pending());
    agent.call("restart", &web()).ok();
    eventually("a notification", || desk.read("news").ends_with('\n'));
    agent.close();

    assert_same_fields(
        &desk.read("log"),
        &fixture("gateway-log-v1.jsonl"),
        &["time", "ms", "proposal", "note"],
    );
    let varies = ["id", "created_at", "expires_at", "seconds_left", "text", "approve"];
    assert_same_fields(&desk.read("news"), &fixture("gateway-notification-v1.json"), &varies);
}
