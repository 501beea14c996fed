//! Two steps that every target takes.

use std::time::Duration;

use serde::de::DeserializeOwned;
use stanchion_action_catalog::WriteAction;
use stanchion_approval::Proposal;

use crate::Error;

/// Gives up on `work` after `limit`.
pub(crate) async fn within<T, E: From<Error>>(
    limit: Duration,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    tokio::time::timeout(limit, work).await.map_err(|_| Error::Timeout(limit))?
}

/// The proposal's call as an `A`, whichever catalogue it came from.
pub(crate) fn action_of<A: WriteAction + DeserializeOwned>(proposal: &Proposal) -> Result<A, Error> {
    let arguments = proposal.call().get("arguments").filter(|_| proposal.action_name() == A::NAME);
    arguments.and_then(|arguments| A::deserialize(arguments).ok()).ok_or(Error::WrongProposal)
}
