//! The lock file: each declared tool's whole definition, as a person last saw it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use stanchion_action_catalog::OrderedJson;
use stanchion_redact::Redactor;

use crate::{Error, wire};

const VERSION: u64 = 1;

/// The same for any order of keys, and different for any other change.
pub(crate) fn digest(mut value: Value) -> String {
    value.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(value.to_string())))
}

/// One tool, as its server describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    digest: String,
    definition: OrderedJson,
}

impl Definition {
    /// Each string is redacted by itself. As a whole, a schema with a property named `password` would lose its type.
    pub(crate) fn new(listed: &OrderedJson, redactor: &Redactor) -> Option<Self> {
        let redacted = wire::map_strings(&listed.to_string(), |text| redactor.redact(text).into_owned());
        Some(Self {
            digest: digest(listed.clone().into()),
            definition: serde_json::from_str(&redacted).ok()?,
        })
    }

    /// The digest of all that the server said, before redaction.
    pub(crate) fn digest(&self) -> &str {
        &self.digest
    }

    /// All that the server said, redacted.
    pub fn json(&self) -> &OrderedJson {
        &self.definition
    }

    pub(crate) fn members(&self) -> BTreeMap<String, OrderedJson> {
        serde_json::from_str(&self.definition.to_string()).unwrap_or_default()
    }
}

/// The definitions that are pinned. It prints as the text of a lock file, and parses from that.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lock {
    pub(crate) servers: Pinned,
}

type Pinned = BTreeMap<String, BTreeMap<String, Definition>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<T> {
    version: u64,
    servers: T,
}

impl Lock {
    /// Each server's name, with the name and the definition of each of its tools.
    pub fn tools(&self) -> impl Iterator<Item = (&str, &str, &Definition)> {
        self.servers
            .iter()
            .flat_map(|(server, tools)| tools.iter().map(|(name, it)| (&**server, &**name, it)))
    }

    /// One tool's definition.
    pub fn get(&self, server: &str, tool: &str) -> Option<&Definition> {
        self.servers.get(server)?.get(tool)
    }
}

impl FromStr for Lock {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |error: serde_json::Error| {
            Error::Lock(format!("not a lock file, at line {}, column {}", error.line(), error.column()))
        };
        match serde_json::from_str(text).map_err(damaged)? {
            Versioned { version: VERSION } => {
                Ok(Self { servers: serde_json::from_str::<Stored<Pinned>>(text).map_err(damaged)?.servers })
            }
            Versioned { version } => {
                Err(Error::Lock(format!("it has version {version}; this release reads version {VERSION}")))
            }
        }
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stored = Stored { version: VERSION, servers: &self.servers };
        writeln!(f, "{}", serde_json::to_string_pretty(&stored).map_err(|_| fmt::Error)?)
    }
}
