//! The reads in which GitHub differs from Gitea, against a mock.

use bytes::Bytes;
use http::Response;
use serde_json::json;
use stanchion_action_catalog::builtin::{Builtin, GitRevert};
use stanchion_approval::{Plan, ReadBack};
use stanchion_targets::Forge;

use crate::support::Approval;
use crate::support::proxy::serve;

#[tokio::test]
#[ignore = "needs git"]
async fn the_head_and_the_pull_request_are_read_from_githubs_shapes() {
    let [head, culprit, revert, later] = ["a", "b", "c", "d"].map(|digit| digit.repeat(40));
    let call = json!({"repository": "shop/checkout", "branch": "main", "commit": culprit});
    let call: GitRevert = serde_json::from_value(call).unwrap();
    let approval = Approval::of(Builtin::GitRevert(call.clone()), &head, Plan::new());
    let answers = json!({
        "branches/main": {"name": "main", "commit": {"sha": head, "parents": [{"sha": culprit}]}},
        format!("pulls?state=all&direction=asc&head=shop:stanchion/revert-{}", approval.envelope.id()):
            [{"number": 7, "html_url": "/pull/7"}],
        "pulls/7/commits":
            [{"sha": later, "parents": [{"sha": revert}]}, {"sha": revert, "parents": [{"sha": head}]}],
    });
    let url = serve(move |request| {
        assert_eq!(request.headers()["authorization"], "Bearer EXAMPLE_ONLY");
        assert!(request.headers().contains_key("user-agent"));
        let answer = &answers[request.uri().to_string().trim_start_matches("/api/v3/repos/shop/checkout/")];
        std::future::ready(Some(Response::new(Bytes::from(answer.to_string()))))
    });
    let forge = Forge::github_enterprise(&url.await, "EXAMPLE_ONLY").build().unwrap();

    assert_eq!(forge.state(&call).await.unwrap(), head);
    let expected =
        ReadBack::applied("found pull request 7 at /pull/7").with_receipt(&json!({"revert_commit": revert}));
    assert_eq!(forge.read_back(approval.envelope.proposal().unwrap()).await.unwrap(), expected);
    assert!(!format!("{forge:?}").contains("EXAMPLE_ONLY"));
}
