//! Zip archives.

use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::members::{Content, MAX_NAME_LEN, Members, Packer};
use super::{Cleaner, Item};
use crate::redact::event::{Events, Fault};
use crate::redact::source::{self, READ_SIZE, ReadSeek};
use crate::redact::spool::{self, Spool};

const MAX_LINK_LEN: u64 = MAX_NAME_LEN as u64;
const END_RECORD_LEN: usize = 22;
/// Room for the end record, the longest comment and padding.
const MAX_TAIL_LEN: u64 = 128 * 1024;
/// From here on a member may need 64-bit sizes, since compression can add a little.
const LARGE_FILE: u64 = 0xF000_0000;

pub(super) fn clean(
    cleaner: &Arc<Cleaner>,
    item: &Item,
    source: &mut dyn ReadSeek,
    out: Option<&mut dyn Write>,
    events: &mut dyn Events,
) -> Result<(), Fault> {
    if !ends_as_a_zip(source).map_err(Fault::reading)? {
        return Err(Fault::damaged());
    }
    let mut archive = ZipArchive::new(BufReader::new(source)).map_err(fault)?;
    // A reader starts from the end of a zip. In one that is cut, that may be the end of another, stored inside it.
    if archive.offset() > 0 {
        return Err(Fault::damaged());
    } else if archive.has_duplicate_names() {
        return Err(Fault::unread("it has two members of one name, and only one of them can be read"));
    }
    item.budget.spend_members(archive.len() as u64)?;
    // No member is read past the size that it declares, so all are paid for before any is expanded.
    for index in 0..archive.len() {
        item.budget
            .spend_bytes(archive.by_index_data(index).map_err(fault)?.size())
            .map_err(Fault::reading)?;
    }
    let packer = out.is_some().then(|| ZipPacker(ZipWriter::new(spool::new())));
    let mut members = Members::new(cleaner, item, packer);
    let reading = (0..archive.len()).try_for_each(|index| {
        let path = archive.by_index_data(index).map_err(fault)?.name().map_err(fault)?.as_bytes().to_vec();
        members.add(path, || read(&mut archive, index))
    });
    if let (Some(ZipPacker(writer)), Some(out)) = (members.finish(reading, events)?, out) {
        let mut whole = writer.finish().map_err(io::Error::from)?;
        whole.rewind()?;
        io::copy(&mut BufReader::with_capacity(READ_SIZE, whole), out)?;
    }
    Ok(())
}

/// The zip reader passes over whatever follows the end record and its comment. Only padding may stand there.
fn ends_as_a_zip(source: &mut dyn ReadSeek) -> io::Result<bool> {
    let (len, mut tail) = (source.seek(SeekFrom::End(0))?, Vec::new());
    source.seek(SeekFrom::Start(len.saturating_sub(MAX_TAIL_LEN)))?;
    source.take(MAX_TAIL_LEN).read_to_end(&mut tail)?;
    source.rewind()?;
    let padding = tail.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Ok(tail.array_windows::<END_RECORD_LEN>().enumerate().any(|(at, record)| {
        let [.., low, high] = *record;
        let end = at + END_RECORD_LEN + usize::from(u16::from_le_bytes([low, high]));
        record.starts_with(b"PK\x05\x06") && (padding..=tail.len()).contains(&end)
    }))
}

fn fault(error: ZipError) -> Fault {
    match error {
        ZipError::Io(error) => Fault::reading(error),
        _ => Fault::damaged(),
    }
}

fn read(archive: &mut ZipArchive<impl Read + Seek>, index: usize) -> Result<(Header, Content), Fault> {
    let entry = archive.by_index_data(index).map_err(fault)?;
    if entry.encrypted() {
        return Err(Fault::unread("it is encrypted"));
    } else if ![CompressionMethod::Stored, CompressionMethod::Deflated].contains(&entry.compression()) {
        return Err(Fault::unread("it is compressed with a method that cannot be read"));
    }
    let mut file = archive.by_index(index).map_err(fault)?;
    let (options, size) = (file.options(), file.size());
    let header = Header { name: file.name().map_err(fault)?.into_owned(), options };
    // Asking for one more byte reaches the end, where the checksum is compared.
    let (mut content, len) = source::spooled(&mut file.by_ref().take(size.saturating_add(1)))?;
    let content = match len {
        _ if len != size => return Err(Fault::damaged()),
        0 if file.is_dir() => Content::Folder,
        ..=MAX_LINK_LEN if file.is_symlink() => {
            let mut target = Vec::new();
            content.read_to_end(&mut target)?;
            Content::SymbolicLink(target)
        }
        _ if file.is_symlink() => return Err(Fault::damaged()),
        _ => Content::File(content),
    };
    Ok((header, content))
}

struct Header {
    name: String,
    /// The mode, time and method. Comments and extra fields are not among them.
    options: SimpleFileOptions,
}

struct ZipPacker(ZipWriter<Spool>);

impl Packer for ZipPacker {
    type Header = Header;

    /// Compresses the file into an archive of its own, from which it is copied as it is.
    fn prepare(header: &Header, mut redacted: Spool) -> io::Result<Spool> {
        let is_large = redacted.seek(SeekFrom::End(0))? >= LARGE_FILE;
        redacted.rewind()?;
        let mut alone = ZipWriter::new(spool::new());
        alone.start_file(&header.name, header.options.large_file(is_large))?;
        io::copy(&mut BufReader::with_capacity(READ_SIZE, redacted), &mut alone)?;
        Ok(alone.finish()?)
    }

    fn append(&mut self, Header { name, options }: Header, _: &[u8], content: Content) -> io::Result<()> {
        match content {
            Content::File(alone) => self.0.merge_archive(ZipArchive::new(alone)?)?,
            Content::Folder => self.0.add_directory(name, options)?,
            Content::SymbolicLink(target) | Content::HardLink(target) => {
                self.0.add_symlink(name, String::from_utf8_lossy(&target), options)?;
            }
        }
        Ok(())
    }
}
