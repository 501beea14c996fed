//! The built-in catalogue, and the validated names that its arguments are made of.
//!
//! It never grows, because an upgrade must not widen an allowlist. Each action and name can also be used in
//! a catalogue of your own.

mod names;
mod reads;
mod writes;

pub use names::{
    Branch, CommitId, ConfigKey, ConfigValue, ContainerName, Instance, MetricName, Namespace, ObjectName,
    Repository,
};
pub use reads::{ReadConfigHistory, ReadEvents, ReadMetrics, ReadPodLogs};
pub use writes::{GitRevert, RevertReceipt, ScaleReplica, SetConfig, WorkloadKind};

crate::catalog! {
    /// A call to one of the built-in actions.
    pub enum Builtin {
        reads {
            /// `read_pod_logs`
            ReadPodLogs(ReadPodLogs),
            /// `read_events`
            ReadEvents(ReadEvents),
            /// `read_metrics`
            ReadMetrics(ReadMetrics),
            /// `read_config_history`
            ReadConfigHistory(ReadConfigHistory),
        }
        writes {
            /// `scale_replica`
            ScaleReplica(ScaleReplica),
            /// `git_revert`
            GitRevert(GitRevert),
            /// `set_config`
            SetConfig(SetConfig),
        }
    }
}
