//! Tar archives.

use std::cell::Cell;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use tar::{Archive, Builder, Entry, EntryType, Header};

use super::members::{Content, MAX_NAME_LEN, Members, Packer};
use super::{Cleaner, Item};
use crate::redact::event::{Events, Fault, Skip};
use crate::redact::source::{self, Metered, READ_SIZE};

const BLOCK_LEN: u64 = 512;
/// Long names and attributes are read into memory, so there is a bound on what lies between two members.
const MAX_BETWEEN_MEMBERS: u64 = 16 << 20;

pub(super) fn clean(
    cleaner: &Arc<Cleaner>,
    item: &Item,
    source: &mut dyn Read,
    out: Option<&mut dyn Write>,
    events: &mut dyn Events,
) -> Result<(), Fault> {
    let packer = out.map(|out| TarPacker(Builder::new(BufWriter::with_capacity(READ_SIZE, out))));
    let mut members = Members::new(cleaner, item, packer);
    let reading = add_all(item, source, &mut members);
    if let Some(TarPacker(builder)) = members.finish(reading, events)? {
        builder.into_inner()?.flush()?;
    }
    Ok(())
}

fn add_all(
    item: &Item,
    source: &mut dyn Read,
    members: &mut Members<'_, TarPacker<'_>>,
) -> Result<(), Fault> {
    // How much was read, and where the content of the latest member ends.
    let (position, member_end) = (Cell::new(0), Cell::new(0));
    let past_member = || u64::saturating_sub(position.get(), member_end.get());
    let mut archive = Archive::new(Metered(BufReader::new(source), |len| {
        position.set(position.get() + len);
        if past_member() > MAX_BETWEEN_MEMBERS { Err(io::ErrorKind::InvalidData.into()) } else { Ok(()) }
    }));
    // Whatever follows the end marker is read too: another archive, or the checksum of the compression.
    archive.set_ignore_zeros(true);
    for entry in archive.entries().map_err(Fault::reading)? {
        let mut entry = entry.map_err(Fault::reading)?;
        let (kind, path) = (entry.header().entry_type(), entry.path_bytes().into_owned());
        let stored = match kind.is_gnu_sparse() {
            true => entry.header().entry_size().map_err(Fault::reading)?,
            false => entry.size(),
        };
        member_end.set(position.get().saturating_add(stored));
        item.budget.spend_members(1)?;
        item.budget.foresee(stored)?;
        if entry.link_name_bytes().is_some_and(|link| link.len() > MAX_NAME_LEN) {
            return Err(Fault::unread(format!("it has a link of more than {MAX_NAME_LEN} bytes")));
        } else if !kind.is_pax_global_extensions() {
            members.add(path, || {
                // The holes of a sparse file, such as `lastlog`, cost nothing if it is excluded.
                item.budget.spend_bytes(entry.size().saturating_sub(stored)).map_err(Fault::reading)?;
                read(&mut entry)
            })?;
        }
    }
    // Without its end marker, the archive was cut between two members.
    if past_member() < BLOCK_LEN { Err(Fault::damaged()) } else { Ok(()) }
}

fn read(entry: &mut Entry<'_, impl Read>) -> Result<(Header, Content), Fault> {
    let link = entry.link_name_bytes().unwrap_or_default().into_owned();
    let attributes = entry.pax_extensions().map_err(Fault::reading)?;
    if attributes.into_iter().flatten().flatten().any(|it| it.key_bytes().starts_with(b"GNU.sparse.")) {
        return Err(Fault::unread("it is a sparse file in the pax format, which cannot be read"));
    }
    let content = match entry.header().entry_type() {
        EntryType::Directory => Content::Folder,
        EntryType::Regular if entry.path_bytes().ends_with(b"/") && entry.size() == 0 => Content::Folder,
        EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => match source::spooled(entry)? {
            (file, len) if len == entry.size() => Content::File(file),
            _ => return Err(Fault::damaged()),
        },
        EntryType::Symlink => Content::SymbolicLink(link),
        EntryType::Link => Content::HardLink(link),
        EntryType::Char | EntryType::Block | EntryType::Fifo => {
            return Err(Fault::Skipped(Skip::NotAFile("a device or pipe, skipped".to_owned())));
        }
        _ => return Err(Fault::unread("it is a kind of member that cannot be read")),
    };
    Ok((fresh(entry.header()), content))
}

/// The mode, time and owner, and nothing else that the old header holds.
fn fresh(old: &Header) -> Header {
    let mut header = Header::new_gnu();
    header.set_mode(old.mode().unwrap_or(0o600));
    header.set_mtime(old.mtime().unwrap_or_default());
    header.set_uid(old.uid().unwrap_or_default());
    header.set_gid(old.gid().unwrap_or_default());
    if let Some(new) = header.as_gnu_mut() {
        fill(&mut new.uname, old.username_bytes().unwrap_or_default());
        fill(&mut new.gname, old.groupname_bytes().unwrap_or_default());
    }
    header
}

fn fill(field: &mut [u8], text: &[u8]) {
    field.iter_mut().zip(text).for_each(|(slot, &byte)| *slot = byte);
}

struct TarPacker<'a>(Builder<BufWriter<&'a mut dyn Write>>);

impl TarPacker<'_> {
    /// The builder's own way would respell a name: it drops a leading `./`.
    fn put_name(&mut self, field: &mut [u8], kind: EntryType, name: &[u8]) -> io::Result<()> {
        fill(field, name);
        if name.len() <= field.len() {
            return Ok(());
        }
        let mut long = fresh(&Header::new_gnu());
        fill(&mut long.as_old_mut().name, b"././@LongLink");
        long.set_entry_type(kind);
        long.set_size(name.len() as u64 + 1);
        long.set_cksum();
        self.0.append(&long, name.chain(&[0][..]))
    }
}

impl Packer for TarPacker<'_> {
    type Header = Header;

    fn append(&mut self, mut header: Header, path: &[u8], mut content: Content) -> io::Result<()> {
        let (kind, link, len) = match &mut content {
            Content::File(file) => (EntryType::Regular, &[][..], file.seek(SeekFrom::End(0))?),
            Content::Folder => (EntryType::Directory, &[][..], 0),
            Content::SymbolicLink(target) => (EntryType::Symlink, &target[..], 0),
            Content::HardLink(target) => (EntryType::Link, &target[..], 0),
        };
        self.put_name(&mut header.as_old_mut().name, EntryType::GNULongName, path)?;
        self.put_name(&mut header.as_old_mut().linkname, EntryType::GNULongLink, link)?;
        header.set_entry_type(kind);
        header.set_size(len);
        header.set_cksum();
        match content {
            Content::File(mut file) => file.rewind().and_then(|()| self.0.append(&header, file)),
            _ => self.0.append(&header, io::empty()),
        }
    }
}
