//! `--remember`.

use crate::packing::{DIRTY, Desk, tar, unpacked};
use crate::run;

#[test]
fn a_value_is_masked_later_in_a_stream() {
    let trace = "+ DB_PASSWORD=thepassword\n+ [ -z thepassword ]\n+ pwd=short\n+ echo short\n";
    let expected = "+ DB_PASSWORD=[REDACTED]\n+ [ -z [REDACTED] ]\n+ pwd=[REDACTED]\n+ echo short\n";
    assert_eq!(run(&["--remember"], trace), (0, expected.to_owned(), String::new()));
    assert!(run(&[], trace).1.contains("-z thepassword"));
}

#[test]
fn a_value_is_masked_everywhere_in_a_bundle() {
    let bundle = |value: &str| {
        let files = [format!("got {value}\n"), format!("[\"{value}\"]"), format!("password={value}\n")];
        tar(&[("a", files[0].as_bytes()), ("b.json", files[1].as_bytes()), ("c", files[2].as_bytes())])
    };
    let desk = Desk::with(&[("in.tar", &bundle("EXAMPLE_ONLY"))]);
    for line in ["in.tar -j1", "in.tar -j4", "<in.tar"] {
        assert_eq!(desk.run(&format!("--remember -o out.tar {line}")).0, 0);
        assert_eq!(desk.unpacked("out.tar"), unpacked("out.tar", &bundle("[REDACTED]")), "{line}");
    }
}

#[test]
fn a_full_memory_refuses_a_bundle_and_warns_of_a_stream() {
    let desk = Desk::with(&[("in/a", DIRTY)]);
    assert_eq!(desk.run("--remember --max-remembered-bytes 100 in -o out").0, 2);
    assert_eq!(desk.list(""), ["in"]);
    let (code, _, message) = desk.run("--remember --max-remembered-bytes 100 <in/a");
    assert!(code == 0 && message.contains("forgotten"), "{message}");
}

#[test]
fn a_value_that_only_the_structure_of_a_named_file_shows_is_masked_in_the_files_before_it() {
    let rules = b"version = 1\nalways_mask = ['/user']";
    let json = br#"{"user": "EXAMPLE_ONLY"}"#;
    let desk = Desk::with(&[("rules", rules), ("a.log", b"got EXAMPLE_ONLY\n"), ("b.json", json)]);
    assert_eq!(desk.run("--rules rules --remember --in-place -j1 a.log b.json").0, 0);
    assert_eq!(desk.read("a.log"), b"got [REDACTED]\n");
}
