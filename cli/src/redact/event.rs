//! What the work has to tell: findings, totals for each file, and what was not read.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use serde::{Deserialize, Serialize};

use super::spool::{self, Spool};
use crate::failure::Failure;

#[derive(Serialize, Deserialize)]
pub(super) enum Event {
    Found(Found),
    /// A text was read to its end. `rules` is filled only for a summary.
    Read {
        masks: u64,
        rules: BTreeMap<String, u64>,
        /// Its copy lacks bytes that were not valid in its encoding.
        is_lossy: bool,
    },
    Skipped(Skip),
    Warning(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Found {
    pub(super) rule: String,
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) pointer: Option<String>,
}

/// Why something was not redacted.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Skip {
    /// It should have been read, and could not be.
    Unread(String),
    Binary,
    /// A binary file that the user accepts unread.
    Accepted,
    Excluded,
    /// A link in a folder to something outside it, which `zip -r` or `scp -r` would send along.
    Linked,
    /// Any other link that may lead outside, or a device, pipe or socket. It has no content of its own.
    NotAFile(String),
}

impl Skip {
    pub(super) fn reason(&self) -> &str {
        match self {
            Self::Unread(reason) | Self::NotAFile(reason) => reason,
            Self::Binary => "a binary file, skipped",
            Self::Accepted => "a binary file, accepted unread",
            Self::Excluded => "excluded",
            Self::Linked => "a link that may lead outside, not followed",
        }
    }
}

/// Why the work on a file ended early.
pub(super) enum Fault {
    /// The file is left out, and the work goes on with the next.
    Skipped(Skip),
    /// The output failed, which ends the command.
    Fatal(Failure),
}

impl Fault {
    pub(super) fn unread(reason: impl Into<String>) -> Self {
        Self::Skipped(Skip::Unread(reason.into()))
    }

    /// For an error on input. A decoder's own message is dropped, because it may quote what it read.
    pub(super) fn reading(error: io::Error) -> Self {
        match error.raw_os_error() {
            Some(_) => Self::unread(error.to_string()),
            None => Self::damaged(),
        }
    }

    pub(super) fn damaged() -> Self {
        Self::unread("it is cut short or damaged")
    }
}

/// For an error on output.
impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Fatal(error.into())
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::Fatal(failure)
    }
}

pub(super) trait Events {
    fn tell(&mut self, name: &str, event: Event) -> Result<(), Failure>;

    /// Says that the next event may be long in coming.
    fn pause(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Tells why a file was left out, if it was.
    fn settle<T>(&mut self, name: &str, result: Result<T, Fault>) -> Result<Option<T>, Failure>
    where
        Self: Sized,
    {
        match result {
            Ok(done) => Ok(Some(done)),
            Err(Fault::Skipped(skip)) => self.tell(name, Event::Skipped(skip)).map(|()| None),
            Err(Fault::Fatal(failure)) => Err(failure),
        }
    }
}

impl Events for &mut dyn Events {
    fn tell(&mut self, name: &str, event: Event) -> Result<(), Failure> {
        (**self).tell(name, event)
    }

    fn pause(&mut self) -> Result<(), Failure> {
        (**self).pause()
    }
}

/// Hears nothing.
pub(super) struct Unheard;

impl Events for Unheard {
    fn tell(&mut self, _: &str, _: Event) -> Result<(), Failure> {
        Ok(())
    }
}

/// The events of one job, kept until it is that job's turn. Any number of them takes the same memory.
pub(super) struct Log(BufWriter<Spool>);

impl Log {
    pub(super) fn new() -> Self {
        Self(BufWriter::new(spool::new()))
    }

    pub(super) fn replay(self, events: &mut dyn Events) -> Result<(), Failure> {
        let mut lines = self.0.into_inner().map_err(io::Error::from)?;
        lines.rewind()?;
        for line in BufReader::new(lines).lines() {
            let (name, event): (String, _) = serde_json::from_str(&line?).map_err(io::Error::from)?;
            events.tell(&name, event)?;
        }
        Ok(())
    }
}

impl Events for Log {
    fn tell(&mut self, name: &str, event: Event) -> Result<(), Failure> {
        serde_json::to_writer(&mut self.0, &(name, event)).map_err(io::Error::from)?;
        Ok(self.0.write_all(b"\n")?)
    }
}
