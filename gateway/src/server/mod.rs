//! The gateway as a client.
//!
//! ```text
//! Upstream ── Connection ── Link (a child's pipes, or HTTP) ──► the server
//!                  ▲                                               │
//!                  └───────────────────── Inbox ◄──────────────────┘
//! ```
//!
//! A request blocks its own thread and no other. Whatever a server does, each request ends by its deadline with a
//! [`Reply`] or a [`Fault`], and a fault says whether the request can have been acted on.

mod child;
mod connection;
#[cfg(feature = "http")]
mod events;
mod host;
#[cfg(feature = "http")]
mod http;
mod inbox;
mod mirrored;
#[cfg(fuzzing)]
mod scripted;
mod stdio;
mod upstream;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fmt, io, thread};

use stanchion_redact::{Pii, Redactor, RedactorBuilder};

pub(crate) use self::child::Process;
pub(crate) use self::connection::{Caller, Cancel, Connection};
pub(crate) use self::host::Host;
pub(crate) use self::inbox::{Fault, Reply};
pub(crate) use self::upstream::{Unready, Upstream};
use crate::{Definition, Error, Lock, Settings, environment};

/// The servers that the settings name. Each is started when it is first needed, and ended when this is dropped.
pub struct Servers {
    pub(crate) host: Arc<Host>,
    pub(crate) each: BTreeMap<String, Upstream>,
}

/// How [`Servers`] are started.
#[must_use]
pub struct ServersBuilder {
    settings: Settings,
    folder: PathBuf,
    redactor: RedactorBuilder,
    launcher: host::Launcher,
    #[cfg(fuzzing)]
    script: Option<scripted::Script>,
}

impl Servers {
    /// Servers start in `folder`, and the paths in the settings are relative to it.
    pub fn builder(settings: &Settings, folder: impl Into<PathBuf>) -> ServersBuilder {
        ServersBuilder {
            settings: settings.clone(),
            folder: folder.into(),
            redactor: Redactor::builder(),
            launcher: Box::new(|program, _| Ok(Command::new(program))),
            #[cfg(fuzzing)]
            script: None,
        }
    }

    /// Asks one server for all of its tools, by name.
    pub fn tools(&self, server: &str) -> Result<BTreeMap<String, Definition>, Error> {
        let failed = |problem: &str| Error::Server { server: server.into(), problem: problem.into() };
        let upstream = self.each.get(server).ok_or_else(|| failed("is not in the settings"))?;
        let listing =
            upstream.tools().map_err(|fault| failed(&self.host.redactor.redact(&fault.to_string())))?;
        let define = |(name, listed): (String, Option<_>)| {
            let listed = listed.ok_or_else(|| failed("lists two tools under one name"))?;
            let definition = Definition::new(&listed, &self.host.redactor);
            let name = self.host.redactor.redact(&name).into_owned();
            Ok((name, definition.ok_or_else(|| failed("has secrets as the keys of a tool's definition"))?))
        };
        let mut tools: BTreeMap<_, Definition> =
            listing.into_iter().map(define).collect::<Result<_, Error>>()?;
        if self.host.settings.servers.get(server).is_some_and(|it| it.url.is_some()) {
            tools.retain(|name, definition| {
                let definition = serde_json::Value::from(definition.json().clone());
                let is_valid = mirrored::are_valid(&definition["inputSchema"], &mut BTreeSet::new());
                if !is_valid {
                    self.host
                        .warn(&format!("{name:?} is left out, as it has an invalid {}", mirrored::KEYWORD));
                }
                is_valid
            });
        }
        Ok(tools)
    }

    /// The definitions that the tools which are turned on have now.
    pub fn lock(&self) -> Result<Lock, Error> {
        let (mut lock, mut listed) = (Lock::default(), BTreeMap::new());
        for declared in self.host.settings.declared() {
            if !lock.servers.contains_key(declared.server) {
                listed = self.tools(declared.server)?;
            }
            let definition =
                listed.remove(declared.name).ok_or_else(|| declared.error("its server has no such tool"))?;
            lock.servers.entry(declared.server.into()).or_default().insert(declared.name.into(), definition);
        }
        Ok(lock)
    }

    pub(crate) fn end(&self) {
        thread::scope(|scope| self.each.values().for_each(|server| _ = scope.spawn(|| server.end())));
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        self.end();
    }
}

impl ServersBuilder {
    /// Redacts with this, in place of the standard rules. The secrets that servers are handed are added to it.
    pub fn redactor(self, redactor: RedactorBuilder) -> Self {
        Self { redactor, ..self }
    }

    /// Makes the command for a program that is to start in a folder. The gateway adds the arguments.
    ///
    /// By default the program is run directly, so it can outlive a gateway that is killed, and so can its own children.
    /// A launcher can put a supervisor in between. On Unix, standard input is hung up when the program must end.
    pub fn launcher(
        self,
        launch: impl Fn(&str, &Path) -> io::Result<Command> + Send + Sync + 'static,
    ) -> Self {
        Self { launcher: Box::new(launch), ..self }
    }

    /// Every server is this function, which gives the lines that answer a message.
    #[cfg(fuzzing)]
    #[doc(hidden)]
    pub fn script(self, script: impl Fn(&serde_json::Value) -> Vec<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { script: Some(Arc::new(script)), ..self }
    }

    /// Checks the settings, and reads the secrets that they name from the environment. It starts nothing.
    pub fn build(self) -> Result<Servers, Error> {
        self.settings.check()?;
        let known = environment::known_values(&self.settings)?;
        let redactor = known.into_iter().fold(self.redactor, RedactorBuilder::known_value);
        let redactor = if self.settings.gateway.pii { redactor.pii(Pii::ALL) } else { redactor };
        let host = Arc::new(Host {
            redactor: redactor.build().map_err(|cause| Error::at("gateway", cause))?,
            folder: std::path::absolute(Path::new(".").join(self.folder))
                .map_err(|cause| Error::at("servers", cause))?,
            settings: self.settings,
            launcher: self.launcher,
            #[cfg(fuzzing)]
            script: self.script,
        });
        let each = host
            .settings
            .servers
            .iter()
            .map(|(name, it)| (name.clone(), Upstream::new(name, it, host.clone())));
        Ok(Servers { each: each.collect(), host })
    }
}

impl fmt::Debug for Servers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.each.keys()).finish()
    }
}

impl fmt::Debug for ServersBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServersBuilder").field("settings", &self.settings).finish_non_exhaustive()
    }
}
