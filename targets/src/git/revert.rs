//! The write: prepare the revert locally, then push one new branch and open its pull request.

use stanchion_action_catalog::builtin::{CommitId, GitRevert, RevertReceipt};
use stanchion_approval::{Permit, Proposal, Report};

use super::api::Pull;
use super::scratch::{Failed, Scratch};
use super::{Forge, description, revert_branch};
use crate::Error;
use crate::common::within;

struct Prepared<'a> {
    scratch: Scratch<'a>,
    revert: CommitId,
}

enum Published {
    Opened(Pull),
    Refused(String),
}

impl Forge {
    /// Opens a pull request that reverts the commit, if the branch is still at the approved head.
    ///
    /// It pushes only a new branch, `stanchion/revert-CLAIM`. "Applied" means that the pull request is open;
    /// merging it is left to people.
    pub async fn revert(&self, permit: Permit<GitRevert>) -> Report {
        let prepared = match within(self.timeout, self.prepare(permit.action(), permit.proposal())).await {
            Ok(prepared) => prepared,
            Err(Failed(detail)) => return permit.not_applied(detail),
        };
        let attempt = match permit.begin(self.timeout) {
            Ok(attempt) => attempt,
            Err(too_late) => return too_late,
        };
        let (call, proposal) = (attempt.permit().action(), attempt.permit().proposal());
        match within(self.timeout, self.publish(call, proposal, &prepared)).await {
            Ok(Published::Opened(pull)) => {
                attempt.applied(&RevertReceipt::new(prepared.revert), format!("opened {pull}"))
            }
            Ok(Published::Refused(detail)) => attempt.not_applied(detail),
            Err(Failed(detail)) => attempt.unknown(detail),
        }
    }

    /// Writes nothing to the server, so any failure is "not applied".
    async fn prepare(&self, call: &GitRevert, proposal: &Proposal) -> Result<Prepared<'_>, Failed> {
        let Ok(approved) = proposal.expected_state().parse() else {
            return Err(Failed("the expected state is not a full commit id".into()));
        };
        self.check_head(call, &approved).await?;
        let scratch = Scratch::fetch(&self.remote, call).await?;
        let revert =
            scratch.revert(&approved, &call.commit, &description::commit_message(call, proposal)).await?;
        // Fetching can take a while.
        self.check_head(call, &approved).await?;
        Ok(Prepared { scratch, revert })
    }

    async fn check_head(&self, call: &GitRevert, approved: &CommitId) -> Result<(), Failed> {
        match self.api.head(&call.repository, call.branch.as_str()).await {
            Ok(head) if head == *approved => Ok(()),
            Ok(head) => {
                Err(Failed(format!("the branch has moved from the approved {approved:.12} to {head:.12}")))
            }
            Err(error) => Err(Failed(format!("the branch could not be read: {error}"))),
        }
    }

    /// An error here leaves the outcome unknown.
    async fn publish(
        &self,
        call: &GitRevert,
        proposal: &Proposal,
        prepared: &Prepared<'_>,
    ) -> Result<Published, Failed> {
        let (Prepared { scratch, revert }, branch) = (prepared, revert_branch(proposal));
        if let Err(Failed(detail)) = scratch.create_branch(&branch, revert).await {
            // `git` exits alike for a refusal and for a lost answer.
            return match self.api.has_branch(&call.repository, &branch).await {
                Ok(false) => Ok(Published::Refused(detail)),
                Ok(true) | Err(_) => Err(Failed(detail)),
            };
        }
        let (title, body) = (description::title(call), description::body(call, proposal));
        let answer = self.api.open_pull(call, &branch, &title, &body).await?;
        if !answer.is_refusal() {
            return answer.json().map(Published::Opened).map_err(|error| match error {
                Error::Status(_) => Failed(answer.explain()),
                other => other.into(),
            });
        }
        // A proxy that repeats a request is refused because of that request's own first copy.
        let refused = format!("the pull request was refused with {}", answer.explain());
        match self.api.find_pull(call, &branch, proposal.created_at()).await {
            Ok(Some(pull)) => return Ok(Published::Opened(pull)),
            // Gitea's and GitHub's way of saying that it exists already.
            Err(error) if matches!(answer.status.as_u16(), 409 | 422) => {
                return Err(Failed(format!("{refused}, and it could not be looked up: {error}")));
            }
            Ok(None) | Err(_) => {}
        }
        match scratch.delete_branch(&branch, revert).await {
            Ok(()) => Ok(Published::Refused(refused)),
            Err(Failed(detail)) => Err(Failed(format!("{refused}, and {branch} may be left over: {detail}"))),
        }
    }
}
