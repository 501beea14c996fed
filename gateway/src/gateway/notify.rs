//! Tells the operator's command about each new proposal. No call waits for it.

use std::io;
use std::process::Stdio;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::server::{Host, Process};
use crate::sync::locked;
use crate::wire;

const TIME_LIMIT: Duration = Duration::from_secs(30);
/// How much of that is left once the gateway is ending.
const LAST_CHANCE: Duration = Duration::from_secs(2);

pub(super) struct Notifier {
    host: Arc<Host>,
    running: Mutex<Vec<JoinHandle<()>>>,
    is_ending: Arc<AtomicBool>,
}

impl Notifier {
    pub(super) fn new(host: Arc<Host>) -> Self {
        Self { host, running: Mutex::default(), is_ending: Arc::default() }
    }

    pub(super) fn tell(&self, news: impl FnOnce() -> Option<Value>) {
        let Some(news) = (!self.host.settings.gateway.notify.is_empty()).then(news).flatten() else { return };
        let (host, is_ending) = (self.host.clone(), self.is_ending.clone());
        let mut running = locked(&self.running);
        running.retain(|thread| !thread.is_finished());
        running.push(thread::spawn(move || {
            if let Err(cause) = run(&host, wire::to_line(&news), &is_ending) {
                host.warn(&format!("the `notify` command failed for proposal {}: {cause}", news["id"]));
            }
        }));
    }
}

impl Drop for Notifier {
    fn drop(&mut self) {
        self.is_ending.store(true, SeqCst);
        locked(&self.running).drain(..).for_each(|thread| _ = thread.join());
    }
}

fn run(host: &Host, line: Vec<u8>, is_ending: &AtomicBool) -> io::Result<()> {
    let mut command = host.command(&host.settings.gateway.notify, None)?;
    // Ours carries the protocol.
    command.stdout(Stdio::null());
    let (process, mut input) = Process::start(command, "notify", &host.redactor)?;
    let (process, began) = (&process, Instant::now());
    let status = thread::scope(|scope| {
        scope.spawn(move || input.write_all(&line).map(|()| process.end_input()));
        let mut status = None;
        while status.is_none() && began.elapsed() < TIME_LIMIT - LAST_CHANCE && !is_ending.load(SeqCst) {
            status = process.wait(Duration::from_millis(50));
        }
        let status = status.or_else(|| process.wait(LAST_CHANCE));
        process.end();
        status
    });
    match status {
        Some(status) if status.success() => Ok(()),
        Some(status) => Err(io::Error::other(status.to_string())),
        None => Err(io::Error::other("it took too long")),
    }
}
