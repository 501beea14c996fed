//! Counts the redactor's instructions for each byte, which other work on the machine does not change. Needs valgrind.
//!
//! Usage: `cargo bench -p stanchion-benches --bench instructions`
//!
//! Each case runs under valgrind twice, with one pass and with two. The difference is one warm pass.

use std::env;
use std::error::Error;
use std::hint::black_box;
use std::process::Command;

use stanchion_benches::{corpus, dense};
use stanchion_redact::Redactor;

struct Case {
    name: &'static str,
    text: String,
    run: fn(&Redactor, &str) -> usize,
}

fn cases() -> Vec<Case> {
    let text: fn(&Redactor, &str) -> usize = |redactor, text| redactor.redact(text).len();
    let json: fn(&Redactor, &str) -> usize =
        |redactor, text| redactor.redact_json(text).map_or(0, |json| json.len());
    let logs = corpus::plant(&corpus::generate(4000), 100).0;
    let mut cases = vec![
        Case { name: "bulk", text: logs.clone(), run: text },
        Case {
            name: "per line",
            text: logs.clone(),
            run: |redactor, text| text.lines().map(|line| redactor.redact(line).len()).sum(),
        },
        Case { name: "json lines", text: corpus::json_lines(&logs), run: json },
    ];
    cases.extend(dense::inputs(200).into_iter().map(|kind| Case {
        name: kind.name,
        run: if kind.is_json { json } else { text },
        text: kind.text,
    }));
    cases
}

fn instructions(case: usize, passes: usize) -> Result<f64, Box<dyn Error>> {
    let report = Command::new("valgrind")
        .args(["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"])
        .arg(env::current_exe()?)
        .args(["--run", &case.to_string(), &passes.to_string()])
        .output()
        .map_err(|error| format!("cannot run valgrind: {error}"))?;
    let text = String::from_utf8_lossy(&report.stderr);
    let count = text.split_once("refs:").and_then(|(_, rest)| rest.split_whitespace().next());
    let count =
        count.filter(|_| report.status.success()).ok_or_else(|| format!("valgrind gave no count: {text}"))?;
    Ok(count.replace(',', "").parse()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (cases, arguments) = (cases(), Vec::from_iter(env::args().skip(1)));
    if let [flag, case, passes] = &arguments[..]
        && flag == "--run"
    {
        let (redactor, Case { text, run, .. }) = (Redactor::default(), &cases[case.parse::<usize>()?]);
        (0..passes.parse()?).for_each(|_: usize| _ = black_box(run(&redactor, black_box(text))));
        return Ok(());
    }
    for (index, Case { name, text, .. }) in cases.iter().enumerate() {
        let pass = instructions(index, 2)? - instructions(index, 1)?;
        println!("{:>8.2} instructions a byte  {name}", pass / text.len() as f64);
    }
    Ok(())
}
