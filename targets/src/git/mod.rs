//! `git_revert` on GitHub and Gitea.

mod api;
mod builder;
mod description;
mod revert;
mod scratch;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use stanchion_action_catalog::builtin::{CommitId, GitRevert, RevertReceipt};
use stanchion_approval::{Proposal, ReadBack};

use self::api::Api;
pub use self::builder::ForgeBuilder;
use self::scratch::Remote;
use crate::Error;
use crate::common::{action_of, within};

/// One GitHub or Gitea server. Cheap to clone, and used inside a tokio runtime.
#[derive(Clone)]
pub struct Forge {
    api: Arc<Api>,
    remote: Arc<Remote>,
    timeout: Duration,
}

impl Forge {
    /// The expected state to propose with: the commit that the call's branch points to now.
    pub async fn state(&self, call: &GitRevert) -> Result<String, Error> {
        let head = within(self.timeout, self.api.head(&call.repository, call.branch.as_str())).await?;
        Ok(head.to_string())
    }

    /// Finds out whether a proposal's pull request was opened. Call it after the claim's lease has ended.
    pub async fn read_back(&self, proposal: &Proposal) -> Result<ReadBack, Error> {
        let call: GitRevert = action_of(proposal)?;
        let approved: CommitId = proposal.expected_state().parse().map_err(|_| Error::WrongProposal)?;
        let (branch, began) = (revert_branch(proposal), Instant::now());
        within(self.timeout, async {
            if let Some(pull) = self.api.find_pull(&call, &branch, proposal.created_at()).await? {
                let found = ReadBack::applied(format!("found {pull}"));
                return Ok(match self.api.commit_on(&call.repository, &pull, &approved).await? {
                    Some(revert) => found.with_receipt(&RevertReceipt::new(revert)),
                    None => found,
                });
            }
            // A token that has lost its access gets "not found" for everything.
            self.api.head(&call.repository, call.branch.as_str()).await?;
            let found = ReadBack::not_applied(match self.api.has_branch(&call.repository, &branch).await? {
                true => format!("no pull request was opened; the branch {branch} is left over"),
                false => "no branch was pushed and no pull request was opened".to_owned(),
            });
            Ok(found.aged(began.elapsed()))
        })
        .await
    }
}

/// The only branch that a claim ever pushes. Its name is how a read-back finds the pull request.
fn revert_branch(proposal: &Proposal) -> String {
    format!("stanchion/revert-{}", proposal.id())
}

impl fmt::Debug for Forge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Forge").field("url", &self.remote.url).finish_non_exhaustive()
    }
}
