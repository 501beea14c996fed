use std::any::Any;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::view::Side;
use crate::{Catalog, Confidence, Policy, PolicyError, Reason, Triage, Verdict, Window};

/// One incident's window and query budget. Threads can share it; it is not `Clone`, which would double the
/// budget.
#[derive(Debug)]
pub struct Investigation<C> {
    policy: Policy<C>,
    window: Window,
    queries_left: AtomicU32,
}

impl<C: Catalog> Investigation<C> {
    /// Opens an investigation whose reads must stay inside `window`. Refuses a longer one than the policy allows.
    pub fn new(policy: &Policy<C>, window: Window) -> Result<Self, PolicyError> {
        if window.length() > policy.max_window() {
            return Err(PolicyError::WindowTooLong(policy.max_window()));
        }
        Ok(Self { policy: policy.clone(), window, queries_left: AtomicU32::new(policy.query_budget()) })
    }

    /// Decides what may happen to a call, given the confidence that the model stated, if any.
    ///
    /// Only [`Verdict::Read`] is charged to the budget.
    pub fn decide(&self, call: C, confidence: Option<Confidence>) -> Verdict<C> {
        if let Err(reason) = self.policy.admit(&call).and_then(|()| self.admit(&call)) {
            return Verdict::Refuse(reason);
        }
        if let Err(reason) = self.policy.may_run(call.effect(), confidence) {
            return Verdict::Advise { call, reason };
        }
        if let Side::Write(_) = call.__view().0 {
            return Verdict::NeedsApproval { call, authority: self.policy.authority() };
        }
        match self.queries_left.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)) {
            Ok(_) => Verdict::Read(ReadPermit(call)),
            Err(_) => Verdict::Refuse(Reason::BudgetSpent(self.policy.query_budget())),
        }
    }

    /// Decides the call of a triage result, if it has one, at the confidence that the result states.
    pub fn decide_triage(&self, triage: &Triage<C>) -> Option<Verdict<C>> {
        triage.call().map(|call| self.decide(call.clone(), Some(triage.confidence())))
    }

    /// The incident's window.
    pub fn window(&self) -> Window {
        self.window
    }

    /// How many more reads may run.
    pub fn queries_left(&self) -> u32 {
        self.queries_left.load(Ordering::Relaxed)
    }

    fn admit(&self, call: &C) -> Result<(), Reason> {
        match call.__view().0 {
            Side::Read(read) if !self.window.covers(read.window()) => Err(Reason::OutsideWindow(self.window)),
            Side::Read(_) if self.queries_left() == 0 => Err(Reason::BudgetSpent(self.policy.query_budget())),
            _ => Ok(()),
        }
    }
}

/// The right to run one read. Only [`Investigation::decide`] makes one, and a reader takes it by value.
///
/// Neither `Clone` nor `Deserialize`: either would get round the budget.
#[derive(Debug)]
#[must_use]
pub struct ReadPermit<A>(A);

impl<A> ReadPermit<A> {
    /// The read that was permitted.
    pub fn action(&self) -> &A {
        &self.0
    }
}

impl<C: Catalog> ReadPermit<C> {
    /// The same permit, typed as one action of the catalogue; or this permit again if it is for another.
    pub fn narrow<A: Any + Clone>(self) -> Result<ReadPermit<A>, Self> {
        self.0.narrow().map(ReadPermit).map_err(Self)
    }
}
