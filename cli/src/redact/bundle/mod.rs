//! Files inside files: folders, archives and compression, in any order.
//!
//! **The idea.** [`Cleaner::clean`] looks at the first bytes of a file. It redacts a text, and of anything else it takes
//! off one layer, calls itself for what is inside, and puts the layer back on.
//!
//! **The invariant.** Content reaches the output only through the redactor, or as a binary file that the user accepts.
//! Headers are written afresh, and no name from an archive is ever used as a path on disk.
//!
//! For example, `a.tgz/b.json` passes through [`gzip`], [`tar`] and then a JSON stream, on whichever thread is free.

mod folder;
mod gzip;
pub(super) mod limits;
mod members;
pub(super) mod names;
pub(super) mod place;
mod tar;
mod zip;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;
use indicatif::ProgressBar;
use same_file::Handle;

use self::limits::{Budget, Limits};
use self::names::Excluded;
use super::crew::Crew;
use super::event::{Event, Events, Fault, Skip};
use super::format::{self, Format};
use super::source::{self, Metered, Source};
use super::text::{Masking, Target, Text};

/// All that the work on any file needs to know.
#[derive(Clone)]
pub(super) struct Cleaner {
    pub(super) masking: Masking,
    pub(super) is_json: bool,
    /// Whether the command writes a copy. That holds for the first reading of `--remember` too, which must find the same.
    pub(super) makes_copy: bool,
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) copies_binary: bool,
    pub(super) excluded: Excluded,
    pub(super) limits: Limits,
    pub(super) crew: Arc<Crew>,
    pub(super) progress: ProgressBar,
    /// Standard output and standard error, if they are files.
    pub(super) own_outputs: Arc<[Handle]>,
}

/// One file, at any depth.
#[derive(Clone)]
struct Item {
    name: String,
    /// Where in `name` the path inside the input starts.
    root_len: usize,
    origin: Origin,
    /// How many layers lie around it.
    depth: usize,
    budget: Arc<Budget>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Piped,
    /// Named on the command line.
    Named,
    /// Found in a folder or an archive.
    Member,
}

impl Item {
    fn inside(&self) -> Result<Self, Fault> {
        self.budget.check_depth(self.depth + 1)?;
        Ok(Self { depth: self.depth + 1, ..self.clone() })
    }

    fn member(&self, path: &[u8]) -> Self {
        let path = String::from_utf8_lossy(path);
        let name = format!("{}/{}", self.name, path.trim_start_matches("./").trim_end_matches('/'));
        Self { name, origin: Origin::Member, ..self.clone() }
    }
}

impl Cleaner {
    fn clean(
        self: &Arc<Self>,
        item: &Item,
        mut source: Source<'_>,
        target: Target<'_>,
        events: &mut dyn Events,
    ) -> Result<(), Fault> {
        let head = format::head(&mut source, item.origin == Origin::Piped)?;
        // Inside its compression, `a.gz` is no longer named as a packed file.
        let is_unpacked = item.depth > 0 && matches!(source, Source::Stream(_));
        let format = Format::of(if is_unpacked { "" } else { &item.name }, &head);
        if let (Format::Zip, Source::Seekable(file)) = (format, &mut source) {
            file.rewind().map_err(Fault::reading)?;
            return zip::clean(self, &item.inside()?, *file, archive_out(target)?, events);
        }
        let mut source = head.as_slice().chain(source);
        match format {
            Format::Gzip | Format::Zstd => {
                self.compressed(&item.inside()?, format, &mut source, target, events)
            }
            Format::Tar => tar::clean(self, &item.inside()?, &mut source, archive_out(target)?, events),
            Format::Zip => {
                let (inside, out) = (item.inside()?, archive_out(target)?);
                zip::clean(self, &inside, &mut source::spooled(&mut source)?.0, out, events)
            }
            Format::Unsupported(format) => {
                Err(Fault::unread(format!("it is in {format}, which cannot be read")))
            }
            Format::Binary | Format::Text => self.plain(item, format, &head, &mut source, target, events),
        }
    }

    fn compressed(
        self: &Arc<Self>,
        item: &Item,
        format: Format,
        source: &mut dyn Read,
        target: Target<'_>,
        events: &mut dyn Events,
    ) -> Result<(), Fault> {
        let mut expanded = Metered(decoder(format, source)?, |len| item.budget.spend_bytes(len));
        let source = Source::Stream(&mut expanded);
        match target {
            Target::Mirror(out) if format == Format::Gzip => {
                let mut encoder = gzip::Encoder::new(&self.crew, out)?;
                self.clean(item, source, Target::Mirror(&mut encoder), events)?;
                Ok(encoder.finish()?)
            }
            Target::Mirror(out) => {
                let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                self.clean(item, source, Target::Mirror(&mut encoder), events)?;
                Ok(encoder.finish().map(drop)?)
            }
            target => self.clean(item, source, target, events),
        }
    }

    fn plain(
        &self,
        item: &Item,
        format: Format,
        head: &[u8],
        source: &mut dyn Read,
        target: Target<'_>,
        events: &mut dyn Events,
    ) -> Result<(), Fault> {
        let is_member = item.origin == Origin::Member;
        let encoding = self.encoding.filter(|encoding| format::fits(encoding, format, head, is_member));
        let is_mirrored = matches!(target, Target::Mirror(_));
        let is_filtered = item.origin == Origin::Piped || matches!(target, Target::Text(_));
        if format == Format::Binary && encoding.is_none() && !is_filtered {
            let skip = if self.copies_binary { Skip::Accepted } else { Skip::Binary };
            match target {
                Target::Mirror(out) if self.copies_binary => {
                    source::copy(source, out)?;
                    return Ok(events.tell(&item.name, Event::Skipped(skip))?);
                }
                _ if is_member || is_mirrored => return Err(Fault::Skipped(skip)),
                // The text in a file that the user named is searched, but finding nothing does not make it clean.
                _ => events.tell(&item.name, Event::Skipped(skip))?,
            }
        }
        let is_json = self.is_json || (is_member || self.makes_copy) && format::is_named_json(&item.name);
        self.masking.redact(&Text { name: &item.name, head, encoding, is_json }, source, target, events)
    }
}

fn archive_out<'a>(target: Target<'a>) -> Result<Option<&'a mut dyn Write>, Fault> {
    match target {
        Target::Nowhere => Ok(None),
        Target::Text(_) => Err(Fault::unread("it is an archive; name its redacted copy with -o")),
        Target::Mirror(out) => Ok(Some(out)),
    }
}

/// Whether the file is a tar or a zip, compressed once or not at all.
pub(super) fn is_archive(path: &Path) -> bool {
    let format_of =
        |source: &mut dyn Read| format::head(source, false).ok().map(|head| Format::of("", &head));
    let open = || File::open(path).ok();
    let inner = || match format_of(&mut open()?)? {
        format @ (Format::Gzip | Format::Zstd) => format_of(&mut decoder(format, open()?).ok()?),
        format => Some(format),
    };
    matches!(inner(), Some(Format::Tar | Format::Zip))
}

fn decoder<'a>(format: Format, source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match format {
        Format::Gzip => Box::new(gzip::Decoder::new(source)),
        _ => Box::new(zstd::Decoder::new(source)?),
    })
}
