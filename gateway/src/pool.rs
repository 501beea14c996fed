//! A thread for each job that is running. Threads are kept for a while, since starting one takes longer than a small call.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::Scope;
use std::time::Duration;

use crate::sync::locked;

const IDLE_LIFE: Duration = Duration::from_secs(30);

pub(crate) struct Pool<J> {
    state: Mutex<State<J>>,
    news: Condvar,
}

struct State<J> {
    jobs: VecDeque<J>,
    idle: usize,
    is_closed: bool,
}

impl<J: Send> Pool<J> {
    pub(crate) fn new() -> Self {
        Self {
            state: Mutex::new(State { jobs: VecDeque::new(), idle: 0, is_closed: false }),
            news: Condvar::new(),
        }
    }

    /// `work` must be the same for every job.
    pub(crate) fn run<'s>(&'s self, scope: &'s Scope<'s, '_>, job: J, work: &'s (impl Fn(J) + Sync)) {
        let has_a_thread = {
            let mut state = locked(&self.state);
            state.jobs.push_back(job);
            state.jobs.len() <= state.idle
        };
        if has_a_thread {
            self.news.notify_one();
        } else {
            scope.spawn(move || std::iter::from_fn(|| self.next()).for_each(work));
        }
    }

    /// Each thread ends once there is no job left.
    pub(crate) fn close(&self) {
        locked(&self.state).is_closed = true;
        self.news.notify_all();
    }

    fn next(&self) -> Option<J> {
        let mut state = locked(&self.state);
        state.idle += 1;
        let waited = self.news.wait_timeout_while(state, IDLE_LIFE, |it| it.jobs.is_empty() && !it.is_closed);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.idle -= 1;
        state.jobs.pop_front()
    }
}
