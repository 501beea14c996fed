//! Searches for the inputs that cost the redactor most for each byte.
//!
//! Usage: `cargo bench -p stanchion-benches --bench slow -- [SECONDS [SEED]]`
//!
//! An input is one short unit, repeated. The search starts from the units that are known to be slow, mixes them with
//! pieces of the redactor's examples, and keeps the slowest. It exits with 1 if a longer input costs more for each byte.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use fastrand::Rng;
use stanchion_benches::hostile;
use stanchion_redact::Redactor;

const EXAMPLES: &str = include_str!("../../redact/tests/api/examples/masked.txt");
/// Long enough for every bounded look around a value to be at its bound.
const SHORT: usize = 32 << 10;
const LONG: usize = 16 * SHORT;
/// Linear time gives 1, and quadratic time 16.
const MAX_GROWTH: f64 = 4.0;
/// It ends the last word, and closes what is open, so that what waits for that is measured too.
const TAIL: &str = " end\" end' end)\n";
const KEPT: usize = 24;
const MAX_UNIT_CHARS: usize = 40;

type Route = (&'static str, fn(&Redactor, &str) -> usize);

const ROUTES: [Route; 3] = [
    ("text", |redactor, text| redactor.redact(text).len()),
    ("stream", |redactor, text| {
        let (mut stream, mut out) = (redactor.stream(), Vec::new());
        text.as_bytes().chunks(4096).for_each(|piece| stream.push(piece, &mut out));
        stream.finish(&mut out);
        out.len()
    }),
    ("json", |redactor, text| redactor.redact_json(text).map_or(0, |json| json.len())),
];

/// Nanoseconds a byte. It is the least of some tries, since other work on the machine only adds time.
fn cost(redactor: &Redactor, (_, run): Route, unit: &str, len: usize, tries: usize) -> f64 {
    let text = unit.repeat(len / unit.len()) + TAIL;
    let once = |_| {
        let start = Instant::now();
        black_box(run(redactor, black_box(&text)));
        start.elapsed().as_nanos() as f64 / text.len() as f64
    };
    (0..tries).map(once).fold(f64::INFINITY, f64::min)
}

fn piece<'a>(rng: &mut Rng, of: &'a [char], most: usize) -> &'a [char] {
    let start = rng.usize(..of.len());
    &of[start..of.len().min(start + rng.usize(1..=most))]
}

fn mutated(rng: &mut Rng, unit: &str, examples: &[char]) -> String {
    let mut unit: Vec<char> = if rng.u8(..8) == 0 { Vec::new() } else { unit.chars().collect() };
    for _ in 0..rng.usize(1..=3) {
        let (start, most) = (rng.usize(..=unit.len()), if rng.bool() { 1 } else { 20 });
        let end = unit.len().min(start + rng.usize(..4));
        let keeps_piece = rng.u8(..4) > 0;
        unit.splice(start..end, piece(rng, examples, most).iter().copied().filter(|_| keeps_piece));
    }
    unit.into_iter().take(MAX_UNIT_CHARS).collect()
}

fn slowest(redactor: &Redactor, route: Route, time: Duration, rng: &mut Rng) -> Vec<(f64, String)> {
    let examples: Vec<char> = EXAMPLES.chars().filter(|character| !"«»".contains(*character)).collect();
    let measured = |unit: String| (cost(redactor, route, &unit, SHORT, 3), unit);
    let (start, mut kept) =
        (Instant::now(), Vec::from_iter(hostile::units().map(|(_, unit)| measured(unit))));
    loop {
        kept.sort_by(|a, b| b.0.total_cmp(&a.0));
        // One unit for each way to start, so that one kind does not crowd out the others.
        let mut starts = std::collections::HashSet::new();
        kept.retain(|(_, unit)| {
            starts.insert(unit.chars().filter(char::is_ascii_alphabetic).take(3).collect::<String>())
        });
        kept.truncate(KEPT);
        if start.elapsed() > time {
            return kept;
        }
        let parent = rng.usize(..kept.len());
        let unit = mutated(rng, &kept[parent].1, &examples);
        if !unit.is_empty() && cost(redactor, route, &unit, SHORT, 1) > kept[kept.len() - 1].0 {
            kept.push(measured(unit));
        }
    }
}

fn main() -> ExitCode {
    let mut numbers = std::env::args().skip(1).filter(|word| word != "--bench");
    let mut number =
        |default| numbers.next().map_or(default, |word| word.parse().expect("SECONDS and SEED are numbers"));
    let (time, mut rng) = (Duration::from_secs(number(60)) / ROUTES.len() as u32, Rng::with_seed(number(1)));
    let (redactor, mut is_linear) = (Redactor::default(), true);
    println!("{:<8}{:>8}{:>8}  unit", "route", "MB/s", "growth");
    for route in ROUTES {
        for (short, unit) in slowest(&redactor, route, time, &mut rng).into_iter().take(8) {
            let growth = cost(&redactor, route, &unit, LONG, 2) / short;
            println!("{:<8}{:>8.2}{growth:>8.1}  {unit:?}", route.0, 1000.0 / short);
            is_linear &= growth < MAX_GROWTH;
        }
    }
    if is_linear { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
