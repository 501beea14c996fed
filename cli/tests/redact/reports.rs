//! `--summary` and `--sarif`.

use serde_json::{Value, json};

use crate::packing::{BINARY, CLEAN, DIRTY, Desk, tar};

#[test]
fn a_summary_counts_by_rule_and_by_file_and_lists_what_was_skipped() {
    let archive = tar(&[("core", BINARY), ("log", b"pwd=a1\npwd=b2\ndial pg://a:c3@db\n")]);
    let desk = Desk::with(&[("in/a", DIRTY), ("in/b.tar", &archive), ("in/c", CLEAN)]);
    let expected = "   Masks   Files  Rule
       3       2  sensitive-key
       1       1  url-password

   Masks  File
       3  in/b.tar/log
       1  in/a

Not redacted
  in/b.tar/core: a binary file, skipped

Masks: 4. Files read: 3, with masks: 2. Not redacted: 1.
";
    for line in ["--summary in", "--summary in -o out"] {
        assert_eq!(desk.run(line), (0, expected.to_owned(), String::new()));
    }
    assert!(desk.run("--summary in/b.tar").1.contains("Masks: 3."));
    let (_, out, message) = desk.run("--summary in/a");
    assert!(out.as_bytes() == CLEAN && message.contains("Masks: 1."));
}

#[test]
fn sarif_locates_findings_and_its_fingerprints_do_not_depend_on_the_secret() {
    let run = |text: &[u8]| {
        let desk = Desk::with(&[("a b", text), ("c.xz", b"\xfd7zXZ\0")]);
        assert_eq!(desk.run("--sarif . >out.sarif").0, 2);
        serde_json::from_slice::<Value>(&desk.read("out.sarif")).unwrap()["runs"][0].take()
    };
    let (first, second) = (run("é pwd=LEAK1\npwd=LEAK1\n".as_bytes()), run(b"\n\npwd=LEAK2\n"));
    let location =
        json!({"artifactLocation": {"uri": "a%20b"}, "region": {"startLine": 1, "startColumn": 7}});
    assert_eq!(first["results"][0]["locations"][0]["physicalLocation"], location);
    assert_eq!(first["tool"]["driver"]["rules"], json!([{"id": "sensitive-key"}]));
    assert_eq!(first["invocations"][0]["executionSuccessful"], false);
    let unread = &first["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(unread["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "c.xz");
    let fingerprint = |run: &Value, index: usize| run["results"][index]["partialFingerprints"].to_string();
    assert!(
        fingerprint(&first, 0) == fingerprint(&second, 0) && fingerprint(&first, 0) != fingerprint(&first, 1)
    );
    assert!(!first.to_string().contains("LEAK"));
}

#[test]
fn a_file_name_stays_text() {
    let name = "\x1b[2J\nforged\u{9b}\u{202e}";
    let desk = Desk::with(&[("in.tar", &tar(&[(name, DIRTY), (&format!("{name}2"), BINARY)]))]);
    for flag in ["--summary", "--findings", "--sarif"] {
        let (_, out, message) = desk.run(&format!("{flag} in.tar"));
        let all = out + &message;
        assert!(all.contains("forged") && !all.contains("\nforged"), "{all}");
        assert!(!all.contains(['\x1b', '\u{9b}', '\u{202e}']), "{all}");
    }
}

/// Code scanning stores them, so another fingerprint would open each dismissed finding again.
#[test]
fn fingerprints_of_version_1_do_not_change() {
    let desk = Desk::with(&[("a b", &b"pwd=LEAK1\npwd=LEAK1\n"[..])]);
    desk.run("--sarif . >out.sarif");
    let fingerprints = |report: &[u8]| {
        let report: Value = serde_json::from_slice(report).unwrap();
        let results = report["runs"][0]["results"].as_array().unwrap();
        results
            .iter()
            .map(|it| it["partialFingerprints"]["fileRuleOccurrence/v1"].clone())
            .collect::<Vec<_>>()
    };
    let stored = fingerprints(include_bytes!("../fixtures/findings-v1.sarif"));
    assert!(stored.len() == 2 && stored.iter().all(Value::is_string));
    assert_eq!(fingerprints(&desk.read("out.sarif")), stored);
}
