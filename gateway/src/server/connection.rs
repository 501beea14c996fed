//! One conversation with a server, in either era of the protocol, over any [`Link`].

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{Receiver, SyncSender};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use stanchion_action_catalog::OrderedJson;

use super::inbox::{Event, Fault, Inbox, Reply};
use crate::sync::locked;
use crate::wire;

/// How long a read still waits after a line that is no message. Some servers print such a line and then answer.
const GRACE_AFTER_GARBLE: Duration = Duration::from_secs(2);
const MAX_PAGES: usize = 1_000;

/// Carries messages to a server, and hands what comes back to the [`Inbox`].
pub(super) trait Link: Send + Sync {
    /// Never waits for the server, and never sends a message twice.
    fn send(&self, outgoing: &Outgoing<'_>) -> Result<(), Fault>;

    /// Nobody waits for this request any more. `notice` says so, if it was never answered.
    fn finish(&self, _id: u64, notice: Option<&Outgoing<'_>>) {
        _ = notice.map(|notice| self.send(notice));
    }

    /// Keeps a way open for the server's own news. In the modern era, `request` asks for that.
    fn listen(&self, _version: &str, request: Option<&Value>) {
        _ = request.map(|message| self.send(&Outgoing { message, version: None, schema: None }));
    }

    /// Returns once nothing is left of the server that the gateway started.
    fn close(&self) {}
}

#[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only HTTP has headers to put these in"))]
pub(super) struct Outgoing<'a> {
    pub(super) message: &'a Value,
    pub(super) version: Option<&'a str>,
    /// Of the tool that is called.
    pub(super) schema: Option<&'a dyn Fn() -> Value>,
}

/// Lets the agent give up on a call, from another thread.
#[derive(Default)]
pub(crate) struct Cancel {
    is_set: AtomicBool,
    waiting: Mutex<Option<SyncSender<Event>>>,
}

impl Cancel {
    pub(crate) fn set(&self) {
        self.is_set.store(true, SeqCst);
        _ = locked(&self.waiting).as_ref().map(|sender| sender.try_send(Event::Wake));
    }

    pub(crate) fn is_set(&self) -> bool {
        self.is_set.load(SeqCst)
    }
}

/// Whoever waits for a tool's answer.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub(crate) cancel: &'a Cancel,
    pub(crate) progress: Option<&'a dyn Fn(&Value)>,
    /// Giving up early would turn a write that is going well into an unknown, and leave it running.
    pub(crate) is_writing: bool,
}

#[derive(Clone, Copy)]
struct Terms<'a> {
    version: Option<&'a str>,
    timeout: Duration,
    call: Option<(Caller<'a>, &'a dyn Fn() -> Value)>,
}

pub(crate) struct Connection {
    link: Box<dyn Link>,
    pub(super) inbox: Arc<Inbox>,
    next_id: AtomicU64,
    version: OnceLock<&'static str>,
}

impl Connection {
    pub(super) fn new(link: Box<dyn Link>, inbox: Arc<Inbox>) -> Self {
        Self { link, inbox, next_id: AtomicU64::new(1), version: OnceLock::new() }
    }

    /// Tries `initialize` first. Every server must answer that, while an old one may die of an unknown first message.
    pub(super) fn greet(&self, wanted: Option<&str>, timeout: Duration) -> Result<(), Fault> {
        let terms = Terms { version: None, timeout, call: None };
        if wanted == Some(wire::MODERN) {
            return self.discover(terms);
        }
        let version = wanted.unwrap_or(wire::LEGACY[0]);
        let hello = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": wire::identity()});
        let reply = match self.request("initialize", hello, terms).and_then(accepted) {
            Err(Fault::Lost(_)) if wanted.is_none() && self.inbox.closed().is_none() => {
                return self.discover(terms);
            }
            reply => reply?,
        };
        let result = &reply.message["result"];
        let version = match wire::LEGACY.into_iter().find(|version| result["protocolVersion"] == *version) {
            Some(version) => *self.version.get_or_init(|| version),
            None if wanted.is_none() => return self.discover(terms),
            None => return Err(no_common_version()),
        };
        let message = &wire::notification("notifications/initialized", json!({}));
        self.link.send(&Outgoing { message, version: Some(version), schema: None })?;
        self.link.listen(version, None);
        Ok(())
    }

    fn discover(&self, terms: Terms<'_>) -> Result<(), Fault> {
        let terms = Terms { version: Some(self.version.get_or_init(|| wire::MODERN)), ..terms };
        let reply = accepted(self.request("server/discover", json!({}), terms)?)?;
        let result = &reply.message["result"];
        if !result["supportedVersions"].as_array().is_some_and(|all| all.contains(&wire::MODERN.into())) {
            return Err(no_common_version());
        }
        if result["capabilities"]["tools"]["listChanged"] == true {
            let params = json!({"notifications": {"toolsListChanged": true}, "_meta": modern_meta()});
            let request = wire::request(self.next_id.fetch_add(1, SeqCst), "subscriptions/listen", params);
            self.link.listen(wire::MODERN, Some(&request));
        }
        Ok(())
    }

    /// Every page, within one timeout and the size of one message. A name that comes twice has no definition.
    pub(super) fn list(
        &self,
        timeout: Duration,
        max_bytes: usize,
    ) -> Result<BTreeMap<String, Option<OrderedJson>>, Fault> {
        #[derive(Deserialize)]
        struct Answer {
            result: Page,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Page {
            tools: Vec<OrderedJson>,
            next_cursor: Option<String>,
        }
        let (mut tools, mut params, mut bytes, began) = (BTreeMap::new(), json!({}), 0, Instant::now());
        let unreadable = || Fault::Lost("sent a list of tools that cannot be read".into());
        for _ in 0..MAX_PAGES {
            let terms = self.terms(timeout.saturating_sub(began.elapsed()));
            let Reply { text, .. } = accepted(self.request("tools/list", params, terms)?)?;
            bytes += text.len();
            if bytes > max_bytes {
                break;
            }
            let Answer { result: page } = serde_json::from_str(&text).map_err(|_| unreadable())?;
            for tool in page.tools {
                let name = Value::from(tool.clone())["name"].as_str().ok_or_else(unreadable)?.to_owned();
                tools.entry(name).and_modify(|first| *first = None).or_insert(Some(tool));
            }
            let Some(cursor) = page.next_cursor else { return Ok(tools) };
            params = json!({"cursor": cursor});
        }
        Err(Fault::Lost(format!(
            "has a list of tools past the limit of {MAX_PAGES} pages or {max_bytes} bytes"
        )))
    }

    pub(crate) fn call(
        &self,
        (name, schema): (&str, &dyn Fn() -> Value),
        arguments: &Value,
        timeout: Duration,
        caller: Caller<'_>,
    ) -> Result<Reply, Fault> {
        let terms = Terms { call: Some((caller, schema)), ..self.terms(timeout) };
        let answer = self.request("tools/call", json!({"name": name, "arguments": arguments}), terms);
        if let Err(Fault::TimedOut(_)) = answer {
            // The next call asks for the list first. If the server is deaf to that too, it is started again.
            self.inbox.is_listed.store(false, SeqCst);
        }
        answer
    }

    pub(crate) fn close(&self, why: &str) {
        self.inbox.close(why);
        self.link.close();
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.inbox.closed().is_some()
    }

    fn terms(&self, timeout: Duration) -> Terms<'_> {
        Terms { version: self.version.get().copied(), timeout, call: None }
    }

    fn request(&self, method: &str, mut params: Value, terms: Terms<'_>) -> Result<Reply, Fault> {
        let (id, version) = (self.next_id.fetch_add(1, SeqCst), terms.version);
        let (caller, schema) = terms.call.unzip();
        if version == Some(wire::MODERN) {
            params["_meta"] = modern_meta();
        }
        if caller.is_some_and(|caller| caller.progress.is_some()) {
            params["_meta"]["progressToken"] = id.into();
        }
        let (sender, events) = self.inbox.expect(id);
        if let Some(caller) = caller {
            *locked(&caller.cancel.waiting) = Some(sender);
        }
        let answer = match (self.inbox.closed(), caller.is_some_and(|caller| caller.cancel.is_set())) {
            (Some(why), _) => Err(Fault::NotSent(why)),
            (_, true) => Err(Fault::NotSent("was not asked, as the call was cancelled".into())),
            _ => self.link.send(&Outgoing { message: &wire::request(id, method, params), version, schema }),
        };
        let answer = answer.and_then(|()| self.wait(events, terms.timeout, caller));
        self.inbox.forget(id);
        let is_abandoned = caller.is_some() && matches!(answer, Err(Fault::Lost(_) | Fault::TimedOut(_)));
        let notice =
            is_abandoned.then(|| wire::notification("notifications/cancelled", json!({"requestId": id})));
        self.link
            .finish(id, notice.as_ref().map(|message| Outgoing { message, version, schema: None }).as_ref());
        answer
    }

    fn wait(
        &self,
        events: Receiver<Event>,
        timeout: Duration,
        caller: Option<Caller<'_>>,
    ) -> Result<Reply, Fault> {
        let (mut deadline, mut is_garbled) = (Instant::now() + timeout, false);
        loop {
            // Read before the queue is, so that an answer which came just before the end is not missed.
            let ended = self.inbox.closed();
            let is_cancelled = caller.is_some_and(|caller| caller.cancel.is_set());
            let left = deadline.saturating_duration_since(Instant::now());
            let patience = if ended.is_some() || is_cancelled { Duration::ZERO } else { left };
            match (events.recv_timeout(patience), ended) {
                (Ok(Event::Reply(reply)), _) => return Ok(reply),
                #[cfg(any(feature = "http", fuzzing))]
                (Ok(Event::Failed(fault)), _) => return Err(fault),
                #[cfg(feature = "http")]
                (Ok(Event::Forgotten), _) => {
                    let why = "has ended the session";
                    self.inbox.close(why);
                    return Err(Fault::NotSent(why.into()));
                }
                _ if is_cancelled => {
                    return Err(Fault::Lost("had not answered when the call was cancelled".into()));
                }
                (Err(_), Some(why)) => return Err(Fault::Lost(why)),
                _ if left.is_zero() && is_garbled => {
                    return Err(Fault::Lost(
                        "sent bad JSON, or JSON that is no message, and no answer".into(),
                    ));
                }
                _ if left.is_zero() => return Err(Fault::TimedOut(timeout)),
                (Ok(Event::Progress(params)), _) => {
                    caller.and_then(|caller| caller.progress).into_iter().for_each(|tell| tell(&params));
                }
                (Ok(Event::Garbled), _) if caller.is_some_and(|caller| caller.is_writing) => {}
                (Ok(Event::Garbled), _) => {
                    is_garbled = true;
                    if caller.is_some() {
                        deadline = deadline.min(Instant::now() + GRACE_AFTER_GARBLE);
                    }
                }
                (Ok(Event::Wake) | Err(_), _) => {}
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.link.close();
    }
}

fn modern_meta() -> Value {
    json!({wire::VERSION_KEY: wire::MODERN, wire::CAPABILITIES_KEY: {}, wire::CLIENT_KEY: wire::identity()})
}

fn no_common_version() -> Fault {
    Fault::Lost("speaks no version of MCP that the gateway knows".into())
}

fn accepted(reply: Reply) -> Result<Reply, Fault> {
    match reply.message["error"].as_object() {
        Some(error) => {
            let code = error.get("code").and_then(Value::as_i64).and_then(|code| i16::try_from(code).ok());
            Err(Fault::Lost(format!(
                "refused to start or to list its tools, with error {}",
                code.unwrap_or(0)
            )))
        }
        None => Ok(reply),
    }
}
