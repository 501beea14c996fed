//! The bytes that are signed, together with what they say.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::header::Header;
use crate::{Digest, Grant, Invalid, Proposal, canonical};

const PROPOSAL_TYPE: &str = "application/vnd.stanchion.proposal.v1+json";
const GRANT_TYPE: &str = "application/vnd.stanchion.grant.v1+json";
const MAX_PAYLOAD_BYTES: usize = 64 * 1024;

/// Only [`parse`](Self::parse) makes one, so every field comes from `payload` and from nowhere else.
pub(crate) struct Document {
    pub(crate) payload: String,
    pub(crate) digest: Digest,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Proposal(Box<Proposal>),
    Grant(Box<Grant>),
}

impl Document {
    pub(crate) fn of_proposal(proposal: &Proposal) -> Result<Self, Invalid> {
        Self::parse(PROPOSAL_TYPE, to_canonical(proposal)?)
    }

    pub(crate) fn of_grant(grant: &Grant) -> Result<Self, Invalid> {
        Self::parse(GRANT_TYPE, to_canonical(grant)?)
    }

    pub(crate) fn parse(payload_type: &str, payload: String) -> Result<Self, Invalid> {
        if ![PROPOSAL_TYPE, GRANT_TYPE].contains(&payload_type) {
            return Err(Invalid::UnknownVersion);
        }
        Invalid::check_size("the payload's size in bytes", payload.len(), MAX_PAYLOAD_BYTES)?;
        let value = canonical::decode(&payload)?;
        let content = match payload_type {
            PROPOSAL_TYPE => {
                Content::Proposal(typed::<Proposal>(&value, "the fields of a proposal")?.checked()?.into())
            }
            _ => Content::Grant(typed::<Grant>(&value, "the fields of a grant")?.checked()?.into()),
        };
        Ok(Self { digest: Digest::of(payload.as_bytes()), payload, content })
    }

    /// Decoded again on each call, since a tree takes several times the memory of its text.
    pub(crate) fn value(&self) -> Value {
        let value = canonical::decode(&self.payload);
        debug_assert!(value.is_ok(), "`parse` decoded these very bytes");
        value.unwrap_or_default()
    }

    pub(crate) fn payload_type(&self) -> &'static str {
        match self.content {
            Content::Proposal(_) => PROPOSAL_TYPE,
            Content::Grant(_) => GRANT_TYPE,
        }
    }

    pub(crate) fn header(&self) -> Header<'_> {
        match &self.content {
            Content::Proposal(proposal) => proposal.header(),
            Content::Grant(grant) => grant.header(),
        }
    }
}

pub(crate) fn to_canonical(value: &impl Serialize) -> Result<String, Invalid> {
    canonical::encode(
        &serde_json::to_value(value).map_err(|_| Invalid::Malformed("a value that JSON can hold"))?,
    )
}

pub(crate) fn from_canonical<T>(text: &str, expected: &'static str) -> Result<T, Invalid>
where
    T: Serialize + DeserializeOwned,
{
    typed(&canonical::decode(text)?, expected)
}

/// serde also reads a struct from an array, which would show the approver values without their names.
/// So the value must be what the type itself writes.
fn typed<T: Serialize + DeserializeOwned>(value: &Value, expected: &'static str) -> Result<T, Invalid> {
    let same = |typed: &T| serde_json::to_value(typed).is_ok_and(|again| canonical::same(&again, value));
    T::deserialize(value).ok().filter(same).ok_or(Invalid::Malformed(expected))
}
