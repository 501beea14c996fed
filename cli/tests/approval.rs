//! `stanchion approval`, as a runbook uses it.

#![allow(clippy::unwrap_used, reason = "a test's helpers may panic too")]

#[cfg(unix)]
#[path = "approval/declared.rs"]
mod declared;
#[cfg(unix)]
#[path = "approval/hardware.rs"]
mod hardware;
#[path = "common/keys.rs"]
mod keys;
#[cfg(unix)]
#[path = "approval/ledgers.rs"]
mod ledgers;
#[cfg(unix)]
#[path = "approval/output.rs"]
mod output;
#[cfg(unix)]
#[path = "approval/released.rs"]
mod released;
#[cfg(unix)]
#[path = "approval/run.rs"]
mod run;
#[cfg(unix)]
#[path = "approval/runbook.rs"]
mod runbook;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use base64::prelude::*;
use serde_json::{Value, json};
use stanchion_approval::SigningKey;

use self::keys::*;

const STANCHION: &str = env!("CARGO_BIN_EXE_stanchion");
const PROPOSE: &str = "propose call --ledger db --requester bot --expect uid-7:3 --ttl 10m";
const CLAIM: &str = "claim signed --approvers approvers --ledger db";

fn call() -> Value {
    json!({"action": "scale_replica",
        "arguments": {"namespace": "shop", "kind": "deployment", "name": "checkout", "from": 3, "to": 5}})
}

struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self::init("")
    }

    /// With a ledger made with these options, and a settings file in `settings` that names it.
    fn init(options: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        let mut approvers = String::new();
        for (seed, name) in [([1; 32], "alice"), ([2; 32], "bob")] {
            desk.write(name, key_file(seed));
            approvers += &format!("{name} {}\n", SigningKey::from_seed(&seed).public_key());
        }
        desk.write("approvers", approvers);
        desk.write("call", call().to_string());
        desk.set("", "");
        desk.ok(&format!("init --ledger db --environment production{options}"));
        desk
    }

    /// Writes the settings file, with more at its top and under `[approval]`.
    fn set(&self, top: &str, more: &str) {
        self.write(
            "settings",
            format!("version = 1\n{top}\n[approval]\nledger = 'db'\napprovers = 'approvers'\n{more}"),
        );
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn output(&self, command: &mut Command, input: &str) -> (i32, String, String) {
        let command = command.current_dir(&self.0).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    fn run(&self, args: &str, input: &str) -> (i32, String, String) {
        self.output(&mut self.command(args), input)
    }

    /// Without `--ledger`, it gets the settings file.
    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(STANCHION);
        let settings = if args.contains("--ledger") { "" } else { "settings" };
        command.current_dir(&self.0).env("STANCHION_CONFIG", settings).arg("approval").args(args.split(' '));
        command
    }

    fn propose(&self, options: &str) -> String {
        self.ok(&format!("propose call --requester bot --expect uid-7:3 --print-id{options}"))
            .trim()
            .to_owned()
    }

    /// The id of a proposal that alice has approved in the ledger.
    fn ready(&self, options: &str) -> String {
        let id = self.propose(options);
        assert_eq!(self.ok(&format!("approve {id} --key alice --yes")), "ready\n");
        id
    }

    fn status(&self, id: &str) -> Value {
        serde_json::from_str(&self.ok(format!("status --json {id}").trim())).unwrap()
    }

    #[track_caller]
    fn ok(&self, args: &str) -> String {
        let (code, out, err) = self.run(args, "");
        assert_eq!(code, 0, "{err}");
        out
    }

    #[track_caller]
    fn fails(&self, args: &str, expected: i32, reason: &str) {
        let (code, out, err) = self.run(args, "");
        assert!(code == expected && out.is_empty() && err.contains(reason), "{code} {out} {err}");
    }

    fn approve(&self, options: &str) {
        self.write("proposal", self.ok(&format!("{PROPOSE}{options}")));
        self.write("signed", self.ok("sign proposal --key alice --as alice --yes"));
    }

    fn claim(&self, options: &str) -> String {
        let claimed: Value = serde_json::from_str(&self.ok(&format!("{CLAIM}{options}"))).unwrap();
        assert_eq!((&claimed["call"], &claimed["expect"]), (&call(), &json!("uid-7:3")));
        claimed["claim"].as_str().unwrap().to_owned()
    }
}

#[test]
fn one_approval_gates_one_step() {
    let desk = Desk::new();
    desk.approve("");
    assert!(desk.ok("show signed").contains("Scale deployment checkout in namespace shop from 3 to 5"));
    desk.fails(&format!("{CLAIM} --quorum 2"), 1, "1 of the 2 people");
    desk.write("signed", desk.ok("sign signed --key bob --as bob --yes"));
    let claim = desk.claim(" --quorum 2");
    desk.fails(CLAIM, 1, "claimed already");
    desk.ok(&format!("record {claim} --ledger db --outcome applied"));
    desk.fails(&format!("record {claim} --ledger db --outcome not-applied"), 1, "stays applied");

    let trail = desk.ok("audit --ledger db");
    let kinds: Vec<_> = trail.lines().take(7).map(|line| line.split(' ').nth(2).unwrap()).collect();
    assert_eq!(kinds, ["created", "proposed", "refused", "claimed", "refused", "reported", "reported_late"]);
}

#[test]
fn sign_shows_the_proposal_and_signs_only_on_yes() {
    let desk = Desk::new();
    desk.write("proposal", desk.ok(PROPOSE));
    for (answer, signs) in [("y\n", true), ("YES\r\n", true), ("\n", false), ("no\n", false), ("", false)] {
        let (code, out, err) = desk.run("sign proposal --key alice --as alice", answer);
        assert_eq!((code, out.is_empty()), (i32::from(!signs), !signs));
        assert!(err.starts_with(&desk.ok("show proposal")) && err.contains("Approve as alice?"));
    }
    desk.fails("sign proposal --key alice --as alice --deny", 1, "Deny as alice?");
}

#[test]
fn sign_turns_down_an_unusable_key_before_it_asks_and_warns_of_an_expiry() {
    let desk = Desk::new();
    desk.write("proposal", desk.ok(&PROPOSE.replace("10m", "1ms")));
    let (code, _, err) = desk.run("sign proposal --key call --as alice", "");
    assert!(code == 2 && err.starts_with("stanchion: call: expected an OpenSSH private key"), "{err}");
    desk.fails("sign proposal --key alice --as alice", 1, "it has expired");
}

#[test]
fn every_file_is_read_however_it_was_saved() {
    let desk = Desk::new();
    let resave = |name: &str| {
        let text = String::from_utf8(desk.read(name)).unwrap();
        desk.write(name, format!("\u{feff}\r\n  {}\r\n\r\n", text.replace('\n', " \r\n\r\n")));
    };
    ["call", "alice", "approvers"].into_iter().for_each(resave);
    desk.approve("");
    resave("signed");
    desk.claim("");
}

#[test]
fn a_capital_m_is_not_taken_for_months() {
    let desk = Desk::new();
    desk.fails(&PROPOSE.replace("10m", "10M"), 2, "s, m or h");
    desk.write("plan", "telemetry_max_age = '1M'");
    desk.fails(&format!("{PROPOSE} --plan plan"), 2, "such as 90s");
    desk.approve("");
    desk.fails(&format!("{CLAIM} --lease 1M"), 2, "s, m or h");
}

#[test]
fn a_targets_words_stay_text_even_if_they_look_like_an_option() {
    let desk = Desk::new();
    desk.approve("");
    desk.ok(&format!("record {} --ledger db --outcome unknown --detail -bash:\x1b[2J", desk.claim("")));
    assert!(desk.ok("audit --ledger db").contains(r#"unknown: "-bash:\u{1b}[2J""#));
}

#[test]
fn an_unknown_outcome_blocks_the_target_until_reconciled() {
    let desk = Desk::new();
    desk.approve("");
    let claim = desk.claim(" --lease 1h");
    desk.ok(&format!("record {claim} --ledger db --outcome unknown"));
    desk.approve("");
    desk.fails(CLAIM, 1, &claim);
    assert!(desk.ok("status --ledger db").contains(&format!("unknown   {claim} scale_replica")));
    desk.fails(&format!("reconcile {claim} --ledger db --outcome not-applied --by bob"), 1, "lease");
    desk.ok(&format!("reconcile {claim} --ledger db --outcome applied --by bob"));
    assert!(!desk.ok("status --ledger db").contains(&claim));
    desk.claim("");
}

#[test]
fn another_operator_carries_on_from_the_ledger_alone() {
    let desk = Desk::new();
    desk.approve(" --idempotency-key alert-7");
    assert_eq!(desk.ok(&format!("{PROPOSE} --idempotency-key alert-7")).as_bytes(), desk.read("proposal"));
    assert_eq!(desk.ok("decide signed --approvers approvers --ledger db"), "ready\n");
    let status = desk.ok("status --ledger db");
    let id = status.lines().find_map(|line| line.strip_prefix("ready")?.split_whitespace().next()).unwrap();
    desk.write("signed", desk.ok(&format!("export {id} --ledger db")));
    assert_eq!(desk.claim(""), id);
}

#[test]
fn a_revocation_a_denial_a_stop_and_a_voiding_each_refuse() {
    let desk = Desk::new();
    desk.approve("");
    desk.ok("revoke proposal --ledger db");
    desk.fails(CLAIM, 1, "revoked");
    desk.approve("");
    desk.write("denied", desk.ok("sign proposal --key bob --as bob --deny --yes"));
    assert_eq!(desk.ok("decide denied --approvers approvers --ledger db"), "denied by bob\n");
    desk.fails(CLAIM, 1, "bob denied");
    desk.approve("");
    let stop = desk.ok("stop --ledger db --by bob --target kubernetes/shop/**");
    desk.fails(CLAIM, 1, stop.trim());
    desk.ok(&format!("lift {} --ledger db --by alice", stop.trim()));
    desk.ok("void --ledger db --by alice");
    desk.fails(CLAIM, 1, "voided");
}

#[test]
fn a_plan_is_redacted_and_its_terms_are_held_to() {
    let desk = Desk::new();
    let plan =
        "\u{feff}confidence = 0.8\r\ntelemetry_max_age = '1m'\r\nevidence = ['password=EXAMPLE_ONLY']\r\n";
    desk.write("plan", plan);
    desk.approve(" --plan plan");
    assert!(desk.ok("show signed").contains("password=[REDACTED]"));
    desk.fails(CLAIM, 1, "telemetry");
    let fresh = format!(" --telemetry-at {}", humantime::format_rfc3339(std::time::SystemTime::now()));
    desk.write("policy", "level = 'R4'\ntargets = ['**']\nmin_confidence = 0.9");
    desk.fails(&format!("{CLAIM}{fresh} --policy policy"), 1, "confidence");
    desk.fails(&format!("{CLAIM}{fresh} --state uid-7:4"), 1, "expected state");
    desk.claim(&fresh);

    desk.write("plan", r#"{"evidence": "password=EXAMPLE_ONLY"}"#);
    desk.fails(&format!("{PROPOSE} --plan plan"), 2, "password=[REDACTED]");
    desk.fails(&PROPOSE.replace("uid-7:3", "password=EXAMPLE_ONLY"), 1, "holds a secret");
}

#[test]
fn a_changed_payload_a_changed_ledger_and_a_truncated_one_are_refused() {
    let desk = Desk::new();
    let backup = desk.read("db");
    desk.approve("");
    let mut envelope: Value = serde_json::from_slice(&desk.read("signed")).unwrap();
    let payload =
        String::from_utf8(BASE64_STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap()).unwrap();
    envelope["payload"] = BASE64_STANDARD.encode(payload.replace(r#""to":5"#, r#""to":0"#)).into();
    desk.write("changed", envelope.to_string());
    desk.fails(&CLAIM.replace("signed", "changed"), 1, "digest");

    let trail = desk.ok("audit --ledger db");
    let against_head = format!("audit --ledger db --head {}", trail.trim().rsplit(' ').next().unwrap());
    desk.ok(&against_head);
    let mut file = desk.read("db");
    let at = file.windows(7).position(|bytes| bytes == b"uid-7:3").unwrap();
    file[at] = b'U';
    desk.write("db", file);
    desk.fails(CLAIM, 1, "broken at entry 2");
    desk.write("db", backup);
    desk.fails(&against_head, 1, "no longer holds");
}

#[test]
fn only_init_creates_a_ledger() {
    let desk = Desk::new();
    desk.fails("init --ledger db --environment staging", 2, "already");
    desk.fails("status --ledger typo", 2, "only `init`");
    assert!(!desk.0.path().join("typo").exists());
}

#[cfg(unix)]
#[test]
fn a_ledger_that_cannot_grow_refuses_the_claim() {
    let desk = Desk::new();
    desk.approve("");
    let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" approval {CLAIM}");
    let (code, out, err) = desk.output(Command::new("sh").args(["-c", &script, STANCHION]), "");
    assert!(code == 2 && out.is_empty() && err.contains("a limit on file size"), "{err}");
    desk.claim("");
}

#[cfg(unix)]
#[test]
#[ignore = "needs OpenSSH"]
fn a_key_with_a_passphrase_signs_directly_and_through_an_agent() {
    let desk = Desk::new();
    desk.write("proposal", desk.ok(PROPOSE));
    let script = r#"set -e
        printf '#!/bin/sh\necho EXAMPLE_ONLY\n' >ask && chmod +x ask
        export SSH_ASKPASS=$PWD/ask SSH_ASKPASS_REQUIRE=force
        for name in carol dave; do
            ssh-keygen -q -t ed25519 -N EXAMPLE_ONLY -f $name
            echo "$name $(cat $name.pub)" >>approvers
        done
        "$0" approval sign proposal --key carol --as carol --yes >once
        sed 's/$/\r/' carol >windows && chmod 600 windows
        "$0" approval sign proposal --key windows --as carol --yes >out 2>err || grep -q 'LF line ends' err
        ssh-add -q dave && rm dave
        "$0" approval sign once --key dave.pub --as dave --yes >signed"#;
    let (code, _, err) = desk.output(Command::new("ssh-agent").args(["sh", "-c", script, STANCHION]), "");
    assert_eq!(code, 0, "{err}");
    desk.claim(" --quorum 2");
}

#[cfg(feature = "postgres")]
#[test]
#[ignore = "needs PostgreSQL"]
fn a_ledger_can_be_in_postgres_over_tls() {
    let [port, dir] =
        ["STANCHION_TEST_PG_PORT", "STANCHION_TEST_PG_DIR"].map(|name| std::env::var(name).unwrap());
    let ledger = format!("--ledger postgres://postgres@localhost:{port}/postgres --ledger-ca {dir}/ca.crt");
    let (desk, there) = (Desk::new(), |args: &str| args.replace("--ledger db", &ledger));
    desk.fails(&there("status --ledger db"), 2, "only `init`");
    desk.ok(&there("init --ledger db --environment production"));
    desk.write("proposal", desk.ok(&there(PROPOSE)));
    desk.write("signed", desk.ok("sign proposal --key alice --as alice --yes"));
    desk.fails(CLAIM, 1, "another ledger");
    desk.ok(&there(CLAIM));
    desk.fails(&there(CLAIM), 1, "claimed already");

    let words = format!(
        "host=localhost port={port} user=runbook dbname=postgres sslmode=verify-full sslrootcert={dir}/ca.crt"
    );
    desk.write("settings", format!("[approval]\nledger = '{words}'"));
    let (code, out, err) = desk.output(desk.command("backup copy").env("PGPASSWORD", "EXAMPLE ONLY&%@"), "");
    assert!(code == 0 && desk.ok("audit --ledger copy").ends_with(&out), "{err}");
    let (code, _, err) = desk.output(desk.command("status").env("PGPASSWORD", "wrong' user='postgres"), "");
    assert!(code == 2 && err.contains("authentication failed") && !err.contains("wrong"), "{err}");

    // The server asks this user for a password.
    let password = "EXAMPLE ONLY&%@";
    for (user, variable, code) in
        [("runbook", password, 0), ("runbook", "wrong", 2), ("runbook:wrong", password, 2)]
    {
        let args = there("approval status --ledger db").replace("postgres@", &format!("{user}@"));
        let (got, _, err) =
            desk.output(Command::new(STANCHION).args(args.split(' ')).env("PGPASSWORD", variable), "");
        assert!(got == code && !err.contains("wrong"), "{user} {got} {err}");
    }
}
