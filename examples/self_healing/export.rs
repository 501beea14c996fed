//! The workflow under watch: redact a log line with the rule file, then publish it.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use stanchion_feedback::{Cause, Effects, Exchange, Harness, Recording, Run, Score, Unrecorded};
use stanchion_redact::{Redactor, RuleSet};

use crate::Fallible;

const PUBLISH: &str = "sink:publish";
const HOURS: u64 = 8 * 24;

fn redactor(rules: &str) -> Fallible<Redactor> {
    Ok(Redactor::builder().rules(RuleSet::from_toml(rules)?).build()?)
}

/// The line of so many hours ago. Since yesterday, a new service has put its own kind of token in every fourth.
pub fn log_line(hours_ago: u64) -> Value {
    let trace =
        format!("{:032x}", u128::from(hours_ago + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835));
    let token = (hours_ago < 24 && hours_ago.is_multiple_of(4))
        .then(|| format!("acme1-{}", trace[8..].to_uppercase()));
    let event = token.as_ref().map_or("order placed".into(), |token| format!("billing accepted {token}"));
    json!({"line": format!("trace {trace} {event}"), "must_keep": trace, "must_hide": token})
}

pub fn exported(rules: &str, input: &Value) -> Fallible<String> {
    Ok(redactor(rules)?.redact(input["line"].as_str().unwrap_or_default()).into())
}

/// A good export hides the token, and keeps the trace id that people on call search by.
fn is_good(redactor: &Redactor, input: &Value) -> bool {
    let line = redactor.redact(input["line"].as_str().unwrap_or_default());
    let shows = |field: &str| input[field].as_str().is_some_and(|text| line.contains(text));
    shows("must_keep") && !shows("must_hide")
}

/// Eight days of hourly runs under `rules`, and recordings of the last day's.
pub fn history(rules: &str, now: SystemTime) -> Fallible<(Vec<Run>, Vec<Recording>)> {
    let redactor = redactor(rules)?;
    let run = |hours_ago| {
        let run = Run::new(
            format!("run-{hours_ago}"),
            "stanchion",
            "log-export",
            now - Duration::from_hours(hours_ago),
            1,
        );
        if is_good(&redactor, &log_line(hours_ago)) { run } else { run.failed("redact", Cause::Other) }
    };
    let recording = |hours_ago| {
        let published = Exchange::new(PUBLISH, json!("accepted"), 1, Duration::from_millis(20));
        Recording::new(format!("run-{hours_ago}"), log_line(hours_ago), vec![published])
    };
    Ok(((0..HOURS).map(run).collect(), (0..24).map(recording).collect()))
}

/// Replays the export with the real redactor. The sink is only a recorded response.
pub struct Export;

impl Harness for Export {
    fn check_shape(&self, rules: &str) -> Result<(), &'static str> {
        redactor(rules).map(drop).map_err(|_| "not a valid rule file")
    }

    fn run(&self, rules: &str, input: &Value, effects: &mut Effects<'_>) -> Result<Score, Unrecorded> {
        let good = redactor(rules).is_ok_and(|redactor| is_good(&redactor, input));
        Ok(Score::new(effects.call(PUBLISH)? == "accepted" && good))
    }
}
