//! Errors hold positions, sizes and slot names, never a value's text.

/// A setting that cannot work, found when building.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The markers could not be told apart from each other, or from their escaped form.
    #[error("unusable markers: {reason}")]
    #[non_exhaustive]
    Markers {
        /// What is wrong with them.
        reason: &'static str,
    },
    /// A control token is empty, or escaping does not get rid of it.
    #[error("control token {index} is empty, or occurs in escaped text")]
    #[non_exhaustive]
    ControlToken {
        /// Its position among your own tokens, from 0.
        index: usize,
    },
    /// The control tokens do not fit in one search automaton.
    #[error("too many control tokens")]
    TooManyControlTokens,
    /// A rate limiter's setting is out of range.
    #[error("unusable rate limit: {reason}")]
    #[non_exhaustive]
    Rate {
        /// What is wrong with it.
        reason: &'static str,
    },
    /// An allowed host is not a name such as `docs.example.com` or `*.example.com`.
    #[error(
        "allowed host {index} is not a name of ASCII letters, digits, '-' and '.', with no scheme, port or path"
    )]
    #[non_exhaustive]
    Host {
        /// Its position among the hosts, from 0.
        index: usize,
    },
}

/// Why an answer was not defused.
#[cfg(feature = "defuse")]
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DefuseError {
    /// A block is past [`max_block_bytes`](crate::DefuserBuilder::max_block_bytes).
    #[error("a paragraph, list, table or line is longer than the limit of {limit} bytes")]
    #[non_exhaustive]
    TooLong {
        /// The limit, in bytes.
        limit: usize,
    },
}

/// Why a saved conversation cannot go on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ResumeError {
    /// The text is no saved conversation.
    #[error("this is not a saved conversation, or it is damaged")]
    Damaged,
    /// A later release saved it.
    #[error("the saved conversation has version {version}, which this release cannot read")]
    #[non_exhaustive]
    Version {
        /// Its version.
        version: u64,
    },
    /// Its markers had a random id and this guard's have none, or the other way round.
    #[error("the saved conversation and this guard differ in whether their markers have an id")]
    Markers,
}

/// A template that does not parse.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TemplateError {
    /// A `{{` has no `}}`.
    #[error("the slot at byte {offset} is not closed; write {{{{{{{{ for two literal braces")]
    #[non_exhaustive]
    Unclosed {
        /// Where the slot begins.
        offset: usize,
    },
    /// A slot's name is empty or holds other characters than letters, digits, `_`, `-` and `.`.
    #[error("the slot at byte {offset} needs a name of letters, digits, '_', '-' and '.'")]
    #[non_exhaustive]
    BadName {
        /// Where the slot begins.
        offset: usize,
    },
    /// The word after a slot's colon is not known.
    #[error("the slot at byte {offset} has an unknown kind; use line, block, bare or trusted")]
    #[non_exhaustive]
    UnknownKind {
        /// Where the slot begins.
        offset: usize,
    },
}

/// Why there is no prompt.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The template has a slot with no value.
    #[error("no value for slot {slot:?}")]
    #[non_exhaustive]
    MissingSlot {
        /// The slot's name.
        slot: String,
    },
    /// A value has no slot in the template.
    #[error("the template has no slot {slot:?}")]
    #[non_exhaustive]
    UnknownSlot {
        /// The name given with the value.
        slot: String,
    },
    /// Two values have one name.
    #[error("more than one value for slot {slot:?}")]
    #[non_exhaustive]
    DuplicateValue {
        /// The slot's name.
        slot: String,
    },
    /// A value's `Serialize` failed, or gave something that JSON cannot hold.
    #[error("the value for slot {slot:?} cannot be written as JSON")]
    #[non_exhaustive]
    NotJson {
        /// The slot's name.
        slot: String,
    },
    /// A structured value is nested too deeply.
    #[error("the value for slot {slot:?} is nested deeper than {limit} levels")]
    #[non_exhaustive]
    TooDeep {
        /// The slot's name.
        slot: String,
        /// The deepest nesting allowed.
        limit: usize,
    },
    /// A value is past [`max_text_bytes`](crate::GuardBuilder::max_text_bytes) or
    /// [`max_json_bytes`](crate::GuardBuilder::max_json_bytes).
    #[error("the value for slot {slot:?} is {len} bytes; the limit is {limit}")]
    #[non_exhaustive]
    TooLong {
        /// The slot's name.
        slot: String,
        /// The value's size.
        len: usize,
        /// The largest size allowed.
        limit: usize,
    },
    /// The line cap leaves no room for some line's fixed text and notices.
    #[error("the line cap is too small for the fixed text, the fence or a notice of what was cut")]
    LineCap,
    /// The field cap leaves no room for a fence and a notice.
    #[error("the field cap is too small for the fence and a notice of what was cut")]
    FieldCap,
    /// The total cap leaves no room for the template, its fences and notices.
    #[error("the total cap is too small for the fixed text, the fence and a notice of what was cut")]
    TotalCap,
    /// What is left of a conversation's budget cannot hold the message, however it is cut.
    #[error("the conversation's budget is spent")]
    BudgetSpent,
    /// A value forms a marker or control token that cannot be escaped, as an empty one does in `[evi{{x}}dence]`.
    #[error("the value for slot {slot:?} forms a marker or control token that cannot be escaped")]
    #[non_exhaustive]
    Inescapable {
        /// The slot's name.
        slot: String,
    },
    /// The operating system gave no random bytes for a marker id.
    #[error("no random bytes for the marker id")]
    NoRandomness,
    /// As a tree, a structured value would be past [`max_tree_bytes`](crate::GuardBuilder::max_tree_bytes).
    #[error("the value for slot {slot:?} would take {bytes} bytes as a tree; the limit is {limit}")]
    #[non_exhaustive]
    TreeTooLarge {
        /// The slot's name.
        slot: String,
        /// The memory that its tree would take.
        bytes: usize,
        /// The most that is allowed.
        limit: usize,
    },
    /// The redactor of JSON text failed, or returned something that is not JSON.
    #[error("the redactor could not read the JSON for slot {slot:?}; a record may be past its limit")]
    #[non_exhaustive]
    NotRedacted {
        /// The slot's name.
        slot: String,
    },
}

impl RenderError {
    pub(crate) fn check_len(slot: &str, len: usize, limit: usize) -> Result<(), Self> {
        if len <= limit { Ok(()) } else { Err(Self::TooLong { slot: slot.to_owned(), len, limit }) }
    }
}
