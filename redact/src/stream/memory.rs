//! Values that were masked once, so that they can be masked wherever else they stand.
//!
//! An engine never changes, so a memory has a second one, whose only rule is its own changing list of known values.
//! What that finds is fitted to UTF-8 and JSON like any other span.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use crate::detect::known::remembered::{self, Remembered};
use crate::detect::known::{self, KnownValues, MIN_LEN};
use crate::engine::Engine;
use crate::engine::span::{self, Span};
use crate::error::BuildError;
use crate::scan::Scanner;
use crate::text::escapes::Spelling;
use crate::text::lines;
use crate::text::view::View;
use crate::text::words::is_plain_word;
use crate::vocab::keys::is_key_word;
use crate::vocab::rule::RuleId;

/// The values that streams have masked, and any that you add. A clone shares them with the original.
///
/// A stream that is [remembering](crate::Stream::remembering) masks each value from the line on which it first
/// masked it, under the rule id `known-value`. A value needs 8 bytes to be remembered.
///
/// ```
/// use stanchion_redact::{Memory, Redactor};
///
/// let memory = Memory::new();
/// let (mut stream, mut out) = (Redactor::default().stream().remembering(&memory), Vec::new());
/// stream.push(b"DB_PASSWORD=EXAMPLE_ONLY\n[ -z EXAMPLE_ONLY ]\n", &mut out);
/// memory.add("ANOTHER_EXAMPLE")?;
/// stream.push(b"got ANOTHER_EXAMPLE\n", &mut out);
/// stream.finish(&mut out);
/// assert_eq!(out, b"DB_PASSWORD=[REDACTED]\n[ -z [REDACTED] ]\ngot [REDACTED]\n");
/// # Ok::<(), stanchion_redact::BuildError>(())
/// ```
#[derive(Clone)]
pub struct Memory(Arc<RwLock<Engine>>);

impl Default for Memory {
    fn default() -> Self {
        Self::new()
    }
}

impl Memory {
    /// How much a memory holds by default: 64 MiB, which is about 60,000 tokens of 40 bytes with their spellings.
    pub const DEFAULT_MAX_BYTES: usize = 64 << 20;

    /// An empty memory, which holds up to [`DEFAULT_MAX_BYTES`](Self::DEFAULT_MAX_BYTES).
    pub fn new() -> Self {
        Self::with_max_bytes(Self::DEFAULT_MAX_BYTES)
    }

    /// An empty memory that holds up to this much, beside a table of 1 MiB. When it is full, it forgets the oldest
    /// values that streams gave it.
    pub fn with_max_bytes(bytes: usize) -> Self {
        let known = Some(KnownValues::Changing(Box::new(Remembered::new(bytes))));
        Self(Arc::new(RwLock::new(Engine {
            scanner: Scanner::new(Vec::new()),
            known,
            ..Engine::new(&[], &[])
        })))
    }

    /// Adds a value that you know to be secret, such as a token just issued. It is never forgotten.
    ///
    /// Every stream that shares this memory masks it in what it releases from now on. A value of several lines is
    /// masked line by line, in those of 8 bytes or more.
    ///
    /// # Errors
    ///
    /// If it is not 8 bytes to 32 KiB long, or if the values that were added fill the memory.
    pub fn add(&self, value: &str) -> Result<(), BuildError> {
        known::check_len(0, value.trim())?;
        let mut parts = remembered::parts(value.as_bytes()).peekable();
        parts.peek().ok_or(BuildError::KnownValueTooShort { index: 0, minimum: MIN_LEN })?;
        let fits = self.change(|values| parts.all(|part| values.pin(part)));
        if fits == Some(true) { Ok(()) } else { Err(BuildError::TooManyKnownValues) }
    }

    /// How many values it has forgotten to make room.
    pub fn forgotten(&self) -> u64 {
        values(&self.engine()).map_or(0, Remembered::forgotten)
    }

    fn engine(&self) -> RwLockReadGuard<'_, Engine> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Remembered) -> T) -> Option<T> {
        match &mut self.0.write().unwrap_or_else(PoisonError::into_inner).known {
            Some(KnownValues::Changing(values)) => Some(change(values)),
            _ => None,
        }
    }

    /// Learns what `spans` hide, and adds the spans of all known values in `range`.
    ///
    /// A value counts from the start of its own line, so the result does not depend on how the text was cut.
    pub(crate) fn apply(&self, text: &[u8], range: Range<usize>, is_json: bool, spans: &mut Vec<Span>) {
        let (mut recalled, mut searched, mut looked_back) = (Vec::new(), range.start, range.start);
        let mut search_to = |end: usize| {
            if end > searched {
                let found = self.engine().find(&text[searched..end], is_json);
                recalled.extend(found.iter().map(|span| span.moved(searched)));
                searched = end;
            }
        };
        for span in spans.iter().filter(|span| range.contains(&span.start) && self.is_new(text, span)) {
            if let Some(newline) = memchr::memrchr(b'\n', &text[looked_back..span.start]) {
                search_to(looked_back + newline + 1);
            }
            looked_back = span.start;
            self.learn(text, span);
        }
        search_to(range.end);
        // What is masked anyway keeps the name of its own rule.
        recalled.retain(|found| {
            let before = spans[..spans.partition_point(|span| span.start <= found.start)].last();
            before.is_none_or(|span| span.end < found.end)
        });
        spans.append(&mut recalled);
        span::merge(spans);
    }

    fn is_new(&self, text: &[u8], span: &Span) -> bool {
        // Personal data is found by its shape wherever it stands, and an overflow is not known to be secret.
        let is_worth_it =
            !matches!(span.rule, RuleId::Pii(_) | RuleId::Overflow) && span.range().len() >= MIN_LEN;
        is_worth_it
            && values(&self.engine())
                .is_some_and(|values| telling_parts(&text[span.range()]).any(|part| !values.holds(part)))
    }

    /// Learns a value as it is written, and what it stands for if it is escaped or is the base64 of a text.
    pub(crate) fn learn(&self, text: &[u8], span: &Span) {
        let written = &text[span.range()];
        let unescaped = [Spelling::Backslashes, Spelling::Percent].map(|spelling| {
            let mut view = View::default();
            view.push(written, 0..written.len(), spelling);
            view.text
        });
        let decoded = BASE64_STANDARD.decode(written).ok().filter(|bytes| std::str::from_utf8(bytes).is_ok());
        let readings = [written].into_iter().chain(unescaped.iter().chain(&decoded).map(Vec::as_slice));
        self.change(|values| readings.flat_map(telling_parts).for_each(|part| values.learn(part)));
    }
}

/// If the word `password` were masked everywhere, it could no longer show where the others are.
fn telling_parts(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    remembered::parts(value).filter(|part| !(is_plain_word(part) && is_key_word(part)))
}

fn values(engine: &Engine) -> Option<&Remembered> {
    if let Some(KnownValues::Changing(values)) = &engine.known { Some(values) } else { None }
}

/// What to search when `released` of a window's text goes out. A line that is cut is searched with all that is held of it.
pub(super) fn whole_lines(held: &[u8], released: Range<usize>) -> Range<usize> {
    lines::start(held, released.start)..lines::next(held, released.end.saturating_sub(1))
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory").finish_non_exhaustive()
    }
}
