//! Measures the redactor against other products, interleaved, on one core.
//!
//! Usage: `cargo run --release -- LOG_FOLDER GITLEAKS_TOML [CHART_SVG]`

mod chart;
mod gitleaks;
mod products;
mod race;

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use race::Race;
use stanchion_benches::{corpus, dense, hostile};
use stanchion_redact::{Pii, Redactor, Rule, RuleSet};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The two rules that cost Vectorscan most of its speed.
const SLOW_RULES: [&str; 2] = ["facebook-access-token", "sourcegraph-access-token"];

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &arguments[..] {
        [flag] if flag == "--start-up" => {
            let start = Instant::now();
            black_box(Redactor::default().redact(black_box("password=EXAMPLE_ONLY")));
            println!("{}", start.elapsed().as_micros());
            Ok(())
        }
        [logs, config, chart @ ..] if chart.len() < 2 => {
            let svg = compare(&corpus::read_folder(Path::new(logs))?, &fs::read_to_string(config)?)?;
            Ok(chart.iter().try_for_each(|path| fs::write(path, &svg))?)
        }
        _ => Err("usage: stanchion-peers LOG_FOLDER GITLEAKS_TOML [CHART_SVG]".into()),
    }
}

/// Prints every speed and ratio, and returns a chart of the bulk speeds.
fn compare(logs: &str, config: &str) -> Result<String> {
    let (text, secrets) = corpus::plant(logs, 100);
    let (lines, json): (Vec<&str>, _) = (text.lines().collect(), corpus::json_lines(&text));
    let rules = gitleaks::rules(config)?;
    println!(
        "{} bytes, {} lines, {} planted secrets, {} gitleaks rules",
        text.len(),
        lines.len(),
        secrets.len(),
        rules.len()
    );

    let ours = Redactor::default();
    let with_pii = Redactor::builder().pii(Pii::ALL).build()?;
    let imported = Redactor::builder().rules(RuleSet::from_toml(config)?);
    let (with_gitleaks, only_gitleaks) =
        (imported.clone().build()?, imported.dangerous_without_default_rules().decode_depth(0).build()?);
    for redacted in [ours.redact(&text).into_owned(), ours.redact_json(&json)?] {
        assert!(secrets.iter().all(|secret| !redacted.contains(secret)), "a planted secret is left");
    }
    let found: Vec<_> = only_gitleaks.findings(&text).iter().map(|finding| finding.span()).collect();
    assert_eq!(found, gitleaks::plain_loop(config, &text)?, "the imported rules differ from a plain loop");
    println!("the imported rules give the {} findings of a plain regex loop\n", found.len());

    let patterns = |skipped: &[&str]| {
        rules
            .iter()
            .filter(|(id, _)| !skipped.contains(&id.as_str()))
            .map(|(_, regex)| regex.as_str())
            .collect::<Vec<_>>()
    };
    let (vectorscan_219, vectorscan_221) =
        (products::vectorscan(&patterns(&SLOW_RULES))?, products::vectorscan(&patterns(&[]))?);
    let (leakguard, veloci, datadog) =
        (products::leakguard(), products::veloci(), products::datadog(config)?);

    let (hostile, dense) = (hostile::inputs(256 << 10), dense::inputs(1000));
    let (with_keys, with_keys_and_prefixes) = (enlarged(500, 0)?, enlarged(500, 500)?);
    let mut race = Race::default();
    race.enter("stanchion", text.len(), || ours.redact(&text).len());
    race.enter("vectorscan 219", text.len(), || vectorscan_219(&text));
    race.enter("vectorscan 221", text.len(), || vectorscan_221(&text));
    race.enter("stanchion per line", text.len(), || lines.iter().map(|line| ours.redact(line).len()).sum());
    race.enter("vectorscan 219 per line", text.len(), || lines.iter().map(|line| vectorscan_219(line)).sum());
    race.enter("vectorscan 221 per line", text.len(), || lines.iter().map(|line| vectorscan_221(line)).sum());
    race.enter("leakguard", text.len(), || leakguard(&text));
    race.enter("veloci", text.len(), || veloci(&text));
    race.enter("datadog", text.len(), || datadog(&text));
    race.enter("stanchion pii", text.len(), || with_pii.redact(&text).len());
    race.enter("stanchion gitleaks", text.len(), || with_gitleaks.redact(&text).len());
    race.enter("stanchion json", json.len(), || ours.redact_json(&json).map_or(0, |json| json.len()));
    race.enter("serde_json", json.len(), || json.lines().map(products::parse_and_print).sum());
    race.enter("stanchion 500 keys", text.len(), || with_keys.redact(&text).len());
    race.enter("stanchion 500 keys and prefixes", text.len(), || with_keys_and_prefixes.redact(&text).len());
    for dense::Dense { name, is_json, text, .. } in &dense {
        let ours = &ours;
        race.enter(name, text.len(), move || {
            if *is_json {
                ours.redact_json(text).map_or(0, |json| json.len())
            } else {
                ours.redact(text).len()
            }
        });
    }
    for (name, input) in &hostile {
        let ours = &ours;
        race.enter(name, input.len(), move || ours.redact(input).len());
    }
    let speeds = race.run();
    speeds.print();

    let fastest_other = speeds.fastest(["leakguard", "veloci", "datadog"]);
    let worst = speeds.slowest(hostile.iter().map(|(name, _)| *name));
    println!();
    let ratios = [
        ("stanchion", "vectorscan 219"),
        ("stanchion", "vectorscan 221"),
        ("stanchion per line", "vectorscan 219 per line"),
        ("stanchion per line", "vectorscan 221 per line"),
        ("stanchion", fastest_other),
        (worst, "stanchion"),
        ("stanchion 500 keys", "stanchion"),
        ("stanchion 500 keys and prefixes", "stanchion"),
        ("stanchion pii", "stanchion"),
        ("stanchion json", "serde_json"),
        ("stanchion gitleaks", "vectorscan 221"),
    ];
    for (ours, theirs) in ratios.into_iter().chain(dense.iter().map(|kind| (kind.name, "stanchion"))) {
        println!("{:>9.4}x  {ours} / {theirs}", speeds.ratio(ours, theirs));
    }
    println!("{:>7} us  start-up in a fresh process", start_up()?);
    let rows = [
        ("Stanchion", "stanchion"),
        ("Vectorscan, 219 rules, matching only", "vectorscan 219"),
        ("Vectorscan, 221 rules, matching only", "vectorscan 221"),
        ("leakguard", "leakguard"),
        ("veloci", "veloci"),
        ("Datadog's scanner", "datadog"),
    ];
    Ok(chart::bars("MB/s on real logs, one core", &rows.map(|(label, name)| (label, speeds.of(name)))))
}

/// The default rules, with so many more sensitive keys and rules for a token's prefix.
fn enlarged(keys: usize, prefixes: usize) -> Result<Redactor> {
    let mut words = corpus::made_up_words();
    let builder =
        words.by_ref().take(keys).fold(Redactor::builder(), |builder, key| builder.sensitive_key(key));
    let rule = |prefix: String| Rule::new(&prefix, format!("{prefix}_[0-9A-Za-z]{{32}}"));
    Ok(words.take(prefixes).map(rule).fold(builder, |builder, rule| builder.rule(rule)).build()?)
}

/// The median of 21 processes, in microseconds.
fn start_up() -> Result<u64> {
    let once = |_| {
        Ok(String::from_utf8(Command::new(env::current_exe()?).arg("--start-up").output()?.stdout)?
            .trim()
            .parse()?)
    };
    let mut times = (0..21).map(once).collect::<Result<Vec<u64>>>()?;
    times.sort_unstable();
    Ok(times[times.len() / 2])
}
