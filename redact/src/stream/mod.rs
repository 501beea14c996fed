//! Layer 8: the driver for text that arrives in pieces.
//!
//! **The idea.** A stream holds text until it has a safe point, as [`blocks`](crate::engine::blocks) defines one, and
//! releases what is before that.
//!
//! **The invariant.** Within the window, its output is that of one call on the whole text, however the input is cut.
//! Past the window, [`overflow`] keeps what a block's header has decided, and masks what is still undecided.
//!
//! For example, `ready\ndata:\n` releases `ready`. The line `data:` waits until a `kind` says whose data it is.

#[cfg(feature = "tokio")]
pub(crate) mod asynchronous;
pub(crate) mod memory;
mod overflow;
pub(crate) mod window;
pub(crate) mod writer;

use std::fmt;
use std::sync::Arc;

use self::memory::Memory;
use self::window::{Outlet, Window};
use crate::engine::Engine;
use crate::engine::span::Span;
use crate::finding::{Finding, Position};
use crate::vocab::rule::RuleId;

/// The state of one source of text, such as a container's log. Made by [`Redactor::stream`](crate::Redactor::stream).
///
/// A finished line comes out at once, unless later lines could show it to be secret. An unfinished
/// line is held until it ends.
///
/// ```
/// let mut stream = stanchion_redact::Redactor::default().stream();
/// let mut out = Vec::new();
/// stream.push(b"ready\npassword=EXAM", &mut out);
/// assert_eq!(out, b"ready\n");
/// stream.push(b"PLE_ONLY", &mut out);
/// stream.finish(&mut out);
/// assert_eq!(out, b"ready\npassword=[REDACTED]");
/// ```
pub struct Stream {
    window: Window,
    pub(crate) tally: Tally,
}

/// What has been masked so far.
#[derive(Default)]
pub(crate) struct Tally {
    masks: u64,
    overflows: u64,
    /// Kept only on request.
    pub(crate) findings: Option<Vec<Finding>>,
    /// The place in the input up to which the findings go.
    pub(crate) position: Position,
}

impl Tally {
    pub(crate) fn count(&mut self, rules: impl Iterator<Item = RuleId>) {
        for rule in rules {
            self.masks += 1;
            self.overflows += u64::from(rule == RuleId::Overflow);
        }
    }
}

struct Written<'a> {
    engine: &'a Engine,
    tally: &'a mut Tally,
    out: &'a mut Vec<u8>,
}

impl Outlet for Written<'_> {
    fn take(&mut self, text: &[u8], spans: &[Span], is_masking: bool) {
        let (rest, spans) = spans.split_at(usize::from(is_masking).min(spans.len()));
        self.engine.write(text, rest.first().map_or(0, |rest| rest.end)..text.len(), spans, self.out);
        self.tally.count(spans.iter().map(|span| span.rule));
        if let Some(findings) = &mut self.tally.findings {
            let secrets = spans.iter().map(|span| (span.range(), self.engine.rule_name(span.rule), None));
            self.tally.position.locate(text, secrets, findings);
        }
    }
}

impl Stream {
    /// The most that a stream holds back, in bytes: 2 MiB, which covers a Kubernetes Secret of 1 MiB.
    ///
    /// A longer line or block is released in parts, and what its header has decided holds for all of them. A value
    /// that is still undecided after this many bytes is masked, under the rule id `window-overflow`.
    pub const WINDOW_BYTES: usize = window::WINDOW_BYTES;

    pub(crate) fn new(engine: Arc<Engine>) -> Self {
        Self { window: Window::new(engine, false), tally: Tally::default() }
    }

    /// Keeps a [`Finding`] for each mask, until [`take_findings`](Self::take_findings) is called.
    #[must_use]
    pub fn with_findings(mut self) -> Self {
        self.tally.findings.get_or_insert_default();
        self
    }

    /// Puts each value that it masks into `memory`, and masks all that `memory` holds wherever it stands.
    #[must_use]
    pub fn remembering(mut self, memory: &Memory) -> Self {
        self.window.memory = Some(memory.clone());
        self
    }

    /// The findings in what was released since the last call. Positions count from the start of the input.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        self.tally.findings.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// How many masks it has written. This costs nothing, unlike keeping findings.
    pub fn masks(&self) -> u64 {
        self.tally.masks
    }

    /// How many of them hide a value only because it was still undecided when the window was full.
    pub fn overflows(&self) -> u64 {
        self.tally.overflows
    }

    /// Takes the next piece of input, and appends to `out` whatever is now safe to release.
    ///
    /// If the input is UTF-8, so is each piece of the output.
    pub fn push(&mut self, input: &[u8], out: &mut Vec<u8>) {
        let engine = Arc::clone(&self.window.engine);
        self.window.push(input, &mut Written { engine: &engine, tally: &mut self.tally, out });
    }

    /// Ends the input, and appends all that was held. The stream can then take a new input.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        self.release_all(out);
        self.tally.position = Position::default();
    }

    pub(crate) fn release_all(&mut self, out: &mut Vec<u8>) {
        let engine = Arc::clone(&self.window.engine);
        self.window.release_all(&mut Written { engine: &engine, tally: &mut self.tally, out });
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("held_bytes", &self.window.len()).finish_non_exhaustive()
    }
}
