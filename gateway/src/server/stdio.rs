//! A server that is a child process, with one message on each line.

use std::io::{self, BufReader};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use stanchion_redact::Redactor;

use super::child::Process;
use super::connection::{Link, Outgoing};
use super::inbox::{Fault, Inbox, too_long};
use crate::wire::{self, Line};

/// More than the calls that can be running, each with its cancellation.
const QUEUE: usize = 1_024;
/// The answer to a server's request repeats its id, which could be of any length.
const MAX_ANSWER_BYTES: usize = 1_024;

pub(super) struct Pipes {
    process: Arc<Process>,
    /// A thread does the writing, so that a server that has stopped reading holds up nobody. `None` ends it.
    lines: SyncSender<Option<Vec<u8>>>,
}

impl Pipes {
    pub(super) fn start(
        mut command: Command,
        (name, redactor): (&str, &Redactor),
        inbox: Arc<Inbox>,
        limit: usize,
    ) -> io::Result<Self> {
        command.stdout(Stdio::piped());
        let (process, mut input) = Process::start(command, name, redactor)?;
        let mut output = BufReader::new(process.output().ok_or(io::ErrorKind::BrokenPipe)?);
        let (lines, queued) = mpsc::sync_channel::<Option<Vec<u8>>>(QUEUE);
        thread::spawn(move || {
            queued.into_iter().map_while(|line| line).try_for_each(|line| input.write_all(&line))
        });

        let pipes = Self { process: Arc::new(process), lines };
        let (process, answers) = (pipes.process.clone(), pipes.lines.clone());
        thread::spawn(move || {
            let why = loop {
                match wire::read_line(&mut output, limit) {
                    Ok(Line::Whole(line)) => {
                        let answer = inbox.deliver(&line).map(|answer| wire::to_line(&answer));
                        _ = answer
                            .filter(|it| it.len() <= MAX_ANSWER_BYTES)
                            .map(|it| answers.try_send(Some(it)));
                    }
                    Ok(Line::TooLong(_)) => break too_long(limit),
                    Ok(Line::End) | Err(_) => match process.wait(Duration::from_millis(200)) {
                        Some(status) => break format!("ended ({status})"),
                        None => break "closed its output".into(),
                    },
                }
            };
            inbox.close(why);
            drop(output);
            process.end();
        });
        Ok(pipes)
    }
}

impl Link for Pipes {
    fn send(&self, outgoing: &Outgoing<'_>) -> Result<(), Fault> {
        let line = Some(wire::to_line(outgoing.message));
        self.lines
            .try_send(line)
            .map_err(|_| Fault::NotSent("has ended, or has stopped reading its input".into()))
    }

    fn close(&self) {
        _ = self.lines.try_send(None);
        self.process.end();
    }
}
