//! `stanchion catalog`, as a script would run it.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::io::{Seek, Write};
use std::process::Command;

use serde_json::Value;

const CALL: &str = r#"{"action": "scale_replica",
 "arguments": {"namespace": "shop", "kind": "deployment", "name": "checkout", "from": 3, "to": 5}}"#;

/// The exit code, standard output and standard error.
fn catalog(args: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_ref()).unwrap();
    stdin.rewind().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_stanchion"))
        .arg("catalog")
        .args(args)
        .stdin(stdin)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn list_names_each_action_and_its_effect() {
    let (code, listed, _) = catalog(&["list"], "");
    let effects: Vec<_> = listed.lines().map(|line| line.split_whitespace().nth(1).unwrap()).collect();
    assert_eq!((code, effects), (0, vec!["read", "read", "read", "read", "write", "write", "write"]));
    assert!(listed.contains("(namespace, kind, name, from, to)"));
}

#[test]
fn check_reads_a_call_however_it_was_saved() {
    let windows = format!("\u{feff}\r\n{}\r\n", CALL.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [CALL.into(), windows.into_bytes(), utf16] {
        let (code, call, _) = catalog(&["check"], input);
        assert_eq!((code, json(&call)), (0, json(CALL)));
    }
}

#[test]
fn check_takes_a_call_as_its_argument_too() {
    assert_eq!(json(&catalog(&["check", CALL], "").1), json(CALL));
    let (code, _, message) = catalog(&["check", r#"{"action": "PLANTED"}"#], "");
    assert!(code == 1 && !message.contains("PLANTED"), "{message}");
}

#[test]
fn a_bad_call_is_a_refusal_and_a_missing_file_an_error() {
    let cases = [
        (CALL.replace("scale_replica", "PLANTED").into_bytes(), "unknown action"),
        (CALL.replace("checkout", "--PLANTED").into_bytes(), "`arguments.name`"),
        (format!("{CALL}{}", " ".repeat(1 << 20)).into_bytes(), "limit of 65536 bytes"),
        (b"\"\xff\"".to_vec(), "invalid or incomplete JSON"),
    ];
    for (input, expected) in cases {
        let (code, output, message) = catalog(&["check"], input);
        assert_eq!((code, output.as_str()), (1, ""));
        assert!(message.contains(expected) && !message.contains("PLANTED"), "{message}");
    }
    assert_eq!(catalog(&["check", "no-such-file"], "").0, 2);
}

#[test]
fn schema_prints_tools_or_a_triage_result() {
    for provider in ["openai", "anthropic", "gemini", "mcp"] {
        assert_eq!(json(&catalog(&["schema", "--provider", provider], "").1).as_array().unwrap().len(), 7);
        assert_eq!(json(&catalog(&["schema", "--provider", provider, "--triage"], "").1)["type"], "object");
    }
    assert_eq!(catalog(&["schema", "--provider", "other"], "").0, 2);
}

#[test]
fn a_policy_in_toml_or_json_narrows_the_tools() {
    let args = ["schema", "--provider", "mcp", "--policy", "-"];
    for policy in ["\u{feff}level = 'R3'\r\ntargets = ['**']\r\n", r#" {"level": "R3", "targets": ["**"]}"#] {
        assert_eq!(json(&catalog(&args, policy).1).as_array().unwrap().len(), 4);
    }
    let (code, _, message) = catalog(&args, "actions = ['run_shell']");
    assert!(code == 2 && message.contains("no action"), "{message}");
}

#[test]
fn rbac_is_cluster_wide_unless_given_namespaces() {
    assert_eq!(catalog(&["rbac"], "").1.matches("kind: ClusterRole\n").count(), 2);
    assert_eq!(
        catalog(&["rbac", "-n", "shop", "--namespace", "bank"], "").1.matches("kind: Role\n").count(),
        4
    );
    assert_eq!(catalog(&["rbac", "--namespace", "a\nkind: x"], "").0, 2);
}
