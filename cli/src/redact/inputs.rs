//! The inputs of one command, in their order, and the first reading that `--remember` needs.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundle::Cleaner;
use super::bundle::place::Place;
use super::crew::Level;
use super::event::{Events, Fault, Log, Skip, Unheard};
use super::format::{self, Format};
use super::source;
use super::spool::Spool;
use crate::failure::Failure;
use crate::input;

const WAITING_PER_THREAD: usize = 16;

pub(super) enum Input {
    /// A regular file or a folder, which can be read twice.
    Stored(PathBuf),
    /// Standard input or a named pipe. It is opened in its turn.
    Live(PathBuf),
    /// One of those that had to be looked into.
    Begun(PathBuf, Box<dyn Read>),
    /// One of those that was kept whole, to be read twice.
    Kept(PathBuf, Spool),
}

impl Input {
    pub(super) fn new(path: &Path) -> Self {
        let is_special = path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        if is_special || path == "-" { Self::Live(path.to_owned()) } else { Self::Stored(path.to_owned()) }
    }

    /// Whether it has no text of its own to print: it is a folder, or an archive under any compression.
    pub(super) fn is_bundle(&self) -> bool {
        matches!(self, Self::Stored(path) if path.is_dir() || super::bundle::is_archive(path))
    }

    /// Keeps a piped archive, whose members have no order in time. Piped text goes on coming out as it comes in.
    pub(super) fn kept_if_packed(self) -> Result<Self, Failure> {
        let Self::Live(path) = self else { return Ok(self) };
        let failure = |fault| match fault {
            Fault::Skipped(skip) => Failure::in_file(&path, skip.reason()),
            Fault::Fatal(failure) => failure,
        };
        let mut rest = input::open(Some(&path))?;
        let head = format::head(&mut rest, true).map_err(failure)?;
        let is_text = matches!(Format::of("", &head), Format::Text | Format::Binary);
        let mut whole = Box::new(std::io::Cursor::new(head).chain(rest));
        if is_text {
            return Ok(Self::Begun(path, whole));
        }
        let (kept, _) = source::spooled(&mut whole).map_err(failure)?;
        Ok(Self::Kept(path, kept))
    }
}

/// Reads all that can be read twice, so that the memory holds each value before anything is written.
pub(super) fn learn(cleaner: &Cleaner, inputs: &mut [Input]) -> Result<(), Failure> {
    let mut learner = cleaner.clone();
    (learner.masking.tells_findings, learner.masking.counts_rules) = (false, false);
    let repeatable = inputs.iter_mut().filter(|input| matches!(input, Input::Stored(_) | Input::Kept(..)));
    clean(&Arc::new(learner), repeatable.collect(), &Place::Nowhere, &mut Unheard)
}

pub(super) fn clean(
    cleaner: &Arc<Cleaner>,
    inputs: Vec<&mut Input>,
    place: &Place,
    mut events: &mut dyn Events,
) -> Result<(), Failure> {
    let is_parallel = inputs.len() > 1 && *place != Place::Printed;
    let mut queue = cleaner.crew.queue(Level::Input, WAITING_PER_THREAD);
    for input in inputs {
        if let (true, Input::Stored(path)) = (is_parallel, &*input) {
            let (cleaner, path, place) = (Arc::clone(cleaner), path.clone(), place.clone());
            let oldest = queue.push(move || {
                let mut log = Log::new();
                let result = cleaner.path(&path, &place, &mut log);
                log.settle(&path.to_string_lossy(), result).map(|_| log)
            });
            oldest.map_or(Ok(()), |log| log?.replay(events))?;
            continue;
        }
        while let Some(log) = queue.pop() {
            log?.replay(events)?;
        }
        let (result, path) = match input {
            Input::Live(path) if path == Path::new("-") => {
                (cleaner.pipe("-", &mut std::io::stdin().lock(), place, events), path)
            }
            Input::Stored(path) | Input::Live(path) => (cleaner.path(path, place, events), path),
            Input::Begun(path, source) => {
                (cleaner.pipe(&path.to_string_lossy(), source, place, events), path)
            }
            Input::Kept(path, kept) => {
                kept.rewind()?;
                (cleaner.pipe(&path.to_string_lossy(), kept, place, events), path)
            }
        };
        let result = result.map_err(|fault| match (fault, place) {
            (Fault::Skipped(skip @ (Skip::Binary | Skip::Excluded)), Place::Copy(_) | Place::Piped) => {
                Fault::unread(format!("{}, so there is no copy", skip.reason()))
            }
            (fault, _) => fault,
        });
        Events::settle(&mut events, &path.to_string_lossy(), result)?;
    }
    while let Some(log) = queue.pop() {
        log?.replay(events)?;
    }
    Ok(())
}
