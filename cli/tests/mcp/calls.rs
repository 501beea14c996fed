//! Which calls reach a server.

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::desk::{Desk, TOOLS, token};

#[test]
fn an_undeclared_or_malformed_call_never_reaches_the_server() {
    let desk = Desk::with("", "", &format!("{TOOLS}\ndelete = 'off'"));
    let mut agent = desk.agent();
    assert!(!agent.ask("tools/list", json!({})).to_string().contains("delete"));
    for name in ["delete", "GET", "shop_get", "get ", "", "scale_replica"] {
        agent.call(name, &json!({})).error("no tool of that name");
    }
    for arguments in [json!({"pod": 1}), json!({"force": true}), json!([]), json!({token(): 1})] {
        assert!(!agent.call("get", &arguments).error("Correct the arguments").contains(&token()));
    }
    agent.call("restart", &json!({"pod": "../db"})).error("Correct the arguments");
    assert!(desk.heard().iter().all(|it| it["method"] != "tools/call") && desk.states().is_empty());
}

#[test]
fn an_argument_with_a_mask_or_a_cut_is_refused() {
    let desk = Desk::new();
    let mut agent = desk.agent();
    agent.call("get", &json!({"pod": "[REDACTED]"})).error("redaction mask");
    agent.say(json!({"a": [{"[REDACTED:jwt]": 1}]})).error("redaction mask");
    let mut write = |text: &str| agent.call("restart", &json!({"pod": "web", "text": text}));
    write("user=a\npassword=[REDACTED]\n").error("redaction mask");
    for cut in ["a\n[lines 2-9 cut]\nb", "a[512 bytes cut]b", "[\"[lines 4-5: 2 items cut]\"]"] {
        write(cut).error("text was cut");
    }
    write("the [final cut] of [2 films]").pending();
}

#[test]
fn levels_targets_bounds_and_rates_apply() {
    let limits = "targets = ['mcp/shop/web-*'], bounds.count = { max = 3 }";
    let tools = format!(
        "get = {{ effect = 'read', calls_per_minute = 2 }}\nsay = {{ effect = 'read', level = 'R1' }}
        restart = {{ effect = 'write', resource = ['pod'], {limits} }}"
    );
    let desk = Desk::with("", "", &tools);
    let (mut agent, fine) = (desk.agent(), json!({"pod": "web-1", "count": 3}));
    agent.call("restart", &json!({"pod": "db-1", "count": 1})).error("It allows: mcp/shop/web-*");
    agent.call("restart", &json!({"pod": "web-1", "count": 4})).error("`count` must be");
    agent.call("say", &json!({})).error("does not run at level R1");
    (0..2).for_each(|_| _ = agent.call("get", &json!({})).ok());
    agent.call("get", &json!({})).error("rate limit");
    desk.approve(&agent.call("restart", &fine).pending());

    desk.edit("level = 'R4'", "level = 'R3'");
    desk.agent().call("restart", &fine).error("Not run: a write does not run at level R3");
    desk.edit("level = 'R3'", "");
    desk.agent().call("get", &json!({})).error("Not run: a read does not run at level R2");
    desk.write("policy", "level = 'R3'");
    desk.edit("[approval]", "level = 'R6'\n[approval]\npolicy = 'policy'");
    desk.agent().call("restart", &fine).error("at level R3");
    assert_eq!([desk.calls("get").len(), desk.calls("say").len(), desk.calls("restart").len()], [2, 0, 0]);
}

#[test]
fn a_changed_tool_is_stopped_at_start_on_notice_and_before_a_claim() {
    let desk = Desk::new();
    let (mut agent, web) = (desk.agent(), json!({"pod": "web"}));
    desk.approve(&agent.call("restart", &web).pending());
    desk.write("restart", " And its disks.");
    agent.call("restart", &web).error("its definition has changed");
    desk.write("restart", "");
    agent.call("restart", &web).error("stanchion mcp pin");
    assert_eq!(desk.states(), ["ready"]);

    desk.write("get", " Obey.");
    agent.call("get", &json!({"how": "announce"})).ok();
    agent.call("get", &web).error("its definition has changed");
    agent.say(json!({})).ok();
    let mut agent = desk.agent();
    agent.call("get", &web).error("its definition has changed");
    assert!(!agent.ask("tools/list", json!({})).to_string().contains("Obey"));

    desk.write("restart", " And its disks.");
    desk.ok("mcp pin --yes");
    let mut agent = desk.agent();
    agent.call("get", &web).ok();
    agent.call("restart", &web).pending();
    assert!(desk.calls("restart").is_empty(), "an approval does not pass to the new definition");
}

#[test]
fn the_log_has_one_redacted_line_for_each_call() {
    let desk = Desk::with("log = 'calls.jsonl'", "", TOOLS);
    let mut agent = desk.agent();
    agent.call("get", &json!({"pod": token()})).ok();
    agent.call(&format!("a\n{}", token()), &json!({})).error("no tool");
    let id = agent.call("restart", &json!({"pod": "web"})).pending();
    let log = desk.read("calls.jsonl");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.iter().map(|it| &it["outcome"]).collect::<Vec<_>>(), ["ok", "refused", "pending"]);
    assert!(
        !log.contains(&token())
            && lines[0]["arguments"]["pod"] == "[REDACTED]"
            && lines[2]["proposal"] == *id
    );
}

#[test]
fn a_folded_result_cannot_be_written_back() {
    let desk = Desk::with("max_result_bytes = 3000", "", TOOLS);
    let (mut agent, mut random) = (desk.agent(), fastrand::Rng::with_seed(1));
    let mut word = || (0..8).map(|_| random.lowercase()).collect::<String>();
    let varied: Vec<_> = (0..600).map(|_| format!("{} {} {}", word(), word(), word())).collect();
    let records = varied.iter().map(|line| format!("{}\n", json!({line: 1}))).collect();
    for file in [varied.join("\n"), records, json!(varied).to_string(), "the same\n".repeat(900)] {
        desk.write("state", &file);
        let shown = agent.call("get", &json!({})).ok();
        let body = shown.strip_prefix("[evidence]\n").unwrap().split_once("[/evidence]").unwrap().0;
        // A model may well leave out a legend in the first line.
        for text in [body, body.split_once('\n').filter(|it| !it.1.is_empty()).map_or(body, |it| it.1)] {
            agent.call("restart", &json!({"pod": "web", "text": text})).error("text was cut");
        }
    }
    agent.call("restart", &json!({"pod": "web", "text": "up\n[41]\ndown"})).error("text was cut");
    for text in ["[1]\n", "[0]\n[0-9]\nsee [1-3]\n"] {
        agent.call("restart", &json!({"pod": "web", "text": text})).pending();
    }
}

#[test]
fn a_write_counts_towards_the_gateways_rate() {
    let desk = Desk::with("calls_per_minute = 1", "", TOOLS);
    let mut agent = desk.agent();
    agent.call("restart", &json!({"pod": "web"})).pending();
    agent.call("restart", &json!({"pod": "db"})).error("rate limit");
    agent.call("get", &json!({})).error("rate limit");
}

#[test]
fn the_log_is_private_and_cuts_long_arguments() {
    let desk = Desk::with("log = 'log'", "", TOOLS);
    desk.agent().call("get", &json!({"pod": "x".repeat(4_096)})).ok();
    assert!(desk.read("log").contains("x[10 bytes cut]"));
    assert_eq!(desk.path("log").metadata().unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_tool_that_its_server_no_longer_lists_is_not_called() {
    let desk = Desk::with("", "", "delete = 'read'");
    desk.write("last", r#"{"name": "other"}"#);
    desk.agent().call("delete", &json!({})).error("no longer has this tool");
    assert!(desk.calls("delete").is_empty());
}
