//! From a tool's name and arguments to a verdict, and the running of a read.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use stanchion_action_catalog::{DeclaredCatalog, Effect, Investigation, ReadPermit, Reason, Verdict, Window};

use super::answer::{Answer, Decided, Ending};
use super::{Gateway, damage};
use crate::server::{Caller, Connection, Fault, Reply, Unready, Upstream};
use crate::settings::READ_TOOL;
use crate::toolbox::Tool;

pub(super) const TELL_THE_USER: &str = "Do not try to get round this. Tell the user, if the task needs it.";

impl<C: DeclaredCatalog> Gateway<C> {
    pub(super) fn call(&self, name: &str, arguments: &Value, caller: Caller<'_>) -> Decided {
        if name == READ_TOOL {
            let page =
                self.screen.read(arguments).map_err(|advice| Answer::saying(Ending::Refused, advice))?;
            return Ok(Answer::showing(Ending::Ok, page));
        }
        let tool = self.toolbox.tools.get(name).ok_or_else(|| self.no_such_tool(name))?;
        self.check_undamaged(tool, arguments)?;
        let call = C::from_tool_value(name, arguments)
            .map_err(|cause| Answer::refused(cause, "Correct the arguments, and call again."))?;
        match decide(tool, call)? {
            Allowed::Read(permit) => {
                self.charge(name)?;
                let reply = self.read(tool, permit, caller)?;
                let ending = if has_succeeded(&reply) { Ending::Ok } else { Ending::Error };
                Ok(self.show(tool, reply, ending))
            }
            Allowed::Write(call) => {
                self.charge(name)?;
                self.write(tool, &call, caller)
            }
        }
    }

    fn no_such_tool(&self, name: &str) -> Answer {
        match self.toolbox.unpinned().iter().any(|it| it == name) {
            true => Answer::refused("this tool has not been pinned", PIN_AGAIN),
            false => Answer::refused("there is no tool of that name", "Use only the tools that are listed."),
        }
    }

    fn check_undamaged(&self, tool: &Tool<C>, arguments: &Value) -> Decided<()> {
        if damage::any_text(arguments, &|text| self.servers.host.redactor.holds_mask(text)) {
            return Err(Answer::refused(
                "an argument holds a redaction mask, which stands for a secret that you were not shown",
                "Sending it would put the mask in the secret's place. Change only the parts that hold no mask.",
            ));
        }
        if tool.settings.effect == Effect::Write && damage::any_text(arguments, &damage::holds_cut_notice) {
            return Err(Answer::refused(
                "an argument holds a notice that text was cut from a result",
                format_args!("Writing it would lose that text. Read it with {READ_TOOL} first."),
            ));
        }
        Ok(())
    }

    fn charge(&self, name: &str) -> Decided<()> {
        [name, ""].into_iter().filter_map(|name| self.rates.get(name)).try_for_each(|limiter| {
            limiter.acquire("", 0).map_err(|refusal| {
                let wait = match refusal {
                    stanchion_prompt_guard::Refusal::Wait { retry_after, .. } => retry_after.as_secs() + 1,
                    stanchion_prompt_guard::Refusal::TooLarge { .. } => 60,
                };
                Answer::refused(
                    "the call is over the rate limit",
                    format_args!("Wait {wait} s, and call again."),
                )
            })
        })
    }

    pub(super) fn server(&self, tool: &Tool<C>) -> Decided<&Upstream> {
        self.servers.each.get(&tool.server).ok_or_else(|| self.no_such_tool(""))
    }

    /// A connection on which the tool is still what was pinned.
    pub(super) fn ready(&self, tool: &Tool<C>, afresh: bool) -> Decided<Arc<Connection>> {
        self.server(tool)?.ready(&tool.name, afresh).map_err(|unready| match unready {
            Unready::Fault(fault) => failed(tool, &fault),
            Unready::Changed => Answer::refused(
                "this tool is stopped, as its definition has changed since it was pinned",
                PIN_AGAIN,
            ),
            Unready::Missing => Answer::refused("the server no longer has this tool", PIN_AGAIN),
        })
    }

    pub(super) fn read(&self, tool: &Tool<C>, permit: ReadPermit<C>, caller: Caller<'_>) -> Decided<Reply> {
        let (arguments, timeout) = (arguments(permit.action()), self.server(tool)?.timeout());
        let send = |to: &Connection| to.call((&tool.name, &|| tool.schema()), arguments, timeout, caller);
        let connection = self.ready(tool, false)?;
        let answer = match send(&connection) {
            // The server had gone, or had forgotten the session, before it heard of this call.
            Err(Fault::NotSent(_)) if connection.is_closed() => send(&*self.ready(tool, false)?),
            answer => answer,
        };
        answer.map_err(|fault| failed(tool, &fault))
    }

    pub(super) fn show(&self, tool: &Tool<C>, reply: Reply, ending: Ending) -> Answer {
        if !is_complete(&reply) {
            let note = "The server asked for input, or began a task, and the gateway passes on neither. Tell the user.";
            return Answer::saying(ending, note);
        }
        let budget =
            tool.settings.max_result_bytes.unwrap_or(self.servers.host.settings.gateway.max_result_bytes);
        match self.screen.answer(reply.message, budget, tool.settings.binary) {
            Ok(content) => Answer::showing(ending, content),
            Err(cause) => {
                let ending = if ending == Ending::Ok { Ending::Failed } else { ending };
                Answer::saying(ending, format!("The result cannot be shown safely: {cause}."))
            }
        }
    }
}

const PIN_AGAIN: &str =
    "Ask the user to review it with `stanchion mcp pin`, and then to restart the gateway.";

pub(super) enum Allowed<C> {
    Read(ReadPermit<C>),
    Write(C),
}

/// Each call is an investigation of its own: a gateway has no incident, and rate limits stand in for a budget.
pub(super) fn decide<C: DeclaredCatalog>(tool: &Tool<C>, call: C) -> Decided<Allowed<C>> {
    let investigation =
        Investigation::new(&tool.policy, Window::ending_at(SystemTime::now(), Duration::ZERO));
    match investigation.map_err(|cause| Answer::refused(cause, TELL_THE_USER))?.decide(call, None) {
        Verdict::Read(permit) => Ok(Allowed::Read(permit)),
        Verdict::NeedsApproval { call, .. } => Ok(Allowed::Write(call)),
        Verdict::Advise { reason, .. } => Err(Answer::saying(
            Ending::Advice,
            format!(
                "Not run: {reason}. Give this call to the user as advice. Only they can raise the level."
            ),
        )),
        Verdict::Refuse(reason @ Reason::TargetNotAllowed) => {
            let allowed = tool.settings.targets.as_deref().unwrap_or_default().join(", ");
            Err(Answer::refused(reason, format_args!("It allows: {allowed}. {TELL_THE_USER}")))
        }
        Verdict::Refuse(reason) => Err(Answer::refused(reason, TELL_THE_USER)),
    }
}

pub(super) fn arguments<C: DeclaredCatalog>(call: &C) -> &Value {
    call.as_declared().map_or(&Value::Null, |declared| declared.arguments())
}

/// Whether the server has finished with the call, well or badly.
pub(super) fn is_complete(reply: &Reply) -> bool {
    let result = &reply.message["result"];
    let is_task = result["task"].is_object() && result.get("content").is_none();
    !is_task && (result["resultType"].is_null() || result["resultType"] == "complete")
}

pub(super) fn has_succeeded(reply: &Reply) -> bool {
    let result = &reply.message["result"];
    result.is_object() && is_complete(reply) && matches!(result["isError"], Value::Null | Value::Bool(false))
}

fn failed<C>(tool: &Tool<C>, fault: &Fault) -> Answer {
    let advice = "Try once more, and tell the user if it fails again.";
    Answer::saying(Ending::Failed, format!("Failed: the server {} {fault}. {advice}", tool.server))
}
