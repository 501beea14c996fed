//! Deterministic changes to a workflow's JSON definition: `{"steps": [{"name": …, "kind": …, "retries": …}]}`.

use std::ops::Range;

use serde_json::json;

use super::spans::Span;
use super::{Change, Kind};
use crate::{Cause, Class, Trigger};

const MAX_RETRIES: u64 = 5;

struct Edit {
    kind: Kind,
    range: Range<usize>,
    replacement: String,
    rationale: String,
}

/// The recipe that fits, if the artifact is such a definition. At most one does, as each needs a majority.
pub(super) fn suggest(trigger: &Trigger, definition: &str) -> Option<Change> {
    let steps = Span::root(definition)?.member("steps")?.items();
    let failures = trigger.evidence().iter().filter_map(|run| run.failure.as_ref()).map(Some);
    let retried = trigger.evidence().iter().map(|run| run.retried.as_ref());
    let Edit { kind, range, replacement, rationale } = match trigger.subject().class {
        Class::FailureRate => match majority(failures.collect())? {
            (step, Cause::Transient) => raise_retries(&steps, step)?,
            (step, Cause::Hallucination) => insert_verifier(&steps, step)?,
            (_, Cause::Other) => return None,
        },
        Class::Cost => lower_retries(&steps, majority(retried.collect())?)?,
    };
    let content = [definition.get(..range.start)?, &replacement, definition.get(range.end..)?].concat();
    Some(Change { kind, content, rationale })
}

fn majority<T: PartialEq + Copy>(votes: Vec<Option<T>>) -> Option<T> {
    let wins = |vote: &T| 2 * votes.iter().filter(|other| **other == Some(*vote)).count() > votes.len();
    votes.iter().copied().flatten().find(wins)
}

fn has(step: &Span<'_>, field: &str, value: &str) -> bool {
    step.member(field).is_some_and(|member| member.is(value))
}

/// A step without `retries` gets none: that may be a write, which must never be retried.
fn retries(steps: &[Span<'_>], name: &str) -> Option<(u64, Range<usize>)> {
    let budget = steps.iter().find(|step| has(step, "name", name))?.member("retries")?;
    Some((budget.read()?, budget.range))
}

fn raise_retries(steps: &[Span<'_>], name: &str) -> Option<Edit> {
    let (budget, range) = retries(steps, name).filter(|(budget, _)| *budget < MAX_RETRIES)?;
    let raised = budget + 1;
    let rationale =
        format!("Most failures are transient ones in step {name}; raise its retries to {raised}.");
    Some(Edit { kind: Kind::RetryBudget, range, replacement: raised.to_string(), rationale })
}

fn lower_retries(steps: &[Span<'_>], name: &str) -> Option<Edit> {
    let (budget, range) = retries(steps, name)?;
    let lowered = budget.checked_sub(1)?;
    let rationale = format!("Most of the evidence runs retried step {name}; lower its retries to {lowered}.");
    Some(Edit { kind: Kind::RetryBudget, range, replacement: lowered.to_string(), rationale })
}

fn insert_verifier(steps: &[Span<'_>], name: &str) -> Option<Edit> {
    let mut onward = steps.iter().skip_while(|step| !has(step, "name", name));
    let (step, verifier) = (onward.next()?, format!("verify_{name}"));
    if onward.next().is_some_and(|next| has(next, "kind", "verifier"))
        || steps.iter().any(|step| has(step, "name", &verifier))
    {
        return None;
    }
    Some(Edit {
        kind: Kind::VerifierStep,
        range: step.range.end..step.range.end,
        replacement: format!(r#",{}{{"name": {}, "kind": "verifier"}}"#, step.indent(), json!(verifier)),
        rationale: format!("Most failures are hallucinations in step {name}; verify its output."),
    })
}
