//! Reads the tables in `examples/`. The tests and a fuzz target both use it.

use fastrand::Rng;
use regex::{Captures, Regex};

/// Each example, with « and » round its secrets.
pub(crate) fn examples(seed: u64) -> Vec<String> {
    let table = [
        include_str!("examples/masked.txt"),
        include_str!("examples/kept.txt"),
        include_str!("examples/near_misses.txt"),
    ]
    .join("\n");
    let mut rng = Rng::with_seed(seed);
    let filled = Regex::new(r"\{([AB]):(\d+)\}").unwrap().replace_all(&table, |slot: &Captures| {
        let rest: String = (4..slot[2].parse().unwrap()).map(|_: usize| rng.alphanumeric()).collect();
        if &slot[1] == "A" { format!("q7X{rest}2") } else { format!("q7+{rest}/") }
    });
    let examples = filled.split("\n\n").map(|example| {
        let lines: Vec<_> = example.lines().filter(|line| !line.starts_with("# ")).collect();
        lines.join("\n").replace('␛', "\x1b").replace('␊', "").replace("{PRIVATE}", "PRIVATE")
    });
    examples.filter(|example| !example.is_empty()).collect()
}
