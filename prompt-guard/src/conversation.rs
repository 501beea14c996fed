//! Messages that are guarded one by one, as they arrive.

use std::fmt;

use serde::Serialize;

use crate::budget::Caps;
use crate::cap::Cap;
use crate::error::RenderError;
use crate::guard::Guard;
use crate::json;
use crate::markers::Fence;
use crate::prompt::Prompt;
use crate::render::render;
use crate::template::Template;
use crate::values::{Input, Values};

/// The name of a tool result's slot in its report.
const RESULT: &str = "result";

/// Guards the messages of a tool-calling loop, with one marker id and a running budget.
///
/// Each message is final when it is returned: a later one is cut to what is left, so the provider's prompt cache
/// stays valid. A message that fails costs nothing. Made by [`Guard::conversation`].
pub struct Conversation {
    guard: Guard,
    fence: Fence,
    remaining: Cap,
}

impl Conversation {
    pub(crate) fn new(guard: Guard, fence: Fence, budget: Cap) -> Self {
        Self { guard, fence, remaining: budget }
    }

    /// Guards a message made from a template, such as the system prompt or the alert.
    pub fn render(&mut self, template: &Template, values: Values<'_>) -> Result<Prompt, RenderError> {
        let engine = &*self.guard.engine;
        let caps = Caps { total: engine.caps.total.and(self.remaining), ..engine.caps };
        let message = render(engine, template, values, &self.fence, caps).map_err(|error| match error {
            RenderError::TotalCap if caps.total != engine.caps.total => RenderError::BudgetSpent,
            other => other,
        })?;
        self.remaining =
            engine.meter.spend(message.as_str(), self.remaining).ok_or(RenderError::BudgetSpent)?;
        Ok(message)
    }

    /// Fences a tool's output. A JSON object or array is parsed and guarded as by [`Self::tool_json`]; anything
    /// else is guarded as text.
    pub fn tool_result(&mut self, output: &str) -> Result<Prompt, RenderError> {
        let (json, limit) = (output.trim_start_matches('\u{feff}'), self.guard.engine.limits.json);
        let may_be_json = json.trim_ascii_start().starts_with(['{', '[']);
        let tree = match output.len() {
            len if len <= limit => may_be_json.then(|| serde_json::from_str(json).ok()).flatten(),
            len if may_be_json && json::is_valid(json) => {
                return Err(RenderError::TooLong { slot: RESULT.to_owned(), len, limit });
            }
            _ => None,
        };
        let input = tree.map_or(Input::Text(output.into()), Input::Json);
        self.render(&Template::single_block(RESULT), Values::new().with(RESULT, input))
    }

    /// Fences a tool's structured result. What is inside the fence is valid JSON, however it is cut.
    pub fn tool_json(&mut self, result: &(impl Serialize + ?Sized)) -> Result<Prompt, RenderError> {
        self.render(&Template::single_block(RESULT), Values::new().json(RESULT, result))
    }

    /// Takes text that is sent back unguarded, such as the model's own turn, out of the budget.
    pub fn charge(&mut self, text: &str) -> Result<(), RenderError> {
        self.remaining =
            self.guard.engine.meter.spend(text, self.remaining).ok_or(RenderError::BudgetSpent)?;
        Ok(())
    }

    /// What is left of the budget.
    pub fn remaining(&self) -> Cap {
        self.remaining
    }

    /// The id in every marker of this conversation, if the markers have one.
    pub fn marker_id(&self) -> Option<&str> {
        self.fence.id.as_deref()
    }
}

impl fmt::Debug for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation").field("remaining", &self.remaining).finish_non_exhaustive()
    }
}
