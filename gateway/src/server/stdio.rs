//! A server that is a child process, with one message on each line.

use std::io::{self, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use stanchion_redact::Redactor;

use super::child::Process;
use super::connection::{Link, Outgoing};
use super::inbox::{Fault, Inbox, check_values, too_long};
use crate::sync::locked;
use crate::wire::{self, Line};

/// More than the calls that can be running, each with its cancellation.
const QUEUE: usize = 1_024;

#[derive(Clone)]
pub(super) struct Pipes {
    process: Arc<Process>,
    /// A thread writes what does not fit at once, so that a server that has stopped reading holds up nobody. `None`
    /// ends it.
    lines: SyncSender<Option<Vec<u8>>>,
    /// How many lines that thread has yet to finish. While it has any, a new line must go behind them.
    backlog: Arc<Mutex<usize>>,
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
        let pipes = Self { process: Arc::new(process), lines, backlog: Arc::default() };
        let backlog = pipes.backlog.clone();
        thread::spawn(move || {
            let mut lines = queued.into_iter().map_while(|line| line);
            lines.try_for_each(|line| input.write_all(&line).map(|()| *locked(&backlog) -= 1))
        });

        let (process, answers) = (pipes.process.clone(), pipes.clone());
        thread::spawn(move || {
            let why = loop {
                match wire::read_line(&mut output, limit) {
                    Ok(Line::Whole(line)) => {
                        if let Err(why) = check_values(&line, limit) {
                            break why;
                        }
                        _ = inbox.deliver(&line).map(|answer| answers.write(wire::to_line(&answer)));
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

    fn write(&self, mut line: Vec<u8>) -> Result<(), Fault> {
        let mut backlog = locked(&self.backlog);
        let written = if *backlog == 0 { self.process.offer(&line) } else { 0 };
        if written == line.len() {
            return Ok(());
        }
        line.drain(..written);
        let why = || "has ended, or has stopped reading its input".into();
        match self.lines.try_send(Some(line)) {
            Ok(()) => *backlog += 1,
            Err(_) if written == 0 => return Err(Fault::NotSent(why())),
            Err(_) => return Err(Fault::Lost(why())),
        }
        Ok(())
    }
}

impl Link for Pipes {
    fn send(&self, outgoing: &Outgoing<'_>) -> Result<(), Fault> {
        self.write(wire::to_line(outgoing.message))
    }

    fn close(&self) {
        _ = self.lines.try_send(None);
        self.process.end();
    }
}
