//! Rollouts as the real controller manager drives them. There is no kubelet, so the tests mark pods as ready.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stanchion_approval::Outcome::{Applied, NotApplied};

use crate::server::Shop;
use crate::support::assert_report;

const GOOD: &str = "checkout:2.7";
const BAD: &str = "checkout:2.8";

impl Shop {
    async fn pods(&self) -> Vec<Value> {
        let list =
            self.admin.must("GET", &format!("/api/v1/namespaces/{}/pods", self.namespace), Value::Null).await;
        list["items"].as_array().unwrap().clone()
    }

    async fn set_ready(&self, pod: &Value, ready: &str) {
        let name = pod["metadata"]["name"].as_str().unwrap();
        let status =
            json!({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": ready}]}});
        // The pod may be gone by now.
        self.admin
            .call("PATCH", &format!("/api/v1/namespaces/{}/pods/{name}/status", self.namespace), status)
            .await;
    }

    async fn set_image(&self, image: &str) {
        let pod = json!({"spec": {"containers": [{"name": "app", "image": image}]}});
        self.admin.must("PATCH", &self.path, json!({"spec": {"template": pod}})).await;
    }

    /// Starts the pods of these images, until the controller has seen the spec and its status satisfies `done`.
    async fn run_until(&self, starting: &[&str], done: impl Fn(&Value, &[Value]) -> bool) {
        let began = Instant::now();
        loop {
            let (workload, pods) = (self.admin.must("GET", &self.path, Value::Null).await, self.pods().await);
            let status = &workload["status"];
            if status["observedGeneration"] == workload["metadata"]["generation"] && done(status, &pods) {
                return;
            }
            assert!(began.elapsed() < Duration::from_secs(90), "stuck at {status}");
            for pod in pods.iter().filter(|pod| starting.contains(&image(pod))) {
                self.set_ready(pod, "True").await;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn finish(&self) {
        self.run_until(&[GOOD], |status, pods| {
            let counts =
                ["replicas", "updatedReplicas", "availableReplicas"].iter().all(|it| status[it] == 3);
            let progressing = status["conditions"].to_string().contains("ReplicaSetUpdated");
            counts && !progressing && pods.iter().map(image).eq([GOOD; 3])
        })
        .await;
    }
}

fn image(pod: &Value) -> &str {
    pod["spec"]["containers"][0]["image"].as_str().unwrap()
}

fn has_a_bad_pod(status: &Value, pods: &[Value]) -> bool {
    status["replicas"] == pods.len() && pods.iter().any(|pod| image(pod) == BAD)
}

#[tokio::test]
#[ignore = "needs kube-controller-manager"]
async fn a_rollout_and_its_rollback_are_refused_until_the_last_bad_pod_is_gone() {
    for kind in ["statefulset", "deployment"] {
        let shop = Shop::unsettled(kind).await;
        shop.finish().await;
        shop.set_image(BAD).await;
        shop.run_until(&[], |status, pods| has_a_bad_pod(status, pods) && status["updatedReplicas"] == 1)
            .await;
        assert_report(&shop.cluster.scale(shop.approve(3, 5).await.permit()).await, NotApplied, "rollout");

        shop.set_image(GOOD).await;
        // A Deployment drops its unready pod at once. A StatefulSet waits for it, with both revisions the same.
        if kind == "statefulset" {
            shop.run_until(&[], |status, pods| {
                has_a_bad_pod(status, pods) && status["currentRevision"] == status["updateRevision"]
            })
            .await;
            assert_report(
                &shop.cluster.scale(shop.approve(3, 5).await.permit()).await,
                NotApplied,
                "rollout",
            );
            shop.run_until(&[BAD], |_, pods| pods.iter().all(|pod| image(pod) == GOOD)).await;
        }
        shop.finish().await;
        assert_report(&shop.cluster.scale(shop.approve(3, 5).await.permit()).await, Applied, "scaled");
    }
}

#[tokio::test]
#[ignore = "needs kube-controller-manager"]
async fn pods_that_are_unready_or_yet_to_be_made_are_no_rollout() {
    for kind in ["statefulset", "deployment"] {
        let shop = Shop::unsettled(kind).await;
        shop.finish().await;
        shop.set_ready(&shop.pods().await[0], "False").await;
        shop.run_until(&[], |status, _| status["readyReplicas"] == 2).await;
        assert_report(&shop.cluster.scale(shop.approve(3, 5).await.permit()).await, Applied, "scaled");

        // A StatefulSet makes no new pod while one is unready.
        let made = if kind == "statefulset" { 3 } else { 5 };
        shop.run_until(&[], |status, _| status["replicas"] == made).await;
        assert_report(&shop.cluster.scale(shop.approve(5, 3).await.permit()).await, Applied, "scaled");
    }
}
