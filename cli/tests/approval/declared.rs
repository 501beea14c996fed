//! A team's own actions, from the settings file.

use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Provider, Schemas};

use super::*;

const SETTINGS: &str = include_str!("../fixtures/actions-v1.toml");

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("settings", SETTINGS);
    desk.write("edit.json", "\u{feff}{\"properties\":\r\n{\"values\": {\"type\": \"object\"}}}");
    desk.write("call", r#"{"action": "restart", "arguments": {"service": "search"}}"#);
    desk
}

fn catalog(desk: &Desk, args: &str) -> (i32, String, String) {
    desk.output(Command::new(STANCHION).args(["catalog", "--config", "settings"]).args(args.split(' ')), "")
}

#[test]
fn actions_of_version_1_gate_a_teams_own_script() {
    let desk = desk();
    let id = desk.ok("propose call --requester bot --print-id").trim().to_owned();
    let shown = desk.ok(&format!("show {id}"));
    assert!(
        ["service/search", "cannot be undone", "unconditional"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
    desk.fails(&format!("run {id} -- cat"), 1, "refused");
    desk.ok(&format!("approve {id} --key alice --yes"));
    let order: Value = serde_json::from_str(&desk.ok(&format!("run {id} -- cat"))).unwrap();
    assert_eq!(order["call"], json!({"action": "restart", "arguments": {"service": "search"}}));
    desk.fails(&format!("run {id} -- cat"), 1, "claimed already");

    desk.write(
        "call",
        r#"{"action": "restart", "arguments": {"service": "search", "reason": "password=EXAMPLE_ONLY"}}"#,
    );
    desk.fails("propose call --requester bot", 1, "`reason` holds a secret");
}

#[test]
fn a_checked_action_needs_its_state_twice() {
    let desk = desk();
    desk.write("call", r#"{"action": "edit", "arguments": {"values": {"a": [1]}}}"#);
    desk.fails("propose call --requester bot", 2, "--expect");
    let id = desk.ready("");
    desk.fails(&format!("claim {id}"), 1, "checked");
    assert!(desk.ok(&format!("claim {id} --state uid-7:3")).contains(r#""expect":"uid-7:3""#));
}

#[test]
fn a_read_is_refused_as_a_read_with_or_without_a_state() {
    let desk = Desk::new();
    desk.set("", "[actions.look]\neffect = 'read'");
    let window = json!({"start": "2026-03-01T14:00:00Z", "end": "2026-03-01T14:10:00Z"});
    let arguments = json!({"namespace": "shop", "window": window, "max_records": 5});
    let built_in = json!({"action": "read_events", "arguments": arguments});
    for read in [built_in, json!({"action": "look", "arguments": {}})] {
        desk.write("call", read.to_string());
        desk.fails("propose call --requester bot", 1, "only a write can be proposed");
        desk.fails("propose call --requester bot --expect 41", 1, "only a write can be proposed");
    }
}

#[test]
fn the_catalogue_has_them_after_the_built_in_ones() {
    let desk = desk();
    assert!(catalog(&desk, "list").1.contains("Restart one service. (service, reason)"));
    assert_eq!(catalog(&desk, "check call").0, 0);
    assert_eq!(catalog(&desk, r#"check {"action":"restart","arguments":{"service":"db"}}"#).0, 1);
    let (_, tools, warnings) = catalog(&desk, "schema --provider openai");
    let tools: Vec<Value> = serde_json::from_str(&tools).unwrap();
    assert_eq!(tools[..tools.len() - 2], Schemas::of::<Builtin>().unwrap().tools(Provider::OpenAi));
    assert!(warnings.contains("`edit` is offered without strict mode"), "{warnings}");

    for (from, to, said) in
        [("maxLength", "maxLen", "`maxLen`"), ("restart]", "set_config]", "has that name")]
    {
        desk.write("settings", SETTINGS.replace(from, to));
        let (code, _, message) = catalog(&desk, "list");
        assert!(code == 2 && message.contains(said), "{message}");
    }
}
