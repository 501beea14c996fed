//! A server that is a function, so that the fuzzer needs no process.

use std::sync::Arc;

use serde_json::Value;

use super::connection::{Link, Outgoing};
use super::inbox::{Fault, Inbox};

/// Gives the lines that answer a message. There must be fewer than the inbox queues.
pub(super) type Script = Arc<dyn Fn(&Value) -> Vec<Vec<u8>> + Send + Sync>;

pub(super) struct Scripted {
    pub(super) script: Script,
    pub(super) inbox: Arc<Inbox>,
}

impl Link for Scripted {
    fn send(&self, Outgoing { message, .. }: &Outgoing<'_>) -> Result<(), Fault> {
        for line in (self.script)(message) {
            _ = self.inbox.deliver(&line).map(|answer| (self.script)(&answer));
        }
        // Nothing more will come, so nobody need wait.
        message["id"]
            .as_u64()
            .into_iter()
            .for_each(|id| self.inbox.fail(id, Fault::Lost("said no more".into())));
        Ok(())
    }
}
