//! `stanchion redact`, run as a user runs it.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

#[path = "redact/bundles.rs"]
mod bundles;
#[path = "redact/members.rs"]
mod members;
#[path = "redact/packing.rs"]
mod packing;
#[path = "redact/remember.rs"]
mod remember;
#[path = "redact/reports.rs"]
mod reports;
#[path = "redact/safety.rs"]
mod safety;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stanchion"));
    command.arg("redact").args(arguments).envs([
        ("OWN", "EXAMPLE_ONLY"),
        ("SHORT", "tiny"),
        ("KEY", "sixteen byte key"),
    ]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The exit code, standard output and standard error.
fn run_on_bytes(arguments: &[&str], input: &[u8]) -> (i32, Vec<u8>, String) {
    let mut child = start(arguments);
    // A command that refuses its arguments does not read.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    (output.status.code().unwrap(), output.stdout, String::from_utf8(output.stderr).unwrap())
}

fn run(arguments: &[&str], input: &str) -> (i32, String, String) {
    let (code, out, message) = run_on_bytes(arguments, input.as_bytes());
    (code, String::from_utf8(out).unwrap(), message)
}

fn file(contents: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    file
}

fn path(file: &tempfile::NamedTempFile) -> &str {
    file.path().to_str().unwrap()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_other_byte_passes_through() {
    let (code, out, _) = run_on_bytes(&[], b"\xef\xbb\xbfpwd=a1\r\n\r\n\xff\x00 caf\xe9\rend pwd=b2");
    assert_eq!(
        (code, &out[..]),
        (0, &b"\xef\xbb\xbfpwd=[REDACTED]\r\n\r\n\xff\x00 caf\xe9\rend pwd=[REDACTED]"[..])
    );
}

#[test]
fn utf16_is_decoded_and_scanned() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(run_on_bytes(&[], &utf16("é pwd=a1\r\n", unit)).1, "é pwd=[REDACTED]\r\n".as_bytes());
        assert_eq!(run_on_bytes(&["--json"], &utf16(r#"{"pwd": 1}"#, unit)).1, br#"{"pwd": "[REDACTED]"}"#);
    }
}

#[test]
fn findings_name_the_file_line_and_column() {
    let (first, second) = (file("ok\né pwd=a1\n"), file(r#"{"a": {"token": "b2"}}"#));
    let (code, out, _) = run(&["--findings", "--json", path(&first), path(&second)], "");
    let findings: Vec<Value> = out.lines().map(|line| line.parse().unwrap()).collect();
    let expected = [
        json!({"file": path(&first), "rule": "sensitive-key", "line": 2, "column": 7}),
        json!({"file": path(&second), "rule": "sensitive-key", "line": 1, "column": 18, "pointer": "/a/token"}),
    ];
    assert_eq!((code, findings), (0, expected.into()));
}

#[test]
fn check_prints_no_text_and_exits_with_1_on_a_finding() {
    assert_eq!(run(&["--check"], "pwd=a1\n"), (1, String::new(), "stanchion: found 1 secret\n".to_owned()));
    assert_eq!(run(&["--check"], "pwd=[REDACTED]\n"), (0, String::new(), String::new()));
}

#[test]
fn flags_configure_the_redactor() {
    let rules =
        file(utf16("version = 1\r\n[[rule]]\r\nid = 'badge'\r\npattern = 'B-[0-9]+'\r\n", u16::to_le_bytes));
    for (arguments, expected) in [
        (&[][..], "a@example.com 10.0.0.1 EXAMPLE_ONLY B-1"),
        (&["--pii"], "[REDACTED] [REDACTED] EXAMPLE_ONLY B-1"),
        (&["--pii=ipv4", "--mask", "***"], "a@example.com *** EXAMPLE_ONLY B-1"),
        (&["--known-env", "OWN", "--name-rules"], "a@example.com 10.0.0.1 [REDACTED:known-value] B-1"),
        (&["--rules", path(&rules)], "a@example.com 10.0.0.1 EXAMPLE_ONLY [REDACTED]"),
    ] {
        assert_eq!(run(arguments, "a@example.com 10.0.0.1 EXAMPLE_ONLY B-1").1, expected);
    }
    let out = run(&["--pseudonym-key-env", "KEY"], "pwd=a1\npwd=a1\npwd=b2").1;
    assert!(matches!(out.lines().collect::<Vec<_>>()[..], [a, b, c] if a == b && b != c), "{out}");
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let rules = file("version = 1\n[[rule]]\nid = 'open'\npattern = '('\n");
    for (arguments, cause) in [
        (&["no\x1bfile"][..], "no\\u{1b}file: No such file"),
        (&["--known-env", "UNSET_IN_TESTS"], "UNSET_IN_TESTS is not set"),
        (&["--known-env", "SHORT"], "SHORT is too short"),
        (&["--rules", path(&rules)], "line 4: rule \"open\""),
        (&["--pii=name"], "the kinds are email"),
        (&["--json", "--max-document-bytes", "5"], "longer than the limit of 5 bytes"),
    ] {
        let (code, out, message) = run(arguments, r#"{"pwd": "a1"}"#);
        assert!(
            code == 2 && out.is_empty() && message.contains(cause) && !message.contains("tiny"),
            "{message}"
        );
    }
}

#[test]
fn a_line_comes_out_while_the_input_is_open_and_a_closed_pipe_ends_it_quietly() {
    let mut child = start(&[]);
    let (mut input, mut line) = (child.stdin.take().unwrap(), String::new());
    input.write_all(b"pwd=a1\n").unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "pwd=[REDACTED]\n");
    while input.write_all(b"more\n").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_rule_file_past_its_limit_is_an_error() {
    let rules = file(format!("version = 1{}", " ".repeat(16 << 20)));
    let (code, out, message) = run(&["--rules", path(&rules)], "password=EXAMPLE_ONLY");
    assert!(code == 2 && out.is_empty() && message.contains("limit of 16777216 bytes"), "{message}");
}

#[test]
#[ignore = "needs script(1) from util-linux"]
fn only_a_long_file_shows_progress_on_a_terminal() {
    for (lines, has_bar) in [(1 << 20, true), (1 << 10, false)] {
        let log = file("the disk is full, said the disk\n".repeat(lines));
        let screen = Command::new("script")
            .args(["-qec", r#""$STANCHION" redact "$LOG" >/dev/null"#, "/dev/null"])
            .envs([("STANCHION", env!("CARGO_BIN_EXE_stanchion")), ("LOG", path(&log)), ("TERM", "xterm")])
            .output()
            .unwrap();
        assert!(screen.status.success());
        assert_eq!(String::from_utf8_lossy(&screen.stdout).contains("/32.00 MiB"), has_bar);
        assert_eq!(run(&["--check", path(&log)], ""), (0, String::new(), String::new()));
    }
}

#[test]
fn an_oversized_record_is_reported_and_skipped_and_later_records_come_out() {
    let input =
        format!("{{\"n\":1}}\n{{\"pad\":\"{}\",\"pwd\":\"a1\"}}\n{{\"pwd\":\"b2\"}}\n", "x".repeat(1000));
    let (code, out, message) = run(&["--json", "--max-document-bytes", "1KB"], &input);
    assert_eq!((code, &*out), (2, "{\"n\":1}\n{\"pwd\":\"[REDACTED]\"}\n"));
    assert!(message.contains("line 2 is longer than the limit of 1000 bytes"), "{message}");
    assert_eq!(run(&["--json", "--max-document-bytes", "1KiB"], &input).0, 0);
}

#[test]
fn a_block_past_the_window_gives_a_warning() {
    let entries: String = (0..3).map(|key| format!("  k{key}: {}\n", "cGxhaW4g".repeat(1 << 17))).collect();
    let (code, out, message) = run(&[], &format!("data:\n{entries}kind: Secret\nafter\n"));
    assert!(code == 0 && !out.contains("cGxh") && out.ends_with("after\n"));
    assert!(message.contains("masked because 2 MiB of their block did not show"), "{message}");
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let printed = |arguments: &[&str]| {
        let output = Command::new(env!("CARGO_BIN_EXE_stanchion")).args(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap().replace("\\-", "-"))
    };
    for arguments in
        [["completions", "bash"], ["completions", "zsh"], ["completions", "fish"], ["man", "redact"]]
    {
        assert!(printed(&arguments).1.contains("in-place"), "{arguments:?}");
    }
    assert!(printed(&["man"]).1.contains("stanchion-redact(1)"));
    assert_eq!(printed(&["man", "nothing"]).0, 2);
    let folder = tempfile::tempdir().unwrap();
    printed(&["man", "-o", folder.path().to_str().unwrap()]);
    assert!(folder.path().join("stanchion-approval-run.1").is_file());
}
