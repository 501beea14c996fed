//! `observe`: judge an applied write by the watch that was signed with it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::json;
use stanchion_action_catalog::Timestamp;
use stanchion_approval::{Error, Impact, Observations, Observed, Refusal, Sample};

use super::{Ledger, files, print};
use crate::failure::Failure;
use crate::settings::Settings;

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
                print(json!({"claim": id, "impact": null, "until": Timestamp::from(until)}))
            }
            Observed::Judged(judgement) => {
                let impact = judgement.impact();
                let printed = print(json!({"claim": id, "impact": impact, "findings": judgement.findings()}));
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
