//! One server over time: it is started when it is needed, and again if it has died.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use stanchion_action_catalog::OrderedJson;

use super::connection::{Connection, Link};
use super::host::Host;
use super::inbox::{Fault, Inbox};
use super::stdio::Pipes;
use crate::sync::locked;
use crate::{lock, settings};

/// A server that failed to start is left alone this long. Calls that queued behind that try share its fault.
const RETRY_AFTER: Duration = Duration::from_secs(1);
const ENDING: &str = "was stopped, as the gateway is ending";

pub(crate) struct Upstream {
    name: String,
    settings: settings::Server,
    host: Arc<Host>,
    slot: Mutex<Slot>,
    /// Held while the server is started or asked for its tools.
    known: Mutex<Known>,
}

#[derive(Default)]
struct Slot {
    connection: Option<Arc<Connection>>,
    is_ended: bool,
}

#[derive(Default)]
struct Known {
    failure: Option<(Instant, Fault)>,
    /// The digest that each declared tool must have.
    pinned: BTreeMap<String, String>,
    missing: BTreeSet<String>,
    /// Nothing leaves this. A definition that changes back is no reason to trust the server again.
    changed: BTreeSet<String>,
}

/// Why a tool cannot be called now.
pub(crate) enum Unready {
    Fault(Fault),
    Changed,
    Missing,
}

type Listing = BTreeMap<String, Option<OrderedJson>>;

impl Upstream {
    pub(super) fn new(name: &str, settings: &settings::Server, host: Arc<Host>) -> Self {
        Self {
            name: name.into(),
            settings: settings.clone(),
            host,
            slot: Mutex::default(),
            known: Mutex::default(),
        }
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.settings.timeout
    }

    pub(crate) fn pin(&self, tool: &str, digest: &str) {
        locked(&self.known).pinned.insert(tool.into(), digest.into());
    }

    /// A connection on which `tool` has its pinned definition. With `afresh`, the server is asked even if it has
    /// announced no change.
    pub(crate) fn ready(&self, tool: &str, afresh: bool) -> Result<Arc<Connection>, Unready> {
        let mut known = locked(&self.known);
        let connection = match self.open_connection().filter(|it| !afresh && it.inbox.is_listed.load(SeqCst))
        {
            Some(connection) => connection,
            None => self.list(&mut known).map_err(Unready::Fault)?.0,
        };
        if known.changed.contains(tool) {
            Err(Unready::Changed)
        } else if known.missing.contains(tool) || !known.pinned.contains_key(tool) {
            Err(Unready::Missing)
        } else {
            Ok(connection)
        }
    }

    pub(super) fn tools(&self) -> Result<Listing, Fault> {
        Ok(self.list(&mut locked(&self.known))?.1)
    }

    /// Stops the server for good, even while it is starting.
    pub(crate) fn end(&self) {
        let slot = std::mem::replace(&mut *locked(&self.slot), Slot { connection: None, is_ended: true });
        slot.connection.iter().for_each(|connection| connection.close(ENDING));
    }

    /// Ends a child process at once, so that it cannot act on a request later. A remote server is beyond reach.
    pub(crate) fn abandon(&self, connection: &Connection) {
        if self.settings.url.is_none() {
            connection.close("was stopped, as it did not answer a write in time");
        }
    }

    /// As if the server had never been started.
    #[cfg(fuzzing)]
    pub(crate) fn forget(&self) {
        let mut known = locked(&self.known);
        *known = Known { pinned: std::mem::take(&mut known.pinned), ..Known::default() };
        *locked(&self.slot) = Slot::default();
    }

    fn open_connection(&self) -> Option<Arc<Connection>> {
        locked(&self.slot).connection.clone().filter(|connection| !connection.is_closed())
    }

    fn list(&self, known: &mut Known) -> Result<(Arc<Connection>, Listing), Fault> {
        if let Some((_, fault)) = known.failure.as_ref().filter(|(at, _)| at.elapsed() < RETRY_AFTER) {
            return Err(fault.clone());
        }
        let ask = |connection: Arc<Connection>| {
            // Set first, so that a change which is announced meanwhile is not lost.
            connection.inbox.is_listed.store(true, SeqCst);
            let listing =
                connection.list(self.settings.timeout, self.host.settings.gateway.max_message_bytes);
            let listing = listing.inspect_err(|fault| match fault {
                // It is still answering, perhaps a write too.
                Fault::Lost(_) => connection.inbox.is_listed.store(false, SeqCst),
                Fault::NotSent(_) | Fault::TimedOut(_) => connection.close(&fault.to_string()),
            })?;
            Ok((connection, listing))
        };
        let listed = match self.open_connection().map(ask) {
            None | Some(Err(Fault::NotSent(_))) => self.connect().and_then(ask),
            Some(listed) => listed,
        };
        let (connection, listing) = listed.inspect_err(|fault| {
            known.failure = Some((Instant::now(), fault.clone()));
            if !known.pinned.is_empty() && !locked(&self.slot).is_ended {
                self.host.warn(&format!("the server {} {fault}", self.name));
            }
        })?;
        self.compare(known, &listing);
        Ok((connection, listing))
    }

    fn compare(&self, Known { pinned, missing, changed, .. }: &mut Known, listing: &Listing) {
        *missing = pinned.keys().filter(|name| !listing.contains_key(*name)).cloned().collect();
        for (name, digest) in pinned.iter().filter(|(name, _)| !missing.contains(*name)) {
            let now = listing.get(name).cloned().flatten().map(|definition| lock::digest(definition.into()));
            if now.as_ref() != Some(digest) && changed.insert(name.clone()) {
                let server = &self.name;
                self.host.warn(&format!(
                    "{name} of {server} has changed, and is stopped; see `stanchion mcp pin`"
                ));
            }
        }
    }

    fn connect(&self) -> Result<Arc<Connection>, Fault> {
        let inbox = Arc::new(Inbox::default());
        let (connection, _earlier) = {
            let mut slot = locked(&self.slot);
            if slot.is_ended {
                return Err(Fault::NotSent(ENDING.into()));
            }
            let link = self
                .link(inbox.clone())
                .map_err(|why| Fault::NotSent(format!("cannot be started: {why}")))?;
            let connection = Arc::new(Connection::new(link, inbox));
            (connection.clone(), slot.connection.replace(connection))
        };
        let greeted = connection.greet(self.settings.protocol.as_deref(), self.settings.timeout);
        greeted.inspect_err(|fault| connection.close(&fault.to_string()))?;
        Ok(connection)
    }

    fn link(&self, inbox: Arc<Inbox>) -> Result<Box<dyn Link>, String> {
        let (host, settings) = (&self.host, &self.settings);
        let limit = host.settings.gateway.max_message_bytes;
        #[cfg(fuzzing)]
        if let Some(script) = host.script.clone() {
            return Ok(Box::new(super::scripted::Scripted { script, inbox }));
        }
        match &settings.url {
            #[cfg(feature = "http")]
            Some(url) => Ok(Box::new(super::http::Http::open(url, &settings.headers, inbox, limit)?)),
            #[cfg(not(feature = "http"))]
            Some(_) => Err("this build has no HTTP client; turn on the feature `http`".into()),
            None => {
                let command = host.command(&settings.command, Some(settings));
                let pipes =
                    command.and_then(|it| Pipes::start(it, (&self.name, &host.redactor), inbox, limit));
                Ok(Box::new(pipes.map_err(|error| error.to_string())?))
            }
        }
    }
}
