//! Everything that the model can ask for. A reviewer needs to read only this file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stanchion_action_catalog::builtin::ScaleReplica;
use stanchion_action_catalog::{ReadAction, Target, Window, WriteAction, catalog};

catalog! {
    pub enum QueueCall {
        reads { Depth(ReadQueueDepth) }
        writes { Pause(PauseQueue), Resume(ResumeQueue), Scale(ScaleReplica) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Queue {
    Emails,
    Payments,
}

impl Queue {
    fn name(self) -> &'static str {
        match self {
            Self::Emails => "emails",
            Self::Payments => "payments",
        }
    }

    fn target(self) -> Target {
        Target::new(["queue", self.name()])
    }
}

/// Read how many messages were waiting in a queue.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReadQueueDepth {
    pub queue: Queue,
    pub window: Window,
    /// The most samples to return.
    #[schemars(range(min = 1, max = 500))]
    pub samples: u32,
}

impl ReadAction for ReadQueueDepth {
    const NAME: &'static str = "read_queue_depth";

    fn target(&self) -> Target {
        self.queue.target()
    }

    fn window(&self) -> Window {
        self.window
    }

    fn max_records(&self) -> u32 {
        self.samples
    }

    fn describe(&self) -> String {
        format!("Read the depth of the {} queue, {}", self.queue.name(), self.window)
    }
}

/// Stop delivering a queue's messages. None is lost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PauseQueue {
    pub queue: Queue,
}

impl WriteAction for PauseQueue {
    const NAME: &'static str = "pause_queue";
    type Receipt = ();
    type Undo = ResumeQueue;

    fn target(&self) -> Target {
        self.queue.target()
    }

    fn blast_radius(&self) -> u32 {
        1
    }

    fn describe(&self) -> String {
        format!("Pause the {} queue", self.queue.name())
    }

    fn undo(&self, (): &()) -> ResumeQueue {
        ResumeQueue { queue: self.queue }
    }
}

/// Deliver a paused queue's messages again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ResumeQueue {
    pub queue: Queue,
}

impl WriteAction for ResumeQueue {
    const NAME: &'static str = "resume_queue";
    type Receipt = ();
    type Undo = PauseQueue;

    fn target(&self) -> Target {
        self.queue.target()
    }

    fn blast_radius(&self) -> u32 {
        1
    }

    fn describe(&self) -> String {
        format!("Resume the {} queue", self.queue.name())
    }

    fn undo(&self, (): &()) -> PauseQueue {
        PauseQueue { queue: self.queue }
    }
}
