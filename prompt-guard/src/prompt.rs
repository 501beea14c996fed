//! The finished prompt, and the report of what was done to its values.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Serialize, Serializer};

/// Text whose markers are the template's and which is within its caps. Only a guard makes one.
///
/// ```
/// # use stanchion_prompt_guard::Prompt;
/// fn send(prompt: Prompt) -> String { serde_json::to_string(&prompt).unwrap() }
/// ```
///
/// It cannot be made from a string, or read back from storage:
///
/// ```compile_fail
/// # use stanchion_prompt_guard::Prompt;
/// fn forge(text: String) -> Prompt { text.into() }
/// ```
///
/// ```compile_fail
/// # use stanchion_prompt_guard::Prompt;
/// fn forge(text: String) -> Prompt { serde_json::from_str(&text).unwrap() }
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Prompt {
    pub(crate) text: String,
    pub(crate) marker_id: Option<String>,
    pub(crate) report: Report,
}

impl Prompt {
    /// The text to send.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The text to send, without a copy.
    pub fn into_string(self) -> String {
        self.text
    }

    /// The id in this prompt's markers, if they have one.
    pub fn marker_id(&self) -> Option<&str> {
        self.marker_id.as_deref()
    }

    /// All that was changed or left out.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl AsRef<str> for Prompt {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// As a string, so that a request body can hold a `Prompt` itself.
impl Serialize for Prompt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl fmt::Debug for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prompt")
            .field("bytes", &self.text.len())
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}

/// What was changed or left out. It holds only names and counts, so it is safe to log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Report {
    pub(crate) slots: Vec<SlotReport>,
}

impl Report {
    /// One entry for each untrusted slot, in the template's order.
    pub fn slots(&self) -> &[SlotReport] {
        &self.slots
    }

    /// The entry for the first slot of this name.
    pub fn slot(&self, name: &str) -> Option<&SlotReport> {
        self.slots.iter().find(|slot| slot.name == name)
    }

    /// Whether every value went in whole and as it was.
    pub fn is_unchanged(&self) -> bool {
        self.slots.iter().all(SlotReport::is_unchanged)
    }
}

/// What happened to one slot's value. Counts cover the whole value, also a part that was then cut.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SlotReport {
    /// The slot's name.
    pub name: String,
    /// Bytes of terminal escapes, controls and other invisible text that were removed.
    pub invisible_bytes: usize,
    /// Whether the redactor changed anything.
    pub redacted: bool,
    /// Line breaks that were spelled out to keep the value on one line.
    pub line_breaks: usize,
    /// Markers that were escaped.
    pub markers: usize,
    /// Control tokens that were escaped.
    pub control_tokens: usize,
    /// JSON keys that became equal to another in a tree. Their values are gathered in an array.
    pub merged_keys: usize,
    /// Bytes of guarded text that the caps left out, not counting those in `cut_items`.
    pub cut_bytes: usize,
    /// JSON array items and object members that the caps left out.
    pub cut_items: usize,
    /// The lines that [folding](crate::GuardBuilder::fold) left out, whole or in part, in order and counting from 1.
    /// [`Evidence::lines`](crate::Evidence::lines) gives any of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cut_lines: Vec<RangeInclusive<usize>>,
}

impl SlotReport {
    pub(crate) fn named(slot: &str) -> Self {
        Self { name: slot.to_owned(), ..Self::default() }
    }

    /// Whether the value went in whole and as it was.
    pub fn is_unchanged(&self) -> bool {
        *self == Self::named(&self.name)
    }
}
