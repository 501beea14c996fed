//! The test cluster. Its controllers start only for the tests in `controllers`. The others write each status.

use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{Request, Response};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};
use stanchion_action_catalog::Roles;
use stanchion_action_catalog::builtin::{Builtin, ScaleReplica};
use stanchion_approval::Plan;
use stanchion_targets::Cluster;

use crate::support::proxy::buffered;
use crate::support::{Approval, setting};

/// A plain client, which shares no code with the target.
#[derive(Clone)]
pub(crate) struct User(kube::Client);

impl User {
    async fn named(context: &str) -> Self {
        let file = Kubeconfig::read_from(setting("STANCHION_TEST_KUBECONFIG")).unwrap();
        let options = KubeConfigOptions { context: Some(context.into()), ..Default::default() };
        Self(kube::Config::from_custom_kubeconfig(file, &options).await.unwrap().try_into().unwrap())
    }

    pub(crate) async fn forward(self, mut request: Request<Bytes>) -> Response<Bytes> {
        request.headers_mut().remove(http::header::HOST);
        buffered(self.0.send(request.map(Into::into)).await.unwrap()).await
    }

    pub(crate) async fn call(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let content = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let body = if body.is_null() { Bytes::new() } else { body.to_string().into() };
        let request = Request::builder().method(method).uri(path).header("content-type", content);
        let response = self.clone().forward(request.body(body).unwrap()).await;
        (response.status().as_u16(), serde_json::from_slice(response.body()).unwrap())
    }

    pub(crate) async fn must(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, answer) = self.call(method, path, body).await;
        assert!(status < 300, "{method} {path}: {answer}");
        answer
    }
}

/// A settled workload of three replicas, in a namespace of its own where the executor has its role.
#[derive(Clone)]
pub(crate) struct Shop {
    pub(crate) admin: User,
    pub(crate) executor: User,
    pub(crate) cluster: Cluster,
    pub(crate) namespace: String,
    pub(crate) path: String,
    kind: &'static str,
}

impl Shop {
    pub(crate) async fn open(kind: &'static str) -> Self {
        let shop = Self::unsettled(kind).await;
        shop.settle().await;
        shop
    }

    /// With its status left to a controller.
    pub(crate) async fn unsettled(kind: &'static str) -> Self {
        let (admin, executor) = (User::named("admin").await, User::named("executor").await);
        let created =
            admin.must("POST", "/api/v1/namespaces", json!({"metadata": {"generateName": "shop-"}})).await;
        let namespace = created["metadata"]["name"].as_str().unwrap().to_owned();
        let rbac = format!("/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}");
        for role in Roles::of::<Builtin>().unwrap().in_namespace(namespace.parse().unwrap()).manifests() {
            admin.must("POST", &format!("{rbac}/roles"), role).await;
        }
        let binding = json!({
            "metadata": {"name": "executor"},
            "roleRef": {"kind": "Role", "name": "stanchion-executor"},
            "subjects": [{"kind": "User", "name": "executor"}],
        });
        admin.must("POST", &format!("{rbac}/rolebindings"), binding).await;

        let cluster =
            Cluster::from_kubeconfig(setting("STANCHION_TEST_KUBECONFIG"), "executor").await.unwrap();
        let path = format!("/apis/apps/v1/namespaces/{namespace}/{kind}s/checkout");
        let shop = Self { admin, executor, cluster, namespace, path, kind };
        shop.post().await;
        // The authorizer learns of a binding through a watch.
        let began = Instant::now();
        while shop.executor.call("GET", &shop.path, Value::Null).await.0 != 200 {
            assert!(began.elapsed() < Duration::from_secs(30), "the role never took effect");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        shop
    }

    pub(crate) async fn create(&self) {
        self.post().await;
        self.settle().await;
    }

    async fn post(&self) {
        let labels = json!({"app": "checkout"});
        let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "checkout:2.7"}]}});
        let spec = json!({"replicas": 3, "selector": {"matchLabels": labels}, "template": pod});
        let workload = json!({"metadata": {"name": "checkout"}, "spec": spec});
        self.admin.must("POST", self.path.trim_end_matches("/checkout"), workload).await;
    }

    /// Changes the spec, and lets the rollout finish.
    pub(crate) async fn edit(&self, spec: Value) {
        self.admin.must("PATCH", &self.path, json!({"spec": spec})).await;
        self.settle().await;
    }

    async fn settle(&self) {
        let (generation, replicas) = self.generation_and_replicas().await;
        self.set_status(
            json!({"observedGeneration": generation, "replicas": replicas, "updatedReplicas": replicas}),
        )
        .await;
    }

    pub(crate) async fn set_status(&self, status: Value) {
        self.admin.must("PATCH", &format!("{}/status", self.path), json!({"status": status})).await;
    }

    pub(crate) async fn generation_and_replicas(&self) -> (u64, u64) {
        let workload = self.admin.must("GET", &self.path, Value::Null).await;
        (workload["metadata"]["generation"].as_u64().unwrap(), workload["spec"]["replicas"].as_u64().unwrap())
    }

    pub(crate) async fn approve(&self, from: u32, to: u32) -> Approval {
        let call = json!({"namespace": self.namespace, "kind": self.kind, "name": "checkout", "from": from, "to": to});
        let call: ScaleReplica = serde_json::from_value(call).unwrap();
        let state = self.cluster.state(&call).await.unwrap();
        Approval::of(Builtin::ScaleReplica(call), &state, Plan::new())
    }
}

pub(crate) fn kubeconfig(url: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Config\nclusters:\n- name: test\n  cluster:\n    server: {url}\n\
         contexts:\n- name: test\n  context:\n    cluster: test\n"
    )
}

pub(crate) async fn cluster_from(kubeconfig: &str) -> Result<Cluster, stanchion_targets::Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kubeconfig");
    std::fs::write(&path, kubeconfig).unwrap();
    Cluster::from_kubeconfig(path, "test").await
}
