//! Makes and unpacks archives with the formats' own crates, and runs the command in a folder.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::PathBuf;
use std::process::Command;

use tar::EntryType;

pub(crate) const DIRTY: &[u8] = b"start\npassword=EXAMPLE_ONLY\n";
pub(crate) const CLEAN: &[u8] = b"start\npassword=[REDACTED]\n";
pub(crate) const BINARY: &[u8] = b"\x7fELF\0\0\0password=EXAMPLE_ONLY\n";

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

/// Names are written as they are, however unsafe. A link's content is its target.
pub(crate) fn tar_of(members: &[(EntryType, &str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for &(kind, name, mut content) in members {
        let mut header = tar::Header::new_gnu();
        if !kind.is_file() {
            header.set_link_name_literal(std::mem::take(&mut content)).unwrap();
        }
        header.set_entry_type(kind);
        header.set_mode(0o750);
        header.set_size(content.len() as u64);
        if name.len() > 100 {
            builder.append_data(&mut header, name, content).unwrap();
        } else {
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_cksum();
            builder.append(&header, content).unwrap();
        }
    }
    builder.into_inner().unwrap()
}

pub(crate) fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    tar_of(&files.iter().map(|&(name, content)| (EntryType::Regular, name, content)).collect::<Vec<_>>())
}

pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        writer.start_file(name, zip::write::SimpleFileOptions::default().unix_permissions(0o750)).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn all(mut source: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).unwrap();
    bytes
}

/// Each innermost file with the names and modes that lead to it. The formats are taken from the names.
pub(crate) fn unpacked(name: &str, bytes: &[u8]) -> Vec<(String, String)> {
    let member =
        |path: &str, mode: u32, content: &[u8]| unpacked(&format!("{name}/{mode:o} {path}"), content);
    match name.rsplit_once('.').unwrap_or_default() {
        (inner, "gz") => unpacked(inner, &all(flate2::read::GzDecoder::new(bytes))),
        (inner, "zst") => unpacked(inner, &zstd::decode_all(bytes).unwrap()),
        (_, "tar") => (tar::Archive::new(bytes).entries().unwrap().map(Result::unwrap))
            .flat_map(|entry| {
                let path = String::from_utf8(entry.path_bytes().into()).unwrap();
                member(&path, entry.header().mode().unwrap(), &all(entry))
            })
            .collect(),
        (_, "zip") => {
            let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
            (0..archive.len())
                .flat_map(|index| {
                    let file = archive.by_index(index).unwrap();
                    let path = file.name().unwrap().into_owned();
                    member(&path, file.unix_mode().unwrap(), &all(file))
                })
                .collect()
        }
        _ => vec![(name.to_owned(), bytes.escape_ascii().to_string())],
    }
}

pub(crate) struct Desk(tempfile::TempDir);

impl Desk {
    pub(crate) fn with(files: &[(&str, &[u8])]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for (name, content) in files {
            fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
            fs::write(desk.path(name), content).unwrap();
        }
        desk
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn unpacked(&self, name: &str) -> Vec<(String, String)> {
        unpacked(name, &self.read(name))
    }

    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs `stanchion redact` and the rest of a shell's line. Gives the exit code and both outputs.
    pub(crate) fn run(&self, line: &str) -> (i32, String, String) {
        self.shell(&format!("\"$0\" redact {line}"))
    }

    pub(crate) fn shell(&self, script: &str) -> (i32, String, String) {
        let mut shell = Command::new("sh");
        let output = shell
            .args(["-c", script, env!("CARGO_BIN_EXE_stanchion")])
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        (output.status.code().unwrap(), text(&output.stdout), text(&output.stderr))
    }
}
