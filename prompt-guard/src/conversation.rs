//! Messages that are guarded one by one, as they arrive.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::cap::{Cap, Caps};
use crate::engine::Engine;
use crate::error::{RenderError, ResumeError};
use crate::evidence::Evidence;
use crate::json::{self, Format, tree};
use crate::markers::Fence;
use crate::prompt::Prompt;
use crate::render::render;
use crate::template::Template;
use crate::values::{Input, Values};

/// The name of a tool result's slot in its report.
const RESULT: &str = "result";
const VERSION: u64 = 1;
/// A saved conversation takes about a tenth of this.
const MAX_SAVED_BYTES: usize = 1024;

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u64,
    // Naming the deserializer makes serde require these, so that a lost field cannot mean a lost bound.
    #[serde(deserialize_with = "Option::deserialize")]
    marker_id: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    bytes_left: Option<usize>,
    #[serde(deserialize_with = "Option::deserialize")]
    tokens_left: Option<usize>,
}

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

    pub(crate) fn resume(engine: Arc<Engine>, saved: &str) -> Result<Self, ResumeError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let saved = Some(saved.trim_start_matches('\u{feff}')).filter(|it| it.len() <= MAX_SAVED_BYTES);
        let saved = saved.ok_or(ResumeError::Damaged)?;
        let Versioned { version } = serde_json::from_str(saved).or(Err(ResumeError::Damaged))?;
        if version != VERSION {
            return Err(ResumeError::Version { version });
        }
        let Saved { marker_id, bytes_left, tokens_left, .. } =
            serde_json::from_str(saved).or(Err(ResumeError::Damaged))?;
        let fence = engine.markers.resume_fence(marker_id)?;
        let left = bytes_left.map_or(Cap::NONE, Cap::bytes).and(tokens_left.map_or(Cap::NONE, Cap::tokens));
        Ok(Self::new(engine, fence, left))
    }

    /// The marker id and what is left of the budget, as JSON for [`Guard::resume`](crate::Guard::resume). It holds no
    /// message. Keep it from whoever writes the evidence, since the id is meant to be hard to guess.
    pub fn save(&self) -> String {
        let (bytes_left, tokens_left) = (self.remaining.max_bytes(), self.remaining.max_tokens());
        let saved = Saved { version: VERSION, marker_id: self.fence.id.clone(), bytes_left, tokens_left };
        serde_json::to_string(&saved).unwrap_or_default()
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
    /// else is guarded as text, with the records of JSON among its lines searched as by
    /// [`Guard::evidence`](crate::Guard::evidence).
    pub fn tool_result(&mut self, output: &str) -> Result<Prompt, RenderError> {
        let json = output.trim_start_matches('\u{feff}');
        let format = Format::of(json);
        if format == Format::Document {
            RenderError::check_len(RESULT, output.len(), self.engine.limits.json)?;
        }
        let input = match format {
            Format::Text if !self.engine.redaction.reads_json_text() => Input::Text(output.into()),
            Format::Document if tree::measure(json).depth <= json::MAX_DEPTH => Input::Json(json.into()),
            Format::Text | Format::Document | Format::Records => {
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
