//! What goes wrong between the push and the answer to the pull request.

use std::time::Duration;

use stanchion_approval::Outcome::{Applied, NotApplied, Unknown};
use stanchion_approval::Plan;
use stanchion_targets::Forge;

use crate::server::{Repository, forge_at, forward};
use crate::support::proxy::{Counter, Fault, serve};
use crate::support::{assert_report, setting};

/// A proxy that counts each POST to a path with this ending, and applies the fault to it.
async fn proxy(ending: &'static str, fault: Fault) -> (String, Counter) {
    let writes = Counter::default();
    let counter = writes.clone();
    let url = serve(move |request| {
        let chosen = request.method() == "POST" && request.uri().path().ends_with(ending);
        let chosen = chosen.then(|| writes.add()).is_some();
        async move { if chosen { fault.apply(request, forward).await } else { Some(forward(request).await) } }
    });
    (url.await, counter)
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_write_with_no_clear_answer_is_unknown_and_sent_once() {
    let repository = Repository::create().await;
    for (ending, fault, truth) in [
        ("/pulls", Fault::LoseResponse, Applied),
        ("/pulls", Fault::ReplaceResponse(502), Applied),
        ("/pulls", Fault::LoseRequest, NotApplied),
        ("/git-receive-pack", Fault::ReplaceResponse(502), NotApplied),
    ] {
        let (url, writes) = proxy(ending, fault).await;
        let approval = repository.approve(&repository.culprit, Plan::new()).await;
        let pulls_before = repository.pulls().await.len();
        let report = forge_at(&url).revert(approval.permit()).await;
        assert_eq!((report.outcome(), writes.get()), (Unknown, 1), "{fault:?}: {}", report.detail());

        let found = repository.forge.read_back(approval.envelope.proposal().unwrap()).await.unwrap();
        let (claim, pulls) = (approval.reconcile(&report, &found), repository.pulls().await);
        assert_eq!((claim.outcome(), pulls.len() - pulls_before), (truth, usize::from(truth == Applied)));
        match truth {
            Applied => assert_eq!(claim.receipt()["revert_commit"], pulls[0]["head"]["sha"]),
            _ => assert!(claim.detail().contains("left over"), "{}", claim.detail()),
        }
    }
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_request_that_a_proxy_repeats_still_opens_one_pull_request() {
    let repository = Repository::create().await;
    let (url, _) = proxy("/pulls", Fault::Repeat).await;
    let approval = repository.approve(&repository.culprit, Plan::new()).await;
    assert_report(&forge_at(&url).revert(approval.permit()).await, Applied, "pull request 1");
    assert_eq!(repository.pulls().await.len(), 1);
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_repeated_request_whose_first_copy_cannot_be_looked_up_is_unknown() {
    let repository = Repository::create().await;
    let url = serve(|request| async move {
        match request.uri().path() {
            path if path.ends_with("/pulls") => Fault::Repeat.apply(request, forward).await,
            path if path.contains("/pulls/") => Fault::Reject(503).apply(request, forward).await,
            _ => Some(forward(request).await),
        }
    });
    let approval = repository.approve(&repository.culprit, Plan::new()).await;
    assert_report(&forge_at(&url.await).revert(approval.permit()).await, Unknown, "looked up");
    assert_eq!(repository.pulls().await[0]["state"], "open");
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_fetch_that_fails_or_hangs_is_not_applied() {
    let repository = Repository::create().await;
    for (fault, cause) in [(Fault::Reject(500), "git clone failed"), (Fault::Hang, "no answer within")] {
        let (url, _) = proxy("/git-upload-pack", fault).await;
        let forge = Forge::gitea(&url, setting("STANCHION_TEST_GITEA_TOKEN")).timeout(Duration::from_secs(5));
        let approval = repository.approve(&repository.culprit, Plan::new()).await;
        assert_report(&forge.build().unwrap().revert(approval.permit()).await, NotApplied, cause);
    }
    repository.assert_untouched().await;
}
