//! Limits model calls and tokens, per key and overall, in one step.

mod bucket;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use self::bucket::Bucket;
pub use self::bucket::Rate;
use crate::error::BuildError;

const LONGEST_PERIOD: Duration = Duration::from_secs(366 * 24 * 3600);

/// The limits that have a rate, in the order of every array of rates or buckets here.
const RATED: [Limit; 4] = [Limit::CallsPerKey, Limit::TokensPerKey, Limit::Calls, Limit::Tokens];

/// The limit that refused a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Calls for this key.
    CallsPerKey,
    /// Tokens for this key.
    TokensPerKey,
    /// Calls for all keys together.
    Calls,
    /// Tokens for all keys together.
    Tokens,
    /// The number of keys that are remembered.
    Keys,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CallsPerKey => "calls per key",
            Self::TokensPerKey => "tokens per key",
            Self::Calls => "calls overall",
            Self::Tokens => "tokens overall",
            Self::Keys => "active keys",
        })
    }
}

/// A call that may not be made. Nothing was charged for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// Not now.
    #[error("over the limit on {limit}; retry in {retry_after:?}")]
    Wait {
        /// The limit that needs the longest wait.
        limit: Limit,
        /// After this time every limit allows the call, unless other calls come first.
        retry_after: Duration,
    },
    /// Never: the call asks for more tokens than a whole period allows.
    #[error("the call alone is over the limit on {limit}")]
    TooLarge {
        /// The limit that it is past.
        limit: Limit,
    },
}

/// Limits model calls and tokens, per key and overall. Clones share their state.
#[derive(Clone)]
pub struct RateLimiter(Arc<Shared>);

struct Shared {
    settings: RateLimiterBuilder,
    started: Instant,
    /// Keys are kept as keyed hashes, so a long one takes no more memory than a short one.
    hasher: RandomState,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    now: Duration,
    overall: [Bucket; 2],
    keys: HashMap<u64, ([Bucket; 2], Duration)>,
    /// When each key's buckets are full again, which makes it the same as a key never seen.
    expiries: BTreeSet<(Duration, u64)>,
}

impl RateLimiter {
    /// The number of keys that are remembered unless another is set.
    pub const DEFAULT_MAX_KEYS: usize = 10_000;

    /// Begins a limiter. It needs at least one rate.
    pub fn builder() -> RateLimiterBuilder {
        RateLimiterBuilder {
            rates: [None; 4],
            max_keys: Self::DEFAULT_MAX_KEYS,
            clock: Box::new(Instant::now),
        }
    }

    /// Charges one call and `tokens` to every limit, or to none.
    pub fn acquire(&self, key: &(impl Hash + ?Sized), tokens: u64) -> Result<(), Refusal> {
        let Shared { settings, started, hasher, state } = &*self.0;
        let (key, time) = (hasher.hash_one(key), (settings.clock)().saturating_duration_since(*started));
        // No update can be left half done, so a poisoned lock still holds good state.
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        let now = state.advance_to(time);

        let known = state.keys.get(&key).map(|&(buckets, _)| buckets);
        let own = known.unwrap_or_default();
        let mut buckets = [own[0], own[1], state.overall[0], state.overall[1]];
        let mut longest = (Duration::ZERO, Limit::Keys);
        // Forgetting a key early would hand it a fresh allowance, so a new key waits for a place.
        if known.is_none() && state.keys.len() >= settings.max_keys {
            longest.0 = state.expiries.first().map_or(Duration::ZERO, |&(expiry, _)| expiry - now);
        }
        let mut expiry = now;
        for (index, cost) in [1, tokens, 1, tokens].into_iter().enumerate() {
            let (Some(rate), limit) = (settings.rates[index], RATED[index]) else { continue };
            if cost > rate.amount {
                return Err(Refusal::TooLarge { limit });
            }
            buckets[index] = buckets[index].after_taking(cost, rate, now);
            let wait = buckets[index].overdrawn_for(rate, now);
            if wait > longest.0 {
                longest = (wait, limit);
            }
            if matches!(limit, Limit::CallsPerKey | Limit::TokensPerKey) {
                expiry = expiry.max(buckets[index].full_at(rate));
            }
        }
        if !longest.0.is_zero() {
            return Err(Refusal::Wait { limit: longest.1, retry_after: longest.0 });
        }
        state.overall = [buckets[2], buckets[3]];
        state.remember(key, [buckets[0], buckets[1]], expiry);
        Ok(())
    }
}

impl State {
    /// Forgets the keys that have expired. Time never runs backwards here, even if the clock does.
    fn advance_to(&mut self, time: Duration) -> Duration {
        self.now = self.now.max(time);
        while let Some(&(_, key)) = self.expiries.first().filter(|&&(expiry, _)| expiry <= self.now) {
            self.expiries.pop_first();
            self.keys.remove(&key);
        }
        self.now
    }

    fn remember(&mut self, key: u64, buckets: [Bucket; 2], expiry: Duration) {
        if let Some((_, earlier)) = self.keys.insert(key, (buckets, expiry)) {
            self.expiries.remove(&(earlier, key));
        }
        self.expiries.insert((expiry, key));
    }
}

impl fmt::Debug for RateLimiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RateLimiter").field(&self.0.settings).finish()
    }
}

/// The settings of a [`RateLimiter`]. A rate that is not set does not limit.
#[must_use]
pub struct RateLimiterBuilder {
    rates: [Option<Rate>; 4],
    max_keys: usize,
    clock: Box<dyn Fn() -> Instant + Send + Sync>,
}

impl RateLimiterBuilder {
    /// Limits the calls for each key.
    pub fn calls_per_key(self, rate: Rate) -> Self {
        self.with(Limit::CallsPerKey, rate)
    }

    /// Limits the tokens for each key.
    pub fn tokens_per_key(self, rate: Rate) -> Self {
        self.with(Limit::TokensPerKey, rate)
    }

    /// Limits the calls for all keys together.
    pub fn calls(self, rate: Rate) -> Self {
        self.with(Limit::Calls, rate)
    }

    /// Limits the tokens for all keys together.
    pub fn tokens(self, rate: Rate) -> Self {
        self.with(Limit::Tokens, rate)
    }

    fn with(mut self, limit: Limit, rate: Rate) -> Self {
        self.rates[limit as usize] = Some(rate);
        self
    }

    /// Bounds memory: this many keys may have a part of their allowance in use at once, and further keys wait.
    /// The default is [`RateLimiter::DEFAULT_MAX_KEYS`].
    pub fn max_keys(self, max_keys: usize) -> Self {
        Self { max_keys, ..self }
    }

    /// Reads the time from `clock` in place of [`Instant::now`].
    pub fn clock(self, clock: impl Fn() -> Instant + Send + Sync + 'static) -> Self {
        Self { clock: Box::new(clock), ..self }
    }

    /// Checks the settings.
    pub fn build(self) -> Result<RateLimiter, BuildError> {
        let rates = || self.rates.iter().flatten();
        let reason = if rates().next().is_none() {
            "no rate is set"
        } else if rates().any(|rate| rate.amount == 0) || self.max_keys == 0 {
            "an amount is zero"
        } else if rates().any(|rate| rate.period.is_zero() || rate.period > LONGEST_PERIOD) {
            "a period is zero, or longer than a year"
        } else {
            let (started, hasher) = ((self.clock)(), RandomState::new());
            return Ok(RateLimiter(Arc::new(Shared {
                settings: self,
                started,
                hasher,
                state: Mutex::default(),
            })));
        };
        Err(BuildError::Rate { reason })
    }
}

impl fmt::Debug for RateLimiterBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(RATED.iter().zip(&self.rates)).entry(&Limit::Keys, &self.max_keys).finish()
    }
}
