//! The queue consumer.

use std::sync::Arc;

use stanchion_prompt_guard::{Liveness, Work};
use tokio::sync::{mpsc, oneshot};

use crate::{Reply, Service};

const CAPACITY: usize = 64;

struct Message {
    body: Vec<u8>,
    work: Work,
    reply_to: oneshot::Sender<Reply>,
}

/// The producing end of a bounded queue, whose one consumer takes alerts in order.
#[derive(Clone)]
pub struct Queue {
    messages: mpsc::Sender<Message>,
    liveness: Liveness,
}

impl Queue {
    pub fn start(service: Arc<Service>, liveness: Liveness) -> Self {
        let (messages, mut inbox) = mpsc::channel(CAPACITY);
        tokio::spawn(async move {
            while let Some(Message { body, work, reply_to }) = inbox.recv().await {
                // In a task of its own, so that a panic costs one message and not the consumer.
                let service = service.clone();
                if let Ok(reply) = tokio::spawn(async move { service.handle(&body).await }).await {
                    work.finish();
                    _ = reply_to.send(reply);
                }
            }
        });
        Self { messages, liveness }
    }

    /// Waits for room, and then for the reply. With no reply, deliver the message again.
    pub async fn deliver(&self, body: Vec<u8>) -> Option<Reply> {
        let (reply_to, reply) = oneshot::channel();
        // The watch begins here and not in the consumer, so that a message that is never taken shows too.
        self.messages.send(Message { body, work: self.liveness.begin(), reply_to }).await.ok()?;
        reply.await.ok()
    }
}
