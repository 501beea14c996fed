//! A write: propose it, hold the call for a moment, and run it once if it has been approved.
//!
//! The claim is in the ledger before the server hears of the call. So a gateway that dies at any point leaves either an
//! approval that is not spent or a claim that a person must settle, and never a write that can run again.

use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stanchion_action_catalog::DeclaredCatalog;
use stanchion_approval::{Attempt, Case, Draft, Error, Facts, Id, Plan, Refusal, Report, Standing};

use super::Gateway;
use super::answer::{Answer, Decided, Ending};
use super::approvals::Desk;
use super::call::{Allowed, TELL_THE_USER, arguments, decide, has_succeeded, is_complete};
use super::proposals::{GATEWAY, Series, is_over, ledger_failed};
use crate::server::{Caller, Connection, Fault};
use crate::settings::Check;
use crate::sync::locked;
use crate::toolbox::Tool;
use crate::{lock, wire};

const POLL: Duration = Duration::from_millis(50);
/// The end of a lease is kept for stopping a server that has not answered.
const MAX_MARGIN: Duration = Duration::from_secs(4);

impl<C: DeclaredCatalog> Gateway<C> {
    pub(super) fn write(&self, tool: &Tool<C>, call: &C, caller: Caller<'_>) -> Decided {
        let until = Instant::now() + self.servers.host.settings.gateway.wait;
        let desk = self.desk.as_ref().ok_or_else(|| ledger_failed("there is no ledger"))?;
        self.ready(tool, false)?;
        let (id, earlier) = self.proposal(desk, tool, call, caller)?;
        loop {
            let case = desk.gate.case(id).map_err(|error| desk.explain(error))?;
            let (mut answer, can_change) = match case.standing() {
                Standing::Ready if !caller.cancel.is_set() => {
                    match self.claim(desk, tool, call, &case, caller)? {
                        Ok(answer) => return Ok(answer.about(id)),
                        Err(Refusal::AlreadyClaimed) => continue,
                        Err(refusal) => {
                            let can_change = matches!(refusal, Refusal::TargetBlocked { claim } if is_running(desk, claim));
                            (desk.explain(refusal.into()).about(id), can_change)
                        }
                    }
                }
                standing => (desk.standing(&case), *standing == Standing::Pending || is_running(desk, id)),
            };
            let left = until.saturating_duration_since(Instant::now());
            if !can_change || left.is_zero() || caller.cancel.is_set() || self.is_ending.load(SeqCst) {
                let warning = earlier.filter(|_| answer.ending == Ending::Pending);
                let warning = warning.map(|run| format!("{run} If once was enough, do not call it again."));
                answer.content.extend(warning.map(wire::text_block));
                return Ok(answer);
            }
            thread::sleep(left.min(POLL));
        }
    }

    /// The proposal that this call joins or files, and a word about an earlier run of the same call.
    fn proposal(
        &self,
        desk: &Desk<C>,
        tool: &Tool<C>,
        call: &C,
        caller: Caller<'_>,
    ) -> Decided<(Id, Option<String>)> {
        let (series, options) = (Series::of(tool, call), &self.servers.host.settings.gateway);
        let (last, next) = series.last(&desk.gate).map_err(|error| desk.explain(error))?;
        let find = |number| desk.gate.case_with_key(&series.key(number)).map_err(|error| desk.explain(error));
        let last_run = |number| series.last_run(&desk.gate, number).map_err(|error| desk.explain(error));
        if let Some(current) = last.as_ref().filter(|case| !is_over(case)) {
            return Ok((current.id(), last_run(next - 1)?));
        }
        let earlier = last_run(next)?;
        let draft = Draft::new(call.clone(), &options.requester, self.state(tool, call, caller)?, desk.ttl())
            .plan(earlier.iter().fold(Plan::new(), Plan::risk));
        let _filing = locked(&desk.filing);
        let id = match find(next)? {
            Some(just_filed) => just_filed.id(),
            None => {
                let id = desk.file(call, &draft.idempotency_key(series.key(next)), options.max_pending)?;
                self.announce(desk, tool, id);
                id
            }
        };
        Ok((id, earlier))
    }

    fn announce(&self, desk: &Desk<C>, tool: &Tool<C>, id: Id) {
        self.notifier.tell(|| {
            let case = desk.gate.case(id).ok()?;
            let mut news = serde_json::to_value(case.summary()).ok()?;
            news["version"] = 1.into();
            news["server"] = tool.server.as_str().into();
            news["arguments"] = case.proposal()?.call()["arguments"].clone();
            news["text"] = case.envelope().render().into();
            news["approve"] = desk.approve_command(id).into();
            Some(news)
        });
    }

    /// What must be the same at the claim as at the proposal: the tool, and what the operator has named.
    fn state(&self, tool: &Tool<C>, call: &C, caller: Caller<'_>) -> Decided<String> {
        let pinned = format!("the tool is {}", tool.digest);
        match (&tool.settings.precondition, &tool.settings.check) {
            (Some(name), _) => match &arguments(call)[name] {
                // To many servers an empty version means "any".
                value if value.is_null() || value == "" => Err(Answer::refused(
                    format_args!("`{name}` is missing, and it is what makes this write conditional"),
                    "Read its current value, and call again with it.",
                )),
                _ => Ok(format!("{pinned}, and the server enforces the argument {name}")),
            },
            (None, Some(check)) => Ok(format!(
                "{pinned}, and {} gives {}",
                check.tool,
                self.read_state(tool, check, call, caller)?
            )),
            (None, None) => Ok(pinned),
        }
    }

    /// An error from the tool is a state too: it is how a file that does not exist yet reads.
    fn read_state(&self, write: &Tool<C>, check: &Check, call: &C, caller: Caller<'_>) -> Decided<String> {
        let cannot = |why: &dyn std::fmt::Display| {
            Answer::refused(
                format_args!("{} must be read before this write, but {why}", check.tool),
                TELL_THE_USER,
            )
        };
        let found =
            self.toolbox.tools.iter().find(|(_, it)| it.server == write.server && it.name == check.tool);
        let (name, tool) = found.ok_or_else(|| cannot(&"it has not been pinned"))?;
        let shared =
            check.arguments.iter().filter_map(|name| Some((name, arguments(call).get(name)?.clone())));
        let read = C::from_tool_value(name, &shared.collect()).map_err(|cause| cannot(&cause))?;
        let Allowed::Read(permit) = decide(tool, read)? else { return Err(cannot(&"it is no read")) };
        let reply = self.read(tool, permit, Caller { progress: None, ..caller })?;
        match &reply.message["result"] {
            result if result.is_object() && is_complete(&reply) => Ok(lock::digest(json!([
                result["content"],
                result["structuredContent"],
                has_succeeded(&reply)
            ]))),
            _ => Err(cannot(&"the server gave no result")),
        }
    }

    /// The inner error is the gate's refusal, which has spent nothing.
    fn claim(
        &self,
        desk: &Desk<C>,
        tool: &Tool<C>,
        call: &C,
        case: &Case,
        caller: Caller<'_>,
    ) -> Decided<Result<Answer, Refusal>> {
        let gate = desk.claiming_gate().map_err(ledger_failed)?;
        // Anyone who can write to the ledger could have filed another call under this key.
        if case.proposal().and_then(|proposal| proposal.action::<C>().ok()).as_ref() != Some(call) {
            return Ok(Err(Refusal::WrongCall));
        }
        let connection = self.ready(tool, true)?;
        let permit = match gate.claim(case.envelope(), &Facts::new().state(self.state(tool, call, caller)?)) {
            Ok(permit) => permit,
            Err(Error::Refused(Refusal::StateChanged)) => {
                let why = "the resource has changed since this write was proposed";
                gate.revoke(case.id(), GATEWAY, why).map_err(|error| desk.explain(error))?;
                let advice = "Its approval is withdrawn. Read the resource, and call again if the write is still right.";
                return Ok(Ok(Answer::refused(why, advice)));
            }
            Err(Error::Refused(refusal)) => return Ok(Err(refusal)),
            Err(error) => return Err(desk.explain(error)),
        };
        let lease = permit.remaining();
        let timeout = self.server(tool)?.timeout().min(lease - (lease / 5).min(MAX_MARGIN));
        let (report, mut answer) = match permit.begin(timeout) {
            Ok(attempt) => self.send(tool, &connection, attempt, timeout, caller),
            Err(report) => not_sent(report),
        };
        let mut notes: Vec<_> = answer.note.take().into_iter().collect();
        if let Err(cause) = gate.record(&report) {
            notes.push(format!(
                "The outcome is \"{}\", but it could not be recorded: {cause}.",
                report.outcome()
            ));
            notes.push(desk.how_to_settle(case.id()));
        } else if answer.ending == Ending::Unknown {
            notes.push("It is unknown whether the write happened, so do not repeat it.".into());
            notes.push(desk.how_to_settle(case.id()));
        }
        Ok(Ok(Answer { note: Some(notes.join(" ")).filter(|note| !note.is_empty()), ..answer }))
    }

    /// The arguments are the permit's, which were parsed from the signed bytes.
    fn send(
        &self,
        tool: &Tool<C>,
        connection: &Connection,
        attempt: Attempt<C>,
        timeout: Duration,
        caller: Caller<'_>,
    ) -> (Report, Answer) {
        let caller = Caller { is_writing: true, ..caller };
        let signed = arguments(attempt.permit().action());
        let reply = match connection.call((&tool.name, &|| tool.schema()), signed, timeout, caller) {
            Ok(reply) => reply,
            Err(fault @ Fault::NotSent(_)) => {
                return not_sent(attempt.not_applied(format!("the server {fault}")));
            }
            Err(fault) => {
                if let (Fault::TimedOut(_), Ok(server)) = (&fault, self.server(tool)) {
                    server.abandon(connection);
                }
                let answer = Answer::saying(Ending::Unknown, format!("The server {} {fault}.", tool.server));
                return (attempt.unknown(format!("the server {fault}")), answer);
            }
        };
        let ending = match has_succeeded(&reply) {
            true => Ending::Applied,
            false if tool.settings.errors_change_nothing && is_complete(&reply) => Ending::NotApplied,
            false => Ending::Unknown,
        };
        let answer = self.show(tool, reply, ending);
        let said = answer.content.first().and_then(|block| block["text"].as_str()).unwrap_or_default();
        let said = &said[..said.floor_char_boundary(1_000)];
        let report = match ending {
            Ending::Applied => attempt.applied_json(&Value::Null, format!("the server answered: {said}")),
            Ending::NotApplied => attempt.not_applied(format!("the server answered with an error: {said}")),
            _ => attempt.unknown(format!("the server answered with an error, or asked for input: {said}")),
        };
        (report, answer)
    }
}

fn not_sent(report: Report) -> (Report, Answer) {
    let note = format!(
        "Nothing was changed: {}. The approval is spent; call again to propose it anew.",
        report.detail()
    );
    (report, Answer::saying(Ending::NotApplied, note))
}

fn is_running<C: DeclaredCatalog>(desk: &Desk<C>, id: Id) -> bool {
    let is_live =
        |claim: &stanchion_approval::Claim| claim.is_in_flight() && claim.lease_ends().elapsed().is_err();
    desk.gate.case(id).is_ok_and(|case| case.claim().is_some_and(is_live))
}
