//! The gateway as a server, and what it decides about each call.
//!
//! ```text
//! agent ─► call ─► declared? ─► schema ─► policy ─► read ──────────────────────────► server
//!                                            └────► write ─► proposal ─► approved? ─► claim ─► server, once
//! ```
//!
//! Only two functions send a call to a server. One takes a `ReadPermit`, and the other an `Attempt`.

mod agent;
mod answer;
mod approvals;
mod call;
mod damage;
mod log;
mod notify;
mod proposals;
mod write;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::AtomicBool;

use stanchion_action_catalog::{DeclaredCatalog, OrderedJson};
use stanchion_prompt_guard::{Rate, RateLimiter};

pub use self::approvals::Approvals;
use self::approvals::Desk;
use self::log::Log;
use self::notify::Notifier;
use crate::results::{self, Screen};
use crate::{Error, Servers, Toolbox, wire};

/// Stands between one agent and its servers.
pub struct Gateway<C> {
    toolbox: Toolbox<C>,
    servers: Servers,
    screen: Screen,
    /// The answer to `tools/list`. It never changes.
    listing: Vec<OrderedJson>,
    /// By the tool's name. The one with no name counts every call.
    rates: BTreeMap<String, RateLimiter>,
    desk: Option<Desk<C>>,
    notifier: Notifier,
    log: Option<Log>,
    /// The agent has gone, so nothing waits for an approval any more.
    is_ending: AtomicBool,
}

/// The parts of a [`Gateway`].
#[must_use]
pub struct GatewayBuilder<C> {
    toolbox: Toolbox<C>,
    servers: Servers,
    approvals: Option<Approvals<C>>,
}

impl<C: DeclaredCatalog> Gateway<C> {
    /// Both must come from the same settings.
    pub fn builder(toolbox: Toolbox<C>, servers: Servers) -> GatewayBuilder<C> {
        GatewayBuilder { toolbox, servers, approvals: None }
    }

    /// Starts again with no connection, and opens the ledger anew. Building a gateway takes far longer.
    #[cfg(fuzzing)]
    #[doc(hidden)]
    pub fn restart(&mut self, approvals: Approvals<C>) -> Result<(), Error> {
        self.servers.each.values().for_each(crate::server::Upstream::forget);
        self.screen.forget();
        self.desk = Some(Desk::open(approvals, &self.toolbox.policy, &self.servers.host.redactor)?);
        Ok(())
    }
}

impl<C: DeclaredCatalog> GatewayBuilder<C> {
    /// Where writes wait for a person. It is needed, and opened, only if a write can run.
    pub fn approvals(self, approvals: Approvals<C>) -> Self {
        Self { approvals: Some(approvals), ..self }
    }

    /// Opens the ledger and the log. It starts no server.
    pub fn build(self) -> Result<Gateway<C>, Error> {
        let Self { toolbox, servers, approvals } = self;
        let (host, options) = (&servers.host, &servers.host.settings.gateway);
        let screen = Screen::new(&host.redactor, options.max_message_bytes, options.max_stored_bytes)?;
        let (mut listing, mut rates) = (Vec::new(), vec![(String::new(), options.calls_per_minute)]);
        for (name, tool) in toolbox.tools.iter() {
            let refuse = |problem| Error::at(format!("servers.{}.tools.{}", tool.server, tool.name), problem);
            let server =
                servers.each.get(&tool.server).ok_or_else(|| refuse("its server is not in the settings"))?;
            server.pin(&tool.name, &tool.digest);
            let text = serde_json::to_string(&tool.listing).unwrap_or_default();
            let shown = serde_json::from_str(&wire::map_strings(&text, |text| screen.plain(text)));
            listing.push(shown.map_err(|_| refuse("two of its keys differ only in hidden text"))?);
            rates.push((name.clone(), tool.settings.calls_per_minute));
        }
        listing.push(results::read_tool().into());
        let limiter = |(name, calls): (String, Option<u64>)| {
            let built = RateLimiter::builder().calls(Rate::per_minute(calls?)).build();
            Some(built.map(|limiter| (name, limiter)).map_err(|cause| Error::at("calls_per_minute", cause)))
        };
        let desk = toolbox.can_write().then(|| {
            let approvals = approvals
                .ok_or_else(|| Error::Ledger { problem: "a write needs a ledger and approvers".into() })?;
            Desk::open(approvals, &toolbox.policy, &host.redactor)
        });
        Ok(Gateway {
            rates: rates.into_iter().filter_map(limiter).collect::<Result<_, _>>()?,
            desk: desk.transpose()?,
            notifier: Notifier::new(host.clone()),
            log: options.log.as_ref().map(|path| Log::open(host.clone(), path)).transpose()?,
            is_ending: AtomicBool::new(false),
            toolbox,
            servers,
            screen,
            listing,
        })
    }
}

impl<C> fmt::Debug for Gateway<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gateway").field("toolbox", &self.toolbox).finish_non_exhaustive()
    }
}

impl<C> fmt::Debug for GatewayBuilder<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GatewayBuilder").field("toolbox", &self.toolbox).finish_non_exhaustive()
    }
}
