//! A token bucket in exact integer arithmetic.

use std::time::Duration;

/// So much per period. All of it may be used at once; it then comes back evenly over the period.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    pub(super) amount: u64,
    pub(super) period: Duration,
}

impl Rate {
    /// `amount` per `period`.
    pub const fn new(amount: u64, period: Duration) -> Self {
        Self { amount, period }
    }

    /// `amount` per minute.
    pub const fn per_minute(amount: u64) -> Self {
        Self::new(amount, Duration::from_secs(60))
    }

    /// `amount` per hour.
    pub const fn per_hour(amount: u64) -> Self {
        Self::new(amount, Duration::from_secs(3600))
    }

    /// Time is counted in nanoseconds times the amount, so that one unit takes a whole number of ticks to come back.
    fn ticks(self, time: Duration) -> u128 {
        time.as_nanos().saturating_mul(self.amount.into())
    }

    fn time(self, ticks: u128) -> Duration {
        Duration::from_nanos(ticks.div_ceil(self.amount.into()).try_into().unwrap_or(u64::MAX))
    }
}

/// The tick at which the bucket is full again. The default is full from the start.
#[derive(Clone, Copy, Default)]
pub(super) struct Bucket(u128);

impl Bucket {
    pub(super) fn after_taking(self, cost: u64, rate: Rate, now: Duration) -> Self {
        Self(self.0.max(rate.ticks(now)).saturating_add(rate.period.as_nanos().saturating_mul(cost.into())))
    }

    /// How long until the bucket is no longer overdrawn.
    pub(super) fn overdrawn_for(self, rate: Rate, now: Duration) -> Duration {
        rate.time(self.0.saturating_sub(rate.ticks(now.saturating_add(rate.period))))
    }

    pub(super) fn full_at(self, rate: Rate) -> Duration {
        rate.time(self.0)
    }
}
