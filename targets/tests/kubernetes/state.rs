use std::time::Duration;

use serde_json::{Value, json};
use stanchion_approval::Outcome::{Applied, NotApplied};
use stanchion_targets::Error;

use crate::server::Shop;
use crate::support::assert_report;

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn both_kinds_scale_up_and_to_zero() {
    for (kind, to) in [("deployment", 5), ("deployment", 0), ("statefulset", 5), ("statefulset", 0)] {
        let shop = Shop::open(kind).await;
        let approval = shop.approve(3, to).await;
        assert_report(&shop.cluster.scale(approval.permit()).await, Applied, "scaled");
        assert_eq!(shop.generation_and_replicas().await, (2, to.into()));
    }
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn a_change_and_its_reversal_is_a_stale_state() {
    let shop = Shop::open("deployment").await;
    let approval = shop.approve(3, 5).await;
    shop.edit(json!({"replicas": 4})).await;
    shop.edit(json!({"replicas": 3})).await;
    assert_report(&shop.cluster.scale(approval.permit()).await, NotApplied, "generation 3");
    assert_eq!(shop.generation_and_replicas().await, (3, 3));
    let found = shop.cluster.read_back(approval.envelope.proposal().unwrap()).await;
    assert!(matches!(found, Err(Error::Inconclusive(_))));
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn a_workload_made_again_under_the_same_name_is_refused() {
    let shop = Shop::open("deployment").await;
    let approval = shop.approve(3, 5).await;
    shop.admin.must("DELETE", &shop.path, Value::Null).await;
    shop.create().await;
    assert_report(&shop.cluster.scale(approval.permit()).await, NotApplied, "another uid");
    assert_eq!(shop.generation_and_replicas().await, (1, 3));
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn a_rollout_in_progress_is_refused() {
    for (kind, status) in [
        ("deployment", json!({"replicas": 4, "updatedReplicas": 1})),
        ("statefulset", json!({"currentRevision": "old", "updateRevision": "new", "updatedReplicas": 1})),
    ] {
        let shop = Shop::open(kind).await;
        let approval = shop.approve(3, 5).await;
        shop.set_status(status).await;
        assert_report(&shop.cluster.scale(approval.permit()).await, NotApplied, "rollout");
        assert_eq!(shop.generation_and_replicas().await, (1, 3));
    }
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn a_status_update_after_the_approval_is_no_refusal() {
    let shop = Shop::open("deployment").await;
    let approval = shop.approve(3, 5).await;
    shop.set_status(json!({"readyReplicas": 1})).await;
    assert_report(&shop.cluster.scale(approval.permit()).await, Applied, "scaled");
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn no_write_begins_that_could_outlast_the_lease() {
    let shop = Shop::open("deployment").await;
    let approval = shop.approve(3, 5).await;
    let permit = approval.permit();
    approval.clock.advance(Duration::from_secs(55));
    assert_report(&shop.cluster.scale(permit).await, NotApplied, "lease");
    assert_eq!(shop.generation_and_replicas().await, (1, 3));
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn of_many_approvals_on_one_state_one_is_applied() {
    let shop = Shop::open("deployment").await;
    let mut approvals = Vec::new();
    for to in 4..12 {
        approvals.push((to, shop.approve(3, to).await));
    }
    let mut writes = tokio::task::JoinSet::new();
    for (to, approval) in approvals {
        let (cluster, permit) = (shop.cluster.clone(), approval.permit());
        writes.spawn(async move { (cluster.scale(permit).await.outcome(), to) });
    }
    let mut outcomes = writes.join_all().await;
    outcomes.retain(|(outcome, _)| *outcome != NotApplied);
    let [(Applied, to)] = outcomes[..] else { panic!("{outcomes:?}") };
    assert_eq!(shop.generation_and_replicas().await, (2, to.into()));
}
