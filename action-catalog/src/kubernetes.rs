use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::access::CHANGE;
use crate::builtin::Namespace;
use crate::{ActionInfo, Catalog, CatalogError, Effect, KubernetesAccess, Policy};

const API_VERSION: &str = "rbac.authorization.k8s.io/v1";
/// Even `get` on these opens a shell or a tunnel, through a WebSocket upgrade.
const SHELL_SUBRESOURCES: &[&str] = &["exec", "attach", "portforward", "proxy", "ephemeralcontainers"];

impl KubernetesAccess {
    fn check(&self, effect: Effect) -> Result<(), &'static str> {
        let (resource, subresource) = self.resource.split_once('/').unwrap_or((self.resource, ""));
        if self.group.contains('*') || self.resource.contains('*') {
            Err("a role may have no wildcard")
        } else if resource == "secrets" {
            Err("no role may reach Secrets")
        } else if SHELL_SUBRESOURCES.contains(&subresource) {
            Err("no role may open a shell or a tunnel")
        } else if self.verbs == CHANGE && effect == Effect::Read {
            Err("a read may not change anything")
        } else if self.verbs == CHANGE && self.group == "rbac.authorization.k8s.io" {
            Err("no role may change roles")
        } else {
            Ok(())
        }
    }
}

/// The verbs on each API group and resource.
type Rules = BTreeMap<(&'static str, &'static str), BTreeSet<&'static str>>;

/// Two least-privilege Kubernetes roles: `stanchion-reader` for the reads, `stanchion-executor` for the writes.
///
/// They are a second limit, which the API server enforces even if the service is compromised.
#[derive(Debug, Clone)]
pub struct Roles {
    reader: Rules,
    executor: Rules,
    namespaces: BTreeSet<Namespace>,
}

impl Roles {
    /// The cluster-wide roles of a whole catalogue. Refuses one that asks for Secrets, a shell or a wildcard.
    pub fn of<C: Catalog>() -> Result<Self, CatalogError> {
        Self::new(C::actions()?)
    }

    /// As [`of`](Self::of), for just the actions that can run under `policy`.
    pub fn allowed_by<C: Catalog>(policy: &Policy<C>) -> Result<Self, CatalogError> {
        Self::new(policy.runnable_actions())
    }

    fn new(actions: impl IntoIterator<Item = &'static ActionInfo>) -> Result<Self, CatalogError> {
        let (mut reader, mut executor) = (Rules::new(), Rules::new());
        for info in actions {
            let rules = if info.effect == Effect::Read { &mut reader } else { &mut executor };
            for access in info.kubernetes {
                access.check(info.effect).map_err(|rule| CatalogError::new(info.name, rule))?;
                rules.entry((access.group, access.resource)).or_default().extend(access.verbs);
            }
        }
        Ok(Self { reader, executor, namespaces: BTreeSet::new() })
    }

    /// Makes a pair of `Role`s in this namespace, in place of the `ClusterRole`s. Repeat it for more.
    #[must_use]
    pub fn in_namespace(mut self, namespace: Namespace) -> Self {
        self.namespaces.insert(namespace);
        self
    }

    /// The objects to apply, each reader before its executor.
    pub fn manifests(&self) -> Vec<Value> {
        self.roles().map(|role| role.to_json()).collect()
    }

    /// The same objects as YAML documents, for `kubectl apply -f`.
    pub fn to_yaml(&self) -> String {
        self.roles().map(|role| role.to_yaml()).collect::<Vec<_>>().join("---\n")
    }

    fn roles(&self) -> impl Iterator<Item = Role<'_>> {
        let scopes = self.namespaces.iter().map(Some).chain(self.namespaces.is_empty().then_some(None));
        scopes.flat_map(|namespace| {
            let kind = if namespace.is_some() { "Role" } else { "ClusterRole" };
            [("stanchion-reader", &self.reader), ("stanchion-executor", &self.executor)]
                .map(|(name, rules)| Role { kind, name, namespace, rules })
        })
    }
}

struct Role<'a> {
    kind: &'static str,
    name: &'static str,
    namespace: Option<&'a Namespace>,
    rules: &'a Rules,
}

impl Role<'_> {
    fn rules(&self) -> impl Iterator<Item = Value> {
        let rules = self.rules.iter();
        rules.map(|((group, resource), verbs)| json!({"apiGroups": [group], "resources": [resource], "verbs": verbs}))
    }

    fn to_json(&self) -> Value {
        let metadata = match self.namespace {
            Some(namespace) => json!({"name": self.name, "namespace": namespace}),
            None => json!({"name": self.name}),
        };
        json!({"apiVersion": API_VERSION, "kind": self.kind, "metadata": metadata, "rules": Value::from_iter(self.rules())})
    }

    /// Values are written as JSON, which is YAML too: unquoted, the namespace `no` would be a boolean.
    fn to_yaml(&self) -> String {
        let mut yaml =
            format!("apiVersion: {API_VERSION}\nkind: {}\nmetadata:\n  name: {}\n", self.kind, self.name);
        yaml.extend(self.namespace.map(|namespace| format!("  namespace: {}\n", json!(namespace))));
        yaml += if self.rules.is_empty() { "rules: []\n" } else { "rules:\n" };
        yaml.extend(self.rules().map(|rule| {
            format!(
                "  - apiGroups: {}\n    resources: {}\n    verbs: {}\n",
                rule["apiGroups"], rule["resources"], rule["verbs"]
            )
        }));
        yaml
    }
}
