//! `observe`: judge an applied write by the watch that was signed with it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::{Value, json};
use stanchion_action_catalog::Timestamp;
use stanchion_approval::{Error, Finding, Impact, Observations, Observed, Refusal, Sample};

use super::{Ledger, files, print};
use crate::failure::Failure;
use crate::settings::Settings;

const SIGNIFICANT_DIGITS: f64 = 6.0;

#[derive(clap::Args)]
pub(super) struct Observe {
    /// The claim's id, or its beginning
    claim: String,
    /// All that has been seen so far, as JSON or TOML [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    ledger: Ledger,
}

/// Each measure's readings.
type Series = BTreeMap<String, Vec<Reading>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Seen {
    took_effect: Option<Timestamp>,
    target: Series,
    #[serde(default)]
    controls: BTreeMap<String, Series>,
    #[serde(default)]
    checks: BTreeMap<String, Check>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reading {
    at: Timestamp,
    value: f64,
    /// Prometheus gives counts with a fraction.
    #[serde(default)]
    requests: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Check {
    before: Option<bool>,
    after: Option<bool>,
}

impl Observe {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let seen: Seen = files::toml_or_json(self.file.as_deref())?;
        let gate = self.ledger.open(settings)?;
        let id = gate.resolve(&self.claim)?;
        let claimed_at = gate.case(id)?.claim().ok_or(Error::from(Refusal::NotClaimed))?.claimed_at();
        match gate.observe(id, &seen.since(claimed_at))? {
            Observed::Watching { until } => {
                let until = humantime::format_rfc3339_millis(until).to_string();
                print(json!({"claim": id, "impact": null, "until": until}))
            }
            Observed::Judged(judgement) => {
                let impact = judgement.impact();
                let findings: Vec<_> = judgement.findings().iter().map(readable).collect();
                let printed = print(json!({"claim": id, "impact": impact, "findings": findings}));
                match impact {
                    Impact::Improved | Impact::Unchanged => printed,
                    Impact::Regressed | Impact::Unknown => Err(Failure::refused(format!(
                        "it was judged {impact}, which stops all writes; see `status`"
                    ))),
                }
            }
        }
    }
}

/// The finding with its figures rounded. The verdict was reached with the exact ones, which the ledger keeps.
fn readable(finding: &Finding) -> Value {
    let [before, after] = [finding.before(), finding.after()].map(|mean| mean.map(|it| rounded(it, it)));
    // A difference of means is no more exact than they are, so what is left of two equal ones shows as zero.
    let change = finding.control_change().map(|it| rounded(it, it.abs().max(before.unwrap_or(0.0).abs())));
    json!({
        "name": finding.name(),
        "reason": finding.reason(),
        "before": before,
        "after": after,
        "control_change": change,
    })
}

/// `value` with as many decimals as show the significant digits of `scale`.
fn rounded(value: f64, scale: f64) -> f64 {
    let whole_digits = if scale == 0.0 { 1.0 } else { scale.abs().log10().floor() + 1.0 };
    let decimals = (SIGNIFICANT_DIGITS - whole_digits).max(0.0) as usize;
    // Adding zero drops the sign of `-0.0`.
    format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
}

impl Seen {
    fn since(self, claimed_at: SystemTime) -> Observations {
        let samples = |readings: Vec<Reading>| {
            readings.into_iter().map(|it| Sample::new(it.at.into(), it.value, it.requests.round() as u64))
        };
        let mut all = Observations::new(self.took_effect.map_or(claimed_at, Into::into));
        for (measure, readings) in self.target {
            all = all.target(&measure, samples(readings));
        }
        for (instance, series) in self.controls {
            for (measure, readings) in series {
                all = all.control(&instance, &measure, samples(readings));
            }
        }
        self.checks.iter().fold(all, |all, (name, check)| all.health_check(name, check.before, check.after))
    }
}
