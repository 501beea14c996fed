use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use crate::{ActionInfo, Catalog, PolicyError};

/// Kill switches for one process. Clones share them, and a change applies from the next decision.
#[derive(Debug, Clone)]
pub struct Switches<C> {
    state: Arc<State>,
    catalog: PhantomData<fn() -> C>,
}

#[derive(Debug)]
struct State {
    all: AtomicBool,
    actions: Vec<(&'static str, AtomicBool)>,
}

impl<C: Catalog> Switches<C> {
    pub(super) fn new(actions: &[ActionInfo]) -> Self {
        let actions = actions.iter().map(|info| (info.name, AtomicBool::new(false))).collect();
        Self { state: Arc::new(State { all: AtomicBool::new(false), actions }), catalog: PhantomData }
    }

    /// Refuses every call.
    pub fn stop_all(&self) {
        self.state.all.store(true, SeqCst);
    }

    /// Lifts [`stop_all`](Self::stop_all). Actions that were stopped one by one stay stopped.
    pub fn resume_all(&self) {
        self.state.all.store(false, SeqCst);
    }

    /// Refuses every call of one action. A misspelt name is an error, so that it cannot pass for a stop.
    pub fn stop(&self, action: &str) -> Result<(), PolicyError> {
        self.set(action, true)
    }

    /// Lifts [`stop`](Self::stop).
    pub fn resume(&self, action: &str) -> Result<(), PolicyError> {
        self.set(action, false)
    }

    /// Whether either switch stops this action. One that the catalogue lacks counts as stopped.
    pub fn is_stopped(&self, action: &str) -> bool {
        self.state.all.load(SeqCst) || self.find(action).is_none_or(|switch| switch.load(SeqCst))
    }

    fn set(&self, action: &str, stopped: bool) -> Result<(), PolicyError> {
        self.find(action).ok_or_else(|| PolicyError::UnknownAction(action.into()))?.store(stopped, SeqCst);
        Ok(())
    }

    fn find(&self, action: &str) -> Option<&AtomicBool> {
        self.state.actions.iter().find(|(name, _)| *name == action).map(|(_, switch)| switch)
    }
}
