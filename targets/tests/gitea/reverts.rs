use serde_json::{Value, json};
use stanchion_approval::Outcome::{Applied, NotApplied};
use stanchion_approval::Plan;

use crate::server::{BASE, Repository, api, settings};
use crate::support::assert_report;

/// The oracle is `git revert`, in the developer's working tree.
async fn assert_reverts_like_git(repository: &Repository, commit: &str) {
    repository.push().await;
    let head = repository.git(&["rev-parse", "HEAD"]);
    let report = repository.forge.revert(repository.approve(commit, Plan::new()).await.permit()).await;
    assert_report(&report, Applied, "opened pull request 1");

    repository.git(&["fetch", "origin"]);
    repository.git(&["revert", "--no-edit", "--mainline", "1", commit]);
    let id = |name: String| repository.git(&["rev-parse", &name]);
    let revert = id(format!("origin/stanchion/revert-{}", report.claim()));
    assert_eq!(id(format!("{revert}^{{tree}}")), id("HEAD^{tree}".into()));
    assert_eq!(id(format!("{revert}^@")), head);
    assert_eq!(id(format!("origin/{BASE}")), head, "the base branch was written to");
    assert_eq!(report.receipt()["revert_commit"], revert);
    let [pull] = &repository.pulls().await[..] else { panic!("not one pull request") };
    assert_eq!((&pull["base"]["ref"], &pull["head"]["sha"]), (&json!(BASE), &json!(revert)));
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_revert_follows_a_rename_and_keeps_later_edits() {
    let repository = Repository::create().await;
    repository.git(&["mv", "checkout.toml", "réglages.toml"]);
    repository.commit("réglages.toml", settings(3, 60));
    assert_reverts_like_git(&repository, &repository.culprit).await;
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_merge_with_binary_and_deleted_files_is_reverted_whole() {
    let repository = Repository::create().await;
    repository.git(&["switch", "--create", "feature"]);
    repository.git(&["rm", "checkout.toml"]);
    repository.commit("logo.bin", [0, 159, 146, 150]);
    repository.git(&["switch", BASE]);
    repository.git(&["merge", "--no-ff", "--no-edit", "feature"]);
    let merge = repository.git(&["rev-parse", "HEAD"]);
    repository.commit("notes.txt", "later");
    assert_reverts_like_git(&repository, &merge).await;
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn the_reasoning_is_in_the_pull_request_as_redacted_text() {
    let repository = Repository::create().await;
    let evidence =
        "Latency rose. password=EXAMPLE_ONLY\n```\n\n@owner closes #1\r![x](pixel.png) <img src=pixel.png>";
    let plan = Plan::new().evidence(evidence).expected_effect("Latency falls.").risk("Fewer retries.");
    let approval = repository.approve(&repository.culprit, plan).await;
    assert_report(&repository.forge.revert(approval.permit()).await, Applied, "opened");

    // Through the repository's own route: the general one crashes Gitea 1.25 on a commit id.
    let render = async |text: &str| {
        let request = json!({"Mode": "comment", "Context": repository.name, "Text": text});
        let page = api("POST", &format!("repos/{}/markdown", repository.name), request).await;
        String::from_utf8_lossy(&page).into_owned()
    };
    let page = render(repository.pulls().await[0]["body"].as_str().unwrap()).await;
    let unguarded = render(&evidence.replace("```", "")).await;
    for text in ["Latency rose.", "@owner closes #1", "Latency falls.", "Fewer retries."] {
        assert!(page.contains(text), "{text} is not in {page}");
    }
    for markup in ["EXAMPLE_ONLY", "<img", ">@owner</a>", "ref-issue"] {
        assert!(unguarded.contains(markup), "{markup} is not in {unguarded}");
        assert!(!page.contains(markup), "{markup} is in {page}");
    }
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_moved_head_is_not_applied() {
    let repository = Repository::create().await;
    let approval = repository.approve(&repository.culprit, Plan::new()).await;
    repository.commit("notes.txt", "unrelated");
    repository.push().await;
    assert_report(&repository.forge.revert(approval.permit()).await, NotApplied, "has moved");
    repository.assert_untouched().await;
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_conflict_or_a_commit_that_cannot_be_reverted_is_not_applied() {
    let repository = Repository::create().await;
    let first = repository.git(&["rev-parse", "HEAD^"]);
    let undone = repository.commit("notes.txt", "soon gone");
    repository.git(&["revert", "--no-edit", &undone]);
    repository.commit("checkout.toml", settings(5, 30));
    repository.push().await;
    for (commit, cause) in [
        (&repository.culprit, "conflicts with later changes: checkout.toml"),
        (&undone, "change nothing"),
        (&first, "is the first"),
        (&"1".repeat(40), "not on the branch"),
    ] {
        let approval = repository.approve(commit, Plan::new()).await;
        assert_report(&repository.forge.revert(approval.permit()).await, NotApplied, cause);
    }
    repository.assert_untouched().await;
}

#[tokio::test]
#[ignore = "needs Gitea"]
async fn a_refused_pull_request_or_push_leaves_nothing_behind() {
    let repository = Repository::create().await;
    let path = format!("repos/{}", repository.name);
    api("PATCH", &path, json!({"has_pull_requests": false})).await;
    let approval = repository.approve(&repository.culprit, Plan::new()).await;
    assert_report(&repository.forge.revert(approval.permit()).await, NotApplied, "pull request was refused");
    api("PATCH", &path, json!({"has_pull_requests": true})).await;

    api("PUT", &format!("{path}/collaborators/executor"), json!({"permission": "read"})).await;
    let approval = repository.approve(&repository.culprit, Plan::new()).await;
    assert_report(&repository.forge.revert(approval.permit()).await, NotApplied, "git push failed");
    repository.assert_untouched().await;

    // With no access at all, "not found" proves nothing.
    api("DELETE", &format!("{path}/collaborators/executor"), Value::Null).await;
    assert!(repository.forge.read_back(approval.envelope.proposal().unwrap()).await.is_err());
}
