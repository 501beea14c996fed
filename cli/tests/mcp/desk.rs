//! A folder with settings, a ledger and an approver, and an agent that talks to a gateway there.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stanchion_approval::SigningKey;

use crate::keys::key_file;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
pub(crate) const ALICE: [u8; 32] = [1; 32];
/// Every command has it as `SHOP_WORD`. No rule would take it for a secret.
pub(crate) const WORD: &str = "plain words of the shop";
pub(crate) const TOOLS: &str = "say = { effect = 'read', free_json = ['answer'] }
get = 'read'
restart = { effect = 'write', resource = ['pod'] }";

pub(crate) fn token() -> String {
    ["ghp", &"Zx81Qw7Lm".repeat(4)].join("_")
}

pub(crate) fn shop_command() -> Vec<String> {
    let program = std::env::current_exe().unwrap().to_str().unwrap().to_owned();
    [&program, "--exact", "shop::serve", "--ignored", "--nocapture"].map(String::from).into()
}

/// The settings of a shop that is a child process.
pub(crate) fn server(name: &str, more: &str, tools: &str) -> String {
    format!(
        "[servers.{name}]\ncommand = {}\n{more}\n[servers.{name}.tools]\n{tools}\n",
        json!(shop_command())
    )
}

pub(crate) fn eventually(what: &str, holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "never: {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

pub(crate) struct Desk(tempfile::TempDir);

impl Desk {
    pub(crate) fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn new() -> Self {
        Self::with("", "", TOOLS)
    }

    /// With more under `[gateway]` and `[servers.shop]`, and these tools.
    pub(crate) fn with(gateway: &str, shop: &str, tools: &str) -> Self {
        Self::empty().set_up(gateway, &server("shop", shop, tools))
    }

    pub(crate) fn set_up(self, gateway: &str, servers: &str) -> Self {
        self.write("alice", &key_file(ALICE));
        self.write("approvers", &format!("alice {}\n", SigningKey::from_seed(&ALICE).public_key()));
        let approval = "[approval]\nledger = 'db'\napprovers = 'approvers'";
        self.write(
            "s.toml",
            &format!("level = 'R4'\n{approval}\n[gateway]\nwait = '0s'\n{gateway}\n{servers}"),
        );
        self.ok("approval init --environment test");
        self.ok("mcp pin --yes");
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub(crate) fn edit(&self, from: &str, to: &str) {
        assert!(self.read("s.toml").contains(from));
        self.write("s.toml", &self.read("s.toml").replace(from, to));
    }

    pub(crate) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stanchion"));
        command
            .args(words.split(' '))
            .current_dir(self.0.path())
            .env("STANCHION_CONFIG", self.path("s.toml"));
        command.envs([("SHOP", "legacy"), ("SHOP_WORD", WORD)]);
        command
    }

    /// The exit code, and all that was printed.
    pub(crate) fn run(&self, words: &str) -> (i32, String) {
        finish(&mut self.command(words))
    }

    pub(crate) fn ok(&self, words: &str) -> String {
        let (code, said) = self.run(words);
        assert_eq!(code, 0, "{words}: {said}");
        said
    }

    pub(crate) fn approve(&self, id: &str) -> String {
        self.ok(&format!("approval approve {id} --key alice --yes"))
    }

    pub(crate) fn states(&self) -> Vec<String> {
        let status: Value = serde_json::from_str(&self.ok("approval status --json")).unwrap();
        status["proposals"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["state"].as_str().unwrap().into())
            .collect()
    }

    pub(crate) fn heard(&self) -> Vec<Value> {
        self.read("heard").lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The arguments of each call of this tool that reached a server.
    pub(crate) fn calls(&self, tool: &str) -> Vec<Value> {
        let calls = self.heard().into_iter().filter(|it| it["params"]["name"] == tool);
        calls.map(|it| it["params"]["arguments"].clone()).collect()
    }

    pub(crate) fn agent(&self) -> Agent {
        self.agent_of(self.command("mcp serve"))
    }

    pub(crate) fn agent_of(&self, mut command: Command) -> Agent {
        let errors = File::options().create(true).append(true).open(self.path("errors")).unwrap();
        let mut gateway =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(gateway.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Agent { input: gateway.stdin.take(), gateway, lines, next_id: 0, others: Vec::new() }
    }
}

pub(crate) fn finish(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub(crate) struct Agent {
    pub(crate) gateway: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    next_id: u64,
    /// What came while it waited for something else.
    pub(crate) others: Vec<Value>,
}

impl Agent {
    pub(crate) fn send(&mut self, line: impl std::fmt::Display) {
        self.input.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub(crate) fn begin(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params}));
        self.next_id.into()
    }

    pub(crate) fn begin_call(&mut self, tool: &str, arguments: &Value) -> Value {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub(crate) fn next_line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).unwrap()
    }

    pub(crate) fn answer(&mut self, id: &Value) -> Value {
        loop {
            if let Some(at) = self.others.iter().position(|it| it.get("id") == Some(id)) {
                return self.others.remove(at);
            }
            self.others.push(serde_json::from_str(&self.next_line()).unwrap());
        }
    }

    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.answer(&id)
    }

    pub(crate) fn told(&mut self, id: &Value) -> Told {
        let result = self.answer(id)["result"].take();
        let texts: Vec<_> =
            result["content"].as_array().unwrap().iter().filter_map(|it| it["text"].as_str()).collect();
        Told { text: texts.join("\n"), result }
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: &Value) -> Told {
        let id = self.begin_call(tool, arguments);
        self.told(&id)
    }

    /// Has the server give this very result.
    pub(crate) fn say(&mut self, result: Value) -> Told {
        self.call("say", &json!({"answer": {"result": result}}))
    }

    pub(crate) fn close(&mut self) {
        self.input = None;
        assert!(self.gateway.wait().unwrap().success());
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        _ = self.gateway.kill().and_then(|()| self.gateway.wait());
    }
}

pub(crate) struct Told {
    pub(crate) text: String,
    pub(crate) result: Value,
}

impl Told {
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!(self.result["isError"], false, "{}", self.text);
        self.text
    }

    #[track_caller]
    pub(crate) fn error(self, part: &str) -> String {
        assert!(self.result["isError"] == true && self.text.contains(part), "no {part:?} in {}", self.text);
        self.text
    }

    /// The id of the proposal, from the command that approves it.
    #[track_caller]
    pub(crate) fn pending(self) -> String {
        self.error("Pending").split_once("stanchion approval approve ").unwrap().1[..32].to_owned()
    }
}
