//! A private repository on the test server, and a developer's clone of it.

use std::process::Command;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::Full;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::{Builtin, GitRevert};
use stanchion_approval::Plan;
use stanchion_targets::Forge;
use tempfile::TempDir;

use crate::support::proxy::buffered;
use crate::support::{Approval, setting};

/// Every test uses a base branch with a slash, which is the harder case in a URL.
pub(crate) const BASE: &str = "release/2.8";

pub(crate) fn forge_at(url: &str) -> Forge {
    Forge::gitea(url, setting("STANCHION_TEST_GITEA_TOKEN") + "\r\n").build().unwrap()
}

pub(crate) async fn forward(mut request: Request<Bytes>) -> Response<Bytes> {
    *request.uri_mut() = format!("{}{}", setting("STANCHION_TEST_GITEA_URL"), request.uri()).parse().unwrap();
    request.headers_mut().remove(http::header::TRANSFER_ENCODING);
    let client = Client::builder(TokioExecutor::new()).build_http();
    buffered(client.request(request.map(Full::new)).await.unwrap()).await
}

pub(crate) async fn api(method: &str, path: &str, body: Value) -> Bytes {
    let request = Request::builder()
        .method(method)
        .uri(format!("/api/v1/{path}"))
        .header("authorization", format!("token {}", setting("STANCHION_TEST_GITEA_OWNER_TOKEN")))
        .header("content-type", "application/json");
    let response = forward(request.body(body.to_string().into()).unwrap()).await;
    assert!(response.status().is_success(), "{method} {path}: {response:?}");
    response.into_body()
}

pub(crate) struct Repository {
    pub(crate) name: String,
    pub(crate) forge: Forge,
    /// The commit that set `retries = 3`. It is the head of the base branch.
    pub(crate) culprit: String,
    clone: TempDir,
}

pub(crate) fn settings(retries: u32, timeout: u32) -> String {
    format!("retries = {retries}\n{}timeout = {timeout}\n", "# unrelated\n".repeat(8))
}

impl Repository {
    pub(crate) async fn create() -> Self {
        let clone = tempfile::Builder::new().prefix("shop").tempdir().unwrap();
        let short_name = clone.path().file_name().unwrap().to_str().unwrap();
        api("POST", "user/repos", json!({"name": short_name, "private": true, "default_branch": BASE})).await;
        let (name, url) = (format!("owner/{short_name}"), setting("STANCHION_TEST_GITEA_URL"));
        api("PUT", &format!("repos/{name}/collaborators/executor"), json!({"permission": "write"})).await;

        let mut repository = Self { name, forge: forge_at(&url), culprit: String::new(), clone };
        let url = url.replace("//", &format!("//owner:{}@", setting("STANCHION_TEST_GITEA_OWNER_TOKEN")));
        repository.git(&["init", "--initial-branch", BASE]);
        repository.git(&["remote", "add", "origin", &format!("{url}/{}.git", repository.name)]);
        repository.commit("checkout.toml", settings(1, 30));
        repository.culprit = repository.commit("checkout.toml", settings(3, 30));
        repository.push().await;
        repository
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(&self.clone).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=Developer", "-c", "user.email=developer@localhost"]);
        let output = git.args(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub(crate) fn commit(&self, file: &str, content: impl AsRef<[u8]>) -> String {
        std::fs::write(self.clone.path().join(file), content).unwrap();
        self.git(&["add", file]);
        self.git(&["commit", "--message", "Change a setting"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub(crate) async fn push(&self) {
        self.git(&["push", "origin", BASE]);
        // Gitea notes in the background that a repository is no longer empty.
        for _ in 0..300 {
            if self.get("").await["empty"] == false {
                return;
            }
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
        panic!("the repository stayed empty");
    }

    pub(crate) async fn get(&self, path: &str) -> Value {
        serde_json::from_slice(&api("GET", &format!("repos/{}{path}", self.name), Value::Null).await).unwrap()
    }

    pub(crate) async fn pulls(&self) -> Vec<Value> {
        self.get("/pulls?state=all").await.as_array().unwrap().clone()
    }

    pub(crate) async fn approve(&self, commit: &str, plan: Plan) -> Approval {
        let call = json!({"repository": self.name, "branch": BASE, "commit": commit});
        let call: GitRevert = serde_json::from_value(call).unwrap();
        let state = self.forge.state(&call).await.unwrap();
        Approval::of(Builtin::GitRevert(call), &state, plan)
    }

    /// The server has the developer's base branch, no other branch, and no pull request.
    pub(crate) async fn assert_untouched(&self) {
        let base = format!("{}\trefs/heads/{BASE}", self.git(&["rev-parse", BASE]));
        assert_eq!(self.git(&["ls-remote", "--heads", "origin"]), base);
        assert!(self.pulls().await.is_empty());
    }
}
