//! What the operator writes. A key that is not known is an error, so a slip of the pen cannot widen anything.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use stanchion_action_catalog::{Bound, Effect, Level, OrderedJson, parse_duration};

use crate::{Error, wire};

/// The name of the gateway's own tool.
pub(crate) const READ_TOOL: &str = "stanchion_read";
const MIN_RESULT_BYTES: usize = 1_000;
const MAX_DURATION: Duration = Duration::from_hours(24 * 7);

/// The `level`, `[gateway]` and `[servers]` of a settings file. Read it with any serde format.
///
/// Other keys at the top of the file are the host's, and are passed over.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    level: Level,
    pub(crate) gateway: Options,
    pub(crate) servers: BTreeMap<String, Server>,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    #[serde(deserialize_with = "duration")]
    pub(crate) wait: Duration,
    pub(crate) notify: Vec<String>,
    pub(crate) requester: String,
    pub(crate) max_pending: usize,
    pub(crate) max_result_bytes: usize,
    pub(crate) max_message_bytes: usize,
    pub(crate) max_stored_bytes: usize,
    pub(crate) calls_per_minute: Option<u64>,
    pub(crate) log: Option<PathBuf>,
    rules: Vec<PathBuf>,
    pub(crate) pii: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            wait: Duration::from_secs(2),
            notify: Vec::new(),
            requester: "agent".into(),
            max_pending: 100,
            max_result_bytes: 16_000,
            max_message_bytes: 16 << 20,
            max_stored_bytes: 64 << 20,
            calls_per_minute: None,
            log: None,
            rules: Vec::new(),
            pii: false,
        }
    }
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Server {
    pub(crate) command: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) secrets: Vec<String>,
    pub(crate) url: Option<String>,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) protocol: Option<String>,
    #[serde(deserialize_with = "duration")]
    pub(crate) timeout: Duration,
    tools: BTreeMap<String, Switch>,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            command: Vec::new(),
            env: BTreeMap::new(),
            secrets: Vec::new(),
            url: None,
            headers: BTreeMap::new(),
            protocol: None,
            timeout: Duration::from_secs(50),
            tools: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tool {
    pub(crate) effect: Effect,
    #[serde(default)]
    pub(crate) resource: Vec<String>,
    pub(crate) targets: Option<Vec<String>>,
    #[serde(default)]
    pub(crate) bounds: BTreeMap<String, Bound>,
    pub(crate) level: Option<Level>,
    pub(crate) calls_per_minute: Option<u64>,
    pub(crate) max_result_bytes: Option<usize>,
    #[serde(default)]
    pub(crate) binary: bool,
    #[serde(default)]
    pub(crate) free_json: Vec<String>,
    pub(crate) schema: Option<OrderedJson>,
    pub(crate) precondition: Option<String>,
    pub(crate) check: Option<Check>,
    #[serde(default)]
    pub(crate) errors_change_nothing: bool,
}

/// A read whose result must be the same at the claim as at the proposal.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Check {
    pub(crate) tool: String,
    /// Those of the write's arguments that the read takes too.
    #[serde(default)]
    pub(crate) arguments: Vec<String>,
}

/// `"off"`, `"read"`, `"write"` or a table.
#[derive(Clone)]
struct Switch(Option<Tool>);

impl<'de> Deserialize<'de> for Switch {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Switch(None))
    }
}

impl<'de> Visitor<'de> for Switch {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#""off", "read", "write" or a table with an `effect`"#)
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Self, E> {
        match word {
            "off" => Ok(Self(None)),
            "read" | "write" => {
                self.visit_map(de::value::MapDeserializer::new([("effect", word)].into_iter()))
            }
            _ => Err(E::invalid_value(Unexpected::Str(word), &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self, A::Error> {
        Tool::deserialize(MapAccessDeserializer::new(table)).map(|tool| Self(Some(tool)))
    }
}

/// A tool that is turned on.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'s> {
    pub(crate) server: &'s str,
    pub(crate) name: &'s str,
    pub(crate) tool: &'s Tool,
}

impl Declared<'_> {
    pub(crate) fn error(&self, problem: impl ToString) -> Error {
        Error::at(format!("servers.{}.tools.{}", self.server, self.name), problem)
    }
}

impl Settings {
    /// The level in force. It is never above R4, since a grant would outlive a change of its tool.
    pub(crate) fn level(&self) -> Level {
        self.level.min(Level::R4)
    }

    /// Lowers the level to `ceiling`, if it is above that.
    #[must_use]
    pub fn at_most(self, ceiling: Level) -> Self {
        Self { level: self.level.min(ceiling), ..self }
    }

    /// The servers' names.
    pub fn servers(&self) -> impl Iterator<Item = &str> {
        self.servers.keys().map(String::as_str)
    }

    /// The names under which the agent and the ledger know the writes.
    pub fn writes(&self) -> impl Iterator<Item = String> {
        self.declared().filter(|it| it.tool.effect == Effect::Write).map(|it| self.public_name(it))
    }

    /// The rule files that the host should give to [`ServersBuilder::redactor`](crate::ServersBuilder::redactor).
    pub fn rule_files(&self) -> impl Iterator<Item = &Path> {
        self.gateway.rules.iter().map(PathBuf::as_path)
    }

    pub(crate) fn declared(&self) -> impl Iterator<Item = Declared<'_>> {
        self.servers.iter().flat_map(|(server, settings)| {
            let tools = settings.tools.iter();
            tools
                .filter_map(move |(name, Switch(tool))| Some(Declared { server, name, tool: tool.as_ref()? }))
        })
    }

    /// A tool keeps its own name, unless another has it too.
    pub(crate) fn public_name(&self, of: Declared<'_>) -> String {
        let has_it =
            |other: Declared<'_>| other.server != of.server && other.name.eq_ignore_ascii_case(of.name);
        match of.name.eq_ignore_ascii_case(READ_TOOL) || self.declared().any(has_it) {
            true => format!("{}_{}", of.server, of.name),
            false => of.name.to_owned(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let budgets = self.declared().filter_map(|it| it.tool.max_result_bytes);
        if budgets.chain([self.gateway.max_result_bytes]).any(|bytes| bytes < MIN_RESULT_BYTES) {
            return Err(Error::at("max_result_bytes", format!("it must be at least {MIN_RESULT_BYTES}")));
        }
        self.check_resources()?;
        self.servers.iter().try_for_each(|(name, server)| {
            server.problem(name).map_or(Ok(()), |problem| Err(Error::at(format!("servers.{name}"), problem)))
        })
    }

    /// Spelled two ways, one file would have two targets, and a block or a stop on one would miss the other.
    fn check_resources(&self) -> Result<(), Error> {
        let mut is_path = BTreeMap::new();
        for declared in self.declared().filter(|it| it.tool.effect == Effect::Write) {
            for part in declared.tool.resource.iter().map(|part| part.trim_end_matches(":literal")) {
                let (name, own) =
                    (part.trim_start_matches('/').trim_end_matches("..."), part.ends_with("..."));
                if *is_path.entry((declared.server, name)).or_insert(own) != own {
                    return Err(declared.error(format!(
                        "every write of a server must name {name:?} alike in `resource`: all as a path, with `...`, or none"
                    )));
                }
            }
        }
        Ok(())
    }
}

impl Server {
    fn problem(&self, name: &str) -> Option<&'static str> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let is_known = |version: &str| version == wire::MODERN || wire::LEGACY.contains(&version);
        let (is_remote, has_environment) =
            (self.url.is_some(), !self.env.is_empty() || !self.secrets.is_empty());
        let rules = [
            (is_plain && (1..=32).contains(&name.len()), "a name is 1 to 32 letters, digits, `_` and `-`"),
            (self.command.is_empty() == is_remote, "give either `command` or `url`"),
            (is_remote || self.headers.is_empty(), "`headers` needs a `url`"),
            (!is_remote || !has_environment, "`env` and `secrets` need a `command`"),
            (
                self.protocol.as_deref().is_none_or(is_known),
                "`protocol` is not a version of MCP, such as 2025-11-25",
            ),
            (!self.timeout.is_zero(), "`timeout` must be above zero"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, problem)| problem)
    }
}

/// A command or a header can hold a secret.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let servers = self.servers.keys();
        f.debug_struct("Settings")
            .field("level", &self.level)
            .field("servers", &servers)
            .finish_non_exhaustive()
    }
}

fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    let duration = parse_duration(&String::deserialize(input)?).map_err(de::Error::custom)?;
    (duration <= MAX_DURATION).then_some(duration).ok_or_else(|| de::Error::custom("expected at most 7 days"))
}
