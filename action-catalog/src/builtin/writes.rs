use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Branch, CommitId, ConfigKey, ConfigValue, Instance, Namespace, ObjectName, Repository};
use crate::{KubernetesAccess, Target, WriteAction};

const MAX_REPLICAS: u32 = 10_000;

/// A kind of workload that can be scaled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WorkloadKind {
    /// A Deployment.
    #[schemars(description = "")]
    Deployment,
    /// A StatefulSet.
    #[schemars(description = "")]
    StatefulSet,
}

impl WorkloadKind {
    /// Its name in a call and in a target.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Deployment => "deployment",
            Self::StatefulSet => "statefulset",
        }
    }
}

impl fmt::Display for WorkloadKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Change the number of replicas of one Kubernetes workload.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScaleReplica {
    /// The workload's namespace.
    pub namespace: Namespace,
    /// The workload's kind.
    pub kind: WorkloadKind,
    /// The workload's name. A StatefulSet's has no dots and at most 63 characters.
    pub name: ObjectName,
    /// The number of replicas that it has now.
    #[schemars(range(max = MAX_REPLICAS))]
    pub from: u32,
    /// The number that it should have.
    #[schemars(range(max = MAX_REPLICAS))]
    pub to: u32,
}

impl WriteAction for ScaleReplica {
    const NAME: &'static str = "scale_replica";
    // A Scale has no generation, so only a read of the workload shows a rollout or a change and its reversal.
    const KUBERNETES: &'static [KubernetesAccess] = &[
        KubernetesAccess::get("apps", "deployments"),
        KubernetesAccess::get("apps", "deployments/scale"),
        KubernetesAccess::change("apps", "deployments/scale"),
        KubernetesAccess::get("apps", "statefulsets"),
        KubernetesAccess::get("apps", "statefulsets/scale"),
        KubernetesAccess::change("apps", "statefulsets/scale"),
    ];
    type Receipt = ();
    type Undo = Self;

    fn target(&self) -> Target {
        Target::new(["kubernetes", self.namespace.as_str(), self.kind.as_str(), self.name.as_str()])
    }

    fn blast_radius(&self) -> u32 {
        self.from.abs_diff(self.to)
    }

    fn describe(&self) -> String {
        let Self { namespace, kind, name, from, to } = self;
        format!("Scale {kind} {name} in namespace {namespace} from {from} to {to} replicas")
    }

    fn undo(&self, (): &()) -> Self {
        Self { from: self.to, to: self.from, ..self.clone() }
    }

    fn validate(&self) -> Result<(), &'static str> {
        if self.from.max(self.to) > MAX_REPLICAS {
            return Err("`from` and `to` must be at most 10000");
        }
        if self.kind == WorkloadKind::StatefulSet && !self.name.is_label() {
            return Err("a StatefulSet's `name` has no dots and at most 63 characters");
        }
        Ok(())
    }
}

/// Propose the revert of one commit on one branch, as a pull request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GitRevert {
    /// The repository, as owner/name.
    pub repository: Repository,
    /// The branch that holds the commit.
    pub branch: Branch,
    /// The full id of the commit to revert.
    pub commit: CommitId,
}

/// What a [`GitRevert`] made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RevertReceipt {
    /// The commit that holds the revert.
    pub revert_commit: CommitId,
}

impl RevertReceipt {
    /// The receipt of a revert that is held in `revert_commit`.
    pub fn new(revert_commit: CommitId) -> Self {
        Self { revert_commit }
    }
}

impl WriteAction for GitRevert {
    const NAME: &'static str = "git_revert";
    type Receipt = RevertReceipt;
    type Undo = Self;

    fn target(&self) -> Target {
        // Git hosts ignore the case of a repository's name, but not of a branch's.
        let repository = self.repository.as_str().to_ascii_lowercase();
        Target::new(["git"].into_iter().chain(repository.split('/')).chain(self.branch.as_str().split('/')))
    }

    fn blast_radius(&self) -> u32 {
        1
    }

    fn describe(&self) -> String {
        format!("Revert commit {} on branch {} of {}", self.commit, self.branch, self.repository)
    }

    fn undo(&self, receipt: &RevertReceipt) -> Self {
        Self { commit: receipt.revert_commit.clone(), ..self.clone() }
    }
}

/// Change one configuration key on one instance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetConfig {
    /// The one instance to change.
    pub instance: Instance,
    /// The key.
    pub key: ConfigKey,
    /// The value that it has now, as a string.
    pub from: ConfigValue,
    /// The value that it should have, as a string.
    pub to: ConfigValue,
}

impl WriteAction for SetConfig {
    const NAME: &'static str = "set_config";
    type Receipt = ();
    type Undo = Self;

    fn target(&self) -> Target {
        Target::new(["config", self.instance.as_str()])
    }

    fn blast_radius(&self) -> u32 {
        1
    }

    fn describe(&self) -> String {
        format!("Set {} on {} from {} to {}", self.key, self.instance, self.from, self.to)
    }

    fn undo(&self, (): &()) -> Self {
        Self { from: self.to.clone(), to: self.from.clone(), ..self.clone() }
    }
}
