//! Messages that are guarded one by one, as they arrive.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::cap::{Cap, Caps};
use crate::engine::Engine;
use crate::error::RenderError;
use crate::evidence::Evidence;
use crate::json::{self, Format, tree};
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
/// stays valid. A message that fails costs nothing. Made by
/// [`Guard::conversation`](crate::Guard::conversation).
pub struct Conversation {
    engine: Arc<Engine>,
    fence: Fence,
    remaining: Cap,
}

impl Conversation {
    pub(crate) fn new(engine: Arc<Engine>, fence: Fence, budget: Cap) -> Self {
        Self { engine, fence, remaining: budget }
    }

    /// Guards a message made from a template, such as the system prompt or the alert.
    pub fn render(&mut self, template: &Template, values: Values<'_>) -> Result<Prompt, RenderError> {
        let engine = &self.engine;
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
        let json = output.trim_start_matches('\u{feff}');
        let format = Format::of(json);
        if format == Format::Document {
            RenderError::check_len(RESULT, output.len(), self.engine.limits.json)?;
        }
        let input = match format {
            Format::Text => Input::Text(output.into()),
            Format::Document if tree::measure(json).depth <= json::MAX_DEPTH => Input::Json(json.into()),
            Format::Document | Format::Records => {
                Input::Evidence(Evidence::new(&self.engine, RESULT, output)?)
            }
        };
        self.render(&Template::single_block(RESULT), Values::new().with(RESULT, input))
    }

    /// Fences a tool's structured result. What is inside the fence is valid JSON, however it is cut.
    pub fn tool_json(&mut self, result: &(impl Serialize + ?Sized)) -> Result<Prompt, RenderError> {
        self.render(&Template::single_block(RESULT), Values::new().json(RESULT, result))
    }

    /// Fences evidence that was made earlier.
    pub fn tool_evidence(&mut self, evidence: &Evidence) -> Result<Prompt, RenderError> {
        self.render(&Template::single_block(RESULT), Values::new().evidence(RESULT, evidence))
    }

    /// Takes text that is sent back unguarded, such as the model's own turn, out of the budget.
    pub fn charge(&mut self, text: &str) -> Result<(), RenderError> {
        self.remaining = self.engine.meter.spend(text, self.remaining).ok_or(RenderError::BudgetSpent)?;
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
