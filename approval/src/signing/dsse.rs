//! The wire form of a DSSE envelope, and the bytes that its signatures cover.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};

use super::Signature;
use crate::Invalid;

#[derive(Serialize, Deserialize)]
pub(super) struct Dsse {
    #[serde(rename = "payloadType")]
    pub(super) payload_type: String,
    payload: String,
    #[serde(default)]
    signatures: Vec<DsseSignature>,
    /// Our one addition, which other DSSE readers ignore. Each is an envelope of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) statements: Vec<Dsse>,
}

#[derive(Serialize, Deserialize)]
struct DsseSignature {
    /// A hint for people. It is not authenticated, so it is never read: the key itself is in `sig`.
    #[serde(skip_deserializing, skip_serializing_if = "String::is_empty")]
    keyid: String,
    sig: String,
}

impl Dsse {
    pub(super) fn new(payload_type: &str, payload: &str, signatures: &[Signature]) -> Self {
        let encode = |signature: &Signature| DsseSignature {
            keyid: signature.fingerprint(),
            sig: BASE64_STANDARD.encode(signature.to_string()),
        };
        Self {
            payload_type: payload_type.to_owned(),
            payload: BASE64_STANDARD.encode(payload),
            signatures: signatures.iter().map(encode).collect(),
            statements: Vec::new(),
        }
    }

    pub(super) fn payload(&self) -> Result<String, Invalid> {
        decode_text(&self.payload).ok_or(Invalid::Malformed("a payload of UTF-8 in base64"))
    }

    pub(super) fn signatures(&self) -> Result<Vec<Signature>, Invalid> {
        let decode = |signature: &DsseSignature| {
            decode_text(&signature.sig)
                .ok_or(Invalid::Malformed("an armored SSH signature in base64"))?
                .parse()
        };
        self.signatures.iter().map(decode).collect()
    }
}

/// DSSE's pre-authentication encoding, which binds the type to the payload.
pub(super) fn signed_bytes(payload_type: &str, payload: &str) -> Vec<u8> {
    format!("DSSEv1 {} {payload_type} {} {payload}", payload_type.len(), payload.len()).into_bytes()
}

/// DSSE requires readers to take either base64 alphabet.
fn decode_text(encoded: &str) -> Option<String> {
    let encoded = encoded.trim_end_matches('=');
    let bytes = BASE64_STANDARD_NO_PAD.decode(encoded).or_else(|_| BASE64_URL_SAFE_NO_PAD.decode(encoded));
    String::from_utf8(bytes.ok()?).ok()
}
