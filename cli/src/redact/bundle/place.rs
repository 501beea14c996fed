//! One input on disk or on standard input, and the place where its redacted copy goes.

use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::limits::Budget;
use super::{Cleaner, Item, Origin, folder};
use crate::failure::Failure;
use crate::redact::event::{Event, Events, Fault, Skip};
use crate::redact::output::{self, NewFile};
use crate::redact::source::{Metered, Source};
use crate::redact::text::Target;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Place {
    Nowhere,
    /// Standard output, as text.
    Printed,
    /// Standard output, in the input's format.
    Piped,
    Copy(PathBuf),
    /// A new file in a folder that is itself still temporary.
    InNewFolder(PathBuf),
    /// Where the input itself is.
    Replaced,
}

/// An input that is open.
pub(super) struct Opened<'a> {
    pub(super) name: &'a str,
    pub(super) root_len: usize,
    pub(super) origin: Origin,
    pub(super) path: &'a Path,
    /// `None` unless it is a regular file.
    pub(super) metadata: Option<Metadata>,
}

impl Cleaner {
    /// Cleans a file or folder that the user named.
    pub(crate) fn path(
        self: &Arc<Self>,
        path: &Path,
        place: &Place,
        events: &mut dyn Events,
    ) -> Result<(), Fault> {
        let name = path.to_string_lossy();
        if path.is_dir() {
            return folder::clean(self, path, place, events);
        }
        let root_len = name.rfind('/').map_or(0, |slash| slash + 1);
        if self.excluded.covers(&name, root_len) {
            return Err(Fault::Skipped(Skip::Excluded));
        }
        let file = File::open(path).map_err(Fault::reading)?;
        let metadata = Some(file.metadata().map_err(Fault::reading)?).filter(Metadata::is_file);
        let origin = if metadata.is_some() { Origin::Named } else { Origin::Piped };
        self.file(&Opened { name: &name, root_len, origin, path, metadata }, file, place, events)
    }

    pub(crate) fn pipe(
        self: &Arc<Self>,
        name: &str,
        source: &mut dyn Read,
        place: &Place,
        events: &mut dyn Events,
    ) -> Result<(), Fault> {
        let input =
            Opened { name, root_len: name.len(), origin: Origin::Piped, path: name.as_ref(), metadata: None };
        self.put(&input, Source::Stream(source), place, events)
    }

    pub(super) fn file(
        self: &Arc<Self>,
        input: &Opened<'_>,
        mut file: File,
        place: &Place,
        events: &mut dyn Events,
    ) -> Result<(), Fault> {
        let Some(metadata) = &input.metadata else {
            return self.put(input, Source::Stream(&mut file), place, events);
        };
        let mut left = metadata.len();
        let mut shown = Metered(file, |len: u64| {
            self.progress.inc(len.min(left));
            left = left.saturating_sub(len);
            Ok(())
        });
        let result = self.put(input, Source::Seekable(&mut shown), place, events);
        self.progress.inc(left);
        result
    }

    fn put(
        self: &Arc<Self>,
        input: &Opened<'_>,
        source: Source<'_>,
        place: &Place,
        events: &mut dyn Events,
    ) -> Result<(), Fault> {
        let Opened { name, root_len, origin, path, ref metadata } = *input;
        let budget = Arc::new(Budget::new(self.limits, metadata.as_ref().map(Metadata::len)));
        let item = Item { name: name.to_owned(), root_len, origin, depth: 0, budget };
        let clean = |target: Target<'_>, events: &mut dyn Events| {
            let result = self.clean(&item, source, target, events);
            item.budget.check().and(result)
        };
        match place {
            Place::Nowhere => clean(Target::Nowhere, events),
            Place::Printed => clean(Target::Text(&mut io::stdout()), events),
            Place::Piped => clean(Target::Mirror(&mut io::stdout()), events).and(Ok(io::stdout().flush()?)),
            // A device or a pipe, which renaming would replace.
            Place::Copy(out) if out.exists() && !out.is_file() => {
                writing(out, || clean(Target::Mirror(&mut File::options().write(true).open(out)?), events))
            }
            Place::Copy(out) => writing(out, || {
                let mut new = NewFile::create(out, metadata.as_ref())?;
                clean(Target::Mirror(new.writer()), events)?;
                Ok(new.commit()?)
            }),
            Place::InNewFolder(out) => writing(path, || {
                let mut new = File::create_new(out)?;
                clean(Target::Mirror(&mut new), events)
                    .or_else(|fault| std::fs::remove_file(out).map_err(Fault::from).and(Err(fault)))?;
                if let Some(metadata) = metadata {
                    new.set_modified(metadata.modified()?)?;
                    new.set_permissions(output::mode_of(metadata))?;
                }
                Ok(())
            }),
            Place::Replaced if metadata.is_none() => {
                Err(Fault::unread("only a file can be replaced in place"))
            }
            Place::Replaced => writing(path, || {
                let (mut new, mut changes) =
                    (NewFile::create(path, None)?, Changes { events, masks: 0, loses: false });
                clean(Target::Mirror(new.writer()), &mut changes)?;
                match changes {
                    Changes { masks: 0, .. } => Ok(()),
                    _ if stamp(path.metadata().ok().as_ref()) != stamp(metadata.as_ref()) => {
                        Err(Fault::unread("it still holds its secrets, since it is being written to; use -o"))
                    }
                    Changes { loses: false, .. } => Ok(new.commit()?),
                    _ => Err(Fault::unread(
                        "it still holds its secrets, since a part of it would be lost; use -o",
                    )),
                }
            }),
        }
    }
}

/// What a write to a file changes.
fn stamp(metadata: Option<&Metadata>) -> Option<(u64, Option<SystemTime>)> {
    metadata.map(|metadata| (metadata.len(), metadata.modified().ok()))
}

/// Names the file in an error on output.
pub(super) fn writing<T>(path: &Path, write: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    write().map_err(|fault| match fault {
        Fault::Fatal(Failure::Error(cause)) => Failure::in_file(path, cause).into(),
        fault => fault,
    })
}

/// Notes how a copy differs from its file.
struct Changes<'a> {
    events: &'a mut dyn Events,
    masks: u64,
    loses: bool,
}

impl Events for Changes<'_> {
    fn tell(&mut self, name: &str, event: Event) -> Result<(), Failure> {
        match &event {
            Event::Read { masks, is_lossy, .. } => {
                self.masks += masks;
                self.loses |= is_lossy;
            }
            Event::Skipped(skip) => self.loses |= !matches!(skip, Skip::Accepted),
            Event::Found(_) | Event::Warning(_) => {}
        }
        self.events.tell(name, event)
    }
}
