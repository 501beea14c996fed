//! Servers that hang, die, flood or send nonsense, and what is left when the gateway ends.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::thread;

use serde_json::json;

use crate::desk::{Desk, TOOLS, eventually, server};
use crate::protocol::remote;

#[test]
fn a_faulty_server_gives_a_clear_error_and_the_others_go_on() {
    let servers = server("bad", "timeout = '4s'", "get = 'read'") + &server("good", "", "restart = 'read'");
    let desk = Desk::empty().set_up("max_message_bytes = 100000", &servers);
    let mut agent = desk.agent();
    for (how, cause) in [
        ("die", "the server bad ended (exit status: 3)"),
        ("huge", "longer than the limit of 100000 bytes"),
        ("garble", "bad JSON"),
        ("hang", "no answer within 4s"),
        ("flood", "no answer within 4s"),
    ] {
        let id = agent.begin(
            "tools/call",
            json!({"name": "get", "arguments": {"how": how}, "_meta": {"progressToken": 1}}),
        );
        agent.call("restart", &json!({"pod": "web"})).ok();
        agent.told(&id).error(cause);
        agent.call("get", &json!({"how": "chatter"})).ok();
    }
    assert!(agent.others.len() < 400, "a flood of progress is thinned out");
}

#[test]
fn a_server_that_cannot_start_costs_only_its_own_tools() {
    let desk = Desk::empty().set_up("", &(server("bad", "#", "get = 'read'") + &server("good", "", TOOLS)));
    let command = desk.read("s.toml").lines().find(|line| line.starts_with("command")).unwrap().to_owned();
    desk.edit(&format!("{command}\n#"), "command = ['sleep', '600']\ntimeout = '1s'");
    let mut agent = desk.agent();
    agent.call("good_get", &json!({})).ok();
    agent.call("bad_get", &json!({})).error("the server bad gave no answer within 1s");
    agent.close();
}

#[test]
fn http_faults_are_named() {
    for is_modern in [false, true] {
        let desk = remote(is_modern, "max_message_bytes = 100000");
        let mut agent = desk.agent();
        agent.call("get", &json!({"how": "huge"})).error("limit of 100000 bytes");
        agent.call("get", &json!({"how": "drop"})).error("broke the connection");
        agent.call("get", &json!({"how": "redirect"})).error("HTTP 307");
        agent.call("get", &json!({"how": "garble"})).error(if is_modern {
            "bad JSON"
        } else {
            "without an answer"
        });
        agent.call("get", &json!({})).ok();
        assert_eq!(desk.calls("get").len(), 5);
    }
}

#[test]
fn a_message_past_the_limit_is_refused_under_its_own_id() {
    let desk = Desk::with("max_message_bytes = 5000", "", TOOLS);
    let mut agent = desk.agent();
    let call = format!(
        r#""method": "tools/call", "params": {{"name": "get", "id": 9, "x": "{}"}}"#,
        "x".repeat(20_000)
    );
    for line in [
        format!(r#"{{"jsonrpc": "2.0", "id": "a", {call}}}"#),
        format!(r#"{{{call}, "id": "a", "jsonrpc": "2.0"}}"#),
    ] {
        agent.send(line);
        assert!(
            agent.answer(&json!("a"))["error"]["message"].as_str().unwrap().contains("limit of 5000 bytes")
        );
    }
    agent.call("get", &json!({})).ok();
}

#[test]
fn a_short_message_that_would_be_large_in_memory_is_refused_from_either_side() {
    let limit = "max_message_bytes = 1000000";
    for desk in [Desk::with(limit, "", TOOLS), remote(false, limit), remote(true, limit)] {
        let mut agent = desk.agent();
        agent.call("get", &json!({"how": "dense"})).error("limit of 65536 values");
        let mut with =
            |meta| agent.ask("tools/call", json!({"name": "get", "_meta": {"x": meta}})).to_string();
        assert!(with(json!(["\\", vec![0; 70_000]])).contains("limit of 65536 values"));
        assert!(with(json!("x".repeat(600_000))).contains("limit of 65536 bytes"));
        assert!(with(json!("\",[".repeat(70_000))).contains("[evidence]"));
    }
}

#[test]
fn calls_to_a_server_that_has_paused_arrive_whole_and_hold_up_nobody() {
    let desk = Desk::new();
    let mut agent = desk.agent();
    agent.call("get", &json!({})).ok();
    desk.write("deaf", "");
    let pods: Vec<_> = (0..40).map(|n| format!("{n} ").repeat(if n % 2 == 0 { 20_000 } else { 1 })).collect();
    let ids: Vec<_> = pods.iter().map(|pod| agent.begin_call("get", &json!({"pod": pod}))).collect();
    agent.ask("ping", json!({}));
    fs::remove_file(desk.path("deaf")).unwrap();
    ids.iter().for_each(|id| _ = agent.told(id).ok());
    let heard = desk.calls("get");
    assert!(heard.len() == 41 && pods.iter().all(|pod| heard.contains(&json!({"pod": pod}))));
}

#[test]
fn an_agent_that_does_not_read_cannot_start_calls_without_end() {
    let desk = Desk::with("log = 'log'", "", TOOLS);
    let mut gateway = desk.command("mcp serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, calls) = (gateway.stdin.take().unwrap(), 3_000);
    thread::spawn(move || {
        for id in 0..calls {
            let call =
                json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "none"}});
            input.write_all(format!("{call}\n").as_bytes()).unwrap();
            thread::sleep(std::time::Duration::from_micros(200));
        }
    });
    // Each call is logged before it is answered. The pipe holds about 400 answers.
    let taken = || desk.read("log").lines().count();
    eventually("the gateway to stand still", || {
        let before = taken();
        thread::sleep(std::time::Duration::from_millis(300));
        before > 256 && taken() == before
    });
    assert!(taken() < 1_000, "{}", taken());
    assert_eq!(BufReader::new(gateway.stdout.take().unwrap()).lines().count(), calls);
    assert!(gateway.wait().unwrap().success());
}

#[test]
fn calls_that_came_before_the_end_of_input_are_answered() {
    let desk = Desk::new();
    desk.edit("wait = '0s'", "wait = '1h'");
    let mut agent = desk.agent();
    let [read, write] = ["get", "restart"].map(|tool| agent.begin_call(tool, &json!({"pod": "web"})));
    agent.close();
    agent.told(&read).ok();
    agent.told(&write).pending();
}

#[test]
#[cfg(target_os = "linux")]
fn no_child_outlives_the_gateway() {
    for is_killed in [false, true] {
        let desk = Desk::new();
        desk.write("pids", "");
        desk.write("stubborn", "");
        let mut agent = desk.agent();
        agent.call("get", &json!({"how": "spawn"})).ok();
        let alive =
            || desk.read("pids").lines().filter(|pid| fs::exists(format!("/proc/{pid}")).unwrap()).count();
        eventually("a server, its child and its grandchild", || alive() == 3);
        if is_killed {
            agent.gateway.kill().unwrap();
        } else {
            agent.close();
        }
        eventually("none left", || alive() == 0);
    }
}

#[test]
fn the_pages_of_a_list_share_one_limit() {
    let desk = Desk::with("max_message_bytes = 5000", "", TOOLS);
    ["get", "restart"].into_iter().for_each(|tool| desk.write(tool, &" More.".repeat(500)));
    let (code, said) = desk.run("mcp pin --yes");
    assert!(code == 2 && said.contains("1000 pages or 5000 bytes"), "{said}");
}

#[test]
fn a_message_with_both_a_result_and_an_error_is_no_answer() {
    let answer = json!({"result": {}, "error": {"code": 1}});
    Desk::new().agent().call("say", &json!({"answer": answer})).error("no message");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_launcher_a_server_that_will_not_end_is_killed() {
    let desk = Desk::empty();
    let settings = "[servers.a]\ncommand = ['sh', '-c', 'echo $$ >pid; exec sleep 60 >&-']";
    let servers = stanchion_gateway::Servers::builder(&toml::from_str(settings).unwrap(), desk.path(""))
        .build()
        .unwrap();
    assert!(servers.tools("a").is_err());
    drop(servers);
    assert!(!fs::exists(format!("/proc/{}", desk.read("pid").trim())).unwrap());
}
