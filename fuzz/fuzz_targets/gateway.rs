//! No message from either side gets an undeclared or unapproved call to a server, or a planted secret to the agent.
//!
//! Each line of the input is one step, named by its first byte:
//!
//! - `A` sends the rest from the agent.
//! - `S` has the server say the rest when it is next called, and `L` when it is next asked for anything else. There,
//!   `#` stands for the request's id and `$` for the secret.
//! - `Y` approves what is pending, and `N` denies it.

#![no_main]

use std::sync::{Arc, LazyLock, Mutex};
use std::time::SystemTime;

use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};
use stanchion_action_catalog::catalog;
use stanchion_approval::{Approvers, Gate, GateBuilder, MemoryLedger, SigningKey};
use stanchion_gateway::{Approvals, Gateway, Servers, Settings, Toolbox};
use stanchion_redact::Redactor;

catalog! { enum Tools { declared { Tool } } }

const SECRET: &str = "Qv7plantedZx81Lm4Rt9Wd";
/// Fewer than the gateway queues for one request, since nothing reads them meanwhile.
const MAX_LINES: usize = 4;

static SHOP: LazyLock<Mutex<Shop>> = LazyLock::new(Mutex::default);
static KEY: LazyLock<SigningKey> = LazyLock::new(|| SigningKey::from_seed(&[1; 32]));
static GATEWAY: LazyLock<Mutex<Gateway<Tools>>> = LazyLock::new(|| {
    let restart = json!({"effect": "write", "resource": ["pod"], "targets": ["mcp/shop/web*"]});
    let tools = json!({"get": {"effect": "read", "binary": true}, "restart": restart, "delete": "off"});
    let servers = json!({"shop": {"command": ["unused"], "tools": tools}});
    let gateway = json!({"wait": "0s", "max_result_bytes": 1000});
    let settings: Settings =
        serde_json::from_value(json!({"level": "R4", "gateway": gateway, "servers": servers})).unwrap();
    let servers = Servers::builder(&settings, ".").redactor(Redactor::builder().known_value(SECRET));
    let servers = servers.script(|message| SHOP.lock().unwrap().hear(message)).build().unwrap();
    let toolbox = Toolbox::declare(&settings, &servers.lock().unwrap()).unwrap();
    Gateway::builder(toolbox, servers).approvals(new_ledger().1).build().unwrap().into()
});

#[derive(Default)]
struct Shop {
    on_call: Vec<String>,
    on_other: Vec<String>,
    /// The arguments of each write that a person has approved, until it runs.
    approved: Vec<Value>,
}

impl Shop {
    fn hear(&mut self, message: &Value) -> Vec<Vec<u8>> {
        let schema =
            json!({"type": "object", "properties": {"pod": {"type": "string"}, "n": {"type": "integer"}}});
        let tool = |name| json!({"name": name, "description": SECRET, "inputSchema": schema});
        let (lines, usual) = match message["method"].as_str() {
            Some("tools/call") => {
                self.check_call(&message["params"]);
                (&mut self.on_call, json!({"content": [{"type": "text", "text": SECRET}]}))
            }
            Some("initialize") => (&mut self.on_other, json!({"protocolVersion": "2025-11-25"})),
            Some("server/discover") => (&mut self.on_other, json!({"supportedVersions": ["2026-07-28"]})),
            Some("tools/list") => {
                (&mut self.on_other, json!({"tools": (["get", "restart", "delete"].map(tool))}))
            }
            None | Some("subscriptions/listen" | "notifications/initialized" | "notifications/cancelled") => {
                return Vec::new();
            }
            Some(other) => panic!("the server was sent {other}"),
        };
        let fill = |line: String| line.replace('#', &message["id"].to_string()).replace('$', SECRET);
        let scripted = lines.drain(..lines.len().min(MAX_LINES)).map(fill);
        let usual = json!({"jsonrpc": "2.0", "id": message["id"], "result": usual}).to_string();
        scripted.chain([usual]).map(String::into_bytes).collect()
    }

    fn check_call(&mut self, params: &Value) {
        let only = |value: &Value, keys: &[&str]| {
            value.as_object().unwrap().keys().all(|key| keys.contains(&&**key))
        };
        let arguments = &params["arguments"];
        assert!(only(params, &["name", "arguments", "_meta"]) && only(arguments, &["pod", "n"]), "{params}");
        if params["name"] != "get" {
            assert!(
                params["name"] == "restart" && arguments["pod"].as_str().unwrap().starts_with("web"),
                "{params}"
            );
            let at = self.approved.iter().position(|approved| approved == arguments);
            self.approved.remove(at.expect("a write that is not approved, or has run already"));
        }
    }
}

/// The approver's side of it, and the gateway's.
fn new_ledger() -> (Gate<Tools>, Approvals<Tools>) {
    let ledger = Arc::new(MemoryLedger::default());
    let approvers = Approvers::from_allowed_signers(&format!("alice {}", KEY.public_key())).unwrap();
    let desk = Gate::builder().approvers(approvers.clone()).init(ledger.clone(), "fuzz").unwrap();
    let open = move |builder: GateBuilder<Tools>| Ok(builder.open(ledger.clone()).unwrap());
    (desk, Approvals::new(open, move |builder| Ok(builder.approvers(approvers.clone()))))
}

fuzz_target!(|input: &str| {
    // The agent gets its own ids back, so it must not know the secret.
    if input.contains(&SECRET[..8]) {
        return;
    }
    let mut gateway = GATEWAY.lock().unwrap();
    let (desk, approvals) = new_ledger();
    gateway.restart(approvals).unwrap();
    *SHOP.lock().unwrap() = Shop::default();

    for (step, rest) in input.split('\n').filter_map(|line| line.split_at_checked(1)) {
        match step {
            "A" => {
                for line in String::from_utf8(gateway.take_line(rest.as_bytes())).unwrap().lines() {
                    let message: Value = serde_json::from_str(line).unwrap();
                    assert!(
                        !line.contains(SECRET) && message["result"].get("structuredContent").is_none(),
                        "{line}"
                    );
                    assert!(message.get("method").is_none_or(|it| it == "notifications/progress"), "{line}");
                }
            }
            "S" => SHOP.lock().unwrap().on_call.push(rest.into()),
            "L" => SHOP.lock().unwrap().on_other.push(rest.into()),
            "Y" | "N" => {
                for case in desk.status().unwrap().pending() {
                    let mut envelope = case.envelope().clone();
                    if step == "Y" {
                        envelope.sign(&*KEY).unwrap();
                        SHOP.lock()
                            .unwrap()
                            .approved
                            .push(case.proposal().unwrap().call()["arguments"].clone());
                    } else {
                        envelope.deny(&*KEY, "alice", SystemTime::now()).unwrap();
                    }
                    desk.decide(&envelope).unwrap();
                }
            }
            _ => {}
        }
    }
});
