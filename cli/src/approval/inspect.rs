//! `status` and `audit`: one item a line.

use std::io::{self, BufWriter, Write};
use std::time::SystemTime;

use humantime::format_rfc3339_seconds as time;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_approval::{Case, Gate, Head};

use crate::failure::Failure;

pub(super) fn status(gate: &Gate<Builtin>) -> Result<(), Failure> {
    let status = gate.status()?;
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "ledger {} for {:?}, head {}", status.ledger(), gate.environment(), status.head())?;
    for stop in status.stops() {
        let (name, at, scope) = (stop.name(), time(stop.at()), stop.scope());
        writeln!(out, "stopped   {name} {scope}, by {:?} at {at}: {:?}", stop.by(), stop.reason())?;
    }
    for case in
        [status.unresolved(), status.observing(), status.ready(), status.pending(), status.grants()].concat()
    {
        writeln!(out, "{}", describe(&case))?;
    }
    Ok(out.flush()?)
}

fn describe(case: &Case) -> String {
    let until = |what: &str, end: SystemTime| format!("{what} {}", time(end));
    let id = case.id();
    match (case.proposal(), case.claim(), case.envelope().grant()) {
        (Some(proposal), claim, _) => {
            let (state, end) = match claim {
                Some(claim) if claim.is_in_flight() => {
                    ("in-flight".into(), until("outcome unknown, lease ends", claim.lease_ends()))
                }
                Some(claim) => (claim.outcome().to_string(), until("lease ends", claim.lease_ends())),
                None => (case.standing().to_string(), until("expires", proposal.expires_at())),
            };
            let (action, target) = (proposal.action_name(), proposal.target());
            format!("{state:<9} {id} {action} on {target}, expecting {:?}, {end}", proposal.expected_state())
        }
        (_, _, Some(grant)) => {
            let left = case.budget_left().unwrap_or(grant.budget());
            let (state, end) = (case.standing().to_string(), until("expires", grant.expires_at()));
            format!("{state:<9} {id} grant, {left} of {} writes left, {end}", grant.budget())
        }
        (None, _, None) => id.to_string(),
    }
}

pub(super) fn audit(gate: &Gate<Builtin>, kept: Option<Head>) -> Result<(), Failure> {
    // Verify before printing, so that `audit | head` cannot end in success over a broken chain.
    let head = gate.audit(kept)?;
    let mut out = BufWriter::new(io::stdout().lock());
    for record in gate.records() {
        let record = record?;
        writeln!(out, "{record}")?;
        if record.head() == head {
            break;
        }
    }
    writeln!(out, "verified {} entries, head {head}", head.entries())?;
    Ok(out.flush()?)
}
