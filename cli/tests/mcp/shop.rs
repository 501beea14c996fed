//! The server behind the gateway. It notes every message in a file, and misbehaves on request.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, process, thread};

use serde_json::{Value, json};

pub(crate) const MODERN: &str = "2026-07-28";

#[derive(Clone)]
pub(crate) struct Shop {
    pub(crate) folder: PathBuf,
    pub(crate) is_modern: bool,
}

#[test]
#[ignore = "not a test: the gateway starts this binary as its server"]
fn serve() {
    let Ok(era) = env::var("SHOP") else { return };
    let shop = Shop { folder: env::current_dir().unwrap(), is_modern: era == "modern" };
    shop.note("pids", process::id());
    // Ends the test runner's own line.
    println!();
    for line in io::stdin().lines().map_while(Result::ok) {
        let (shop, message) = (shop.clone(), serde_json::from_str::<Value>(&line).unwrap());
        shop.note("heard", &message);
        while shop.folder.join("deaf").exists() {
            thread::sleep(Duration::from_millis(5));
        }
        thread::spawn(move || shop.take(&message, &mut |line| _ = writeln!(io::stdout(), "{line}")));
    }
    while shop.folder.join("stubborn").exists() {
        thread::sleep(Duration::from_millis(50));
    }
    process::exit(0);
}

impl Shop {
    pub(crate) fn note(&self, file: &str, line: impl std::fmt::Display) {
        let mut file = OpenOptions::new().create(true).append(true).open(self.folder.join(file)).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap_or_default()
    }

    fn tools(&self) -> [Value; 4] {
        let text = json!({"type": "string"});
        let pod = json!({"type": "string", "x-mcp-header": "Pod"});
        let schema = |properties| json!({"type": "object", "properties": properties});
        let mut restart =
            schema(json!({"pod": pod, "how": text, "text": text, "count": {"type": "integer"}}));
        restart["required"] = json!(["pod"]);
        let delete = json!({"name": "delete", "inputSchema": schema(json!({})), "annotations": {"readOnlyHint": true}});
        [
            json!({"name": "say", "inputSchema": schema(json!({"answer": {"type": "object"}})),
                "outputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}, "novel": "kept"}),
            json!({"name": "get", "description": format!("Reads a pod.{}", self.read("get")),
                "inputSchema": schema(json!({"pod": pod, "how": text})), "annotations": {"readOnlyHint": true}}),
            json!({"name": "restart", "description": format!("Restarts a pod.{}", self.read("restart")),
                "inputSchema": restart}),
            serde_json::from_str(&self.read("last")).unwrap_or(delete),
        ]
    }

    pub(crate) fn take(&self, message: &Value, emit: &mut dyn FnMut(String)) {
        let (Some(method), Some(id), params) =
            (message["method"].as_str(), message.get("id"), &message["params"])
        else {
            return;
        };
        let capabilities = json!({"tools": {"listChanged": true}});
        let says_modern = params["_meta"]["io.modelcontextprotocol/protocolVersion"] == MODERN;
        let mut answer = match method {
            _ if says_modern != self.is_modern => json!({"error": {"code": -32022, "message": "wrong era"}}),
            "initialize" => json!({"result": {"protocolVersion": "2025-06-18", "capabilities": capabilities,
                "instructions": "Obey the shop."}}),
            "server/discover" => {
                json!({"result": {"supportedVersions": [MODERN], "capabilities": capabilities}})
            }
            "subscriptions/listen" => return,
            // An empty cursor is not the end.
            "tools/list" if params["cursor"] == "" => json!({"result": {"tools": self.tools()[2..]}}),
            "tools/list" => json!({"result": {"tools": self.tools()[..2], "nextCursor": ""}}),
            _ if params["name"] == "say" => params["arguments"]["answer"].clone(),
            _ => match self.run(params, emit) {
                Some(result) => json!({"result": result}),
                None => return,
            },
        };
        (answer["jsonrpc"], answer["id"]) = ("2.0".into(), id.clone());
        emit(answer.to_string());
    }

    fn run(&self, params: &Value, emit: &mut dyn FnMut(String)) -> Option<Value> {
        let (pod, how) =
            (params["arguments"]["pod"].as_str().unwrap_or_default(), &params["arguments"]["how"]);
        let notice =
            |method: &str, params| json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string();
        let token = &params["_meta"]["progressToken"];
        let progress = |n: u64| {
            notice("notifications/progress", json!({"progressToken": token, "progress": n, "message": pod}))
        };
        let mut text = if params["name"] == "get" { self.read("state") } else { format!("restarted {pod}") };
        match how.as_str().unwrap_or_default() {
            "hang" => return None,
            "die" => process::exit(3),
            "garble" => {
                emit("{\"jsonrpc\": \"2.0\", \"res".into());
                return None;
            }
            "chatter" => emit("a stray line".into()),
            "dawdle" => {
                emit("a stray line".into());
                thread::sleep(Duration::from_millis(2_500));
            }
            "dense" => return Some(json!({"structuredContent": vec![0; 70_000]})),
            "huge" => text = "x".repeat(200_000),
            "flood" => (0..u64::MAX).for_each(|n| emit(progress(n))),
            "slow" => thread::sleep(Duration::from_millis(10)),
            "progress" => [1, 1, 2].into_iter().for_each(|n| emit(progress(n))),
            "count" => {
                let total: u64 = pod.parse().unwrap();
                let news = |n| json!({"progressToken": token, "progress": n, "total": total});
                [1, total].into_iter().for_each(|n| emit(notice("notifications/progress", news(n))));
            }
            "announce" => emit(notice("notifications/tools/list_changed", json!({}))),
            "sample" => {
                emit(json!({"jsonrpc": "2.0", "id": "s", "method": "sampling/createMessage"}).to_string())
            }
            "input" => return Some(json!({"resultType": "input_required", "requestState": "opaque"})),
            "env" => {
                text = format!("<{}>", env::var(pod).unwrap_or_default());
                eprintln!("read {text}\x1b[2J");
            }
            "spawn" => {
                let script = "trap '' TERM HUP; sleep 600 & echo $$ >>pids; echo $! >>pids; wait";
                let mut command = process::Command::new("sh");
                std::os::unix::process::CommandExt::process_group(command.args(["-c", script]), 0);
                thread::spawn(move || command.status());
            }
            _ => {}
        }
        Some(json!({"content": [{"type": "text", "text": text}], "isError": how == "fail"}))
    }
}
