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
#[derive(Clone, Debug, PartialEq)]
pub struct Definition(Entry);

/// A definition's stored form. It is private, so that it is only ever read under the lock file's version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    digest: String,
    definition: OrderedJson,
}

impl Definition {
    /// Each string is redacted by itself. As a whole, a schema with a property named `password` would lose its type.
    pub(crate) fn new(listed: &OrderedJson, redactor: &Redactor) -> Option<Self> {
        let redacted = wire::map_strings(&listed.to_string(), |text| redactor.redact(text).into_owned());
        let definition = serde_json::from_str(&redacted).ok()?;
        Some(Self(Entry { digest: digest(listed.clone().into()), definition }))
    }

    /// The digest of all that the server said, before redaction.
    pub(crate) fn digest(&self) -> &str {
        &self.0.digest
    }

    /// All that the server said, redacted.
    pub fn json(&self) -> &OrderedJson {
        &self.0.definition
    }

    pub(crate) fn members(&self) -> BTreeMap<String, OrderedJson> {
        serde_json::from_str(&self.0.definition.to_string()).unwrap_or_default()
    }
}

/// The definitions that are pinned. It prints as the text of a lock file, and parses from that.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lock {
    pub(crate) servers: ByTool<Definition>,
}

/// By the server's name, and then the tool's.
type ByTool<T> = BTreeMap<String, BTreeMap<String, T>>;

fn map_tools<T, U>(servers: ByTool<T>, change: fn(T) -> U) -> ByTool<U> {
    let each = |tools: BTreeMap<_, _>| tools.into_iter().map(|(name, it)| (name, change(it))).collect();
    servers.into_iter().map(|(server, tools)| (server, each(tools))).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u64,
    servers: ByTool<Entry>,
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
        let damaged = |error: serde_json::Error| Error::Lock {
            problem: format!("not a lock file, at line {}, column {}", error.line(), error.column()),
        };
        match serde_json::from_str(text).map_err(damaged)? {
            Versioned { version: VERSION } => {
                let Stored { servers, .. } = serde_json::from_str(text).map_err(damaged)?;
                Ok(Self { servers: map_tools(servers, Definition) })
            }
            Versioned { version } => Err(Error::Lock {
                problem: format!("it has version {version}; this release reads version {VERSION}"),
            }),
        }
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stored = Stored { version: VERSION, servers: map_tools(self.servers.clone(), |it| it.0) };
        writeln!(f, "{}", serde_json::to_string_pretty(&stored).map_err(|_| fmt::Error)?)
    }
}
