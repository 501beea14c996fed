//! Deterministic changes to a workflow's JSON definition: `{"steps": [{"name": …, "kind": …, "retries": …}]}`.

use serde_json::{Value, json};

use super::{Change, Kind};
use crate::{Cause, Class, Trigger};

const MAX_RETRIES: u64 = 5;

/// The recipe that fits, if the artifact is such a definition. At most one does, as each needs a majority.
pub(super) fn suggest(trigger: &Trigger, definition: &str) -> Option<Change> {
    let mut definition: Value = serde_json::from_str(definition).ok()?;
    let steps = definition.get_mut("steps")?.as_array_mut()?;
    let failures = || trigger.evidence().iter().filter_map(|run| run.failure.as_ref()).map(Some);
    let (kind, rationale) = match trigger.subject().class {
        Class::FailureRate => match majority(failures().collect())? {
            (step, Cause::Transient) => raise_retries(steps, step)?,
            (step, Cause::Hallucination) => insert_verifier(steps, step)?,
            (_, Cause::Other) => return None,
        },
        Class::Cost => lower_retries(
            steps,
            majority(trigger.evidence().iter().map(|run| run.retried.as_ref()).collect())?,
        )?,
    };
    Some(Change { kind, content: format!("{definition:#}\n"), rationale })
}

fn majority<T: PartialEq + Copy>(votes: Vec<Option<T>>) -> Option<T> {
    let wins = |vote: &T| 2 * votes.iter().filter(|other| **other == Some(*vote)).count() > votes.len();
    votes.iter().copied().flatten().find(wins)
}

/// A step without `retries` gets none: that may be a write, which must never be retried.
fn retries<'a>(steps: &'a mut [Value], name: &str) -> Option<&'a mut Value> {
    steps.iter_mut().find(|step| step["name"] == name)?.get_mut("retries")
}

fn raise_retries(steps: &mut [Value], name: &str) -> Option<(Kind, String)> {
    let budget = retries(steps, name)?;
    let raised = budget.as_u64().filter(|now| *now < MAX_RETRIES)? + 1;
    *budget = raised.into();
    Some((
        Kind::RetryBudget,
        format!("Most failures are transient ones in step {name}; raise its retries to {raised}."),
    ))
}

fn lower_retries(steps: &mut [Value], name: &str) -> Option<(Kind, String)> {
    let budget = retries(steps, name)?;
    let lowered = budget.as_u64()?.checked_sub(1)?;
    *budget = lowered.into();
    Some((
        Kind::RetryBudget,
        format!("Most of the evidence runs retried step {name}; lower its retries to {lowered}."),
    ))
}

fn insert_verifier(steps: &mut Vec<Value>, name: &str) -> Option<(Kind, String)> {
    let next = steps.iter().position(|step| step["name"] == name)? + 1;
    let verifier = format!("verify_{name}");
    if steps.get(next).is_some_and(|step| step["kind"] == "verifier")
        || steps.iter().any(|step| step["name"] == verifier)
    {
        return None;
    }
    steps.insert(next, json!({"name": verifier, "kind": "verifier"}));
    Some((Kind::VerifierStep, format!("Most failures are hallucinations in step {name}; verify its output.")))
}
