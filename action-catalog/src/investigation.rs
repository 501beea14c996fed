use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::json;

use crate::view::Side;
use crate::{Catalog, Confidence, Policy, PolicyError, ReadPermit, Reason, Triage, Verdict, Window};

const SAVED_VERSION: u32 = 1;

/// One incident's window and query budget. Threads can share it; it is not `Clone`, which would double the
/// budget.
#[derive(Debug)]
pub struct Investigation<C> {
    policy: Policy<C>,
    window: Window,
    clock: Option<Clock>,
    queries_spent: AtomicU32,
}

/// Reading the time changes nothing, so a panic leaves nothing half done.
struct Clock(AssertUnwindSafe<Box<dyn Fn() -> SystemTime + Send + Sync>>);

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Clock")
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    window: Window,
    queries_spent: u32,
}

impl<C: Catalog> Investigation<C> {
    /// Opens an investigation whose reads must stay inside `window`. Refuses a longer one than the policy allows.
    pub fn new(policy: &Policy<C>, window: Window) -> Result<Self, PolicyError> {
        if window.length() > policy.max_window() {
            return Err(PolicyError::WindowTooLong(policy.max_window()));
        }
        Ok(Self { policy: policy.clone(), window, clock: None, queries_spent: AtomicU32::new(0) })
    }

    /// Moves the window's end with `clock`, such as `SystemTime::now`. The start stays until the window is as long as
    /// the policy allows, and then moves too.
    #[must_use]
    pub fn follow(self, clock: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        Self { clock: Some(Clock(AssertUnwindSafe(Box::new(clock)))), ..self }
    }

    /// The window and the number of reads so far, as JSON for [`resume`](Self::resume).
    pub fn save(&self) -> String {
        json!({"version": SAVED_VERSION, "window": self.window(), "queries_spent": self.queries_spent()})
            .to_string()
    }

    /// Goes on from [`save`](Self::save), within the limits of `policy`. Call [`follow`](Self::follow) again if the
    /// window moved. Resuming one text twice gives what was left of the budget twice.
    pub fn resume(policy: &Policy<C>, saved: &str) -> Result<Self, PolicyError> {
        let saved = serde_json::from_str::<Saved>(saved.trim_start_matches('\u{feff}')).ok();
        let saved =
            saved.filter(|saved| saved.version == SAVED_VERSION).ok_or(PolicyError::NotAnInvestigation)?;
        Ok(Self { queries_spent: saved.queries_spent.into(), ..Self::new(policy, saved.window)? })
    }

    /// Decides what may happen to a call, given the confidence that the model stated, if any.
    ///
    /// Only [`Verdict::Read`] is charged to the budget.
    pub fn decide(&self, call: C, confidence: Option<Confidence>) -> Verdict<C> {
        if let Err(reason) = self.policy.admit(&call).and_then(|()| self.admit(&call)) {
            return Verdict::Refuse(reason);
        }
        if let Err(reason) = self.policy.may_run(call.name(), call.effect(), confidence) {
            return Verdict::Advise { call, reason };
        }
        if let Side::Write(_) = call.__view().0 {
            return Verdict::NeedsApproval { authority: self.policy.authority(call.name()), call };
        }
        let budget = self.policy.query_budget();
        let charge = |spent: u32| (spent < budget).then(|| spent + 1);
        match self.queries_spent.try_update(Ordering::Relaxed, Ordering::Relaxed, charge) {
            Ok(_) => Verdict::Read(ReadPermit(call)),
            Err(_) => Verdict::Refuse(Reason::BudgetSpent(budget)),
        }
    }

    /// Decides the call of a triage result, if it has one, at the confidence that the result states.
    pub fn decide_triage(&self, triage: &Triage<C>) -> Option<Verdict<C>> {
        triage.call().map(|call| self.decide(call.clone(), Some(triage.confidence())))
    }

    /// The incident's window, as of now.
    pub fn window(&self) -> Window {
        match &self.clock {
            Some(Clock(clock)) => self.window.stretched_to(clock.0().into(), self.policy.max_window()),
            None => self.window,
        }
    }

    /// How many more reads may run.
    pub fn queries_left(&self) -> u32 {
        self.policy.query_budget().saturating_sub(self.queries_spent())
    }

    fn queries_spent(&self) -> u32 {
        self.queries_spent.load(Ordering::Relaxed)
    }

    fn admit(&self, call: &C) -> Result<(), Reason> {
        let Side::Read(read) = call.__view().0 else { return Ok(()) };
        match read.window().map(|wanted| (wanted, self.window())) {
            Some((wanted, window)) if !window.covers(wanted) => Err(Reason::OutsideWindow(window)),
            _ if self.queries_left() == 0 => Err(Reason::BudgetSpent(self.policy.query_budget())),
            _ => Ok(()),
        }
    }
}
