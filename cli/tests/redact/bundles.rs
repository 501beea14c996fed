//! Folders, archives and compression, and what cannot be read.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use fastrand::Rng;

use crate::packing::{BINARY, CLEAN, DIRTY, Desk, gzip, tar, unpacked, zip, zstd};
use crate::utf16;

/// A name and a file, in up to `depth` layers of any kind, with `text` in each innermost file.
fn nest(rng: &mut Rng, depth: u8, text: &[u8]) -> (String, Vec<u8>) {
    let Some(depth) = depth.checked_sub(1) else { return ("log".to_owned(), text.to_vec()) };
    let (kind, stem) = (rng.u8(..4), "n".repeat(rng.usize(1..130)));
    let inner: Vec<_> = (0..rng.u8(1..3)).map(|_| nest(rng, depth, text)).collect();
    let names: Vec<_> =
        inner.iter().enumerate().map(|(at, (name, _))| format!("{at}/{stem}.{name}")).collect();
    let members: Vec<_> = names.iter().zip(&inner).map(|(name, (_, bytes))| (&**name, &**bytes)).collect();
    match kind {
        0 => (format!("{}.gz", inner[0].0), gzip(&inner[0].1)),
        1 => (format!("{}.zst", inner[0].0), zstd(&inner[0].1)),
        2 => ("tar".to_owned(), tar(&members)),
        _ => ("zip".to_owned(), zip(&members)),
    }
}

#[test]
fn any_nesting_comes_out_as_if_it_had_been_packed_clean() {
    let bundles = |text| -> Vec<_> {
        let named = |seed| {
            let (ending, bytes) = nest(&mut Rng::with_seed(seed), (seed % 5) as u8, text);
            (format!("{seed}.{ending}"), bytes)
        };
        (0..30).map(named).collect()
    };
    let desk = Desk::with(&[("in/.hidden", DIRTY)]);
    bundles(DIRTY).iter().for_each(|(name, bytes)| fs::write(desk.path("in").join(name), bytes).unwrap());
    assert_eq!(desk.run("in -o out"), (0, String::new(), String::new()));
    for (name, bytes) in bundles(CLEAN) {
        assert_eq!(unpacked(&name, &desk.read(&format!("out/{name}"))), unpacked(&name, &bytes));
    }
    assert_eq!(desk.read("out/.hidden"), CLEAN);
    assert_eq!((desk.run("--check in").0, desk.run("--check out").0), (1, 0));
}

#[test]
fn the_copy_and_the_findings_do_not_depend_on_the_threads() {
    // Longer than one chunk of the gzip writer, and than a member that waits in memory.
    let long = [&b"the disk is full\n".repeat(70_000), DIRTY].concat();
    let names: Vec<_> = (0..40).map(|index| format!("./{index}")).collect();
    let mut members: Vec<_> = names.iter().map(|name| (&**name, DIRTY)).collect();
    members[1].1 = &long;
    let desk = Desk::with(&[("in.tar.gz", &gzip(&tar(&members)))]);
    assert_eq!(
        desk.run("in.tar.gz -j1 --findings -o 1.tar.gz"),
        desk.run("in.tar.gz -j5 --findings -o 5.tar.gz")
    );
    assert!(desk.read("1.tar.gz") == desk.read("5.tar.gz"));
    let files = desk.unpacked("5.tar.gz");
    assert!(files.len() == 40 && files[1].0 == "5.tar/750 ./1");
    assert!(files[1].1 == [&long[..long.len() - DIRTY.len()], CLEAN].concat().escape_ascii().to_string());
}

#[test]
fn a_folder_keeps_its_modes_and_its_empty_folders() {
    let desk = Desk::with(&[("in/bin/run", DIRTY)]);
    fs::create_dir(desk.path("in/empty")).unwrap();
    let modes = [("bin/run", 0o751), ("bin", 0o750), ("empty", 0o711), ("", 0o755)];
    for (name, mode) in modes {
        fs::set_permissions(desk.path("in").join(name), Permissions::from_mode(mode)).unwrap();
    }
    assert_eq!(desk.run("in/ -o out/").0, 0);
    for (name, mode) in modes {
        assert_eq!(
            desk.path("out").join(name).metadata().unwrap().permissions().mode() & 0o7777,
            mode,
            "{name}"
        );
    }
}

#[test]
fn without_an_output_a_compressed_stream_is_text_and_an_archive_is_refused() {
    let padded = [gzip(DIRTY), gzip(DIRTY), vec![0; 100]].concat();
    let desk =
        Desk::with(&[("a.gz", &padded), ("b", &zstd(DIRTY)), ("in/c.tgz", &gzip(&tar(&[("a", DIRTY)])))]);
    assert_eq!(desk.run("a.gz - <b").1.as_bytes(), CLEAN.repeat(3));
    for line in ["in", "in/c.tgz", "<in/c.tgz"] {
        let (code, out, message) = desk.run(line);
        assert!(code == 2 && out.is_empty() && message.contains("with -o"), "{message}");
    }
    assert_eq!(desk.run("-o - <in/c.tgz >d.tar.gz").0, 0);
    assert_eq!(desk.unpacked("d.tar.gz"), unpacked("d.tar", &tar(&[("a", CLEAN)])));
}

#[test]
fn json_in_a_bundle_is_redacted_by_its_structure() {
    let record = &b"{\"user\": \"ada\"}\n"[..];
    let rules = &b"version = 1\nalways_mask = ['/user']"[..];
    let desk = Desk::with(&[("rules", rules), ("in/a.JSON", record), ("in/b.jsonl.1.gz", &gzip(record))]);
    fs::write(desk.path("in/c.json"), "{\n\"user\": \"ada\"\n}").unwrap();
    assert_eq!(desk.run("in --rules rules --check").2, "stanchion: found 3 secrets\n");
    assert_eq!(desk.run("in --rules rules -o out").0, 0);
    assert_eq!(desk.run("out/a.JSON out/b.jsonl.1.gz").1, "{\"user\": \"[REDACTED]\"}\n".repeat(2));
}

#[test]
fn what_cannot_be_read_is_named_and_left_out_with_exit_2() {
    let (whole_tar, whole_gzip, whole_zip) = (tar(&[("a", DIRTY)]), gzip(DIRTY), zip(&[("a", DIRTY)]));
    let mut wrong_sum = gzip(&whole_tar);
    *wrong_sum.iter_mut().nth_back(5).unwrap() ^= 1;
    for (name, bytes) in [
        ("a.xz", &b"\xfd7zXZ\0\0\x04"[..]),
        ("a.br", b"\x8b\x0d\x80\xe1\xf3"),
        ("utf-32", b"\xff\xfe\0\0a\0\0\0"),
        ("cut.gz", &whole_gzip[..whole_gzip.len() - 3]),
        ("cut.zst", &zstd(DIRTY)[..20]),
        ("cut.zip", &whole_zip[..whole_zip.len() - 30]),
        ("cut-in-a-member.tar", &whole_tar[..520]),
        ("cut-after-a-member.tar", &whole_tar[..1024]),
        ("text-after-the-end.tar", &[&whole_tar, DIRTY].concat()),
        ("wrong-sum.tgz", &wrong_sum),
    ] {
        let desk = Desk::with(&[(name, bytes), ("in.tar", &tar(&[(name, bytes), ("z", DIRTY)]))]);
        for line in
            [format!("--check {name}"), format!("{name} -o none"), "in.tar --copy-binary -o out.tar".into()]
        {
            let (code, _, message) = desk.run(&line);
            assert!(code == 2 && message.contains(&format!("{name}: it is")), "{line}: {message}");
        }
        assert_eq!(desk.unpacked("out.tar"), unpacked("out.tar", &tar(&[("z", CLEAN)])));
        assert_eq!(desk.list("").len(), 3, "{name}");
    }
}

#[test]
fn an_encrypted_member_is_left_out_and_its_neighbour_is_not() {
    let mut archive = zip(&[("locked", DIRTY), ("open", DIRTY)]);
    let directory = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    // The flag for encryption, in the member's own header and in the directory.
    archive[6] |= 1;
    archive[directory + 8] |= 1;
    let desk = Desk::with(&[("in.zip", &archive)]);
    let (code, _, message) = desk.run("in.zip -o out.zip");
    assert!(code == 2 && message.contains("in.zip/locked: it is encrypted"), "{message}");
    assert_eq!(desk.unpacked("out.zip"), unpacked("out.zip", &zip(&[("open", CLEAN)])));
}

#[test]
fn binary_files_are_listed_and_never_pass_a_check_unless_accepted() {
    // A date can look like the signature of an archive.
    let desk = Desk::with(&[("in/core", BINARY), ("in/core.gz", &gzip(BINARY)), ("in/log", b"070701 ok\n")]);
    let (code, _, message) = desk.run("in -o out");
    assert!(
        code == 0 && message.contains("in/core: a binary file") && message.contains("in/core.gz: a binary")
    );
    assert_eq!(desk.list("out"), ["log"]);
    assert_eq!(desk.run("in --copy-binary -o all").0, 0);
    assert!(desk.read("all/core") == BINARY && desk.unpacked("all/core.gz") == unpacked("all/core", BINARY));
    let lines = ["--check in", "--check in --copy-binary", "--check in --exclude 'core*'", "in/core -o one"];
    assert_eq!(lines.map(|line| desk.run(line).0), [2, 0, 0, 2]);
    assert_eq!(desk.run("--in-place in").0, 2);
}

#[test]
fn a_copy_keeps_its_encoding_and_one_without_a_bom_can_be_named() {
    let (dirty, clean) =
        (utf16("é pwd=a1\r\n", u16::to_le_bytes), utf16("é pwd=[REDACTED]\r\n", u16::to_le_bytes));
    let desk =
        Desk::with(&[("in/bom", &dirty), ("in/bare", &dirty[2..]), ("in/utf8", DIRTY), ("in/core", BINARY)]);
    assert_eq!(desk.run("--check in/bare").0, 2);
    assert_eq!(desk.run("--encoding utf-16le <in/bare").1, "é pwd=[REDACTED]\r\n");
    assert_eq!(desk.run("in --encoding utf-16le -o out").0, 0);
    assert_eq!(desk.list("out"), ["bare", "bom", "utf8"]);
    assert_eq!(
        ["out/bom", "out/bare", "out/utf8"].map(|name| desk.read(name)),
        [&clean[..], &clean[2..], CLEAN]
    );
}

#[test]
fn excluded_paths_are_left_out_at_any_depth() {
    let archive = |text| tar(&[("var/log/a", text)]);
    let inner = tar(&[("x/var/cache/a", DIRTY), ("b.key", DIRTY), ("var/log/a", DIRTY)]);
    let desk =
        Desk::with(&[("in/var/cache/a", DIRTY), ("in/a.key", DIRTY), ("in/c", DIRTY), ("in/b.tar", &inner)]);
    assert_eq!(desk.run("in --exclude '*.key' --exclude var/cache/ --exclude in/c -o out").0, 0);
    assert_eq!(desk.run("in/a.key --exclude '*.key'").1, "");
    assert!(desk.list("out") == ["b.tar", "var"] && desk.list("out/var").is_empty());
    assert_eq!(desk.unpacked("out/b.tar"), unpacked("out/b.tar", &archive(CLEAN)));
}

#[test]
fn each_limit_holds_at_its_value_and_refuses_one_past_it() {
    let inner = zip(&[("a", &[b'\n'; 600]), ("b", &[b'\n'; 400])]);
    let desk = Desk::with(&[("in.tar", &tar(&[("in.zip", &inner)]))]);
    for (flag, value) in [("--max-depth", 2), ("--max-members", 3), ("--max-expanded-bytes", 1000)] {
        assert_eq!(desk.run(&format!("--check in.tar {flag} {value}")).0, 0, "{flag}");
        let (code, _, message) = desk.run(&format!("--check in.tar {flag} {}", value - 1));
        assert!(code == 2 && message.contains(flag), "{message}");
    }
    let desk =
        Desk::with(&[("deep", &(0..9).fold(DIRTY.to_vec(), |inner, _| gzip(&inner))), ("a", &gzip(DIRTY))]);
    // Only the header is there, so this is refused by the size that it declares.
    fs::write(desk.path("huge"), &tar(&[("a", &[0; 2000])])[..512]).unwrap();
    assert!(desk.run("--check huge --max-expanded-bytes 1KB").2.contains("more than 1000 bytes"));
    assert!(desk.run("deep").2.contains("more than 8 layers"));
    assert!(desk.run("a --max-expanded-bytes 9").2.contains("more than 9 bytes"));
}

#[test]
fn the_report_on_an_archive_that_is_left_out_does_not_depend_on_the_threads() {
    let whole = tar(&[("a", DIRTY); 30]);
    let desk = Desk::with(&[("whole", &whole), ("cut", &whole[..25 * 1024])]);
    for (input, findings) in [("cut", 25), ("whole --max-members 20", 0)] {
        for threads in [1, 2, 8] {
            let (code, out, _) = desk.run(&format!("--findings -j{threads} {input}"));
            assert_eq!((code, out.lines().count()), (2, findings), "{input} on {threads}");
        }
    }
}

#[test]
fn a_tar_that_is_cut_inside_an_excluded_member_is_not_clean() {
    let desk = Desk::with(&[("cut", &tar(&[("a", CLEAN), ("b", &[b'x'; 4000])])[..4096])]);
    assert_eq!(desk.run("--check cut --exclude b").0, 2);
}

#[test]
fn the_holes_of_a_sparse_member_count_only_if_it_is_read() {
    let (mut header, len) = (tar::Header::new_gnu(), 1 << 32);
    header.set_entry_type(tar::EntryType::GNUSparse);
    header.set_size(512);
    let gnu = header.as_gnu_mut().unwrap();
    gnu.set_real_size(len);
    gnu.sparse[0].set_offset(len - 512);
    gnu.sparse[0].set_length(512);
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_data(&mut header, "lastlog", &[1; 512][..]).unwrap();
    let desk = Desk::with(&[("in.tar", &[builder.get_ref().clone(), tar(&[("a", DIRTY)])].concat())]);
    assert!(desk.run("in.tar -o out.tar").2.contains("--max-expanded-bytes"));
    assert_eq!(desk.run("in.tar -o out.tar --exclude lastlog").0, 0);
    assert_eq!(desk.unpacked("out.tar"), unpacked("out.tar", &tar(&[("a", CLEAN)])));
}

#[test]
fn naming_utf16_does_not_hide_the_secrets_of_a_plain_file() {
    let desk = Desk::with(&[("a", DIRTY)]);
    for input in ["a", "<a"] {
        assert_eq!(desk.run(&format!("--encoding utf-16le --check {input}")).0, 1);
        assert_eq!(desk.run(&format!("--encoding utf-16le -o - {input}")).1.as_bytes(), CLEAN);
    }
}

#[test]
fn only_padding_may_follow_a_zip() {
    let archive = zip(&[("a", CLEAN)]);
    for (rest, code) in [(DIRTY, 2), (&[0; 10_000], 0)] {
        assert_eq!(Desk::with(&[("a.zip", &[&archive[..], rest].concat())]).run("--check a.zip").0, code);
    }
}

#[test]
fn text_with_a_stray_byte_may_start_like_a_signature() {
    for start in ["070701 12:00:01", "BZh", "LZIP"] {
        let text = |rest| [start.as_bytes(), b" caf\xe9 ", rest].concat();
        let desk = Desk::with(&[("a", &text(DIRTY))]);
        assert_eq!((desk.run("<a >b").0, desk.read("b")), (0, text(CLEAN)), "{start}");
    }
}

#[test]
fn nothing_is_lost_when_more_work_waits_than_a_queue_holds() {
    let names: Vec<_> = (0..70).map(|number| format!("in/{number}")).collect();
    let long = [&b"the disk is full\n".repeat(100_000), CLEAN].concat();
    let desk = Desk::with(&names.iter().map(|name| (&**name, DIRTY)).collect::<Vec<_>>());
    for inputs in ["in", "in/*"] {
        assert_eq!(desk.run(&format!("--check -j1 {inputs}")).2, "stanchion: found 70 secrets\n");
    }
    fs::write(desk.path("a.gz"), gzip(&long)).unwrap();
    assert!(desk.run("-j1 a.gz -o b.gz").0 == 0 && desk.unpacked("b.gz") == unpacked("b", &long));
}

#[test]
fn a_named_encoding_is_kept_and_does_not_make_a_binary_member_pass_for_text() {
    let big_endian = |text| utf16(text, u16::to_be_bytes)[2..].to_vec();
    for (name, dirty, clean) in [
        ("shift_jis", b"\x93\xfa pwd=a1\n".to_vec(), b"\x93\xfa pwd=[REDACTED]\n".to_vec()),
        ("utf-16be", big_endian("pwd=a1"), big_endian("pwd=[REDACTED]")),
    ] {
        let (with_nuls, with_none) = ([b"\0\0\0\n", DIRTY].concat(), [b"\0\x01", DIRTY].concat());
        let desk = Desk::with(&[("in/a", &dirty), ("in/b", &with_nuls), ("in/c", &with_none)]);
        assert_eq!(desk.run(&format!("in --encoding {name} -o out")).0, 0);
        assert!(desk.list("out") == ["a"] && desk.read("out/a") == clean, "{name}");
    }
}

#[test]
fn a_check_counts_the_files_before_a_pipe_and_the_text_in_a_named_binary() {
    let desk = Desk::with(&[("a", DIRTY), ("b", CLEAN), ("core", BINARY)]);
    assert_eq!(["--check a - <b", "--check core"].map(|line| desk.run(line).0), [1, 1]);
}

#[test]
fn a_rule_sees_the_characters_of_a_named_encoding() {
    let rules = "version = 1\n[[rule]]\nid = 'day'\npattern = '日[0-9]+'";
    let desk = Desk::with(&[("rules", rules.as_bytes()), ("in/a", b"\x93\xfa12\n")]);
    for input in ["in", "in/a"] {
        assert_eq!(desk.run(&format!("--check --rules rules --encoding shift_jis {input}")).0, 1, "{input}");
    }
}

#[test]
fn printed_inputs_come_out_whole_and_in_order() {
    let desk = Desk::with(&[("a", &DIRTY.repeat(20_000)), ("b", b"last\n")]);
    assert!(desk.run("-j4 a a b").1.as_bytes() == [&CLEAN.repeat(40_000)[..], b"last\n"].concat());
    let named_pipe = desk.shell("cat b | \"$0\" redact --remember /dev/fd/3 3<&0 </dev/null");
    assert_eq!(named_pipe.1, "last\n");
}
