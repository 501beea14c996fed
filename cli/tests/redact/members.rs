//! The members of a tar or a zip that are not plain files, and what a copy keeps of each.

use std::io::{Cursor, Read};

use tar::EntryType::{self, Link, Regular, Symlink};
use zip::write::SimpleFileOptions;

use crate::packing::{CLEAN, DIRTY, Desk, gzip, tar, tar_of, zip};

/// One member that describes the next, without the end of an archive.
fn extension(kind: EntryType, content: &[u8]) -> Vec<u8> {
    let (mut header, mut builder) = (tar::Header::new_gnu(), tar::Builder::new(Vec::new()));
    header.set_entry_type(kind);
    header.set_size(content.len() as u64);
    builder.append_data(&mut header, "extension", content).unwrap();
    builder.get_ref().clone()
}

#[test]
fn a_tar_keeps_each_members_kind_link_time_and_owner() {
    let mut builder = tar::Builder::new(Vec::new());
    for (kind, name) in [(Regular, "a"), (Symlink, "b"), (Link, "c")] {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(0o640);
        header.set_size(0);
        header.set_mtime(1_700_000_000);
        header.set_uid(7);
        header.set_gid(8);
        header.set_username("ada").and_then(|()| header.set_groupname("ops")).unwrap();
        header.set_link_name_literal(if kind == Regular { "" } else { "a" }).unwrap();
        builder.append_data(&mut header, name, &[][..]).unwrap();
    }
    let archive = builder.into_inner().unwrap();
    let desk = Desk::with(&[("in.tar", &archive)]);
    assert!(desk.run("in.tar -o out.tar").0 == 0 && desk.read("out.tar") == archive);
}

#[test]
fn a_member_that_is_named_like_a_folder_is_searched() {
    assert_eq!(Desk::with(&[("in.tar", &tar(&[("a/", DIRTY)]))]).run("--check in.tar").0, 1);
    assert_eq!(Desk::with(&[("in.zip", &zip(&[("a/", DIRTY)]))]).run("--check in.zip").0, 1);
}

#[test]
fn a_zip_keeps_its_folders_and_the_links_that_stay_inside() {
    let (mut writer, options) = (zip::ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::default());
    writer.add_directory("d", options).and_then(|()| writer.start_file("empty", options)).unwrap();
    for (name, target) in [("d/near", "../a"), ("d/far", "../../a"), ("d/long", &"a".repeat(4097))] {
        writer.add_symlink(name, target, options).unwrap();
    }
    let desk = Desk::with(&[("in.zip", &writer.finish().unwrap().into_inner())]);
    assert_eq!(desk.run("in.zip -o out.zip").0, 2);
    let mut copy = zip::ZipArchive::new(Cursor::new(desk.read("out.zip"))).unwrap();
    assert!(copy.len() == 3 && copy.by_name("d/").unwrap().is_dir());
    assert!(copy.by_name("empty").unwrap().is_file());
    let (mut link, mut target) = (copy.by_name("d/near").unwrap(), String::new());
    link.read_to_string(&mut target).unwrap();
    assert!(link.is_symlink() && target == "../a");
}

#[test]
fn an_archive_that_cannot_be_read_whole_does_not_pass_a_check() {
    let (file, link) = (tar(&[("a", CLEAN)]), tar_of(&[(Symlink, "a", b"b")]));
    let mut one_name = zip(&[("first", DIRTY), ("other", CLEAN)]);
    while let Some(at) = one_name.windows(5).position(|bytes| bytes == b"other") {
        one_name[at..at + 5].copy_from_slice(b"first");
    }
    let mut short = zip(&[("a", CLEAN)]);
    // The expanded size, as the directory declares it.
    let directory = short.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    short[directory + 24] += 1;
    for (bytes, cause) in [
        (tar(&[(&"a".repeat(4097), CLEAN)]), "a name of more than 4096"),
        ([extension(EntryType::GNULongLink, &[b'a'; 4097]), link].concat(), "a link of more than 4096"),
        ([&extension(EntryType::XHeader, b"22 GNU.sparse.major=1\n")[..], &file].concat(), "a sparse file"),
        ([extension(EntryType::XHeader, &vec![b'\n'; 17 << 20]), file].concat(), "damaged"),
        (one_name, "two members of one name"),
        ([zip(&[("a", DIRTY)]), zip(&[("b", CLEAN)])].concat(), "damaged"),
        (short, "damaged"),
        (b"!<arch>\na/              0           0     0     644     0         `\n".into(), "in ar"),
    ] {
        let (code, _, message) = Desk::with(&[("in", &bytes)]).run("--check in");
        assert!(code == 2 && message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_tar_with_no_signature_is_read_as_a_tar() {
    let (mut header, mut builder, inner) =
        (tar::Header::new_old(), tar::Builder::new(Vec::new()), gzip(DIRTY));
    header.set_size(inner.len() as u64);
    builder.append_data(&mut header, "a.gz", &*inner).unwrap();
    assert_eq!(Desk::with(&[("in", &builder.into_inner().unwrap())]).run("--check <in").0, 1);
}
