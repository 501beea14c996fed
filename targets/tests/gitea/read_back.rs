//! What people do to a pull request before anyone reads it back.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stanchion_approval::Outcome::{Applied, NotApplied};
use stanchion_approval::{Plan, ReadBack};

use crate::server::{BASE, Repository, api};
use crate::support::{Approval, assert_report};

/// A pull request that was opened, and its receipt.
async fn opened(repository: &Repository) -> (Approval, Value) {
    let approval = repository.approve(&repository.culprit, Plan::new()).await;
    let report = repository.forge.revert(approval.permit()).await;
    assert_report(&report, Applied, "pull request 1");
    (approval, report.receipt().clone())
}

async fn assert_found(repository: &Repository, approval: &Approval, receipt: &Value) {
    let found = repository.forge.read_back(approval.envelope.proposal().unwrap()).await.unwrap();
    let url = &repository.get("/pulls/1").await["html_url"];
    let expected = ReadBack::applied(format!("found pull request 1 at {}", url.as_str().unwrap()));
    assert_eq!(found, expected.with_receipt(receipt));
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_pull_request_is_found_whatever_its_base_state_and_place_in_the_list() {
    let repository = Repository::create().await;
    let (approval, receipt) = opened(&repository).await;
    let pulls = format!("repos/{}/pulls", repository.name);
    repository.git(&["push", "origin", "HEAD:refs/heads/hotfix"]);
    repository.commit("notes.txt", "unrelated");
    // The test server sends three to a page, whatever is asked for.
    for branch in ["a", "b", "c", "d"] {
        repository.git(&["push", "origin", &format!("HEAD:refs/heads/{branch}")]);
        api("POST", &pulls, json!({"base": BASE, "head": branch, "title": "Unrelated"})).await;
    }
    api("PATCH", &format!("{pulls}/1"), json!({"base": "hotfix"})).await;
    assert_found(&repository, &approval, &receipt).await;

    api("PATCH", &format!("{pulls}/1"), json!({"state": "closed"})).await;
    repository.git(&["push", "origin", &format!(":stanchion/revert-{}", approval.envelope.id())]);
    assert_found(&repository, &approval, &receipt).await;

    let never_run = repository.approve(&repository.culprit, Plan::new()).await;
    let found = repository.forge.read_back(never_run.envelope.proposal().unwrap()).await.unwrap();
    assert_eq!(found.outcome(), NotApplied);
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn the_revert_commit_is_found_under_pages_of_later_ones() {
    let repository = Repository::create().await;
    let (approval, receipt) = opened(&repository).await;
    let branch = format!("stanchion/revert-{}", approval.envelope.id());
    repository.git(&["fetch", "origin"]);
    repository.git(&["switch", &branch]);
    let last = (0..7).map(|n| repository.commit("notes.txt", n.to_string())).collect::<Vec<_>>().remove(6);
    repository.git(&["push", "origin", &branch]);
    // Gitea moves a pull request's head in the background.
    let began = Instant::now();
    let first_page = loop {
        let page = repository.get("/pulls/1/commits").await.to_string();
        if page.contains(&last) || began.elapsed().as_secs() > 60 {
            break page;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    };
    assert!(!first_page.contains(receipt["revert_commit"].as_str().unwrap()));
    assert_found(&repository, &approval, &receipt).await;
}
