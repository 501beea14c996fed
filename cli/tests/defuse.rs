//! `stanchion defuse`, run as a user runs it.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Output, Stdio};

fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stanchion"));
    command.arg("defuse");
    command
}

fn defuse(args: &[&str], input: &[u8]) -> Output {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    command().arg(file.path()).args(args).output().unwrap()
}

#[test]
fn only_allowed_hosts_stay_live() {
    let output = defuse(&["--allow-host", "ok.example"], b"[a](https://ok.example) ![](http://evil.test)\n");
    assert!(
        output.status.success() && output.stdout == b"[a](https://ok.example) ![]\\(`http://evil.test`)\n"
    );
}

#[test]
fn text_is_read_however_it_was_saved_and_however_long_it_is() {
    let utf16: Vec<u8> = "\u{feff}é @a".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let long = "語\n".repeat(99_999) + "a語語";
    for (input, expected) in
        [(&utf16[..], "é ＠a"), (b"\xef\xbb\xbfcaf\xe9", "caf\u{fffd}"), (long.as_bytes(), &long)]
    {
        assert!(defuse(&[], input).stdout == expected.as_bytes(), "{expected:.9}");
    }
}

#[test]
fn a_block_is_printed_before_the_input_ends() {
    let mut child = command().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"Ask @ada\n\nmore").unwrap();
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(line == "Ask ＠ada" && child.wait().unwrap().success());
}

#[test]
fn a_bad_host_is_a_usage_error_and_a_block_past_the_limit_a_refusal() {
    let (usage, long) =
        (defuse(&["--allow-host", "https://a.example"], b""), defuse(&[], &vec![b'a'; 9 << 20]));
    assert_eq!([usage.status.code(), long.status.code()], [Some(2), Some(1)]);
    assert!(String::from_utf8(usage.stderr).unwrap().contains("no scheme") && long.stdout.is_empty());
}
