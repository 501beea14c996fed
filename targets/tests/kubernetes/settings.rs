//! These need no API server.

use bytes::Bytes;
use http::Response;
use serde_json::json;
use stanchion_targets::Error;

use crate::server::{cluster_from, kubeconfig};
use crate::support::proxy::serve;

#[tokio::test]
async fn a_kubeconfig_works_as_people_save_it() {
    let workload =
        json!({"metadata": {"uid": "u", "generation": 7, "resourceVersion": "9"}, "spec": {"replicas": 3}});
    let url =
        serve(move |_| std::future::ready(Some(Response::new(Bytes::from(workload.to_string()))))).await;
    let call = json!({"namespace": "shop", "kind": "deployment", "name": "web", "from": 3, "to": 5});
    let (call, clean) = (serde_json::from_value(call).unwrap(), kubeconfig(&url));
    for text in [format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), clean.replace('\n', "\n\n"), clean]
    {
        assert_eq!(cluster_from(&text).await.unwrap().state(&call).await.unwrap(), "uid=u generation=7");
    }
}

#[tokio::test]
async fn a_bad_kubeconfig_is_never_quoted() {
    for text in ["users: EXAMPLE_ONLY", "users: [EXAMPLE_ONLY", "current-context: EXAMPLE_ONLY"] {
        let error = cluster_from(text).await.unwrap_err();
        assert!(matches!(error, Error::Settings(cause) if !cause.contains("EXAMPLE_ONLY")), "{error}");
    }
}
