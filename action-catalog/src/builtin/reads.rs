use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ContainerName, Instance, MetricName, Namespace, ObjectName};
use crate::{KubernetesAccess, ReadAction, Target, Window};

const MAX_RECORDS: u32 = 100_000;

/// The methods of a read that has `window` and `max_records` fields.
macro_rules! bounded_by_fields {
    () => {
        fn window(&self) -> Window {
            self.window
        }

        fn max_records(&self) -> u32 {
            self.max_records
        }

        // Many APIs take a limit of zero to mean no limit.
        fn validate(&self) -> Result<(), &'static str> {
            (1..=MAX_RECORDS)
                .contains(&self.max_records)
                .then_some(())
                .ok_or("`max_records` must be 1 to 100000")
        }
    };
}

/// Read the log lines of one Kubernetes pod.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadPodLogs {
    /// The pod's namespace.
    pub namespace: Namespace,
    /// The pod's name.
    pub pod: ObjectName,
    /// The container, or null for the pod's default one.
    pub container: Option<ContainerName>,
    /// The time to cover.
    pub window: Window,
    /// The most lines to return.
    #[schemars(range(min = 1, max = MAX_RECORDS))]
    pub max_records: u32,
}

impl ReadAction for ReadPodLogs {
    const NAME: &'static str = "read_pod_logs";
    const KUBERNETES: &'static [KubernetesAccess] =
        &[KubernetesAccess::get("", "pods"), KubernetesAccess::get("", "pods/log")];

    bounded_by_fields!();

    fn target(&self) -> Target {
        Target::new(["kubernetes", self.namespace.as_str(), "pod", self.pod.as_str()])
    }

    fn describe(&self) -> String {
        let Self { namespace, pod, container, window, max_records } = self;
        let container = container.as_ref().map(|name| format!("container {name} of ")).unwrap_or_default();
        format!(
            "Read up to {max_records} log lines of {container}pod {pod} in namespace {namespace}, {window}"
        )
    }
}

/// Read the Kubernetes events of one namespace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadEvents {
    /// The namespace.
    pub namespace: Namespace,
    /// The name of the object that the events are about, or null for all.
    pub object: Option<ObjectName>,
    /// The time to cover.
    pub window: Window,
    /// The most events to return.
    #[schemars(range(min = 1, max = MAX_RECORDS))]
    pub max_records: u32,
}

impl ReadAction for ReadEvents {
    const NAME: &'static str = "read_events";
    const KUBERNETES: &'static [KubernetesAccess] = &[KubernetesAccess::list("", "events")];

    bounded_by_fields!();

    fn target(&self) -> Target {
        Target::new(["kubernetes", self.namespace.as_str(), "events"])
    }

    fn describe(&self) -> String {
        let Self { namespace, object, window, max_records } = self;
        let object = object.as_ref().map(|name| format!("about {name} ")).unwrap_or_default();
        format!("Read up to {max_records} events {object}in namespace {namespace}, {window}")
    }
}

/// Read the samples of one metric of one service.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadMetrics {
    /// The service's namespace.
    pub namespace: Namespace,
    /// The service.
    pub service: ObjectName,
    /// The metric.
    pub metric: MetricName,
    /// The time to cover.
    pub window: Window,
    /// The most samples to return.
    #[schemars(range(min = 1, max = MAX_RECORDS))]
    pub max_records: u32,
}

impl ReadAction for ReadMetrics {
    const NAME: &'static str = "read_metrics";

    bounded_by_fields!();

    fn target(&self) -> Target {
        Target::new(["metrics", self.namespace.as_str(), self.service.as_str()])
    }

    fn describe(&self) -> String {
        let Self { namespace, service, metric, window, max_records } = self;
        format!(
            "Read up to {max_records} samples of {metric} for {service} in namespace {namespace}, {window}"
        )
    }
}

/// Read the configuration changes of one instance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadConfigHistory {
    /// The instance.
    pub instance: Instance,
    /// The time to cover.
    pub window: Window,
    /// The most changes to return.
    #[schemars(range(min = 1, max = MAX_RECORDS))]
    pub max_records: u32,
}

impl ReadAction for ReadConfigHistory {
    const NAME: &'static str = "read_config_history";

    bounded_by_fields!();

    fn target(&self) -> Target {
        Target::new(["config", self.instance.as_str()])
    }

    fn describe(&self) -> String {
        format!("Read up to {} configuration changes of {}, {}", self.max_records, self.instance, self.window)
    }
}
