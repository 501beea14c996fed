//! The gate, for tokio.

use stanchion_action_catalog::Catalog;

use crate::{
    Draft, Envelope, Error, Facts, Gate, Id, LedgerError, Observations, Observed, Permit, Recorded, Report,
    Standing, Status,
};

/// Runs a [`Gate`] on tokio's blocking threads.
///
/// A call that has started runs to its end even if its future is dropped. So a cancelled claim may leave
/// an open claim with no permit, which is unknown, and a cancelled `record` still records.
#[derive(Debug)]
pub struct AsyncGate<C>(Gate<C>);

impl<C: Catalog> AsyncGate<C> {
    /// Wraps a gate.
    pub fn new(gate: Gate<C>) -> Self {
        Self(gate)
    }

    /// Runs any of the gate's methods.
    pub async fn run<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Gate<C>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let gate = self.0.clone();
        let runtime = tokio::runtime::Handle::try_current().map_err(LedgerError::store)?;
        match runtime.spawn_blocking(move || call(&gate)).await.map_err(|error| error.try_into_panic()) {
            Ok(result) => result,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            Err(Err(shut_down)) => Err(LedgerError::store(shut_down).into()),
        }
    }

    /// [`Gate::propose`].
    pub async fn propose(&self, draft: &Draft<C>) -> Result<Envelope, Error> {
        let draft = draft.clone();
        self.run(move |gate| gate.propose(&draft)).await
    }

    /// [`Gate::decide`].
    pub async fn decide(&self, envelope: &Envelope) -> Result<Standing, Error> {
        let envelope = envelope.clone();
        self.run(move |gate| gate.decide(&envelope)).await
    }

    /// [`Gate::claim`].
    pub async fn claim(&self, envelope: &Envelope, facts: &Facts) -> Result<Permit<C>, Error> {
        let (envelope, facts) = (envelope.clone(), facts.clone());
        self.run(move |gate| gate.claim(&envelope, &facts)).await
    }

    /// [`Gate::record`].
    pub async fn record(&self, report: &Report) -> Result<Recorded, Error> {
        let report = report.clone();
        self.run(move |gate| gate.record(&report)).await
    }

    /// [`Gate::observe`].
    pub async fn observe(&self, id: Id, observations: &Observations) -> Result<Observed, Error> {
        let observations = observations.clone();
        self.run(move |gate| gate.observe(id, &observations)).await
    }

    /// [`Gate::status`].
    pub async fn status(&self) -> Result<Status, Error> {
        self.run(Gate::status).await
    }
}

impl<C> Clone for AsyncGate<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
