//! Finding the proposal for a call, from the ledger alone, and what the model is told about it.
//!
//! The proposals for one call form a series, filed under the idempotency keys `DIGEST/0`, `DIGEST/1` and so on. Only
//! the last can be open, and the next is filed only once that has closed. So repeats join one proposal, on any gateway
//! and after any restart, and two gateways that file at the same moment get the same one.

use std::time::SystemTime;

use serde_json::json;
use stanchion_action_catalog::{Catalog, DeclaredCatalog};
use stanchion_approval::{Case, Draft, Error, Gate, Id, Invalid, Outcome, Refusal, Standing};

use super::answer::{Answer, Decided, Ending};
use super::approvals::Desk;
use super::call::{TELL_THE_USER, arguments};
use crate::lock;
use crate::toolbox::Tool;

/// The name under which the gateway withdraws a proposal.
pub(super) const GATEWAY: &str = "the gateway";

/// So many repeats may expire or be denied, and the next one still says that the call has run.
const LOOK_BACK: usize = 32;

pub(super) struct Series(String);

impl Series {
    /// A change to the tool, or to how it is guarded, begins another series.
    pub(super) fn of<C: DeclaredCatalog>(tool: &Tool<C>, call: &C) -> Self {
        let check = tool.settings.check.as_ref().map(|check| (&check.tool, &check.arguments));
        let guards = (&tool.digest, &tool.settings.precondition, check);
        Self(lock::digest(json!([call.name(), call.target().as_str(), arguments(call), guards])))
    }

    pub(super) fn key(&self, number: u64) -> String {
        format!("{}/{number}", self.0)
    }

    /// When the call last ran, if one of the few proposals before `number` did.
    pub(super) fn last_run<C: Catalog>(&self, gate: &Gate<C>, number: u64) -> Result<Option<String>, Error> {
        for earlier in (0..number).rev().take(LOOK_BACK) {
            if let Some(run) = gate.case_with_key(&self.key(earlier))?.as_ref().and_then(run_of) {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// The last proposal, and the number for the next. It gallops and then halves, since a series can be long.
    pub(super) fn last<C: Catalog>(&self, gate: &Gate<C>) -> Result<(Option<Case>, u64), Error> {
        let (mut last, mut count, mut at_most) = (None, 0, None);
        while at_most != Some(count) {
            let probe = at_most.map_or(count * 2, |at_most: u64| at_most.midpoint(count));
            match gate.case_with_key(&self.key(probe))? {
                Some(case) => (last, count) = (Some(case), probe + 1),
                None => at_most = Some(probe),
            }
        }
        Ok((last, count))
    }
}

/// Whether a repeat of the call is a new request. A person's no stands for as long as their yes would have.
pub(super) fn is_over(case: &Case) -> bool {
    match case.standing() {
        Standing::Pending | Standing::Ready => false,
        Standing::Claimed => case.claim().is_some_and(|claim| claim.outcome() != Outcome::Unknown),
        Standing::Revoked { by } if by == GATEWAY => true,
        Standing::Expired | Standing::Voided => true,
        _ => case.proposal().is_none_or(|proposal| proposal.expires_at() <= SystemTime::now()),
    }
}

fn time(at: SystemTime) -> impl std::fmt::Display {
    humantime::format_rfc3339_seconds(at)
}

fn run_of(earlier: &Case) -> Option<String> {
    let claim = earlier.claim().filter(|claim| claim.outcome() == Outcome::Applied)?;
    Some(format!(
        "This same call has already run, at {} as proposal {}.",
        time(claim.claimed_at()),
        earlier.id()
    ))
}

impl<C: DeclaredCatalog> Desk<C> {
    /// Nobody is asked to approve what could not run now. Running out of room is refused too.
    pub(super) fn file(&self, call: &C, draft: &Draft<C>, max_pending: usize) -> Decided<Id> {
        self.gate.sweep().map_err(|error| self.explain(error))?;
        let (overview, target) = (self.gate.overview().map_err(|error| self.explain(error))?, call.target());
        if let Some(stop) = overview.stops().iter().find(|stop| stop.scope().covers(call.name(), &target)) {
            return Err(
                self.explain(Refusal::Stopped { stop: stop.name().into(), by: stop.by().into() }.into())
            );
        }
        let ours = overview.proposals().iter().filter_map(|it| Some((it, it.write()?.1)));
        let (open, claimed): (Vec<_>, Vec<_>) =
            ours.filter(|(_, target)| target.as_str().starts_with("mcp/")).partition(|(it, _)| it.is_open());
        for (blocker, _) in claimed.into_iter().filter(|(_, other)| **other == target) {
            let case = self.gate.case(blocker.id()).map_err(|error| self.explain(error))?;
            if is_unsettled(&case) {
                return Err(self.unsettled(case.id()));
            }
        }
        if open.len() >= max_pending {
            let why =
                format_args!("the limit of {max_pending} pending proposals (`max_pending`) has been reached");
            return Err(Answer::refused(why, "Ask the user to approve or deny some, and then call again."));
        }
        Ok(self.gate.propose(draft).map_err(|error| self.explain(error))?.id())
    }

    pub(super) fn approve_command(&self, id: Id) -> String {
        self.command(format_args!("approve {id} --key ~/.ssh/id_ed25519"))
    }

    /// For a proposal that this call has not run.
    pub(super) fn standing(&self, case: &Case) -> Answer {
        let id = case.id();
        let answer = match (case.standing(), case.claim().map(|claim| claim.outcome())) {
            (Standing::Pending | Standing::Ready, _) => Answer::saying(
                Ending::Pending,
                format!(
                    "Pending: this write has not run. It needs a person's approval, as proposal {id}. Ask the user to \
                     run:\n\n  {}\n\nOnce they have, call this tool again with exactly the same arguments, and it will \
                     run once. The proposal expires at {}.",
                    self.approve_command(id),
                    time(case.proposal().map_or_else(SystemTime::now, |proposal| proposal.expires_at())),
                ),
            ),
            (_, Some(Outcome::Applied)) => Answer::saying(
                Ending::Refused,
                format!(
                    "Not run again: an identical call has just run, as proposal {id}. The write is done."
                ),
            ),
            (_, Some(Outcome::Unknown)) => self.unsettled(id),
            (_, Some(Outcome::NotApplied)) => Answer::saying(
                Ending::NotApplied,
                format!("Proposal {id} was tried and changed nothing. Call again to propose it anew."),
            ),
            (standing @ (Standing::Denied { .. } | Standing::Revoked { .. }), _) => {
                let reason =
                    case.reason().map_or("No reason was given.".into(), |it| format!("The reason: {it}"));
                Answer::saying(
                    Ending::Denied,
                    format!("Proposal {id} was {standing}. {reason}\nDo not repeat it."),
                )
            }
            (standing, _) => {
                Answer::refused(format_args!("proposal {id} is {standing}"), "Call again to propose it anew.")
            }
        };
        answer.about(id)
    }

    pub(super) fn how_to_settle(&self, id: Id) -> String {
        format!(
            "Writes to this resource are blocked until a person has looked at it and run:\n\n  {}\n\nIf it did not \
             happen, they give --outcome not-applied, which is accepted once the lease has ended. Tell the user.",
            self.command(format_args!("reconcile {id} --outcome applied --by NAME"))
        )
    }

    fn unsettled(&self, id: Id) -> Answer {
        match self.gate.case(id) {
            Ok(case) if !is_unsettled(&case) => Answer::refused(
                format_args!(
                    "another write to this resource, {id}, is still running, or its gateway has died"
                ),
                format_args!(
                    "Call again in a moment. If that stays so, its outcome is unknown. {}",
                    self.how_to_settle(id)
                ),
            ),
            _ => Answer::refused(
                format_args!("the outcome of an earlier write to this resource, {id}, is unknown"),
                self.how_to_settle(id),
            ),
        }
    }

    pub(super) fn explain(&self, error: Error) -> Answer {
        match error {
            Error::Refused(Refusal::TargetBlocked { claim }) => self.unsettled(claim),
            Error::Refused(Refusal::Stopped { ref stop, .. }) => {
                let lift = self.command(format_args!("lift {stop} --by NAME"));
                Answer::refused(
                    &error,
                    format_args!("Only a person can lift that, with `{lift}`. Tell the user."),
                )
            }
            Error::Invalid(Invalid::TooLarge { .. }) => {
                Answer::refused(error, "Make the change in smaller steps.")
            }
            Error::Invalid(Invalid::SecretInArgument { .. } | Invalid::HoldsSecret(_)) => Answer::refused(
                error,
                "A proposal is stored and shown, so leave the secret out, or ask the user.",
            ),
            Error::Refused(_) | Error::Invalid(_) => Answer::refused(error, TELL_THE_USER),
            _ => ledger_failed(error),
        }
    }
}

pub(super) fn ledger_failed(cause: impl std::fmt::Display) -> Answer {
    Answer::saying(
        Ending::Failed,
        format!("Failed, and nothing was sent to the server: {cause}. Tell the user."),
    )
}

/// Whether only a person can say how it ended. A write that is within its lease may yet report.
fn is_unsettled(case: &Case) -> bool {
    case.claim().is_some_and(|claim| {
        claim.outcome() == Outcome::Unknown
            && (!claim.is_in_flight() || claim.lease_ends() <= SystemTime::now())
    })
}
