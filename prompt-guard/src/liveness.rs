//! Tells a stuck worker from an idle one.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Watches one worker. Clones share the watch, so the queue, the worker and the health endpoint can each hold one.
#[derive(Clone)]
pub struct Liveness(Arc<Watch>);

struct Watch {
    patience: Duration,
    clock: Box<dyn Fn() -> Instant + Send + Sync>,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    pending: usize,
    last_progress: Instant,
}

/// What a health endpoint should say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    /// There is no work. This is healthy for any length of time.
    Idle,
    /// There is work, and it moved recently.
    Working,
    /// There is work, and it has stopped moving.
    Stalled {
        /// How many pieces of work are queued or running.
        pending: usize,
        /// How long they have waited without progress.
        silent_for: Duration,
    },
}

impl Health {
    /// False only when stalled.
    pub fn is_live(self) -> bool {
        !matches!(self, Self::Stalled { .. })
    }
}

impl Liveness {
    /// A watch that reports a stall once work has seen no progress for longer than `patience`.
    pub fn new(patience: Duration) -> Self {
        Self::with_clock(patience, Instant::now)
    }

    /// As [`Self::new`], reading the time from `clock`.
    pub fn with_clock(patience: Duration, clock: impl Fn() -> Instant + Send + Sync + 'static) -> Self {
        let state = Mutex::new(State { pending: 0, last_progress: clock() });
        Self(Arc::new(Watch { patience, clock: Box::new(clock), state }))
    }

    /// Notes new work. Call it when the work is queued and send the result along, so that a worker that never picks
    /// it up is noticed too.
    pub fn begin(&self) -> Work {
        let now = (self.0.clock)();
        let mut state = self.state();
        // Idle time is no stall, but more work for a stuck worker is no progress either.
        if state.pending == 0 {
            state.last_progress = now;
        }
        state.pending += 1;
        Work(self.clone())
    }

    /// The worker's health now.
    pub fn health(&self) -> Health {
        let now = (self.0.clock)();
        let State { pending, last_progress } = *self.state();
        match now.saturating_duration_since(last_progress) {
            _ if pending == 0 => Health::Idle,
            silent_for if silent_for > self.0.patience => Health::Stalled { pending, silent_for },
            _ => Health::Working,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        // No update can be left half done, so a poisoned lock still holds good state.
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Liveness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Liveness").field(&self.health()).finish()
    }
}

/// One piece of work that is queued or running.
///
/// Dropping it withdraws the work but is not progress: a full queue that sheds alerts must not look healthy.
#[derive(Debug)]
#[must_use = "dropping it withdraws the work"]
pub struct Work(Liveness);

impl Work {
    /// Notes a step forward, such as an answer from the model or a tool.
    pub fn progress(&self) {
        let now = (self.0.0.clock)();
        let mut state = self.0.state();
        state.last_progress = state.last_progress.max(now);
    }

    /// Notes that the worker is through with it, whatever the outcome.
    pub fn finish(self) {
        self.progress();
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        self.0.state().pending -= 1;
    }
}
