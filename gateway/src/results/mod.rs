//! The only way from a server to the agent: redact, fold, fence.
//!
//! A result becomes one fenced block, whatever it was made of. Outside that block stand only the gateway's own words,
//! and binary content that the operator has allowed.

mod parts;
mod store;

use std::sync::Mutex;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use stanchion_prompt_guard::{Cap, Evidence, Guard, Prompt, RenderError, Template, Values};
use stanchion_redact::Redactor;

use self::parts::Parts;
use self::store::Store;
use crate::settings::READ_TOOL;
use crate::sync::locked;
use crate::{Error, wire};

/// The part of a budget that is kept for the gateway's notices.
const NOTICE_BYTES: usize = 500;
const PROGRESS_BYTES: usize = 500;

pub(crate) struct Screen {
    guard: Guard,
    redactor: Redactor,
    bare: Template,
    store: Mutex<Store>,
}

/// The arguments of the gateway's own tool.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    result: String,
    first_line: Option<usize>,
    last_line: Option<usize>,
    offset: Option<usize>,
}

impl Screen {
    pub(crate) fn new(
        redactor: &Redactor,
        max_message_bytes: usize,
        max_stored_bytes: usize,
    ) -> Result<Self, Error> {
        // Masks and escapes can make a message longer than it came.
        let guard =
            Guard::builder().redact_with(redactor).max_json_bytes(max_message_bytes.saturating_mul(4));
        Ok(Self {
            guard: guard
                .fold(true)
                .total_cap(Cap::NONE)
                .build()
                .map_err(|cause| Error::at("gateway", cause))?,
            redactor: redactor.clone(),
            bare: Template::parse("{{text:bare}}").map_err(|cause| Error::at("gateway", cause))?,
            store: Mutex::new(Store::new(max_stored_bytes)),
        })
    }

    /// The content blocks for an answer, whether that is a result or an error.
    pub(crate) fn answer(
        &self,
        answer: Value,
        budget: usize,
        allows_binary: bool,
    ) -> Result<Vec<Value>, RenderError> {
        let Parts { texts, binary, dropped, .. } = Parts::of(answer, &self.redactor, allows_binary);
        let evidence = self.evidence(texts)?;
        let fenced = self.fence(&evidence, budget - NOTICE_BYTES)?;
        let (is_cut, mut notices) = (is_cut(&fenced), Vec::new());
        if is_cut {
            notices.push(match locked(&self.store).keep(evidence, budget) {
                Some(name) => format!(
                    "Parts of this result were left out. To read them, call {READ_TOOL} with result \"{name}\", \
                     and first_line and last_line as the notices give them."
                ),
                None => "Parts of this result were left out, and it is too long to keep. Ask for less.".into(),
            });
        }
        if dropped > 0 {
            let why = if allows_binary {
                "it is malformed or holds a secret"
            } else {
                "this tool may not return any"
            };
            notices.push(format!("Binary content was dropped ({dropped} in all): {why}."));
        }
        let texts = [fenced.into_string()].into_iter().chain(notices);
        Ok(texts.map(wire::text_block).chain(binary).collect())
    }

    /// The parts are searched as one text, since a secret can run from one into the next.
    fn evidence(&self, mut texts: Vec<String>) -> Result<Evidence, RenderError> {
        if let [only] = texts.as_slice() {
            return self.guard.evidence(only);
        }
        // Among other text, a document would no longer be searched by its structure.
        for text in &mut texts {
            let json = text.trim_start_matches('\u{feff}').trim_start();
            if json.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(json).is_ok() {
                *text = self.guard.evidence(text)?.as_str().to_owned();
            }
        }
        self.guard.evidence(&texts.join("\n"))
    }

    fn fence(&self, evidence: &Evidence, bytes: usize) -> Result<Prompt, RenderError> {
        self.guard.conversation(Cap::bytes(bytes))?.tool_evidence(evidence)
    }

    #[cfg(fuzzing)]
    pub(crate) fn forget(&self) {
        locked(&self.store).forget();
    }

    pub(crate) fn progress(&self, message: &str) -> Option<String> {
        Some(self.fence(&self.guard.evidence(message).ok()?, PROGRESS_BYTES).ok()?.into_string())
    }

    /// For text that stands outside a fence. It loses its secrets, invisible text, markers and control tokens.
    pub(crate) fn plain(&self, text: &str) -> String {
        let rendered = self.guard.render(&self.bare, Values::new().text("text", text));
        rendered.map_or_else(|_| "[text that cannot be shown safely]".into(), Prompt::into_string)
    }

    /// A page of a stored result. It is never folded, so that any text can be read exactly.
    pub(crate) fn read(&self, arguments: &Value) -> Result<Vec<Value>, &'static str> {
        let range = Range::deserialize(arguments).map_err(
            |_| "Give `result`, and whole numbers for any of `first_line`, `last_line` and `offset`.",
        )?;
        let stored = locked(&self.store).get(&range.result);
        let (whole, budget) = stored.ok_or("That result is not kept, or no longer. Call its tool again.")?;
        let lines = whole.lines(range.first_line.unwrap_or(1)..=range.last_line.unwrap_or(usize::MAX));
        let text = lines.as_str();
        let start = text.floor_char_boundary(range.offset.unwrap_or(0));
        if start == text.len() {
            return Err("The result has nothing in that range.");
        }
        let mut end = text.floor_char_boundary(start + budget - NOTICE_BYTES);
        if end < text.len() {
            end = text[start..end].rfind('\n').map_or(end, |line_end| start + line_end + 1);
        }
        let page =
            self.fence(&lines.bytes(start..end), usize::MAX).map_err(|_| "That range cannot be shown.")?;
        let place = if text[..end].ends_with('\n') { "on the next line" } else { "within this line" };
        let more = (end < text.len())
            .then(|| format!("The range goes on {place}. Repeat this call with offset {end}."));
        Ok([page.into_string()].into_iter().chain(more).map(wire::text_block).collect())
    }
}

fn is_cut(fenced: &Prompt) -> bool {
    fenced.report().slots().iter().any(|slot| slot.cut_bytes + slot.cut_items + slot.cut_lines.len() > 0)
}

pub(crate) fn read_tool() -> Value {
    let number = |least: u8, what: &str| json!({"type": "integer", "minimum": least, "description": what});
    json!({
        "name": READ_TOOL,
        "description": "Reads lines that were left out of a long result of another tool.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "result": {"type": "string", "description": "The name that the notice under the result gives."},
                "first_line": number(1, "The default is the first line."),
                "last_line": number(1, "The default is the last line."),
                "offset": number(0, "Bytes of the range to skip, when it did not fit in one answer."),
            },
            "required": ["result"],
            "additionalProperties": false,
        },
        "annotations": {"readOnlyHint": true},
    })
}
