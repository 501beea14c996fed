//! Tests that need to see the rule table or the plain matcher. The rest are in `tests/`.

mod differential;
mod formats;
mod rows;
mod rule_list;

use proptest::test_runner::{Config, RngSeed};

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
