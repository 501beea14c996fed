//! Names for things in a ledger, and for their exact bytes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest as _, Sha256};

use crate::Invalid;

/// Names a ledger, a proposal or a grant, in 32 hex digits. A claim has the id of its proposal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id([u8; 16]);

/// A SHA-256 hash, in 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 32]);

impl Id {
    pub(crate) fn random() -> Result<Self, Invalid> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|_| Invalid::NoRandomness)?;
        Ok(Self(bytes))
    }

    /// The id that every replica gives to `key` under this one.
    pub(crate) fn derive(self, purpose: &str, key: &str) -> Self {
        let digest = Digest::of_parts(&[&self.0, purpose.as_bytes(), key.as_bytes()]);
        Self(std::array::from_fn(|index| digest.0[index]))
    }
}

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Each part follows its length, so that no byte can move from one part to the next.
    pub(crate) fn of_parts(parts: &[&[u8]]) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.len() as u64).to_be_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }
}

macro_rules! written_in_hex {
    ($name:ident, $bytes:literal, $expected:literal) => {
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&hex::encode(self.0))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                let mut bytes = [0; $bytes];
                hex::decode_to_slice(text, &mut bytes).map_err(|_| Invalid::Malformed($expected))?;
                Ok(Self(bytes))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    };
}

written_in_hex!(Id, 16, "an id of 32 hex digits");
written_in_hex!(Digest, 32, "a digest of 64 hex digits");
