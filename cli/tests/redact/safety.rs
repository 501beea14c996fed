//! Nothing is destroyed, and nothing is written outside the output.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use tar::EntryType::{Fifo, Link, Regular, Symlink};

use crate::packing::{BINARY, CLEAN, DIRTY, Desk, tar, tar_of, unpacked, zip};

#[test]
fn an_output_that_is_an_input_is_refused() {
    let desk = Desk::with(&[("in/f", DIRTY), ("full/kept", DIRTY)]);
    fs::hard_link(desk.path("in/f"), desk.path("hard")).unwrap();
    symlink("in", desk.path("soft")).unwrap();
    let onto_a_file = ["in/f >>in/f", "<in/f >>in/f", "in/f -o in/f", "in/f -o hard", "-o soft/f <in/f"];
    for line in onto_a_file.into_iter().chain(["in -o in", "in -o soft/out", "in -o .", "in -o full"]) {
        assert_eq!(desk.run(line).0, 2, "{line}");
        assert!(
            desk.read("in/f") == DIRTY && desk.list("in") == ["f"] && desk.list("full") == ["kept"],
            "{line}"
        );
    }
}

#[test]
fn in_place_keeps_the_mode_and_leaves_a_clean_file_alone() {
    let desk = Desk::with(&[("in/dirty", DIRTY), ("in/clean", CLEAN), ("a.zip", &zip(&[("a", DIRTY)]))]);
    fs::set_permissions(desk.path("in/dirty"), Permissions::from_mode(0o640)).unwrap();
    symlink("a.zip", desk.path("link")).unwrap();
    let metadata = |name| desk.path(name).symlink_metadata().unwrap();
    let clean_inode = metadata("in/clean").ino();
    assert_eq!(desk.run("--in-place in link"), (0, String::new(), String::new()));
    assert!(desk.read("in/dirty") == CLEAN && metadata("in/dirty").mode() & 0o777 == 0o640);
    assert!(metadata("in/clean").ino() == clean_inode && metadata("link").is_symlink());
    assert_eq!(desk.unpacked("a.zip"), unpacked("a.zip", &zip(&[("a", CLEAN)])));
    assert_eq!(desk.list("in"), ["clean", "dirty"]);
}

#[test]
fn in_place_never_drops_a_member() {
    let archive = tar(&[("core", BINARY), ("log", DIRTY)]);
    let desk = Desk::with(&[("a.tar", &archive)]);
    let (code, _, message) = desk.run("--in-place a.tar");
    assert!(code == 2 && message.contains("still holds its secrets") && desk.read("a.tar") == archive);
    assert_eq!(desk.run("--in-place --copy-binary a.tar").0, 0);
    assert_eq!(desk.unpacked("a.tar"), unpacked("a.tar", &tar(&[("core", BINARY), ("log", CLEAN)])));
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let long = DIRTY.repeat(1000);
    let desk = Desk::with(&[("in/a", &long), ("old", b"old")]);
    for line in ["--in-place in", "in/a -o old", "in -o new"] {
        // A limit on the size of files fails a write as a full disk does.
        assert_eq!(desk.shell(&format!("trap '' XFSZ; ulimit -f 8; \"$0\" redact {line}")).0, 2, "{line}");
        assert!(desk.read("in/a") == long && desk.read("old") == b"old");
        assert!(desk.list("") == ["in", "old"] && desk.list("in") == ["a"]);
    }
}

#[test]
fn standard_output_by_another_name_is_not_replaced() {
    let desk = Desk::with(&[("a", DIRTY), ("log", b"old\n")]);
    assert_eq!(desk.run("a -o /dev/stdout >>log").0, 0);
    assert_eq!(desk.read("log"), [b"old\n", CLEAN].concat());
}

#[test]
fn a_kill_leaves_the_old_file() {
    let desk = Desk::with(&[("old", b"old")]);
    let mut child = crate::start(&["-o", desk.path("old").to_str().unwrap()]);
    // More than a pipe holds, so the command is at work when this returns.
    child.stdin.as_mut().unwrap().write_all(&DIRTY.repeat(20_000)).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(desk.read("old"), b"old");
}

#[test]
fn names_and_links_that_lead_outside_are_left_out() {
    let kept = |text| [(Regular, "d/a", text), (Symlink, "d/up", &b".."[..]), (Link, "b", b"d/a")];
    let others = [
        (Regular, "../x", DIRTY),
        (Regular, "/x", DIRTY),
        (Regular, "d\\..\\..\\x", DIRTY),
        (Regular, "./d/up/x", DIRTY),
        (Symlink, "absolute", b"/x"),
        (Symlink, "d/far", b"../../x"),
        (Symlink, "chained", b"d/up/.."),
        (Symlink, "./dotted", b"../x"),
        (Link, "hard", b"../y"),
        (Link, "moved", b"d/up"),
        (Link, "orphan", b"absolute"),
        (Fifo, "pipe", b""),
    ];
    let archive = tar_of(&[&kept(DIRTY)[..], &others].concat());
    let desk = Desk::with(&[("in.tar", &archive), ("in.zip", &zip(&[("../x", DIRTY), ("a", DIRTY)]))]);
    let (code, _, message) = desk.run("in.tar -o out.tar");
    assert_eq!((code, message.lines().count()), (2, others.len() + 1), "{message}");
    assert_eq!(desk.unpacked("out.tar"), unpacked("out.tar", &tar_of(&kept(CLEAN))));
    assert_eq!(desk.run("in.zip -o out.zip").0, 2);
    assert_eq!(desk.unpacked("out.zip"), unpacked("out.zip", &zip(&[("a", CLEAN)])));
}

#[test]
fn no_link_in_a_folder_is_followed() {
    let desk = Desk::with(&[("in/a", DIRTY), ("outside", DIRTY)]);
    symlink("a", desk.path("in/near")).unwrap();
    symlink("../outside", desk.path("in/far")).unwrap();
    assert!(desk.run("in -o out").2.contains("in/far: a link"));
    assert!(desk.list("out") == ["a", "near"] && desk.path("out/near").is_symlink());
    assert_eq!((desk.run("--in-place in").0, desk.read("outside")), (0, DIRTY.to_vec()));
}

#[test]
fn a_check_does_not_pass_a_folder_of_links_to_unread_files() {
    let desk = Desk::with(&[("in/a", CLEAN), ("outside", DIRTY)]);
    symlink("../nothing", desk.path("in/dangling")).unwrap();
    symlink("../outside", desk.path("in/far")).unwrap();
    assert_eq!(desk.run("--check in").0, 2);
    assert_eq!(desk.run("--check in --exclude far").0, 0);
    symlink("..", desk.path("in/folder")).unwrap();
    assert_eq!(desk.run("--check in --exclude far").0, 2);
}

#[test]
fn in_place_keeps_bytes_that_do_not_decode() {
    let lone_surrogate =
        [b"\xff\xfe\0\xd8\n\0", &DIRTY.iter().flat_map(|&byte| [byte, 0]).collect::<Vec<_>>()[..]].concat();
    for (flag, bytes) in [("", lone_surrogate), ("--encoding shift_jis", [b"\xff\n", DIRTY].concat())] {
        let desk = Desk::with(&[("a", &bytes)]);
        assert_eq!((desk.run(&format!("--in-place a {flag}")).0, desk.read("a")), (2, bytes));
        let (code, _, message) = desk.run(&format!("a -o b {flag}"));
        assert!(code == 0 && message.contains("cannot keep the bytes"), "{message}");
    }
}

#[test]
fn in_place_leaves_a_file_that_is_being_written_to() {
    let log = DIRTY.repeat(4000);
    let desk = Desk::with(&[("a", &log)]);
    // The findings fill the pipe, so the command is still at work when the line is added.
    let (_, _, message) = desk.run("--in-place --findings a | { read -r _; echo late >>a; cat >/dev/null; }");
    assert!(message.contains("being written to"), "{message}");
    assert!(desk.read("a") == [&log[..], b"late\n"].concat());
}

#[test]
fn a_named_pipe_is_written_to_and_never_replaced() {
    let desk = Desk::with(&[("a", DIRTY)]);
    // The shell holds both ends, so that nothing waits for the other.
    let read_back =
        desk.shell("mkfifo pipe; exec 3<>pipe; \"$0\" redact a -o pipe && test -p pipe && head -n2 <&3");
    assert_eq!(read_back.1.as_bytes(), CLEAN);
    let (code, _, message) = desk.run("--in-place - <a");
    assert!(code == 2 && message.contains("only a file") && desk.list("") == ["a", "pipe"], "{message}");
}

#[test]
fn a_failure_to_write_the_end_of_an_archive_is_an_error() {
    let desk = Desk::with(&[("in.tar", &tar(&[("a", DIRTY)]))]);
    assert_eq!(desk.shell("trap '' XFSZ; ulimit -f 1; \"$0\" redact in.tar -o out.tar").0, 2);
    assert_eq!(desk.list(""), ["in.tar"]);
}

#[test]
fn a_copy_is_private_until_it_is_whole() {
    let desk = Desk::with(&[("in/a", &DIRTY.repeat(4000))]);
    for (input, mode) in [("in", "drwx------"), ("in/a", "-rw-------")] {
        // The findings fill the pipe, so the command is still at work when the copy is listed.
        let listing = "{ read -r _; ls -ld .stanchion-*; cat >/dev/null; }";
        let (_, out, _) = desk.run(&format!("--findings {input} -o out{} | {listing}", input.len()));
        assert!(out.starts_with(mode), "{out}");
    }
}

#[test]
fn a_closed_pipe_does_not_turn_unfinished_work_into_a_success() {
    let desk = Desk::with(&[("a", &DIRTY.repeat(4000))]);
    for (flags, code) in [
        ("--check --findings", 1),
        ("--check --sarif", 2),
        ("--in-place --findings", 2),
        ("-o b --findings", 2),
    ] {
        desk.shell(&format!("{{ \"$0\" redact a {flags}; echo $? >code; }} | true"));
        assert_eq!(desk.read("code"), format!("{code}\n").as_bytes(), "{flags}");
    }
}

#[test]
fn one_output_takes_one_thing() {
    let desk = Desk::with(&[("a", DIRTY), ("b", DIRTY)]);
    for line in ["a b -o c", "a -o - --findings"] {
        let (code, out, _) = desk.run(line);
        assert!(code == 2 && out.is_empty() && desk.list("") == ["a", "b"], "{line}");
    }
}
