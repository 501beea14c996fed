//! What kind of file the first bytes show. `infer` knows the signatures, and `content_inspector` knows text.

use std::io::Read;

use content_inspector::ContentType;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use infer::archive;

use super::event::Fault;
use super::source;

const HEAD_LEN: usize = 1024;

type Signature = fn(&[u8]) -> bool;

const UNSUPPORTED: &[(&str, Signature)] = &[
    ("xz", archive::is_xz),
    ("bzip2", archive::is_bz2),
    ("bzip3", archive::is_bz3),
    ("7z", archive::is_7z),
    ("RAR", archive::is_rar),
    ("LZ4", archive::is_lz4),
    ("lzip", archive::is_lz),
    ("compress", archive::is_z),
    ("cabinet", archive::is_cab),
    ("ar", archive::is_ar),
    ("RPM", archive::is_rpm),
    ("cpio", archive::is_cpio),
];

/// A file with such a name that is not text is packed or encrypted, even if no signature says how.
const PACKED_ENDINGS: &[&str] =
    &["gz", "tgz", "zst", "zip", "br", "lzma", "lzo", "sz", "snappy", "zz", "cpio", "gpg", "age", "enc"];

const JSON_ENDINGS: &[&str] = &["json", "jsonl", "ndjson", "har"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Gzip,
    Zstd,
    Tar,
    Zip,
    Unsupported(&'static str),
    Binary,
    Text,
}

/// The first bytes. A live source is not waited for once it has sent a line.
pub(super) fn head(source: &mut dyn Read, is_live: bool) -> Result<Vec<u8>, Fault> {
    let (mut head, mut buffer) = (Vec::new(), [0; HEAD_LEN]);
    while head.len() < HEAD_LEN && !(is_live && head.contains(&b'\n')) {
        match source::next_piece(source, &mut buffer[head.len()..])? {
            [] => break,
            piece => head.extend_from_slice(piece),
        }
    }
    Ok(head)
}

impl Format {
    pub(super) fn of(name: &str, head: &[u8]) -> Self {
        // Some signatures are letters or digits that a log may start with too.
        let is_plain = is_plain_utf8(head) && !archive::is_ar(head);
        let is_named_packed = endings(name).last().is_some_and(|last| is_among(last, PACKED_ENDINGS));
        match content_inspector::inspect(head) {
            _ if archive::is_gz(head) => Self::Gzip,
            _ if archive::is_zst(head) => Self::Zstd,
            _ if !is_plain && is_tar(head) => Self::Tar,
            _ if archive::is_zip(head) => Self::Zip,
            ContentType::UTF_32LE | ContentType::UTF_32BE => Self::Unsupported("UTF-32"),
            ContentType::UTF_8 if is_plain => Self::Text,
            content => match UNSUPPORTED.iter().find(|(_, matches)| may_be_packed(head) && matches(head)) {
                Some((format, _)) => Self::Unsupported(format),
                None if is_named_packed => Self::Unsupported("an unknown packed format"),
                None if content.is_binary() => Self::Binary,
                None => Self::Text,
            },
        }
    }
}

/// Whether the start of a file shows it to be compressed, or an archive that is not text.
pub(crate) fn is_packed(start: &[u8]) -> bool {
    let format = Format::of("", &start[..start.len().min(HEAD_LEN)]);
    !matches!(format, Format::Binary | Format::Text | Format::Tar)
}

/// Packed data has control bytes, which a log in an old encoding lacks. Only `ar` has a header of plain text.
fn may_be_packed(head: &[u8]) -> bool {
    let is_odd = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && *byte != 0x1b;
    head.iter().any(is_odd) || archive::is_ar(head)
}

/// The last character may be cut.
fn is_plain_utf8(head: &[u8]) -> bool {
    !head.contains(&0) && std::str::from_utf8(head).err().is_none_or(|error| error.error_len().is_none())
}

/// The oldest kind of tar has no signature, but its header has a checksum.
fn is_tar(head: &[u8]) -> bool {
    let has_checksum = |header: &tar::Header| {
        let mut summed = header.clone();
        summed.set_cksum();
        header.cksum().ok() == summed.cksum().ok()
    };
    archive::is_tar(head) || head.get(..512).map(tar::Header::from_byte_slice).is_some_and(has_checksum)
}

/// Whether a file can be in the encoding that the user named. Read as UTF-16, any other file would come out with its
/// secrets in it. The user's word counts for more outside a bundle.
pub(super) fn fits(encoding: &'static Encoding, format: Format, head: &[u8], is_member: bool) -> bool {
    if ![UTF_16LE, UTF_16BE].contains(&encoding) {
        return !is_member || format == Format::Text;
    } else if !is_member {
        return !is_plain_utf8(head);
    }
    let text = encoding.decode_without_bom_handling(head).0;
    format == Format::Binary && !text.contains('\0') && (text.is_ascii() || text.contains('\n'))
}

/// Also true of `events.jsonl.1.gz`.
pub(super) fn is_named_json(name: &str) -> bool {
    endings(name).any(|ending| is_among(ending, JSON_ENDINGS))
}

fn endings(name: &str) -> impl Iterator<Item = &str> {
    name.rsplit('/').next().unwrap_or(name).split('.').skip(1)
}

fn is_among(ending: &str, endings: &[&str]) -> bool {
    endings.iter().any(|known| known.eq_ignore_ascii_case(ending))
}
