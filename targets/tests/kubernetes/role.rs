use serde_json::{Value, json};
use stanchion_approval::Outcome::NotApplied;

use crate::server::Shop;
use crate::support::assert_report;

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn the_executor_cannot_change_an_image_or_read_a_secret() {
    let shop = Shop::open("deployment").await;
    let secrets = format!("/api/v1/namespaces/{}/secrets", shop.namespace);
    shop.admin.must("POST", &secrets, json!({"metadata": {"name": "db"}, "stringData": {"a": "b"}})).await;
    let image = json!({"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "other"}]}}}});
    let mut whole = shop.admin.must("GET", &shop.path, Value::Null).await;
    whole["spec"]["template"]["spec"]["containers"][0]["image"] = json!("other");

    for (method, path, body) in [
        ("PUT", &shop.path, whole),
        ("PATCH", &shop.path, image),
        ("GET", &format!("{secrets}/db"), Value::Null),
        ("GET", &secrets, Value::Null),
        ("DELETE", &shop.path, Value::Null),
    ] {
        assert_eq!(shop.executor.call(method, path, body.clone()).await.0, 403, "{method} {path}");
        // The request itself is sound: only the role stands in its way.
        shop.admin.must(method, path, body).await;
    }
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn a_write_that_the_role_forbids_is_not_applied() {
    let shop = Shop::open("deployment").await;
    let role =
        format!("/apis/rbac.authorization.k8s.io/v1/namespaces/{}/roles/stanchion-executor", shop.namespace);
    let only_reads =
        json!({"rules": [{"apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["get"]}]});
    shop.admin.must("PATCH", &role, only_reads).await;
    while shop.executor.call("GET", &format!("{}/scale", shop.path), Value::Null).await.0 != 403 {
        tokio::task::yield_now().await;
    }
    assert_report(&shop.cluster.scale(shop.approve(3, 5).await.permit()).await, NotApplied, "forbidden");
}
