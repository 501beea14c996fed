//! What goes wrong between the read and the answer to the write.

use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use serde_json::json;
use stanchion_approval::Outcome::{Applied, NotApplied, Unknown};
use stanchion_targets::Cluster;

use crate::server::{Shop, cluster_from, kubeconfig};
use crate::support::assert_report;
use crate::support::proxy::{Counter, Fault, serve};

/// The executor's cluster behind a proxy, which counts each PUT and leaves it to `on_write`.
async fn proxied<F>(
    shop: &Shop,
    on_write: impl Fn(Shop, usize, Request<Bytes>) -> F + Clone + Send + 'static,
) -> (Cluster, Counter)
where
    F: Future<Output = Option<Response<Bytes>>> + Send,
{
    let (shop, writes) = (shop.clone(), Counter::default());
    let counter = writes.clone();
    let url = serve(move |request| {
        let (shop, on_write, writes) = (shop.clone(), on_write.clone(), writes.clone());
        async move {
            if request.method() != "PUT" {
                return Some(shop.executor.forward(request).await);
            }
            let write = on_write(shop, writes.add(), request);
            write.await
        }
    });
    (cluster_from(&kubeconfig(&url.await)).await.unwrap(), counter)
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn a_write_with_no_clear_answer_is_unknown_and_sent_once() {
    for (fault, truth, stored) in [
        (Fault::LoseResponse, Applied, (2, 5)),
        (Fault::Hang, Applied, (2, 5)),
        (Fault::ReplaceResponse(504), Applied, (2, 5)),
        (Fault::ReplaceResponse(200), Applied, (2, 5)),
        (Fault::Repeat, Applied, (2, 5)),
        (Fault::LoseRequest, NotApplied, (1, 3)),
        (Fault::Reject(503), NotApplied, (1, 3)),
    ] {
        let shop = Shop::open("deployment").await;
        let approval = shop.approve(3, 5).await;
        let (cluster, writes) = proxied(&shop, move |shop, _, request| {
            fault.apply(request, move |it| shop.executor.clone().forward(it))
        })
        .await;

        let report = cluster.with_timeout(Duration::from_secs(5)).scale(approval.permit()).await;
        assert_eq!((report.outcome(), writes.get()), (Unknown, 1), "{fault:?}: {}", report.detail());
        assert_eq!(shop.generation_and_replicas().await, stored, "{fault:?}");

        let found = shop.cluster.read_back(approval.envelope.proposal().unwrap()).await.unwrap();
        assert_eq!(approval.reconcile(&report, &found).outcome(), truth, "{fault:?}");
    }
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn a_throttled_write_is_not_applied_and_not_repeated() {
    let shop = Shop::open("deployment").await;
    let (cluster, writes) = proxied(&shop, |shop, _, request| {
        Fault::Reject(429).apply(request, move |it| shop.executor.clone().forward(it))
    })
    .await;
    assert_report(&cluster.scale(shop.approve(3, 5).await.permit()).await, NotApplied, "429");
    assert_eq!(writes.get(), 1);
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn a_status_update_between_the_read_and_the_write_is_no_refusal() {
    let shop = Shop::open("deployment").await;
    let (cluster, writes) = proxied(&shop, |shop, earlier, request| async move {
        if earlier < 2 {
            shop.set_status(json!({"readyReplicas": earlier + 1})).await;
        }
        Some(shop.executor.forward(request).await)
    })
    .await;
    assert_report(&cluster.scale(shop.approve(3, 5).await.permit()).await, Applied, "scaled");
    assert_eq!((writes.get(), shop.generation_and_replicas().await), (3, (2, 5)));
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn a_change_between_the_read_and_the_write_is_refused() {
    let shop = Shop::open("deployment").await;
    let approval = shop.approve(3, 5).await;
    let (cluster, writes) = proxied(&shop, |shop, _, request| async move {
        shop.edit(json!({"minReadySeconds": 5})).await;
        Some(shop.executor.forward(request).await)
    })
    .await;
    assert_report(&cluster.scale(approval.permit()).await, NotApplied, "generation 2");
    assert_eq!((writes.get(), shop.generation_and_replicas().await), (1, (2, 3)));
    assert_eq!(cluster.read_back(approval.envelope.proposal().unwrap()).await.unwrap().outcome(), NotApplied);
}

#[tokio::test]
#[ignore = "needs kube-apiserver"]
async fn the_eighth_conflict_ends_the_write() {
    for (conflicts, outcome, detail) in [(7, Applied, "scaled"), (8, NotApplied, "8 writes in a row")] {
        let shop = Shop::open("deployment").await;
        let (cluster, writes) = proxied(&shop, move |shop, earlier, request| async move {
            if earlier < conflicts {
                shop.set_status(json!({"readyReplicas": 1 + earlier % 2})).await;
            }
            Some(shop.executor.forward(request).await)
        })
        .await;
        assert_report(&cluster.scale(shop.approve(3, 5).await.permit()).await, outcome, detail);
        assert_eq!(writes.get(), 8);
    }
}
