//! The one type that most users need.

use std::borrow::Cow;
use std::fmt;
use std::io::Write;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::engine::Engine;
use crate::engine::replace::Output;
use crate::error::{JsonError, SealError};
use crate::finding::{Finding, Position};
use crate::json::JsonOptions;
use crate::json::stream::JsonStream;
use crate::json::tree::{self, ByteArrays};
use crate::sealed::Redacted;
use crate::stream::Stream;
use crate::stream::writer::Writer;
use crate::vocab::rule::RuleId;

/// Masks secrets in text, streams and JSON. Build one and share it: a clone is a reference count.
#[derive(Clone)]
pub struct Redactor {
    pub(crate) engine: Arc<Engine>,
    json: Arc<JsonOptions>,
}

impl Default for Redactor {
    /// Every built-in rule for secrets, and none for personal data.
    fn default() -> Self {
        Self::new(Engine::new(&[], &[]), JsonOptions::default())
    }
}

impl Redactor {
    pub(crate) fn new(engine: Engine, json: JsonOptions) -> Self {
        Self { engine: Arc::new(engine), json: Arc::new(json) }
    }

    /// Replaces each secret, and nothing else. Clean text is borrowed, not copied.
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.masked(text, String::with_capacity).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    /// As [`redact`](Self::redact), for bytes that need not be UTF-8. All other bytes stay as they are.
    pub fn redact_bytes<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        self.masked(text, Vec::with_capacity).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    /// `None` if the text is clean.
    #[inline]
    fn masked<O: Output>(&self, text: &O::Source, with_capacity: fn(usize) -> O) -> Option<O> {
        let (bytes, mut masked, mut copied) = (text.as_ref(), None, 0);
        self.engine.each_stretch(bytes, false, |start, len, spans| {
            if masked.is_some() || !spans.is_empty() {
                let out = masked.get_or_insert_with(|| with_capacity(bytes.len() + bytes.len() / 16 + 16));
                for span in spans {
                    out.copy(text, copied..start + span.start);
                    self.engine.write_mask(&bytes[start..], span, out);
                    copied = start + span.end;
                }
                out.copy(text, std::mem::replace(&mut copied, start + len)..start + len);
            }
        });
        masked
    }

    /// What [`redact`](Self::redact) would replace, in order.
    pub fn findings(&self, text: impl AsRef<[u8]>) -> Vec<Finding> {
        let (text, mut findings) = (text.as_ref(), Vec::new());
        let spans = self.engine.find(text, false);
        let secrets = spans.iter().map(|span| (span.range(), self.engine.rule_name(span.rule), None));
        Position::default().locate(
            &text[..spans.last().map_or(0, |last| last.start)],
            secrets,
            &mut findings,
        );
        findings
    }

    /// Whether the text holds a mask: this redactor's own, or any of the form `[REDACTED…]`.
    pub fn holds_mask(&self, text: &str) -> bool {
        self.engine.masks.is_in(text.as_bytes())
    }

    /// The ids of the rules that are on.
    pub fn rule_ids(&self) -> impl Iterator<Item = &str> {
        let engine = &self.engine;
        let added = (0..engine.custom.rules.len() as u16)
            .map(RuleId::Custom)
            .chain(engine.pii.iter().map(RuleId::Pii));
        let all = RuleId::defaults().chain(added).chain(engine.known.as_ref().map(|_| RuleId::KnownValue));
        all.filter(|rule| engine.is_on(*rule)).map(|rule| engine.rule_name(rule))
    }

    /// A state for one source of text that arrives in pieces.
    pub fn stream(&self) -> Stream {
        Stream::new(Arc::clone(&self.engine))
    }

    /// A writer that redacts all that passes through it to `inner`.
    ///
    /// This redacts everything that `tracing-subscriber` prints, coloured or as JSON:
    ///
    /// ```
    /// # let redactor = stanchion_redact::Redactor::default();
    /// tracing_subscriber::fmt().with_writer(move || redactor.writer(std::io::stderr())).init();
    /// ```
    pub fn writer<W: Write>(&self, inner: W) -> Writer<W> {
        Writer::new(self.stream(), inner)
    }

    /// Redacts every string at any depth, and keeps the shape.
    ///
    /// A string or number under a sensitive key is masked whole, and a key that holds a secret is masked too.
    ///
    /// ```
    /// # use serde_json::json;
    /// let mut event = json!({"note": "password=EXAMPLE_ONLY", "count": 2, "api_key": 4711});
    /// stanchion_redact::Redactor::default().redact_value(&mut event);
    /// assert_eq!(event, json!({"note": "password=[REDACTED]", "count": 2, "api_key": "[REDACTED]"}));
    /// ```
    pub fn redact_value(&self, value: &mut Value) {
        tree::redact(&self.engine, &self.json, value, ByteArrays::AreNumbers);
    }

    /// What [`redact_value`](Self::redact_value) would replace, each with its JSON Pointer.
    pub fn value_findings(&self, value: &Value) -> Vec<Finding> {
        tree::findings(&self.engine, &self.json, value)
    }

    /// As [`redact_value`](Self::redact_value), for JSON text or JSON Lines. See [`JsonStream`].
    ///
    /// # Errors
    ///
    /// If a document is longer than the [limit](crate::RedactorBuilder::max_document_bytes).
    pub fn redact_json(&self, json: &str) -> Result<String, JsonError> {
        let (mut stream, mut out) = (self.json_stream(), Vec::with_capacity(json.len()));
        stream.push(json.as_bytes(), &mut out)?;
        stream.finish(&mut out)?;
        Ok(String::from_utf8(out)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    /// A state for one source of JSON text that arrives in pieces.
    pub fn json_stream(&self) -> JsonStream {
        JsonStream::new(Arc::clone(&self.engine), Arc::clone(&self.json))
    }

    /// Turns any value into redacted JSON, so that a field added later is covered too.
    ///
    /// Bytes, which serde writes as an array of numbers, are searched as text.
    ///
    /// # Errors
    ///
    /// If the value cannot be serialized as JSON.
    pub fn seal<T: Serialize + ?Sized>(&self, value: &T) -> Result<Redacted<Value>, SealError> {
        let mut value = serde_json::to_value(value).or(Err(SealError))?;
        tree::redact(&self.engine, &self.json, &mut value, ByteArrays::AreText);
        Ok(Redacted(value))
    }

    /// As [`redact`](Self::redact), with the proof that it was done.
    pub fn seal_text(&self, text: &str) -> Redacted<String> {
        Redacted(self.redact(text).into_owned())
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redactor").field("rules", &self.rule_ids().count()).finish_non_exhaustive()
    }
}
