//! The settings file, which `--config` or `STANCHION_CONFIG` names.
//!
//! It says who may approve, so it is never picked up from the working folder, where an agent could have put one.
//! Its paths are relative to the file, and a key that is not known is an error.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use stanchion_action_catalog::{Effect, Grade, Level, OrderedJson, parse_duration};

use crate::failure::Failure;
use crate::input;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub(crate) struct Flag {
    /// The settings file. Flags override it [default: $STANCHION_CONFIG]
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// Checked before the rest is read.
    #[serde(rename = "version")]
    _version: IgnoredAny,
    pub(crate) level: Option<Level>,
    pub(crate) approval: Approval,
    pub(crate) actions: BTreeMap<String, Action>,
    /// This and the next are the gateway's, which reads them from `text`.
    #[serde(rename = "gateway")]
    _gateway: IgnoredAny,
    #[serde(rename = "servers")]
    _servers: IgnoredAny,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    text: String,
}

/// `[approval]`. Each key has a flag of the same name.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Approval {
    /// A path or a connection string, as it was written.
    pub(crate) ledger: Option<PathBuf>,
    pub(crate) ledger_ca: Option<PathBuf>,
    pub(crate) approvers: Option<PathBuf>,
    pub(crate) policy: Option<PathBuf>,
    pub(crate) quorum: Option<usize>,
    #[serde(deserialize_with = "duration")]
    pub(crate) ttl: Option<Duration>,
    #[serde(deserialize_with = "duration")]
    pub(crate) lease: Option<Duration>,
    pub(crate) hardware_keys: bool,
    pub(crate) vouch_only_for_listed: bool,
}

/// `[actions.NAME]`: an action of the team's own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Action {
    pub(crate) effect: Effect,
    pub(crate) description: Option<String>,
    /// A JSON Schema, or the path of a file that holds one.
    pub(crate) schema: Option<OrderedJson>,
    pub(crate) target: Option<String>,
    pub(crate) grade: Option<Grade>,
    pub(crate) blast_radius: Option<u32>,
    #[serde(default)]
    pub(crate) free_json: Vec<String>,
}

impl Flag {
    /// With no file named, every setting is absent.
    pub(crate) fn load(self) -> Result<Settings, Failure> {
        self.path().map_or_else(|| Ok(Settings::default()), |path| Settings::read(&path))
    }

    pub(crate) fn path(self) -> Option<PathBuf> {
        let named = std::env::var_os("STANCHION_CONFIG").filter(|path| !path.is_empty());
        self.config.or(named.map(PathBuf::from))
    }
}

impl Settings {
    pub(crate) fn read(path: &Path) -> Result<Self, Failure> {
        Self::parse(path, input::read_text(Some(path), MAX_BYTES)?)
    }

    pub(crate) fn parse(path: &Path, text: String) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        if let Versioned { version: Some(found) } = from_toml(path, &text)?
            && found != VERSION
        {
            return Err(Failure::in_file(
                path,
                format!("it has version {found}; this release reads version {VERSION}"),
            ));
        }
        let mut settings: Self = from_toml(path, &text)?;
        (settings.path, settings.text) = (path.to_owned(), text);
        let folder = settings.folder().to_owned();
        let Approval { ledger_ca, approvers, policy, .. } = &mut settings.approval;
        for path in [ledger_ca, approvers, policy].into_iter().flatten() {
            *path = folder.join(&path);
        }
        Ok(settings)
    }

    /// What the file's paths are relative to.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn gateway(&self) -> Result<stanchion_gateway::Settings, Failure> {
        from_toml(&self.path, &self.text)
    }
}

/// The parser's own report quotes the line, and its message can quote a value. Either may hold a secret.
pub(crate) fn from_toml<T: for<'de> Deserialize<'de>>(path: &Path, text: &str) -> Result<T, Failure> {
    toml::from_str(text).map_err(|error| {
        let line =
            error.span().and_then(|span| text.get(..span.start)).map_or(1, |it| it.split('\n').count());
        let redactor = stanchion_redact::Redactor::default();
        Failure::in_file(path, format!("{} at line {line}", redactor.redact(error.message())))
    })
}

fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    parse_duration(&String::deserialize(input)?).map(Some).map_err(D::Error::custom)
}
