//! A proposal or a grant, with the signatures that it has gathered.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::dsse::{self, Dsse};
use super::statement::Said;
use super::{APPROVAL_NAMESPACE, Decision, SignError, Signature, Signer, Statement, VOUCH_NAMESPACE};
use crate::document::{Content, Document};
use crate::scrub::Scrubber;
use crate::{Digest, Grant, Id, Invalid, Proposal, render};

pub(crate) const MAX_SIGNATURES: usize = 64;

/// A [DSSE](https://github.com/secure-systems-lab/dsse) envelope around a [`Proposal`] or a [`Grant`].
///
/// It prints and parses as JSON. Holding one proves nothing: only validation looks at its signatures.
#[derive(Clone)]
pub struct Envelope {
    pub(crate) document: Arc<Document>,
    pub(crate) signatures: Vec<Signature>,
    pub(crate) statements: Vec<Statement>,
}

/// An envelope's signatures and statements, as the ledger keeps them.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Proof {
    signatures: Vec<String>,
    statements: Vec<Dsse>,
    /// Known only on the way in, where it decides the entry's version.
    #[serde(skip)]
    pub(crate) has_hardware_key: bool,
}

impl Envelope {
    /// The longest JSON that is parsed as an envelope.
    pub const MAX_BYTES: usize = 256 * 1024;

    /// The id of what is inside. A claim on a proposal has the same id.
    pub fn id(&self) -> Id {
        self.document.header().id
    }

    /// SHA-256 of the payload. Signatures do not change it.
    pub fn digest(&self) -> Digest {
        self.document.digest
    }

    /// The proposal inside, unless it is a grant.
    pub fn proposal(&self) -> Option<&Proposal> {
        match &self.document.content {
            Content::Proposal(proposal) => Some(proposal),
            Content::Grant(_) => None,
        }
    }

    /// The grant inside, unless it is a proposal.
    pub fn grant(&self) -> Option<&Grant> {
        match &self.document.content {
            Content::Grant(grant) => Some(grant),
            Content::Proposal(_) => None,
        }
    }

    /// The approver's text: every field of the signed bytes, safe for a terminal and for chat.
    pub fn render(&self) -> String {
        render::document(&self.document)
    }

    /// The bytes that an approver signs, for `ssh-keygen -Y sign` and `-Y verify`.
    pub fn signed_bytes(&self) -> Vec<u8> {
        dsse::signed_bytes(self.document.payload_type(), &self.document.payload)
    }

    /// Approves, with the approver's own key.
    pub fn sign(&mut self, approver: &dyn Signer) -> Result<(), SignError> {
        Ok(self.add_signature(approver.sign(APPROVAL_NAMESPACE, &self.signed_bytes())?)?)
    }

    /// Adds a signature that was made elsewhere, over [`signed_bytes`](Self::signed_bytes).
    pub fn add_signature(&mut self, signature: Signature) -> Result<(), Invalid> {
        if !self.signatures.contains(&signature) {
            self.check_room(1)?;
            self.signatures.push(signature);
        }
        Ok(())
    }

    /// Denies, with an approver's own key. It counts for the key's owner, however `person` is spelled, and is
    /// final once a gate has recorded it.
    pub fn deny(&mut self, approver: &dyn Signer, person: &str, time: SystemTime) -> Result<(), SignError> {
        self.state(approver, APPROVAL_NAMESPACE, person, Decision::Deny, time)
    }

    /// States, with a trusted service's key, what `person` decided in chat or behind single sign-on.
    pub fn vouch(
        &mut self,
        service: &dyn Signer,
        person: &str,
        decision: Decision,
        time: SystemTime,
    ) -> Result<(), SignError> {
        self.state(service, VOUCH_NAMESPACE, person, decision, time)
    }

    fn state(
        &mut self,
        signer: &dyn Signer,
        namespace: &str,
        person: &str,
        verdict: Decision,
        time: SystemTime,
    ) -> Result<(), SignError> {
        self.check_room(1)?;
        // The ledger keeps the statement as it was signed, so the name cannot be redacted later.
        Scrubber::default().check_name("the person", person)?;
        let said = Said { digest: self.digest(), person: person.to_owned(), verdict, time: time.into() };
        self.statements.push(Statement::sign(said, namespace, signer)?);
        Ok(())
    }

    pub(crate) fn unsigned(document: Arc<Document>) -> Self {
        Self { document, signatures: Vec::new(), statements: Vec::new() }
    }

    pub(crate) fn proof(&self) -> Proof {
        let stated = self.statements.iter().map(|statement| &statement.signature);
        Proof {
            signatures: self.signatures.iter().map(Signature::to_string).collect(),
            statements: self.statements.iter().map(Statement::to_dsse).collect(),
            has_hardware_key: self.signatures.iter().chain(stated).any(Signature::is_by_hardware),
        }
    }

    pub(crate) fn add_proof(&mut self, proof: &Proof) -> Result<(), Invalid> {
        self.merge(&Self {
            document: self.document.clone(),
            signatures: proof.signatures.iter().map(|armored| armored.parse()).collect::<Result<_, _>>()?,
            statements: proof.statements.iter().map(Statement::from_dsse).collect::<Result<_, _>>()?,
        });
        Ok(())
    }

    /// Takes in the signatures and statements of another copy of the same document.
    pub(crate) fn merge(&mut self, other: &Self) {
        let news = other.without(self);
        self.signatures.extend(news.signatures);
        self.statements.extend(news.statements);
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        let mut rest = self.clone();
        rest.signatures.retain(|signature| !other.signatures.contains(signature));
        rest.statements.retain(|statement| !other.statements.contains(statement));
        rest
    }

    pub(crate) fn is_unsigned(&self) -> bool {
        self.signatures.is_empty() && self.statements.is_empty()
    }

    pub(crate) fn check_room_for(&self, other: &Self) -> Result<(), Invalid> {
        self.check_room(other.signatures.len() + other.statements.len())
    }

    fn check_room(&self, more: usize) -> Result<(), Invalid> {
        let count = self.signatures.len() + self.statements.len() + more;
        Invalid::check_size("the number of signatures", count, MAX_SIGNATURES)
    }

    fn from_dsse(dsse: &Dsse) -> Result<Self, Invalid> {
        let envelope = Self {
            document: Arc::new(Document::parse(&dsse.payload_type, dsse.payload()?)?),
            signatures: dsse.signatures()?,
            statements: dsse.statements.iter().map(Statement::from_dsse).collect::<Result<_, _>>()?,
        };
        envelope.check_room(0)?;
        Ok(envelope)
    }
}

impl FromStr for Envelope {
    type Err = Invalid;

    fn from_str(json: &str) -> Result<Self, Invalid> {
        Invalid::check_size("the envelope's size in bytes", json.len(), Self::MAX_BYTES)?;
        let dsse = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| Invalid::NotAnEnvelope { line: error.line(), column: error.column() })?;
        Self::from_dsse(&dsse)
    }
}

impl fmt::Display for Envelope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Envelope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Envelope")
            .field("id", &self.id())
            .field("digest", &self.digest())
            .field("signatures", &self.signatures.len())
            .field("statements", &self.statements.len())
            .finish()
    }
}

impl Serialize for Envelope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut dsse = Dsse::new(self.document.payload_type(), &self.document.payload, &self.signatures);
        dsse.statements = self.statements.iter().map(Statement::to_dsse).collect();
        dsse.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Envelope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_dsse(&Dsse::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
