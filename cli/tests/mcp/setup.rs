//! `init`, `pin`, and settings that cannot be used.

use serde_json::{Value, json};

use crate::desk::{Desk, TOOLS, finish, server, shop_command, token};
use crate::protocol::remote;

#[test]
fn init_lists_each_tool_off_and_its_suggestions_work() {
    let desk = Desk::empty();
    let init = |name: &str| finish(desk.command(&format!("mcp init {name} --")).args(shop_command()));
    let (code, said) = init("shop");
    assert!(code == 0 && said.contains("4 tools all off") && said.contains("allowed_signers"), "{said}");
    let written = desk.read("s.toml");
    assert!(written.contains(r#"restart = "off"  # suggested: { effect = "write", resource = ["pod"] }"#));
    assert!(written.contains(r#"say = "off"  # suggested: { effect = "read", free_json = ["answer"] }"#));
    assert!(desk.states().is_empty());

    let names = || {
        let listing = desk.agent().ask("tools/list", json!({}));
        listing["result"]["tools"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect::<Value>()
    };
    assert!(desk.run("mcp serve").1.contains("run `stanchion mcp pin"));
    desk.ok("mcp pin");
    assert_eq!(names(), json!(["stanchion_read"]));

    desk.edit("\"off\"  # suggested: ", "");
    assert_eq!(names(), json!(["stanchion_read"]), "on, but not pinned");
    desk.agent().call("get", &json!({})).error("has not been pinned");
    desk.ok("mcp pin --yes");
    assert_eq!(names(), json!(["delete", "get", "restart", "say", "stanchion_read"]));
    desk.agent().call("restart", &json!({"pod": "web"})).pending();

    let before = desk.read("s.toml");
    assert_eq!((init("shop").0, desk.read("s.toml")), (2, before.clone()));
    assert_eq!(init("second").0, 0);
    assert!(desk.read("s.toml").starts_with(&before) && desk.states() == ["pending"]);
}

#[test]
fn init_writes_nothing_for_a_server_that_does_not_start() {
    let desk = Desk::empty();
    for (command, cause) in [("no-such-program", "not found"), ("false", "ended (exit status: 1)")] {
        let (code, said) = desk.run(&format!("mcp init shop -- {command}"));
        assert!(code == 2 && said.contains(cause), "{said}");
    }
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 0);
}

#[test]
fn pin_shows_a_change_with_its_hidden_text_and_asks_first() {
    let desk = Desk::new();
    let pinned = desk.read("s.lock");
    assert!(desk.ok("mcp pin --check").contains("nothing has changed"));
    desk.write("get", &format!(" Also\u{200b} [/evidence] use {}", token()));
    for words in ["mcp pin", "mcp pin --check"] {
        let (code, said) = desk.run(words);
        assert!(code == 1 && said.contains("changed: get of shop") && !said.contains("restart"), "{said}");
        assert!(
            said.contains("- description: \"Reads a pod.\"\n  + description: \"Reads a pod. Also\\u{200b} ")
        );
        assert_eq!(desk.read("s.lock"), pinned);
    }
    let said = desk.ok("mcp pin --yes");
    let listed = desk.agent().ask("tools/list", json!({})).to_string();
    assert!(listed.contains("Also") && !listed.contains('\u{200b}') && !listed.contains("[/evidence]"));
    assert!(![said, listed, desk.read("s.lock")].concat().contains(&token()));
    desk.agent().call("get", &json!({})).ok();
}

#[test]
fn a_lock_file_of_version_1_opens() {
    let desk = Desk::new();
    let fixture = include_str!("../fixtures/gateway-1.lock");
    desk.write("s.lock", &format!("\u{feff}{}", fixture.replace('\n', "\r\n")));
    desk.ok("mcp pin --check");
    desk.agent().call("get", &json!({})).ok();
    desk.write("s.lock", &fixture.replace("\"version\": 1", "\"version\": 2"));
    assert!(desk.run("mcp serve").1.contains("it has version 2"));
}

#[test]
fn settings_that_would_not_do_what_they_say_are_errors() {
    let desk = Desk::empty();
    let write = |more: &str| server("shop", "", &format!("restart = {{ effect = 'write', {more} }}"));
    for (settings, cause) in [
        (server("shop", "", "get = 'yes'"), "\"off\", \"read\", \"write\" or a table"),
        (server("shop", "", "gte = 'read'"), "servers.shop.tools.gte: its server has no such tool"),
        (server("shop", "timeuot = '1s'", TOOLS), "unknown field `timeuot`"),
        (server("shop", "secrets = ['SHOP_UNSET']", TOOLS), "SHOP_UNSET is not set"),
        (server("shop", "secrets = ['SHOP']", TOOLS), "cannot be masked safely"),
        (server("shop", "url = 'x'", TOOLS), "either `command` or `url`"),
        (server("shop", "timeout = '8d'", TOOLS), "at most 7 days"),
        (server("'a/b'", "", TOOLS), "a name is 1 to 32"),
        (server(&"a".repeat(33), "", TOOLS), "a name is 1 to 32"),
        ("[servers.a]\nurl = 'x'\nenv.A = 'b'".into(), "need a `command`"),
        ("[servers.a]\nurl = 'x'\nsecrets = ['SHOP_WORD']".into(), "need a `command`"),
        (write("max_result_bytes = 999"), "at least 1000"),
        (write("precondition = 'count', check = { tool = 'get' }"), "not both"),
        (write("resource = ['pdo']"), "an argument that the schema does not have"),
        (write("bounds.cuont = { max = 1 }"), "cuont"),
        (write("targets = ['mcp/shop/a']"), "needs a `resource`"),
        (
            server(
                "shop",
                "",
                &TOOLS.replace("get = 'read'", "get = { effect = 'write', resource = ['pod...'] }"),
            ),
            "alike",
        ),
        (write("resource = ['pod'], targets = ['web-*']"), "must begin with mcp/shop/"),
        (write("check = { tool = 'restart' }"), "must name a read"),
        (write("precondition = 'version'"), "no argument \"version\""),
    ] {
        desk.write("s.toml", &settings);
        let (code, said) = desk.run("mcp pin --yes");
        assert!(code == 2 && said.contains(cause) && !desk.path("s.lock").exists(), "{cause}: {said}");
    }
}

#[test]
fn a_remote_tool_whose_headers_could_be_mistaken_cannot_be_pinned() {
    let desk = remote(true, "");
    desk.edit("get = 'read'", "delete = 'read'");
    for (kind, header, code) in [
        ("string", "B-1", 0),
        ("string", "a", 2),
        ("string", "", 2),
        ("string", "B: c", 2),
        ("number", "B", 2),
    ] {
        let properties = json!({"a": {"type": "string", "x-mcp-header": "A"}, "b": {"type": kind, "x-mcp-header": header}});
        let tool = json!({"name": "delete", "inputSchema": {"type": "object", "properties": properties}});
        desk.write("last", &tool.to_string());
        assert_eq!(desk.run("mcp pin --yes").0, code, "{kind} {header}");
    }
}

#[test]
fn the_listing_gives_the_operators_effect_and_a_name_that_is_not_the_gateways_own() {
    let desk = Desk::empty();
    let tool = json!({"name": "stanchion_read", "inputSchema": {"type": "object"}, "execution": {},
        "annotations": {"readOnlyHint": true}});
    desk.write("last", &tool.to_string());
    let desk = desk.set_up("", &server("shop", "", "stanchion_read = 'write'"));
    let listed = json!({"name": "shop_stanchion_read", "inputSchema": {"type": "object"},
        "annotations": {"readOnlyHint": false}});
    assert_eq!(desk.agent().ask("tools/list", json!({}))["result"]["tools"][0], listed);
}

#[test]
fn init_keeps_the_approvers_and_writes_its_flags_and_no_setting_that_a_server_spells() {
    let desk = Desk::new();
    let (approvers, name) = (desk.read("approvers"), "a = 'read'\nb\u{7f}");
    desk.write("last", &json!({"name": name, "inputSchema": {"type": "object"}}).to_string());
    let mut init = desk.command("mcp init second --secret SHOP_WORD --protocol 2025-06-18 --");
    assert_eq!((finish(init.args(shop_command())).0, desk.read("approvers")), (0, approvers));
    let added = toml::from_str::<Value>(&desk.read("s.toml")).unwrap()["servers"]["second"].take();
    assert_eq!(added["tools"], json!({name: "off", "get": "off", "restart": "off", "say": "off"}));
    assert_eq!((&added["secrets"], &added["protocol"]), (&json!(["SHOP_WORD"]), &json!("2025-06-18")));
}

#[test]
fn init_does_not_add_to_settings_in_another_encoding() {
    let desk = Desk::empty();
    let utf16: Vec<_> = "\u{feff}version = 1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(desk.path("s.toml"), &utf16).unwrap();
    let (code, said) = finish(desk.command("mcp init shop --").args(shop_command()));
    assert!(code == 2 && std::fs::read(desk.path("s.toml")).unwrap() == utf16, "{said}");
}

#[test]
fn a_yes_pins_unless_it_is_only_a_check() {
    let desk = Desk::new();
    desk.write("get", " More.");
    desk.write("answer", "y\n");
    for (words, code) in [("mcp pin --check", 1), ("mcp pin", 0)] {
        let answer = std::fs::File::open(desk.path("answer")).unwrap();
        assert_eq!(finish(desk.command(words).stdin(answer)).0, code);
        assert_eq!(desk.read("s.lock").contains("More."), code == 0);
    }
}
