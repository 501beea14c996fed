pub(crate) const CHANGE: &[&str] = &["patch", "update"];

/// Access to one kind of Kubernetes resource that an action needs.
///
/// There is no way to ask for `create`, `delete` or every verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KubernetesAccess {
    pub(crate) group: &'static str,
    pub(crate) resource: &'static str,
    pub(crate) verbs: &'static [&'static str],
}

impl KubernetesAccess {
    /// The verb `get`. The core API group is `""`.
    pub const fn get(group: &'static str, resource: &'static str) -> Self {
        Self { group, resource, verbs: &["get"] }
    }

    /// The verb `list`.
    pub const fn list(group: &'static str, resource: &'static str) -> Self {
        Self { group, resource, verbs: &["list"] }
    }

    /// The verbs `update` and `patch`. Only a write may ask for them.
    pub const fn change(group: &'static str, resource: &'static str) -> Self {
        Self { group, resource, verbs: CHANGE }
    }
}
