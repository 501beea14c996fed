//! The guard and its builder.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::cap::{Cap, Caps, Meter};
use crate::conversation::Conversation;
use crate::engine::{Engine, Limits};
use crate::error::{BuildError, RenderError, ResumeError};
use crate::evidence::Evidence;
use crate::markers::Markers;
use crate::neutralize::Neutralizer;
use crate::prompt::Prompt;
use crate::redaction::{Redaction, Structure};
use crate::render::render;
use crate::template::Template;
use crate::values::Values;

/// Renders prompts. It is immutable, `Send + Sync` and cheap to clone.
#[derive(Clone)]
pub struct Guard {
    engine: Arc<Engine>,
}

impl Guard {
    /// The total cap unless one is set: 256 KiB.
    pub const DEFAULT_TOTAL_BYTES: usize = 256 << 10;

    /// The longest text that is accepted unless another limit is set: 256 MiB.
    pub const DEFAULT_MAX_TEXT_BYTES: usize = 256 << 20;
    /// The largest structured value that is accepted unless another limit is set: 16 MiB.
    pub const DEFAULT_MAX_JSON_BYTES: usize = 16 << 20;
    /// The most memory that a tree of JSON may take unless another limit is set: 256 MiB.
    pub const DEFAULT_MAX_TREE_BYTES: usize = 256 << 20;

    /// Begins a guard. The first step is to pass a redactor, or to decline one by name.
    ///
    /// ```
    /// let guard = stanchion_prompt_guard::Guard::builder().dangerous_without_redactor().build();
    /// ```
    ///
    /// ```compile_fail
    /// let guard = stanchion_prompt_guard::Guard::builder().build();
    /// ```
    pub fn builder() -> NeedsRedactor {
        NeedsRedactor(())
    }

    /// Fills a template's slots.
    pub fn render(&self, template: &Template, values: Values<'_>) -> Result<Prompt, RenderError> {
        render(&self.engine, template, values, &self.engine.markers.new_fence()?, self.engine.caps)
    }

    /// One fenced block and nothing else. In the report, its slot is named `evidence`.
    pub fn fence(&self, text: &str) -> Result<Prompt, RenderError> {
        self.render(&Template::single_block("evidence"), Values::new().text("evidence", text))
    }

    /// Redacts a program's output as a whole, to be rendered later. JSON is recognised, and redacted by its
    /// structure. With a redactor that takes JSON as text, so are JSON Lines, also among other lines.
    pub fn evidence(&self, output: &str) -> Result<Evidence, RenderError> {
        Evidence::new(&self.engine, "evidence", output)
    }

    /// Begins a conversation whose messages share one marker id and together stay within `budget`.
    /// The guard's own caps hold for each message.
    pub fn conversation(&self, budget: Cap) -> Result<Conversation, RenderError> {
        Ok(Conversation::new(self.engine.clone(), self.engine.markers.new_fence()?, budget))
    }

    /// Goes on with a conversation from what [`Conversation::save`] gave, with its marker id and what was left of its
    /// budget. The guard should have the markers and the token counter that it had.
    pub fn resume(&self, saved: &str) -> Result<Conversation, ResumeError> {
        Conversation::resume(self.engine.clone(), saved)
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard")
            .field("redacts", &self.engine.redaction.text.is_some())
            .field("markers", &self.engine.markers)
            .field("caps", &self.engine.caps)
            .finish_non_exhaustive()
    }
}

/// The first step of building a [`Guard`].
#[derive(Debug)]
#[must_use]
pub struct NeedsRedactor(());

impl NeedsRedactor {
    /// Redacts with a [`Redactor`](stanchion_redact::Redactor). Needs the feature `redact`.
    #[cfg(feature = "redact")]
    pub fn redact_with(self, redactor: &stanchion_redact::Redactor) -> GuardBuilder {
        let [for_text, for_json, for_secrets] = [redactor; 3].map(Clone::clone);
        // Text and JSON are searched in different ways, and whatever either way masks has to be masked.
        let json = move |json: &str| for_json.redact_json(&for_json.redact(json));
        let mut builder = self.text_redactor(move |text| for_text.redact(text), json);
        let secrets = move |text: &str| for_secrets.findings(text).iter().map(|found| found.span()).collect();
        builder.redaction.secrets = Some(Box::new(secrets));
        builder
    }

    /// Redacts with two closures that both take text: `text` gets each text value, and `json` each JSON document or
    /// JSON Lines, whole and in its own order. If `json` fails or returns anything but JSON, rendering fails.
    ///
    /// Both run before anything is escaped or cut, and may run more than once for a value.
    pub fn text_redactor<E>(
        self,
        text: impl Fn(&str) -> Cow<'_, str> + Send + Sync + 'static,
        json: impl Fn(&str) -> Result<String, E> + Send + Sync + 'static,
    ) -> GuardBuilder {
        // The error is dropped because it may quote the value.
        let structure = Structure::Text(Box::new(move |text| json(text).ok()));
        let redaction = Redaction { text: Some(Box::new(text)), secrets: None, structure };
        GuardBuilder { redaction, ..self.dangerous_without_redactor() }
    }

    /// As [`text_redactor`](Self::text_redactor), for a redactor that takes JSON as a tree. The guard then has to
    /// build one, within [`max_tree_bytes`](GuardBuilder::max_tree_bytes).
    pub fn redactor(
        self,
        text: impl Fn(&str) -> Cow<'_, str> + Send + Sync + 'static,
        value: impl Fn(&mut Value) + Send + Sync + 'static,
    ) -> GuardBuilder {
        let redaction = Redaction {
            text: Some(Box::new(text)),
            secrets: None,
            structure: Structure::Tree(Box::new(value)),
        };
        GuardBuilder { redaction, ..self.dangerous_without_redactor() }
    }

    /// Lets secrets through. Redacting beforehand is no substitute: removing invisible text can put one together.
    pub fn dangerous_without_redactor(self) -> GuardBuilder {
        GuardBuilder {
            redaction: Redaction { text: None, secrets: None, structure: Structure::Tree(Box::new(|_| {})) },
            markers: Markers::default(),
            plain_replacement: false,
            control_tokens: Vec::new(),
            meter: Meter(Box::new(str::len)),
            caps: Caps { line: Cap::NONE, field: Cap::NONE, total: Cap::bytes(Guard::DEFAULT_TOTAL_BYTES) },
            folds: false,
            limits: Limits {
                text: Guard::DEFAULT_MAX_TEXT_BYTES,
                json: Guard::DEFAULT_MAX_JSON_BYTES,
                tree: Guard::DEFAULT_MAX_TREE_BYTES,
            },
        }
    }
}

/// The optional settings of a [`Guard`].
#[must_use]
pub struct GuardBuilder {
    redaction: Redaction,
    markers: Markers,
    plain_replacement: bool,
    control_tokens: Vec<String>,
    meter: Meter,
    caps: Caps,
    folds: bool,
    limits: Limits,
}

impl GuardBuilder {
    /// Fences blocks with these markers in place of `[evidence]` and `[/evidence]`.
    pub fn markers(self, markers: Markers) -> Self {
        Self { markers, ..self }
    }

    /// Replaces only the exact markers, with `[ evidence ]` and `[ /evidence ]`, for services that do so today.
    /// A model may well read those, and every other spelling, as the marker.
    pub fn dangerous_plain_replacement(self) -> Self {
        Self { plain_replacement: true, ..self }
    }

    /// Also escapes these tokens, wherever they occur exactly.
    pub fn control_tokens(mut self, tokens: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.control_tokens.extend(tokens.into_iter().map(Into::into));
        self
    }

    /// Caps every line of the prompt, the template's own included, without its line feed. The default is no cap.
    pub fn line_cap(self, line: Cap) -> Self {
        Self { caps: Caps { line, ..self.caps }, ..self }
    }

    /// Caps each untrusted slot, with its fence. The default is no cap.
    pub fn field_cap(self, field: Cap) -> Self {
        Self { caps: Caps { field, ..self.caps }, ..self }
    }

    /// Caps the whole prompt. The default is [`Guard::DEFAULT_TOTAL_BYTES`].
    pub fn total_cap(self, total: Cap) -> Self {
        Self { caps: Caps { total, ..self.caps }, ..self }
    }

    /// Chooses how a block that does not fit is cut. By default its head and tail are kept. Folding keeps one line of
    /// each kind instead, with how often that kind occurred, and names the lines that it leaves out.
    pub fn fold(self, folds: bool) -> Self {
        Self { folds, ..self }
    }

    /// Counts tokens for the token caps. A counter that fails should return `usize::MAX`, which fits no cap.
    pub fn count_tokens(self, count: impl Fn(&str) -> usize + Send + Sync + 'static) -> Self {
        Self { meter: Meter(Box::new(count)), ..self }
    }

    /// Refuses a longer text before any work is done. The default is [`Guard::DEFAULT_MAX_TEXT_BYTES`].
    pub fn max_text_bytes(self, text: usize) -> Self {
        Self { limits: Limits { text, ..self.limits }, ..self }
    }

    /// Refuses a larger structured value, or a tool's longer JSON. The default is [`Guard::DEFAULT_MAX_JSON_BYTES`].
    pub fn max_json_bytes(self, json: usize) -> Self {
        Self { limits: Limits { json, ..self.limits }, ..self }
    }

    /// Refuses JSON whose `serde_json::Value` would take more memory, before it is built. The default is
    /// [`Guard::DEFAULT_MAX_TREE_BYTES`]. A guard whose redactor reads JSON text builds no tree.
    pub fn max_tree_bytes(self, tree: usize) -> Self {
        Self { limits: Limits { tree, ..self.limits }, ..self }
    }

    /// Checks the settings.
    pub fn build(self) -> Result<Guard, BuildError> {
        let Self { redaction, markers, plain_replacement, control_tokens, meter, caps, folds, limits } = self;
        let neutralizer = Neutralizer::new(&markers, plain_replacement, &control_tokens)?;
        let engine =
            Engine { redaction, markers, neutralizer, meter, caps, folds, limits, identity: Arc::new(()) };
        Ok(Guard { engine: Arc::new(engine) })
    }
}

impl fmt::Debug for GuardBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GuardBuilder")
            .field("markers", &self.markers)
            .field("caps", &self.caps)
            .finish_non_exhaustive()
    }
}
