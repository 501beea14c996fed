//! Where all that a server sends arrives, whatever carried it. Each message wakes the request that it is about.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sync::locked;
use crate::wire;

/// With this many unread, the server has to wait. That bounds the memory that a flood can take.
const QUEUE: usize = 8;

/// Why a request has no answer. Each reads on from "the server", and holds none of the server's words.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Fault {
    /// It is certain that the server did not act on the request.
    #[error("{0}")]
    NotSent(String),
    #[error("{0}")]
    Lost(String),
    #[error("gave no answer within {}", humantime::format_duration(Duration::from_millis(.0.as_millis().next_multiple_of(100) as u64)))]
    TimedOut(Duration),
}

/// An answer, which has either a `result` or an `error`.
pub(crate) struct Reply {
    pub(crate) message: Value,
    /// As it came, with its keys in order.
    pub(crate) text: String,
}

pub(super) enum Event {
    Reply(Reply),
    Progress(Value),
    #[cfg(any(feature = "http", fuzzing))]
    Failed(Fault),
    /// The server no longer knows this session, and so has not acted on the request.
    #[cfg(feature = "http")]
    Forgotten,
    /// Something came that is no message. It may have been meant as the answer.
    Garbled,
    /// The request was cancelled, or the connection closed.
    Wake,
}

#[derive(Default)]
pub(super) struct Inbox {
    waiting: Mutex<HashMap<u64, SyncSender<Event>>>,
    closed: Mutex<Option<String>>,
    /// Whether the last listing of tools can still be believed.
    pub(super) is_listed: AtomicBool,
}

impl Inbox {
    pub(super) fn expect(&self, id: u64) -> (SyncSender<Event>, Receiver<Event>) {
        let (sender, receiver) = mpsc::sync_channel(QUEUE);
        locked(&self.waiting).insert(id, sender.clone());
        (sender, receiver)
    }

    pub(super) fn forget(&self, id: u64) {
        locked(&self.waiting).remove(&id);
    }

    /// Takes one message. If that is a request, this gives the answer to send back.
    pub(super) fn deliver(&self, bytes: &[u8]) -> Option<Value> {
        let text = String::from_utf8_lossy(wire::trimmed(bytes));
        if text.is_empty() {
            return None;
        }
        let mut message: Value = serde_json::from_str(&text).unwrap_or_default();
        let is_an_answer = message["result"].is_object() != message["error"].is_object();
        match (message["method"].as_str(), &message["id"]) {
            (Some("notifications/tools/list_changed"), _) => self.is_listed.store(false, SeqCst),
            (Some("notifications/progress"), _) => {
                let id = message["params"]["progressToken"].as_u64()?;
                self.tell(id, Event::Progress(message["params"].take()));
            }
            (Some(_), Value::Null) => {}
            (Some("ping"), _) => return Some(wire::result(&wire::usable_id(&message)?, json!({}))),
            (Some(_), _) => {
                let refusal = "the gateway offers a server no sampling, elicitation or roots";
                return Some(wire::error(&wire::usable_id(&message)?, wire::NO_SUCH_METHOD, refusal));
            }
            (None, Value::Number(id)) if is_an_answer => {
                self.tell(id.as_u64()?, Event::Reply(Reply { message, text: text.into_owned() }));
            }
            (None, _) => self.nudge_all(|| Event::Garbled),
        }
        None
    }

    #[cfg(any(feature = "http", fuzzing))]
    pub(super) fn fail(&self, id: u64, fault: Fault) {
        self.tell(id, Event::Failed(fault));
    }

    /// The first reason stands.
    pub(super) fn close(&self, why: impl Into<String>) {
        locked(&self.closed).get_or_insert(why.into());
        self.nudge_all(|| Event::Wake);
    }

    pub(super) fn closed(&self) -> Option<String> {
        locked(&self.closed).clone()
    }

    pub(super) fn tell(&self, id: u64, event: Event) {
        let sender = locked(&self.waiting).get(&id).cloned();
        _ = sender.map(|sender| sender.send(event));
    }

    /// A request whose queue is full is awake already.
    fn nudge_all(&self, event: fn() -> Event) {
        locked(&self.waiting).values().for_each(|sender| _ = sender.try_send(event()));
    }
}

pub(super) fn too_long(limit: usize) -> String {
    format!("sent a message that is longer than the limit of {limit} bytes (`max_message_bytes`)")
}

/// Comes before anything parses the message.
pub(super) fn check_values(message: &[u8], limit: usize) -> Result<(), String> {
    match wire::has_too_many_values(message, limit) {
        true => Err(format!(
            "sent a message that holds more than the limit of {} values (`max_message_bytes`)",
            wire::max_values(limit)
        )),
        false => Ok(()),
    }
}
