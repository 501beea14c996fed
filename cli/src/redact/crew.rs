//! Threads that do jobs in any order, and hand their results back in the order asked.
//!
//! Jobs nest, as archives do: a job may queue jobs of a deeper level and wait for them. A thread that waits does jobs
//! of that level or deeper in the meantime. So one thread is enough, none idles beside work that it waits for, and a
//! stack grows no deeper than there are levels.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// What a job works on, from the outside in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Input,
    FileInFolder,
    /// A member that has this many layers around it.
    Member(usize),
    Compression,
}

type Job = Box<dyn FnOnce() + Send>;
type Waiting = BTreeMap<Level, VecDeque<Job>>;

pub(super) struct Crew {
    pub(super) threads: usize,
    waiting: Mutex<Waiting>,
    changed: Condvar,
}

impl Crew {
    /// The calling thread counts as one of them. The others last as long as the process.
    pub(super) fn start(threads: usize) -> io::Result<Arc<Self>> {
        let crew = Arc::new(Self { threads, waiting: Mutex::default(), changed: Condvar::new() });
        for _ in 1..threads {
            let crew = Arc::clone(&crew);
            thread::Builder::new().spawn(move || crew.work_until(Level::Input, || None::<()>))?;
        }
        Ok(crew)
    }

    /// A queue that holds `per_thread` jobs for each thread, done or not.
    pub(super) fn queue<R>(&self, level: Level, per_thread: usize) -> Queue<'_, R> {
        let capacity = per_thread * self.threads;
        Queue { crew: self, level, capacity, results: VecDeque::new(), is_dropped: Arc::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work_until<R>(&self, level: Level, result: impl Fn() -> Option<R>) -> R {
        let mut waiting = self.lock();
        loop {
            if let Some(result) = result() {
                return result;
            }
            match waiting.range_mut(level..).rev().find_map(|(_, jobs)| jobs.pop_front()) {
                Some(job) => {
                    drop(waiting);
                    job();
                    waiting = self.lock();
                    self.changed.notify_all();
                }
                None => waiting = self.changed.wait(waiting).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }
}

/// Dropping it cancels the jobs that have not started, and waits for the others.
pub(super) struct Queue<'a, R> {
    crew: &'a Crew,
    level: Level,
    capacity: usize,
    results: VecDeque<Receiver<Option<thread::Result<R>>>>,
    is_dropped: Arc<AtomicBool>,
}

impl<R: Send + 'static> Queue<'_, R> {
    /// Adds a job. If that overfills the queue, waits for the oldest result.
    #[must_use]
    pub(super) fn push(&mut self, job: impl FnOnce() -> R + Send + 'static) -> Option<R> {
        let ((sender, result), is_dropped) = (mpsc::sync_channel(1), Arc::clone(&self.is_dropped));
        self.results.push_back(result);
        self.crew.lock().entry(self.level).or_default().push_back(Box::new(move || {
            let is_wanted = !is_dropped.load(Ordering::Relaxed);
            let _ = sender.send(is_wanted.then(|| panic::catch_unwind(AssertUnwindSafe(job))));
        }));
        self.crew.changed.notify_all();
        if self.results.len() > self.capacity { self.pop() } else { None }
    }

    /// Waits for the oldest result.
    pub(super) fn pop(&mut self) -> Option<R> {
        let oldest = self.results.pop_front()?;
        let result = self.crew.work_until(self.level, || oldest.try_recv().ok())?;
        Some(result.unwrap_or_else(|cause| panic::resume_unwind(cause)))
    }
}

impl<R> Drop for Queue<'_, R> {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
        for result in &self.results {
            self.crew.work_until(self.level, || result.try_recv().ok());
        }
    }
}
