//! Bad input. Messages hold names and sizes, never the input itself.

use stanchion_action_catalog::{CatalogError, PolicyError};

/// Input or configuration that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message is its variant's documentation")]
pub enum Invalid {
    #[error("expected {0}")]
    Malformed(&'static str),
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: Box<Invalid> },
    #[error("not a DSSE envelope in JSON, at line {line}, column {column}")]
    NotAnEnvelope { line: usize, column: usize },
    #[error("the payload's type or version is not one that this release reads")]
    UnknownVersion,
    #[error("the payload is not canonical JSON")]
    NotCanonical,
    #[error("a number cannot be signed exactly; integers must be within ±(2^53 − 1)")]
    InexactNumber,
    #[error("{what} is {size}; the limit is {limit}")]
    TooLarge { what: &'static str, size: usize, limit: usize },
    #[error("{0} must be 1 to 256 bytes, with no control or invisible character and no space at either end")]
    BadName(&'static str),
    #[error("{0} holds a secret or a redaction mask, and is never rewritten")]
    HoldsSecret(&'static str),
    #[error("only a write can be proposed")]
    NotAWrite,
    #[error("the call breaks a rule of its own catalogue, or does not read back as it was written")]
    BadCall,
    #[error("the grant does not fit the catalogue: {0}")]
    Grant(PolicyError),
    #[error(transparent)]
    Catalog(CatalogError),
    #[error("the key has a passphrase; sign with `ssh-keygen -Y sign` or through an agent")]
    KeyHasPassphrase,
    #[error("the system gave no random bytes")]
    NoRandomness,
    #[error("the key is in a hardware device; sign with `ssh-keygen -Y sign` or through an agent")]
    KeyInHardware,
    #[error("more than one id begins that way; give more of it")]
    AmbiguousId,
    #[error("the argument `{argument}` holds a secret or a redaction mask, and is never rewritten")]
    SecretInArgument { argument: &'static str },
}

impl Invalid {
    pub(crate) fn check_size(what: &'static str, size: usize, limit: usize) -> Result<(), Self> {
        if size <= limit { Ok(()) } else { Err(Self::TooLarge { what, size, limit }) }
    }

    pub(crate) fn unless(holds: bool, expected: &'static str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Malformed(expected)) }
    }
}
