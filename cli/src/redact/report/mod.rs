//! Turns events into messages, findings, a summary and the exit code.

mod sarif;
mod summary;
pub(super) mod terminal;

use std::io::{self, BufWriter, Stdout, Write};

use indicatif::ProgressBar;

use self::sarif::Sarif;
use self::summary::Summary;
use super::args::Args;
use super::event::{Event, Events, Found, Skip};
use crate::failure::Failure;

pub(super) struct Report<'a> {
    args: &'a Args,
    out: BufWriter<Stdout>,
    progress: ProgressBar,
    sarif: Option<Sarif>,
    summary: Option<Summary>,
    masks: u64,
    unread: u64,
    binary: u64,
    linked: u64,
}

impl<'a> Report<'a> {
    pub(super) fn start(args: &'a Args, progress: ProgressBar) -> Result<Self, Failure> {
        let mut out = BufWriter::new(io::stdout());
        let sarif = args.sarif.then(|| Sarif::start(&mut out)).transpose()?;
        let summary = args.summary.then(Summary::default);
        Ok(Self { args, out, progress, sarif, summary, masks: 0, unread: 0, binary: 0, linked: 0 })
    }

    /// `prints` says whether standard output has had text or findings, which a summary must stay out of.
    pub(super) fn finish(mut self, result: Result<(), Failure>, prints: bool) -> Result<(), Failure> {
        self.progress.finish_and_clear();
        let is_whole = result.is_ok();
        let result = result.and(self.write_ends(is_whole, prints).map_err(Failure::from));
        let Self { args, masks, unread, binary, linked, .. } = self;
        // With -o a binary file is gone from the copy. Here it stays, and may hold anything.
        let stays_unread = binary > 0 && (args.check || args.in_place);
        match result {
            Err(Failure::Error(_) | Failure::Refused(_)) => result,
            _ if unread > 0 => {
                Err(Failure::error(format!("files or records that were not redacted: {unread}")))
            }
            _ if args.check && masks > 0 => Err(Failure::refused(format!(
                "found {masks} {}",
                if masks == 1 { "secret" } else { "secrets" }
            ))),
            _ if stays_unread => Err(Failure::error(format!(
                "binary files that may hold secrets: {binary}; see --exclude, --copy-binary and --encoding"
            ))),
            _ if args.check && linked > 0 => Err(Failure::error(format!(
                "links to what was not checked: {linked}; name their targets, or see --exclude"
            ))),
            // A closed pipe must not turn an unfinished check or copy into a success.
            Err(Failure::ClosedPipe) if args.check && args.findings => Err(Failure::refused("found secrets")),
            Err(Failure::ClosedPipe)
                if !is_whole && (args.check || args.in_place || args.output.is_some()) =>
            {
                Err(Failure::error("the output was closed before the work was done"))
            }
            result => result,
        }
    }

    fn write_ends(&mut self, is_whole: bool, prints: bool) -> io::Result<()> {
        if let Some(sarif) = self.sarif.take() {
            sarif.finish(is_whole && self.unread == 0, &mut self.out)?;
        }
        match self.summary.take().filter(|_| is_whole) {
            Some(summary) if prints => self.out.flush().and_then(|()| summary.write(&mut io::stderr()))?,
            Some(summary) => summary.write(&mut self.out)?,
            None => {}
        }
        self.out.flush()
    }

    fn finding(&mut self, name: &str, Found { rule, line, column, pointer }: &Found) -> io::Result<()> {
        let mut finding = serde_json::json!({"rule": rule, "line": line, "column": column});
        if !self.args.paths.is_empty() || name != "-" {
            finding["file"] = name.into();
        }
        if let Some(pointer) = pointer {
            finding["pointer"] = pointer.as_str().into();
        }
        writeln!(self.out, "{}", terminal::json(&finding))
    }

    fn warn(&self, name: &str, message: &str) {
        self.progress.suspend(|| terminal::warn(name, message));
    }
}

impl Events for Report<'_> {
    fn tell(&mut self, name: &str, event: Event) -> Result<(), Failure> {
        match &event {
            Event::Found(found) if self.args.findings => self.finding(name, found)?,
            Event::Found(_) | Event::Skipped(Skip::Excluded) => {}
            Event::Read { masks, .. } => self.masks += masks,
            Event::Warning(message) => self.warn(name, message),
            Event::Skipped(skip) => {
                let is_unread = matches!(skip, Skip::Unread(_));
                self.unread += u64::from(is_unread);
                self.binary += u64::from(matches!(skip, Skip::Binary));
                self.linked += u64::from(matches!(skip, Skip::Linked));
                if is_unread || self.summary.is_none() {
                    self.warn(name, skip.reason());
                }
            }
        }
        if let Some(summary) = &mut self.summary {
            summary.note(name, &event);
        }
        Ok(self.sarif.as_mut().map_or(Ok(()), |sarif| sarif.note(name, &event, &mut self.out))?)
    }

    fn pause(&mut self) -> Result<(), Failure> {
        Ok(self.out.flush()?)
    }
}
