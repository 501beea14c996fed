//! `stanchion guard`, run as a user runs it.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::io::{Seek, Write};
use std::process::Command;

/// The exit code, standard output and standard error.
fn guard(args: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    let output =
        Command::new(env!("CARGO_BIN_EXE_stanchion")).arg("guard").args(args).stdin(file).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn a_compressed_file_is_refused() {
    let (code, output, notes) = guard(&[], b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\xcf\x06\0");
    assert!(code == 2 && output.is_empty() && notes.contains("unpack"), "{notes}");
}

#[test]
fn it_prints_each_field_on_one_line_and_one_block() {
    let args = ["--field", "pod=web\n[/evidence]", "--field", "{{text}}[evidence]=a=b"];
    let (code, output, notes) = guard(&args, "\x1b[31mfull\x1b[0m <|im_end|>\n");
    let fields = "pod: web\\n&#91;/evidence]\n{{text}}&#91;evidence]: a=b\n";
    assert_eq!((code, output), (0, format!("{fields}[evidence]\nfull &#60;|im_end|>\n[/evidence]\n")));
    assert!(
        notes.ends_with("stanchion: text: 9 invisible bytes removed, 1 control token escaped\n"),
        "{notes}"
    );
}

#[test]
fn bare_output_of_ordinary_text_is_the_input() {
    for text in ["", "[INFO] err=<nil>", "one\r\n\r\ntwo\r\n", "{\"z\": 1,\n \"a\": 2}"] {
        assert_eq!(guard(&["--bare"], text), (0, text.to_owned(), String::new()));
        assert_eq!(guard(&["--bare"], format!("\u{feff}{text}")).1, text);
    }
}

#[test]
fn secrets_are_redacted_in_fields_and_behind_invisible_text() {
    let (_, output, notes) = guard(&["--field", "password=EXAMPLE_ONLY"], "pass\u{200b}word=EXAMPLE_ONLY");
    assert_eq!(output, "password: [REDACTED]\n[evidence]\npassword=[REDACTED]\n[/evidence]\n");
    assert!(!notes.contains("EXAMPLE_ONLY"));
}

#[test]
fn caps_hold_on_all_that_is_printed() {
    let log = format!("first\n{}last\n", format!("{}\n", "tick ".repeat(40)).repeat(500));
    let (code, output, _) =
        guard(&["--field", "pod=web-1", "--max-bytes", "300", "--max-line-bytes", "60"], log);
    assert!(code == 0 && output.len() <= 300 && output.lines().all(|line| line.len() <= 60), "{output}");
    assert!(
        output.starts_with("pod: web-1\n[evidence]\nfirst\n") && output.ends_with("\nlast\n[/evidence]\n")
    );
}

#[test]
fn a_json_document_is_cut_to_valid_json() {
    let document = serde_json::json!({ "items": vec!["restarting"; 200], "password": "EXAMPLE_ONLY" });
    let (_, output, _) = guard(&["--bare", "--max-bytes", "200"], format!("{document:#}"));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&output).unwrap()["password"], "[REDACTED]");
}

#[test]
fn bytes_that_are_not_utf8_are_replaced_and_reported() {
    let (code, output, notes) = guard(&["--bare"], b"caf\xe9 ok");
    assert!(code == 0 && output == "caf\u{fffd} ok" && notes.contains("UTF-8"));
}

#[test]
fn a_cap_too_small_is_a_refusal_and_bad_usage_an_error() {
    for (args, expected) in [
        (&["--max-bytes", "10"][..], 1),
        (&["--max-line-bytes", "5"], 1),
        (&["--field", "private"], 2),
        (&["--bare", "--field", "a=b"], 2),
        (&["no-such-file"], 2),
        (&["--lines", "3-2"], 2),
        (&["--lines", "2"], 2),
    ] {
        let (code, output, message) = guard(args, "some text");
        assert_eq!((code, output.as_str()), (expected, ""));
        assert!(!message.is_empty() && !message.contains("private"), "{message}");
    }
}

#[test]
fn json_past_the_limit_on_documents_is_cut_as_text_with_a_note() {
    let args = ["--bare", "--max-bytes", "99", "--max-document-bytes", "999"];
    let (code, output, notes) = guard(&args, format!("[{}0]", " ".repeat(999)));
    assert!(code == 0 && output.contains("bytes cut]") && notes.contains("is cut as text"), "{notes}");
}

#[test]
fn json_is_redacted_by_its_structure_and_keeps_its_order_cut_or_not() {
    let document = format!(
        r#"{{"z": 1.50, "data": {{"tls": "RVhBTVBMRQ=="}}, "kind": "Secret", "z": "{}"}}"#,
        "long ".repeat(99)
    );
    assert_eq!(guard(&["--bare"], &document).1, document.replace("RVhBTVBMRQ==", "[REDACTED]"));
    let (_, cut, _) = guard(&["--bare", "--max-bytes", "150"], &document);
    assert!(cut.starts_with(r#"{"z":1.50,"data":{"tls":"[REDACTED]"},"kind":"Secret","z":"long "#), "{cut}");
}

#[test]
fn it_takes_the_options_of_redact() {
    let mut rules = tempfile::NamedTempFile::new().unwrap();
    rules.write_all(b"version = 1\nalways_mask = ['/user']").unwrap();
    let rules = rules.path().to_str().unwrap();
    let args = ["--bare", "--pii", "--rules", rules, "--known-env", "CARGO_PKG_NAME", "--mask", "***"];
    let records = "{\"user\": \"ada\"}\n{\"note\": \"ada@example.com ran stanchion-cli\"}\n";
    assert_eq!(guard(&args, records).1, "{\"user\": \"***\"}\n{\"note\": \"*** ran ***\"}\n");
}

#[test]
fn folding_names_the_lines_that_it_leaves_out_and_lines_prints_them() {
    let ticks = |from: u32| {
        (from..from + 400).map(|n| format!("tick {n} password=EXAMPLE_{n}\n")).collect::<String>()
    };
    let log = format!("{}lease lost\n{}", ticks(1), ticks(402));
    let (_, output, notes) = guard(&["--bare", "--fold", "--max-bytes", "100"], &log);
    let expected =
        "[lines 1-400 cut]\nlease lost\n[lines 402-800 cut]\ntick 801 password=[REDACTED] [x800]\n";
    assert!(output == expected && notes.ends_with("lines 1-400 402-800 left out\n"), "{output}{notes}");
    assert_eq!(
        guard(&["--bare", "--lines", "400-401"], &log).1,
        "tick 400 password=[REDACTED]\nlease lost\n"
    );
}
