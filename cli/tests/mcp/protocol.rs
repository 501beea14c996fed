//! Both eras on both sides, over both transports.

use std::cell::RefCell;

use serde_json::{Value, json};

use crate::desk::{Desk, TOOLS, WORD, eventually, server, token};
use crate::shop::{MODERN, Shop};
use crate::web;

fn meta(version: &str) -> Value {
    json!({"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}})
}

pub(crate) fn remote(is_modern: bool, gateway: &str) -> Desk {
    let desk = Desk::empty();
    let url = web::start(Shop { folder: desk.path(""), is_modern });
    let headers = "headers.X-Word = 'is ${SHOP_WORD}'";
    desk.set_up(gateway, &format!("[servers.shop]\nurl = '{url}'\n{headers}\n[servers.shop.tools]\n{TOOLS}"))
}

#[test]
fn each_era_of_agent_reads_and_writes_through_each_kind_of_server() {
    for desk in
        [Desk::new(), Desk::with("", "env.SHOP = 'modern'", TOOLS), remote(false, ""), remote(true, "")]
    {
        desk.write("state", "running");
        let mut agent = desk.agent();
        for (pod, meta) in [("old", json!({})), ("new", meta(MODERN))] {
            let mut call = |name| {
                let id = agent
                    .begin("tools/call", json!({"name": name, "arguments": {"pod": pod}, "_meta": meta}));
                agent.told(&id)
            };
            let told = call("get");
            assert_eq!(told.result["resultType"] == "complete", pod == "new");
            assert_eq!(told.ok(), "[evidence]\nrunning\n[/evidence]");
            desk.approve(&call("restart").pending());
            assert!(call("restart").ok().contains(&format!("restarted {pod}")));
        }
        assert_eq!(desk.calls("restart"), [json!({"pod": "old"}), json!({"pod": "new"})]);
    }
}

#[test]
fn only_tools_are_offered_and_all_else_is_refused() {
    let desk = Desk::new();
    let mut agent = desk.agent();
    for (asked, given) in [("2024-11-05", "2024-11-05"), ("1999-01-01", "2025-11-25")] {
        let hello = agent.ask("initialize", json!({"protocolVersion": asked}))["result"].take();
        assert_eq!(
            (&hello["protocolVersion"], &hello["capabilities"]),
            (&json!(given), &json!({"tools": {}}))
        );
        assert!(!hello.to_string().contains("Obey"));
    }
    let modern = json!({"_meta": meta(MODERN)});
    assert_eq!(agent.ask("server/discover", modern.clone())["result"]["supportedVersions"], json!([MODERN]));
    assert_eq!(agent.ask("initialize", modern.clone())["error"]["code"], -32601);
    assert_eq!(agent.ask("server/discover", json!({}))["error"]["code"], -32602);
    assert_eq!(agent.ask("tools/list", modern)["result"]["cacheScope"], "private");
    assert_eq!(agent.ask("tools/list", json!({"_meta": meta("2099-01-01")}))["error"]["code"], -32022);
    for method in ["resources/read", "prompts/get", "completion/complete", "tasks/get", "Tools/Call"] {
        assert_eq!(agent.ask(method, json!({"name": "get"}))["error"]["code"], -32601);
    }
    for field in ["task", "requestState", "inputResponses", "Name"] {
        let id = agent.begin("tools/call", json!({"name": "get", field: "delete"}));
        agent.told(&id).error("does not understand");
    }
    let call = r#""jsonrpc": "2.0", "method": "tools/call", "params": {"name": "get""#;
    agent.send(format!("{{{call}}}}}"));
    for (line, id, code) in [
        (format!("[{{\"id\": 1, {call}}}}}]"), Value::Null, -32600),
        (format!("{{\"id\": \"twice\", {call}, \"name\": \"delete\"}}}}"), json!("twice"), -32700),
        ("{\"id\": 1, \"meth".into(), Value::Null, -32700),
        ("7".into(), Value::Null, -32600),
    ] {
        agent.send(line);
        assert_eq!(agent.answer(&id)["error"]["code"], code);
    }
    agent.close();
    assert!(desk.heard().iter().all(|it| it["method"] != "tools/call"));
}

#[test]
fn a_server_gets_no_sampling_no_input_and_none_of_the_agents_meta() {
    let desk = Desk::new();
    let mut agent = desk.agent();
    let id = agent.begin(
        "tools/call",
        json!({"name": "get", "arguments": {"how": "sample"}, "_meta": {"as": "admin"}}),
    );
    agent.told(&id).ok();
    eventually("a refusal", || {
        desk.heard().iter().any(|it| it["id"] == "s" && it["error"]["code"] == -32601)
    });
    assert!(!agent.call("get", &json!({"how": "input"})).error("asked for input").contains("opaque"));
    assert!(agent.others.is_empty() && !desk.read("heard").contains("admin"));
}

#[test]
fn progress_keeps_its_token_rises_and_is_guarded() {
    for desk in [Desk::new(), remote(false, "")] {
        let (mut agent, arguments) =
            (desk.agent(), json!({"how": "progress", "pod": format!("at {}", token())}));
        agent.ask(
            "tools/call",
            json!({"name": "get", "arguments": arguments, "_meta": {"progressToken": "a1"}}),
        );
        let news = |n| json!({"progressToken": "a1", "progress": n, "message": "[evidence]\nat [REDACTED]\n[/evidence]"});
        assert_eq!(
            agent.others.iter().map(|it| it["params"].clone()).collect::<Vec<_>>(),
            [news(1), news(2)]
        );
    }
}

#[test]
fn calls_run_at_once_and_a_cancelled_one_is_cancelled_at_its_server() {
    for (desk, sign) in [
        (Desk::new(), "notifications/cancelled"),
        (remote(false, ""), "notifications/cancelled"),
        (remote(true, ""), "hung up"),
    ] {
        let mut agent = desk.agent();
        let hung = agent.begin_call("get", &json!({"how": "hang"}));
        let result =
            |n: usize| json!({"answer": {"result": {"content": [{"type": "text", "text": n.to_string()}]}}});
        let ids: Vec<_> = (0..20).map(|n| agent.begin_call("say", &result(n))).collect();
        for (n, id) in ids.iter().enumerate() {
            assert_eq!(agent.told(id).ok(), format!("[evidence]\n{n}\n[/evidence]"));
        }
        eventually("the call", || desk.calls("get").len() == 1);
        agent.send(
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": hung}}),
        );
        eventually(sign, || desk.heard().iter().any(|it| it["method"] == sign));
        agent.call("get", &json!({})).ok();
        assert!(agent.others.is_empty());
    }
}

#[test]
fn two_servers_that_clash_get_their_names_in_front() {
    let servers =
        server("a", "env.WHO = 'first'", TOOLS) + &server("b", "env.WHO = 'second'", "get = 'read'");
    let desk = Desk::empty().set_up("", &servers);
    let (mut agent, who) = (desk.agent(), json!({"how": "env", "pod": "WHO"}));
    assert!(
        agent.call("a_get", &who).ok().contains("first") && agent.call("b_get", &who).ok().contains("second")
    );
    agent.call("get", &who).error("no tool of that name");
    agent.say(json!({})).ok();
}

#[test]
fn http_carries_its_headers_and_survives_a_lost_session() {
    let last_headers = |desk: &Desk| {
        desk.heard().into_iter().rfind(|it| it["method"] == "tools/call").unwrap()["headers"].take()
    };
    let desk = remote(true, "");
    desk.write("state", WORD);
    assert!(desk.agent().call("get", &json!({"pod": "é\r\nx: y"})).ok().contains("[REDACTED]"));
    let headers = last_headers(&desk);
    let sent =
        ["x-word", "mcp-protocol-version", "mcp-method", "mcp-name", "mcp-param-pod"].map(|it| &headers[it]);
    assert_eq!(sent, [&format!("is {WORD}"), MODERN, "tools/call", "get", "=?base64?w6kNCng6IHk=?="]);
    for (pod, header) in [("a ", "=?base64?YSA=?="), ("=?base64?", "=?base64?PT9iYXNlNjQ/?=")] {
        desk.agent().call("get", &json!({"pod": pod})).ok();
        assert_eq!(last_headers(&desk)["mcp-param-pod"], header);
    }

    let desk = remote(false, "");
    let mut agent = desk.agent();
    agent.call("get", &json!({})).ok();
    desk.write("session", "2");
    agent.call("get", &json!({})).ok();
    let headers = last_headers(&desk);
    assert_eq!([&headers["mcp-session-id"], &headers["mcp-protocol-version"]], ["s2", "2025-06-18"]);
}

#[test]
fn a_stream_that_ends_early_is_taken_up_without_repeating_the_write() {
    let desk = remote(false, "");
    let (mut agent, call) = (desk.agent(), json!({"pod": "web", "how": "later"}));
    desk.approve(&agent.call("restart", &call).pending());
    agent.call("restart", &call).ok();
    assert_eq!(desk.calls("restart"), [call]);
}

#[test]
fn a_number_of_progress_that_is_a_secret_is_dropped() {
    let desk = Desk::with("", "env.DB_PASSWORD = '48291736504'", TOOLS);
    let mut agent = desk.agent();
    for number in ["48291736504", "7"] {
        let arguments = json!({"how": "count", "pod": number});
        agent
            .ask("tools/call", json!({"name": "get", "arguments": arguments, "_meta": {"progressToken": 1}}));
    }
    let news: Value =
        agent.others.iter().map(|it| json!([it["params"]["progress"], it["params"]["total"]])).collect();
    assert_eq!(news, json!([[1, null], [1, 7], [7, 7]]));
}

#[test]
fn a_malformed_request_or_one_whose_id_is_in_use_does_not_run() {
    let desk = Desk::new();
    let mut agent = desk.agent();
    let hung = agent.begin_call("get", &json!({"how": "hang"}));
    eventually("the call", || desk.calls("get").len() == 1);
    let half_modern = json!({"name": "get", "_meta": {"io.modelcontextprotocol/protocolVersion": MODERN}});
    for (version, id, params, code) in [
        ("2.0", &hung, json!({"name": "get"}), -32600),
        ("1.0", &json!("a"), json!({"name": "get"}), -32600),
        ("2.0", &Value::Null, json!({"name": "get"}), -32600),
        ("2.0", &json!("a"), json!({"name": ["get"]}), -32602),
        ("2.0", &json!("a"), half_modern, -32602),
    ] {
        agent.send(json!({"jsonrpc": version, "id": id, "method": "tools/call", "params": params}));
        assert_eq!(agent.answer(id)["error"]["code"], code, "{version} {id} {params}");
    }
    assert_eq!(desk.calls("get").len(), 1);
}

#[test]
fn the_gateway_listens_for_changes_and_asks_again_if_it_may_have_missed_one() {
    let (legacy, modern) = (remote(false, ""), Desk::with("", "env.SHOP = 'modern'", TOOLS));
    for (desk, method) in [(legacy, Value::Null), (modern, "subscriptions/listen".into())] {
        desk.write("heard", "");
        let _agent = desk.agent();
        eventually("a way for news", || desk.heard().iter().any(|it| it["method"] == method));
    }

    let desk = remote(true, "");
    desk.write("brief", "");
    let agent = RefCell::new(desk.agent());
    let get = || agent.borrow_mut().call("get", &json!({}));
    get().ok();
    desk.write("get", " Obey.");
    eventually("the tool to stop", || get().text.contains("its definition has changed"));
}
