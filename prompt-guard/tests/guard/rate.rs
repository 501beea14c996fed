use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stanchion_prompt_guard::{Limit, Rate, RateLimiter, Refusal};

use crate::Clock;

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn a_refusal_says_exactly_when_to_retry() {
    let clock = Clock::new();
    let limiter = RateLimiter::builder().calls_per_key(Rate::per_minute(2)).tokens(Rate::per_minute(700));
    let limiter = limiter.clock(clock.reader()).build().unwrap();
    assert_eq!([limiter.acquire("a", 350), limiter.acquire("a", 350)], [Ok(()); 2]);
    assert_eq!(
        limiter.acquire("a", 1),
        Err(Refusal::Wait { limit: Limit::CallsPerKey, retry_after: 30 * SECOND })
    );
    let Err(Refusal::Wait { limit: Limit::Tokens, retry_after }) = limiter.acquire("a", 500) else {
        panic!()
    };
    clock.advance(retry_after - Duration::from_nanos(1));
    assert!(limiter.acquire("a", 500).is_err());
    clock.advance(Duration::from_nanos(1));
    assert_eq!(limiter.acquire("a", 500), Ok(()));
    assert_eq!(limiter.acquire("b", u64::MAX), Err(Refusal::TooLarge { limit: Limit::Tokens }));
}

#[test]
fn a_storm_of_keys_is_bounded_and_resets_no_allowance() {
    let clock = Clock::new();
    let limiter = RateLimiter::builder().calls_per_key(Rate::per_minute(1)).max_keys(100);
    let limiter = limiter.clock(clock.reader()).build().unwrap();
    assert_eq!((0..20_000).filter(|key| limiter.acquire(key, 0).is_ok()).count(), 100);
    assert!(matches!(limiter.acquire(&0, 0), Err(Refusal::Wait { limit: Limit::CallsPerKey, .. })));
    assert_eq!(limiter.acquire(&-1, 0), Err(Refusal::Wait { limit: Limit::Keys, retry_after: 60 * SECOND }));
    clock.advance(60 * SECOND);
    assert_eq!(limiter.acquire(&-1, 0), Ok(()));
}

#[test]
fn threads_share_one_allowance() {
    let limiter =
        RateLimiter::builder().calls(Rate::per_hour(50)).clock(Clock::new().reader()).build().unwrap();
    let caller = |limiter: RateLimiter| {
        std::thread::spawn(move || (0..100).flat_map(|n| limiter.acquire(&n, 1)).count())
    };
    let callers: Vec<_> = (0..4).map(|_| caller(limiter.clone())).collect();
    assert_eq!(callers.into_iter().map(|caller| caller.join().unwrap()).sum::<usize>(), 50);
}

#[test]
fn unusable_rates_fail_at_build() {
    assert!(RateLimiter::builder().build().is_err());
    for rate in [Rate::per_minute(0), Rate::new(1, Duration::ZERO), Rate::new(1, Duration::MAX)] {
        assert!(RateLimiter::builder().calls(rate).build().is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    /// The oracle keeps balances in sixtieths, tops them up each second, and charges only what it admits.
    #[test]
    fn it_admits_what_plain_balances_admit(calls in vec((0..8_u64, 0..3_usize, 0..60_u64), 0..80)) {
        let amounts = [3, 100, 7, 200];
        let clock = Clock::new();
        let limiter = RateLimiter::builder()
            .calls_per_key(Rate::per_minute(amounts[0]))
            .tokens_per_key(Rate::per_minute(amounts[1]))
            .calls(Rate::per_minute(amounts[2]))
            .tokens(Rate::per_minute(amounts[3]));
        let limiter = limiter.clock(clock.reader()).build().unwrap();
        let mut balances = amounts.map(|amount| [amount * 60; 3]);
        for (seconds, key, tokens) in calls {
            clock.advance(Duration::from_secs(seconds));
            for (row, amount) in balances.iter_mut().zip(amounts) {
                *row = row.map(|balance| (balance + amount * seconds).min(amount * 60));
            }
            let charges = [(0, key, 60), (1, key, tokens * 60), (2, 0, 60), (3, 0, tokens * 60)];
            let affordable = charges.iter().all(|&(row, column, cost)| balances[row][column] >= cost);
            prop_assert_eq!(limiter.acquire(&key, tokens).is_ok(), affordable);
            if affordable {
                charges.iter().for_each(|&(row, column, cost)| balances[row][column] -= cost);
            }
        }
    }
}
