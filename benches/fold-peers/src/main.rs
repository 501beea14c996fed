//! Measures folding against other products that group log lines, interleaved, by CPU time on one core.
//!
//! Usage: `cargo run --release -- LOG_FOLDER PYTHON`, where `PYTHON` has PyPI's `drain3` installed.
//!
//! The others only group lines that were split for them. Stanchion also removes invisible text, looks for markers,
//! chooses the lines and writes the prompt.

use std::error::Error;
use std::hint::black_box;
use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, fs};

use cpu_time::ThreadTime;
use stanchion_prompt_guard::{Cap, Guard};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROUNDS: usize = 5;
/// Loghub's samples have 2,000 lines each, which is little for a log that needs folding.
const REPEATS: usize = 20;

/// Prints the seconds that mining takes, without starting Python or reading the input: first as drain3 comes, and
/// then set up to ignore ids and numbers, as folding does.
const MINER: &str = r#"
import sys, time
from drain3 import TemplateMiner
from drain3.masking import MaskingInstruction
from drain3.template_miner_config import TemplateMinerConfig
lines = sys.stdin.read().splitlines()
for masks in [], [MaskingInstruction(r"\b\w*\d\w*\b", "ID")]:
    config = TemplateMinerConfig()
    config.masking_instructions = masks
    miner, start = TemplateMiner(config=config), time.process_time()
    for line in lines: miner.add_log_message(line)
    print(time.process_time() - start)
"#;

fn main() -> Result<()> {
    let [folder, python] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: stanchion-fold-peers LOG_FOLDER PYTHON".into());
    };
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "log"));
    paths.sort();
    let guard =
        Guard::builder().dangerous_without_redactor().fold(true).total_cap(Cap::bytes(16_000)).build()?;
    println!("{:<24} ns a line    PyPI drain3    with a mask   crate drain3   logdrain", "log");
    let mut all = String::new();
    for path in paths {
        let log = fs::read_to_string(&path)?.trim_end().to_owned() + "\n";
        let name = format!("{} x{REPEATS}", path.file_stem().unwrap_or_default().display());
        race(&name, &log.repeat(REPEATS), &guard, python)?;
        all += &log;
    }
    race("all, once each", &all, &guard, python)
}

/// Prints our time, and the median over the rounds of how many times as long each other product took.
fn race(name: &str, log: &str, guard: &Guard, python: &str) -> Result<()> {
    assert!(!guard.fence(log)?.report().slots()[0].cut_lines.is_empty(), "{name} is too short to fold");
    let lines: Vec<String> = log.lines().map(str::to_owned).collect();
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let [mined, masked] = in_python(python, log)?;
        let ours = seconds(5, || guard.fence(black_box(log)))?;
        let trained = seconds(1, || {
            drain3::train(
                &lines,
                drain3::Config { max_bytes: 1 << 16, max_tokens: 1 << 12, ..Default::default() },
            )
        })?;
        let added = seconds(1, || {
            let miner = logdrain::Miner::builder().build();
            miner.inspect(|miner| lines.iter().for_each(|line| _ = black_box(miner.add(line))))
        })?;
        rounds.push([
            ours * 1e9 / lines.len() as f64,
            mined / ours,
            masked / ours,
            trained / ours,
            added / ours,
        ]);
    }
    let [ours, mined, masked, trained, added] = std::array::from_fn(|column| {
        rounds.sort_by(|a, b| a[column].total_cmp(&b[column]));
        rounds[ROUNDS / 2][column]
    });
    println!("{name:<24} {ours:>9.0} {mined:>13.0}x {masked:>13.0}x {trained:>13.1}x {added:>9.1}x");
    Ok(())
}

fn seconds<T, E: Error + 'static>(repeats: u32, work: impl Fn() -> std::result::Result<T, E>) -> Result<f64> {
    let start = ThreadTime::now();
    (0..repeats).try_for_each(|_| black_box(work()).map(drop))?;
    Ok((start.elapsed() / repeats).as_secs_f64())
}

fn in_python(python: &str, log: &str) -> Result<[f64; 2]> {
    let mut child =
        Command::new(python).args(["-c", MINER]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("no pipe to Python")?.write_all(log.as_bytes())?;
    let output = String::from_utf8(child.wait_with_output()?.stdout)?;
    let (mined, masked) = output.trim().split_once('\n').ok_or("drain3 did not run")?;
    Ok([mined.parse()?, masked.parse()?])
}
