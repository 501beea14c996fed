//! A simulated shop. Your real systems go here.

mod config;
mod metrics;
mod records;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use config::Edit;
pub use metrics::Metric;
pub use records::{Reading, Record};
use stanchion_approval::{Clock, ManualClock};

pub const CANARY: &str = "checkout-canary-01";
pub const CONTROL: &str = "checkout-02";
pub const RETRIES: &str = "retry.max";

/// A time on the day of the incident, 1 March 2026.
pub fn at(hour: u64, minute: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(1_772_323_200) + Duration::from_mins(hour * 60 + minute)
}

/// Something else that goes wrong, for the replay suite.
#[derive(Clone, Copy, PartialEq)]
pub enum Trouble {
    NoConfigHistory,
    ConfigClockAhead,
    /// From this minute past 14:00, samples arrive so many seconds late.
    MetricsLate {
        from: u64,
        seconds: u64,
    },
    /// From this minute past 14:00, samples are dated five minutes ahead.
    MetricsClockAhead {
        from: u64,
    },
    NoControlMetrics,
    IdleCanary,
    EditBeforeClaim,
    EditBeforeWrite,
    FleetRecovers,
    AnswerLost,
    RequestLost,
    FixBackfires,
}

pub struct Shop {
    clock: ManualClock,
    trouble: Option<Trouble>,
    edits: Vec<Edit>,
}

impl Shop {
    pub fn new(trouble: Option<Trouble>) -> Self {
        Self { clock: ManualClock::new(at(14, 10)), trouble, edits: Vec::new() }
    }

    pub fn clock(&self) -> ManualClock {
        self.clock.clone()
    }

    pub fn now(&self) -> SystemTime {
        self.clock.now()
    }

    pub fn wait(&mut self, time: Duration) {
        self.clock.advance(time);
        if self.has(Trouble::EditBeforeClaim) && self.edits.is_empty() {
            self.edit("2", None);
        }
    }

    fn has(&self, trouble: Trouble) -> bool {
        self.trouble == Some(trouble)
    }
}
