//! The few fields of a Deployment or a StatefulSet that decide whether it may be scaled.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::{ScaleReplica, WorkloadKind};

use crate::Error;

/// The reasons of a Deployment's `Progressing` condition until its new pods are available.
const ROLLING_OUT: &[&str] = &["NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated"];

/// What an approval is bound to. Not the `resourceVersion`, which moves with every status update.
pub(super) struct State {
    uid: String,
    generation: u64,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "uid={} generation={}", self.uid, self.generation)
    }
}

impl FromStr for State {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.strip_prefix("uid=").and_then(|rest| rest.split_once(" generation="));
        let (uid, generation) = parts.ok_or(Error::WrongProposal)?;
        Ok(Self { uid: uid.to_owned(), generation: generation.parse().map_err(|_| Error::WrongProposal)? })
    }
}

#[derive(Deserialize)]
pub(super) struct Workload {
    metadata: Metadata,
    spec: Spec,
    #[serde(default)]
    status: Status,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    uid: String,
    generation: u64,
    resource_version: String,
    deletion_timestamp: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    replicas: u32,
    update_strategy: Option<Strategy>,
}

#[derive(Deserialize)]
struct Strategy {
    r#type: String,
}

/// The API leaves out a count that is zero.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    observed_generation: u64,
    replicas: u32,
    updated_replicas: u32,
    current_revision: String,
    update_revision: String,
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    reason: String,
}

impl Workload {
    pub(super) fn state(&self) -> State {
        State { uid: self.metadata.uid.clone(), generation: self.metadata.generation }
    }

    pub(super) fn replicas(&self) -> u32 {
        self.spec.replicas
    }

    /// How often its spec has changed, or `None` if it is not the same object.
    pub(super) fn changes_since(&self, approved: &State) -> Option<u64> {
        self.metadata
            .generation
            .checked_sub(approved.generation)
            .filter(|_| self.metadata.uid == approved.uid)
    }

    /// The Scale to PUT, which only this very version of the workload will accept; or why there is none.
    pub(super) fn conditional_scale(&self, call: &ScaleReplica, approved: &State) -> Result<Value, String> {
        let Metadata { uid, generation, resource_version, deletion_timestamp } = &self.metadata;
        if *uid != approved.uid {
            Err("the workload has another uid: it was replaced after the proposal".into())
        } else if deletion_timestamp.is_some() {
            Err("the workload is being deleted".into())
        } else if *generation != approved.generation {
            Err(format!(
                "the workload is at generation {generation}, not the approved {}",
                approved.generation
            ))
        } else if self.replicas() != call.from {
            Err(format!("the workload has {} replicas, not the approved {}", self.replicas(), call.from))
        } else if call.from == call.to {
            Err(format!("the workload has {} replicas already", call.to))
        } else if self.is_rolling_out(call.kind) {
            Err("a rollout is in progress".into())
        } else if resource_version.trim_start_matches('0').is_empty() {
            // The API server takes "", "0" and "00" to mean "whatever the version".
            Err("the workload has no resourceVersion to make the write conditional on".into())
        } else {
            Ok(json!({
                "apiVersion": "autoscaling/v1",
                "kind": "Scale",
                "metadata": {
                    "namespace": call.namespace,
                    "name": call.name,
                    "uid": uid,
                    "resourceVersion": resource_version,
                },
                "spec": {"replicas": call.to},
            }))
        }
    }

    /// Pods that are merely unready are no rollout: they are often the reason to scale.
    fn is_rolling_out(&self, kind: WorkloadKind) -> bool {
        let Self { metadata, spec, status } = self;
        let pods_to_replace = status.updated_replicas < spec.replicas.max(status.replicas);
        let under_way = match kind {
            WorkloadKind::Deployment => {
                match status.conditions.iter().find(|it| it.r#type == "Progressing").map(|it| &*it.reason) {
                    // Only old pods count. Those that a quota keeps from starting must not block scaling back.
                    Some("NewReplicaSetAvailable") => status.updated_replicas < status.replicas,
                    Some(reason) if ROLLING_OUT.contains(&reason) => true,
                    _ => pods_to_replace,
                }
            }
            WorkloadKind::StatefulSet => {
                // Under `OnDelete` the current revision can stay behind after every pod has been replaced.
                let on_delete = spec.update_strategy.as_ref().is_some_and(|it| it.r#type == "OnDelete");
                match status.current_revision == status.update_revision {
                    // A rollback makes the revisions agree at once. Only pods of another revision show it.
                    true => status.updated_replicas < status.replicas,
                    false => pods_to_replace || !on_delete,
                }
            }
        };
        status.observed_generation < metadata.generation || under_way
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(kind: &str, changes: &[(&str, Value)]) -> Result<Value, String> {
        let mut workload = json!({
            "metadata": {"uid": "u", "generation": 4, "resourceVersion": "70", "deletionTimestamp": null},
            "spec": {"replicas": 3, "updateStrategy": {"type": "RollingUpdate"}},
            "status": {"observedGeneration": 4, "replicas": 3, "updatedReplicas": 3, "availableReplicas": 3,
                "currentRevision": "a", "updateRevision": "a",
                "conditions": [{"type": "Progressing", "reason": "NewReplicaSetAvailable"}]},
        });
        for (pointer, value) in changes {
            *workload.pointer_mut(pointer).unwrap() = value.clone();
        }
        let call = json!({"namespace": "shop", "kind": kind, "name": "web", "from": 3, "to": 0});
        let (workload, call) =
            (Workload::deserialize(workload).unwrap(), ScaleReplica::deserialize(call).unwrap());
        workload.conditional_scale(&call, &"uid=u generation=4".parse().unwrap())
    }

    #[test]
    fn the_scale_names_its_preconditions_and_its_count() {
        let scale = check("deployment", &[("/status/availableReplicas", json!(0))]).unwrap();
        assert_eq!(
            scale["metadata"],
            json!({"namespace": "shop", "name": "web", "uid": "u", "resourceVersion": "70"})
        );
        assert_eq!(scale["spec"], json!({"replicas": 0}));
    }

    #[test]
    fn each_departure_from_the_approved_state_is_named() {
        for (kind, pointer, value, cause) in [
            ("deployment", "/metadata/uid", json!("v"), "another uid"),
            ("deployment", "/metadata/generation", json!(5), "generation 5"),
            ("deployment", "/metadata/deletionTimestamp", json!("2026-03-01T14:00:00Z"), "deleted"),
            ("deployment", "/metadata/resourceVersion", json!(""), "conditional"),
            ("deployment", "/metadata/resourceVersion", json!("0"), "conditional"),
            ("deployment", "/metadata/resourceVersion", json!("00"), "conditional"),
            ("deployment", "/spec/replicas", json!(2), "has 2 replicas"),
            ("deployment", "/status/observedGeneration", json!(3), "rollout"),
            ("deployment", "/status/updatedReplicas", json!(2), "rollout"),
            ("deployment", "/status/replicas", json!(4), "rollout"),
            ("deployment", "/status/conditions/0/reason", json!("ReplicaSetUpdated"), "rollout"),
            ("statefulset", "/status/observedGeneration", json!(3), "rollout"),
            ("statefulset", "/status/updateRevision", json!("b"), "rollout"),
            ("statefulset", "/status/updatedReplicas", json!(2), "rollout"),
        ] {
            let refusal = check(kind, &[(pointer, value)]).unwrap_err();
            assert!(refusal.contains(cause), "{pointer}: {refusal}");
        }
    }

    #[test]
    fn pods_that_were_never_created_are_no_rollout_once_the_last_one_has_finished() {
        let mut changes = vec![("/status/replicas", json!(2)), ("/status/updatedReplicas", json!(2))];
        assert!(check("deployment", &changes).is_ok() && check("statefulset", &changes).is_ok());
        changes.push(("/status/conditions/0/reason", json!("ProgressDeadlineExceeded")));
        assert!(check("deployment", &changes).is_err());
    }

    #[test]
    fn an_on_delete_rollout_ends_with_its_last_pod() {
        let mut changes =
            vec![("/spec/updateStrategy/type", json!("OnDelete")), ("/status/updateRevision", json!("b"))];
        assert!(check("statefulset", &changes).is_ok());
        changes.push(("/status/updatedReplicas", json!(2)));
        assert!(check("statefulset", &changes).is_err());
    }
}
