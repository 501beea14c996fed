//! Errors. They hold names, positions and sizes, never scanned text or a secret.

/// Why a [`RedactorBuilder`](crate::RedactorBuilder) could not build.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A rule cannot be used.
    #[error(transparent)]
    Rule(#[from] RuleError),
    /// A rule that was to be switched off does not exist.
    #[error("there is no rule {id:?} to switch off")]
    #[non_exhaustive]
    UnknownRule {
        /// The id that was given.
        id: String,
    },
    /// More rules were added than can be told apart.
    #[error("there are more than {maximum} added rules")]
    #[non_exhaustive]
    TooManyRules {
        /// The most that can be added.
        maximum: usize,
    },
    /// A key name has no word of two letters or more to look for.
    #[error("the key name {name:?} needs a word of two letters or more")]
    #[non_exhaustive]
    KeyName {
        /// The name that was given.
        name: String,
    },
    /// A path is not a JSON Pointer.
    #[error("the path {path:?} has to start with `/`, as in /user/*/email")]
    #[non_exhaustive]
    Path {
        /// The path that was given.
        path: String,
    },
    /// A known value would match ordinary text too.
    #[error("known value {index} is shorter than {minimum} bytes, too short to match safely")]
    #[non_exhaustive]
    KnownValueTooShort {
        /// Which value, counting from 0 in the order given.
        index: usize,
        /// The least length, in bytes.
        minimum: usize,
    },
    /// A known value is too long to look for.
    #[error("known value {index} is longer than {maximum} bytes")]
    #[non_exhaustive]
    KnownValueTooLong {
        /// Which value, counting from 0 in the order given.
        index: usize,
        /// The greatest length, in bytes.
        maximum: usize,
    },
    /// The known values do not fit in one automaton.
    #[error("there are too many known values")]
    TooManyKnownValues,
    /// The fixed replacement could break the text around it.
    #[error("a fixed replacement takes 1 to 64 bytes, without white space, quotes or backslashes")]
    UnsafeReplacement,
    /// The key for pseudonyms could be guessed.
    #[error("the pseudonym key is shorter than {minimum} bytes")]
    #[non_exhaustive]
    PseudonymKeyTooShort {
        /// The least length, in bytes.
        minimum: usize,
    },
    /// Too many layers of encoding were asked for.
    #[error("the decoding depth is at most {maximum}")]
    #[non_exhaustive]
    DecodeDepth {
        /// The greatest depth.
        maximum: u8,
    },
}

/// What is wrong with a rule or a rule file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}{reason}", line.map_or(String::new(), |line| format!("line {line}: ")), rule.as_ref().map_or(String::new(), |id| format!("rule {id:?}: ")))]
pub struct RuleError {
    pub(crate) rule: Option<String>,
    pub(crate) line: Option<usize>,
    pub(crate) reason: String,
}

impl RuleError {
    /// The id of the rule, if the fault lies in one.
    pub fn rule(&self) -> Option<&str> {
        self.rule.as_deref()
    }

    /// The line of the rule file, counting from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

/// Why JSON text was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JsonError {
    /// One document, or one line, is longer than may be buffered.
    #[error("the JSON document that starts on line {line} is longer than the limit of {limit} bytes")]
    #[non_exhaustive]
    TooLong {
        /// Where it starts, counting from 1.
        line: usize,
        /// The limit, in bytes.
        limit: usize,
    },
}

/// A value could not be turned into JSON. Serde's own message is dropped, because it may quote the value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the value cannot be serialized as JSON: its `Serialize` failed, or a map key is not a string")]
#[non_exhaustive]
pub struct SealError;
