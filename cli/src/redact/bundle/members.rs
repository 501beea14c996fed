//! What tar and zip share: members are read in turn, redacted side by side, and written in their first order.

use std::collections::HashSet;
use std::io::{self, Seek};
use std::sync::Arc;

use super::{Cleaner, Item, names};
use crate::redact::crew::{Level, Queue};
use crate::redact::event::{Events, Fault, Log, Skip};
use crate::redact::source::Source;
use crate::redact::spool::{self, Spool};
use crate::redact::text::Target;

pub(super) const MAX_NAME_LEN: usize = 4096;
const WAITING_PER_THREAD: usize = 4;

pub(super) enum Content {
    File(Spool),
    Folder,
    SymbolicLink(Vec<u8>),
    HardLink(Vec<u8>),
}

/// Writes one kind of archive.
pub(super) trait Packer {
    type Header: Send + 'static;

    /// The part of the work on a redacted file that any thread can do.
    fn prepare(_header: &Self::Header, redacted: Spool) -> io::Result<Spool> {
        Ok(redacted)
    }

    fn append(&mut self, header: Self::Header, path: &[u8], content: Content) -> io::Result<()>;
}

struct Done<H> {
    name: String,
    path: Vec<u8>,
    log: Log,
    member: Result<(H, Content), Fault>,
}

pub(super) struct Members<'a, P: Packer> {
    cleaner: &'a Arc<Cleaner>,
    archive: &'a Item,
    packer: Option<P>,
    /// Held to the end, since how far the work gets before a limit stops it depends on the threads.
    log: Log,
    queue: Queue<'a, Done<P::Header>>,
    links: HashSet<Vec<u8>>,
    left_out: HashSet<Vec<u8>>,
}

impl<'a, P: Packer> Members<'a, P> {
    pub(super) fn new(cleaner: &'a Arc<Cleaner>, archive: &'a Item, packer: Option<P>) -> Self {
        let queue = cleaner.crew.queue(Level::Member(archive.depth), WAITING_PER_THREAD);
        Self {
            cleaner,
            archive,
            packer,
            log: Log::new(),
            queue,
            links: HashSet::new(),
            left_out: HashSet::new(),
        }
    }

    /// `read` is called only if the member is wanted.
    pub(super) fn add(
        &mut self,
        path: Vec<u8>,
        read: impl FnOnce() -> Result<(P::Header, Content), Fault>,
    ) -> Result<(), Fault> {
        if path.len() > MAX_NAME_LEN {
            return Err(Fault::unread(format!("it has a name of more than {MAX_NAME_LEN} bytes")));
        }
        let (cleaner, item, writes) =
            (Arc::clone(self.cleaner), self.archive.member(&path), self.packer.is_some());
        let member = self.admit(&item, &path).and_then(|()| read()).and_then(|(header, content)| {
            self.admit_link(&path, &content)?;
            Ok((header, content))
        });
        self.archive.budget.check()?;
        let oldest = self.queue.push(move || {
            let mut log = Log::new();
            let member = member.and_then(|(header, content)| match content {
                Content::File(mut file) => {
                    let mut redacted = spool::new();
                    let target = if writes { Target::Mirror(&mut redacted) } else { Target::Nowhere };
                    cleaner.clean(&item, Source::Seekable(&mut file), target, &mut log)?;
                    redacted.rewind()?;
                    let prepared = if writes { P::prepare(&header, redacted)? } else { redacted };
                    Ok((header, Content::File(prepared)))
                }
                other => Ok((header, other)),
            });
            Done { name: item.name, path, log, member }
        });
        oldest.map_or(Ok(()), |done| self.write(done))
    }

    /// `reading` is how the archive ended. The members before a cut are still searched, and reported.
    pub(super) fn finish(
        mut self,
        reading: Result<(), Fault>,
        events: &mut dyn Events,
    ) -> Result<Option<P>, Fault> {
        if let Err(fatal @ Fault::Fatal(_)) = reading {
            return Err(fatal);
        }
        while let Some(done) = self.queue.pop() {
            self.write(done)?;
        }
        self.archive.budget.check()?;
        self.log.replay(events)?;
        reading.map(|()| self.packer)
    }

    fn admit(&self, item: &Item, path: &[u8]) -> Result<(), Fault> {
        if self.cleaner.excluded.covers(&item.name, item.root_len) {
            return Err(Fault::Skipped(Skip::Excluded));
        }
        let normal = names::normal(path);
        let mut folders = (0..normal.len()).filter(|&at| normal[at] == b'/').map(|at| &normal[..at]);
        if !names::stays_inside(path) {
            Err(Fault::unread("its name leads out of the archive"))
        } else if folders.any(|folder| self.links.contains(folder)) {
            Err(Fault::unread("its name leads through a link"))
        } else {
            Ok(())
        }
    }

    fn admit_link(&mut self, path: &[u8], content: &Content) -> Result<(), Fault> {
        // Only `/` is sure to part the name, so only those steps count as room to go up.
        let steps = path.split(|&byte| byte == b'/').filter(|step| names::steps(step).next().is_some());
        let stays_inside = match content {
            Content::SymbolicLink(target) => {
                names::link_stays_inside(steps.count().saturating_sub(1), target)
            }
            Content::HardLink(target) => {
                names::stays_inside(target) && !self.links.contains(&names::normal(target))
            }
            Content::File(_) | Content::Folder => true,
        };
        if !stays_inside {
            return Err(Fault::Skipped(Skip::NotAFile("a link that may lead outside, skipped".to_owned())));
        } else if matches!(content, Content::SymbolicLink(_)) {
            self.links.insert(names::normal(path));
        }
        Ok(())
    }

    fn write(&mut self, Done { name, path, log, mut member }: Done<P::Header>) -> Result<(), Fault> {
        self.archive.budget.check()?;
        log.replay(&mut self.log)?;
        if matches!(&member, Ok((_, Content::HardLink(target))) if self.left_out.contains(&names::normal(target)))
        {
            member = Err(Fault::Skipped(Skip::NotAFile("a link to a file that was skipped".to_owned())));
        }
        match (self.log.settle(&name, member)?, &mut self.packer) {
            (Some((header, content)), Some(packer)) => packer.append(header, &path, content)?,
            (None, Some(_)) => _ = self.left_out.insert(names::normal(&path)),
            (_, None) => {}
        }
        Ok(())
    }
}
