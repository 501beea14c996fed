//! The conditional write.

use http::{Method, StatusCode};
use serde::Deserialize;
use serde_json::Value;
use stanchion_action_catalog::builtin::ScaleReplica;
use stanchion_approval::{Permit, Report};

use super::workload::State;
use super::{Cluster, path};
use crate::Error;
use crate::common::within;

/// How many status updates may come between a read and its write before we give up.
const MAX_CONFLICTS: usize = 8;

enum Failure {
    NotApplied(String),
    Unknown(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Unknown(error.to_string())
    }
}

#[derive(Deserialize)]
struct Scale {
    spec: ScaleSpec,
}

#[derive(Deserialize)]
struct ScaleSpec {
    /// A Scale of zero replicas reads `spec: {}`.
    #[serde(default)]
    replicas: u32,
}

impl Cluster {
    /// Scales the workload, if it is still the one that was approved, unchanged and not rolling out.
    ///
    /// A write with no clear answer is reported as unknown, and is never sent again.
    pub async fn scale(&self, permit: Permit<ScaleReplica>) -> Report {
        let call = permit.action().clone();
        let Ok(approved) = permit.expected_state().parse() else {
            return permit.not_applied("the expected state is not `uid=UID generation=N`");
        };
        let scale = match within(self.timeout, self.read(&call)).await {
            Ok(workload) => workload.conditional_scale(&call, &approved),
            Err(error) => Err(format!("the workload could not be read: {error}")),
        };
        let scale = match scale {
            Ok(scale) => scale,
            Err(refusal) => return permit.not_applied(refusal),
        };
        let attempt = match permit.begin(self.timeout) {
            Ok(attempt) => attempt,
            Err(too_late) => return too_late,
        };
        match within(self.timeout, self.write(&call, &approved, scale)).await {
            Ok(()) => attempt.applied(&(), format!("scaled from {} to {} replicas", call.from, call.to)),
            Err(Failure::NotApplied(detail)) => attempt.not_applied(detail),
            Err(Failure::Unknown(detail)) => attempt.unknown(detail),
        }
    }

    async fn write(&self, call: &ScaleReplica, approved: &State, mut scale: Value) -> Result<(), Failure> {
        let deadline = tokio::time::Instant::now() + self.timeout;
        for _ in 0..MAX_CONFLICTS {
            // The server gives up when we do, so that the write does not land after the lease.
            let left = deadline.saturating_duration_since(tokio::time::Instant::now()).as_millis().max(1);
            let url = format!("{}/scale?fieldManager=stanchion&timeout={left}ms", path(call));
            let answer = self.send(Method::PUT, &url, scale.to_string().into_bytes()).await?;
            match answer.status {
                StatusCode::CONFLICT => scale = self.after_conflict(call, approved).await?,
                _ if answer.is_refusal() => return Err(Failure::NotApplied(answer.explain())),
                status if !status.is_success() => return Err(Failure::Unknown(answer.explain())),
                _ if answer.json::<Scale>()?.spec.replicas == call.to => return Ok(()),
                _ => {
                    return Err(Failure::Unknown(
                        "the server stored another count than the approved one".into(),
                    ));
                }
            }
        }
        Err(Failure::NotApplied(format!(
            "the workload's status changed under {MAX_CONFLICTS} writes in a row"
        )))
    }

    /// A conflict changed nothing, and a mere status update causes one. So every check runs again.
    async fn after_conflict(&self, call: &ScaleReplica, approved: &State) -> Result<Value, Failure> {
        let workload = self.read(call).await?;
        if workload.changes_since(approved).is_some() && workload.replicas() == call.to {
            // A proxy that repeats a request gets a conflict with that request's own first copy.
            return Err(Failure::Unknown(
                "the write met a conflict, yet the workload has the new count".into(),
            ));
        }
        workload.conditional_scale(call, approved).map_err(Failure::NotApplied)
    }
}
