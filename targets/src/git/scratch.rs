//! A throwaway bare clone, in which `git` works out the revert.
//!
//! Neither REST API has a revert, and they share no way to write a commit. Git's own protocol does, and its
//! merge handles renames, modes and binary files. Nothing is checked out, and no configuration is read.

use std::process::{Output, Stdio};
use std::time::Duration;

use stanchion_action_catalog::builtin::{CommitId, GitRevert};
use tempfile::TempDir;
use tokio::process::Command;

use crate::Error;
use crate::answer::quote;

/// The first version with `merge-tree --write-tree`.
const OLDEST_GIT: (u32, u32) = (2, 38);

/// All that `git` inherits: its name here, and its name there.
const INHERITED: [(&str, &str); 4] = [
    ("PATH", "PATH"),
    ("SYSTEMROOT", "SYSTEMROOT"),
    ("SSL_CERT_FILE", "GIT_SSL_CAINFO"),
    ("SSL_CERT_DIR", "GIT_SSL_CAPATH"),
];

pub(super) struct Remote {
    pub(super) url: String,
    /// For HTTP basic authentication.
    pub(super) credentials: String,
    pub(super) author: (String, String),
    pub(super) patience: Duration,
}

/// Why a step failed, in words for a report.
pub(super) struct Failed(pub(super) String);

impl From<Error> for Failed {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

pub(super) fn check_version() -> Result<(), Error> {
    let output = std::process::Command::new("git").arg("--version").output();
    let text = output.map(|it| String::from_utf8_lossy(&it.stdout).into_owned()).unwrap_or_default();
    let mut numbers = text.split([' ', '.']).filter_map(|part| part.trim().parse::<u32>().ok());
    let recent = numbers.next().zip(numbers.next()).is_some_and(|version| version >= OLDEST_GIT);
    recent.then_some(()).ok_or(Error::Settings("git 2.38 or later must be on the PATH"))
}

pub(super) struct Scratch<'a> {
    remote: &'a Remote,
    folder: TempDir,
}

impl<'a> Scratch<'a> {
    /// Fetches the branch's history. Files are fetched only when the merge needs them.
    pub(super) async fn fetch(remote: &'a Remote, call: &GitRevert) -> Result<Self, Failed> {
        let folder = TempDir::new().map_err(|error| Failed(format!("no temporary folder: {error}")))?;
        let scratch = Self { remote, folder };
        let url = format!("{}/{}.git", remote.url, call.repository);
        let branch = format!("--branch={}", call.branch);
        let only_history = ["--bare", "--template=", "--single-branch", "--no-tags", "--filter=blob:none"];
        scratch
            .run(&[&["clone", "--quiet"][..], &only_history, &[&branch, "--", &url, "."]].concat())
            .await?;
        Ok(scratch)
    }

    /// Makes the commit that reverts `commit` on top of `head`. A merge is reverted to its first parent.
    pub(super) async fn revert(
        &self,
        head: &CommitId,
        commit: &CommitId,
        message: &str,
    ) -> Result<CommitId, Failed> {
        let (head, commit) = (head.as_str(), commit.as_str());
        if !self.output(&["merge-base", "--is-ancestor", commit, head]).await?.status.success() {
            return Err(Failed("the commit is not on the branch".into()));
        }
        let Ok(before) = self.run(&["rev-parse", "--verify", &format!("{commit}^1^{{tree}}")]).await else {
            return Err(Failed("the commit is the first, so there is nothing to go back to".into()));
        };
        let now = self.run(&["rev-parse", "--verify", &format!("{head}^{{tree}}")]).await?;

        // A revert is a merge of today's tree and the tree before the commit, with the commit as their base.
        let ours = self.commit(&now, commit, "ours").await?;
        let theirs = self.commit(&before, commit, "theirs").await?;
        let merge = self
            .output(&["merge-tree", "--write-tree", "--name-only", "--no-messages", &ours, &theirs])
            .await?;
        if merge.status.code() == Some(1) && !merge.stdout.is_empty() {
            let listing = String::from_utf8_lossy(&merge.stdout);
            let files = listing.split_once('\n').unwrap_or_default().1;
            return Err(Failed(format!("the revert conflicts with later changes: {}", quote(files))));
        }
        let tree = succeeded("merge-tree", &merge)?;
        if tree == now {
            return Err(Failed("the revert would change nothing".into()));
        }
        Ok(self.commit(&tree, head, message).await?.parse().map_err(|_| Error::BadAnswer)?)
    }

    /// Creates `branch`. The empty lease makes the server refuse if it exists.
    pub(super) async fn create_branch(&self, branch: &str, commit: &CommitId) -> Result<(), Failed> {
        self.push(branch, "", commit.as_str()).await
    }

    /// Deletes `branch`, unless someone has moved it from `commit`.
    pub(super) async fn delete_branch(&self, branch: &str, commit: &CommitId) -> Result<(), Failed> {
        self.push(branch, commit.as_str(), "").await
    }

    async fn push(&self, branch: &str, from: &str, to: &str) -> Result<(), Failed> {
        let lease = format!("--force-with-lease=refs/heads/{branch}:{from}");
        self.run(&["push", "--quiet", &lease, "origin", &format!("{to}:refs/heads/{branch}")]).await.map(drop)
    }

    async fn commit(&self, tree: &str, parent: &str, message: &str) -> Result<String, Failed> {
        self.run(&["commit-tree", tree, "-p", parent, "-m", message]).await
    }

    async fn run(&self, arguments: &[&str]) -> Result<String, Failed> {
        succeeded(arguments.first().unwrap_or(&""), &self.output(arguments).await?)
    }

    async fn output(&self, arguments: &[&str]) -> Result<Output, Failed> {
        let Remote { credentials, author: (name, email), patience, .. } = self.remote;
        // Given in the environment: arguments show in the process list, and a file would outlive a crash.
        let settings = [
            ("http.extraHeader", format!("Authorization: Basic {credentials}")),
            ("http.followRedirects", "false".to_owned()),
            // Killing `git` leaves its HTTP helper running. This ends that too.
            ("http.lowSpeedLimit", "1".to_owned()),
            ("http.lowSpeedTime", patience.as_secs().clamp(1, 3600).to_string()),
            ("maintenance.auto", "false".to_owned()),
            ("user.name", name.clone()),
            ("user.email", email.clone()),
        ];
        let mut git = Command::new("git");
        git.args(arguments).current_dir(&self.folder).stdin(Stdio::null()).kill_on_drop(true).env_clear();
        git.envs(INHERITED.iter().filter_map(|(here, there)| Some((there, std::env::var_os(here)?))));
        git.env("HOME", self.folder.path()).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_TERMINAL_PROMPT", "0");
        git.env("GIT_ALLOW_PROTOCOL", "http:https").env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (index, (key, value)) in settings.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        git.output().await.map_err(|error| Failed(format!("git cannot be run: {error}")))
    }
}

fn succeeded(step: &str, output: &Output) -> Result<String, Failed> {
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        false => {
            Err(Failed(format!("git {step} failed: {}", quote(&String::from_utf8_lossy(&output.stderr)))))
        }
    }
}
