//! Results that were too long to show. It holds only [`Evidence`], which has been redacted.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use stanchion_prompt_guard::Evidence;

const MAX_RESULTS: usize = 1_000;

pub(super) struct Store {
    /// Oldest first, each with its name and its budget.
    kept: VecDeque<(String, Evidence, usize)>,
    bytes: usize,
    max_bytes: usize,
    /// Starts anywhere, so that a name from before a restart does not fetch another result.
    count: u32,
}

impl Store {
    pub(super) fn new(max_bytes: usize) -> Self {
        let count = RandomState::new().hash_one(()) as u32 % 900_000;
        Self { kept: VecDeque::new(), bytes: 0, max_bytes, count }
    }

    /// Gives its name, unless it is larger than the whole store.
    pub(super) fn keep(&mut self, evidence: Evidence, budget: usize) -> Option<String> {
        let len = Some(evidence.as_str().len()).filter(|len| *len <= self.max_bytes)?;
        while self.bytes + len > self.max_bytes || self.kept.len() == MAX_RESULTS {
            self.bytes -= self.kept.pop_front()?.1.as_str().len();
        }
        (self.bytes, self.count) = (self.bytes + len, self.count.wrapping_add(1));
        let name = format!("r{}", self.count);
        self.kept.push_back((name.clone(), evidence, budget));
        Some(name)
    }

    /// The next name is `r1`, which a fuzzer can guess.
    #[cfg(fuzzing)]
    pub(super) fn forget(&mut self) {
        *self = Self { count: 0, ..Self::new(self.max_bytes) };
    }

    pub(super) fn get(&self, name: &str) -> Option<(Evidence, usize)> {
        self.kept.iter().find(|(it, ..)| it == name).map(|(_, evidence, budget)| (evidence.clone(), *budget))
    }
}
