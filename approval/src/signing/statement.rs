//! One person's verdict on one digest, signed by that person or by a service that vouches for them.

use serde::{Deserialize, Serialize};

use super::dsse::{self, Dsse};
use super::{SignError, Signature, Signer};
use crate::document::{from_canonical, to_canonical};
use crate::text::check_name;
use crate::time::Timestamp;
use crate::{Digest, Invalid};

const PAYLOAD_TYPE: &str = "application/vnd.stanchion.statement.v1+json";

/// What a person said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Counts toward the quorum.
    Approve,
    /// Final, whoever else approves.
    Deny,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Said {
    pub(crate) digest: Digest,
    pub(crate) person: String,
    pub(crate) verdict: Decision,
    pub(crate) time: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Statement {
    payload: String,
    pub(crate) said: Said,
    pub(crate) signature: Signature,
}

impl Statement {
    pub(super) fn sign(said: Said, namespace: &str, signer: &dyn Signer) -> Result<Self, SignError> {
        let payload = to_canonical(&said)?;
        let signature = signer.sign(namespace, &dsse::signed_bytes(PAYLOAD_TYPE, &payload))?;
        Ok(Self { payload, said, signature })
    }

    pub(crate) fn signed_bytes(&self) -> Vec<u8> {
        dsse::signed_bytes(PAYLOAD_TYPE, &self.payload)
    }

    pub(super) fn to_dsse(&self) -> Dsse {
        Dsse::new(PAYLOAD_TYPE, &self.payload, std::slice::from_ref(&self.signature))
    }

    pub(super) fn from_dsse(dsse: &Dsse) -> Result<Self, Invalid> {
        if dsse.payload_type != PAYLOAD_TYPE {
            return Err(Invalid::UnknownVersion);
        }
        let payload = dsse.payload()?;
        let said: Said = from_canonical(&payload, "a statement of digest, person, verdict and time")?;
        check_name("the person", &said.person)?;
        let [signature] =
            dsse.signatures()?.try_into().map_err(|_| Invalid::Malformed("one signature on a statement"))?;
        Ok(Self { payload, said, signature })
    }
}
