//! How often a stated confidence was right.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stanchion_action_catalog::Confidence;
use stanchion_approval::{Case, Id, Impact, Outcome};

use crate::error::require_text;
use crate::{Error, Feedback};

const BANDS: u8 = 10;
/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;
/// No threshold is recommended on fewer outcomes, however modest the wanted precision.
const MIN_OUTCOMES: u64 = 10;

/// Someone's word on whether a write was the right one, and their grounds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Label {
    /// Whether it was right.
    pub right: bool,
    /// Who says so: a person, or a model named as one.
    pub by: String,
    /// On what evidence.
    pub evidence: String,
}

impl Label {
    /// Refuses a label that names nobody, or no evidence.
    pub fn new(right: bool, by: impl Into<String>, evidence: impl Into<String>) -> Result<Self, Error> {
        let by = require_text(by, "the name of who gave the label")?;
        Ok(Self { right, by, evidence: require_text(evidence, "the label's evidence")? })
    }
}

/// One write: what was claimed for it, and what came of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    action: String,
    confidence: Option<Confidence>,
    outcome: Outcome,
    label: Option<Label>,
}

impl Sample {
    /// A sample from outside a ledger. For one from a ledger, see [`Feedback::sample`].
    pub fn new(
        action: impl Into<String>,
        confidence: Option<Confidence>,
        outcome: Outcome,
        label: Option<Label>,
    ) -> Self {
        Self { action: action.into(), confidence, outcome, label }
    }

    fn was_right(&self) -> Option<bool> {
        match self.outcome {
            Outcome::Unknown => Some(false),
            Outcome::NotApplied => None,
            Outcome::Applied => self.label.as_ref().map(|label| label.right),
        }
    }
}

impl Feedback {
    /// Labels the write of one claim, and gives back the label that this replaces.
    pub fn label(&mut self, claim: Id, label: Label) -> Option<Label> {
        self.labels.insert(claim, label)
    }

    /// Joins a ledger's case with its label, unless it was never claimed.
    ///
    /// A write whose effect was judged unknown is an unknown outcome too.
    pub fn sample(&self, case: &Case) -> Option<Sample> {
        let (proposal, claim) = (case.proposal()?, case.claim()?);
        let unobserved = claim.judgement().is_some_and(|judgement| judgement.impact() == Impact::Unknown);
        let outcome = if unobserved { Outcome::Unknown } else { claim.outcome() };
        Some(Sample::new(
            proposal.action_name(),
            proposal.confidence(),
            outcome,
            self.labels.get(&case.id()).cloned(),
        ))
    }
}

/// The calibration of each action, by name. An unknown outcome counts as wrong, whatever its label.
pub fn calibrate(samples: impl IntoIterator<Item = Sample>) -> BTreeMap<String, Calibration> {
    let mut actions = BTreeMap::<String, Calibration>::new();
    for sample in samples {
        let scored = sample.confidence.zip(sample.was_right());
        let calibration = actions.entry(sample.action).or_default();
        let Some((stated, right)) = scored else {
            calibration.left_out += 1;
            continue;
        };
        calibration.by_confidence.entry(stated).or_default().add(Rate { right: right.into(), total: 1 });
        calibration.unknown += u64::from(sample.outcome == Outcome::Unknown);
    }
    actions
}

/// How one action's stated confidence compares with its outcomes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Calibration {
    by_confidence: BTreeMap<Confidence, Rate>,
    unknown: u64,
    left_out: u64,
}

/// The outcomes in one tenth of the range of confidence.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Band {
    /// Its lowest confidence.
    pub from: f64,
    /// The next band's lowest. Only the last band includes it.
    pub to: f64,
    /// How often it was right.
    pub rate: Rate,
}

/// What to set a policy's `min_confidence` to. Nothing here sets it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Recommendation {
    /// The lowest threshold whose whole interval meets the wanted precision.
    Threshold {
        /// The threshold.
        confidence: Confidence,
        /// The outcomes at or above it.
        rate: Rate,
    },
    /// The outcomes so far can neither show the precision nor rule it out.
    TooLittleData,
    /// At every threshold with enough outcomes, the whole interval is below the wanted precision.
    OutOfReach,
}

impl Calibration {
    /// The bands that have outcomes, lowest first.
    pub fn bands(&self) -> Vec<Band> {
        let edge = |index: u8| f64::from(index) / f64::from(BANDS);
        let mut rates = BTreeMap::<u8, Rate>::new();
        for (stated, &rate) in &self.by_confidence {
            let index = (0..BANDS).rfind(|&index| edge(index) <= stated.get()).unwrap_or(0);
            rates.entry(index).or_default().add(rate);
        }
        rates.into_iter().map(|(index, rate)| Band { from: edge(index), to: edge(index + 1), rate }).collect()
    }

    /// The mean squared gap between confidence and outcome: 0 is perfect, and always saying 0.5 scores 0.25.
    pub fn brier_score(&self) -> Option<f64> {
        let squares = self.by_confidence.iter().map(|(stated, rate)| {
            rate.right as f64 * (1.0 - stated.get()).powi(2)
                + (rate.total - rate.right) as f64 * stated.get().powi(2)
        });
        let total: u64 = self.by_confidence.values().map(|rate| rate.total).sum();
        (total > 0).then(|| squares.sum::<f64>() / total as f64)
    }

    /// How many of the outcomes that count as wrong are in fact unknown.
    pub fn unknown(&self) -> u64 {
        self.unknown
    }

    /// How many writes say nothing: not applied, not labelled, or with no stated confidence.
    pub fn left_out(&self) -> u64 {
        self.left_out
    }

    /// The lowest stated confidence at or above which writes were right with at least this `precision`.
    pub fn recommend(&self, precision: f64) -> Result<Recommendation, Error> {
        if !(precision > 0.0 && precision < 1.0) {
            return Err(Error::Invalid("a precision above 0 and below 1"));
        }
        let at_or_above =
            self.by_confidence.iter().rev().scan(Rate::default(), |sum, (&confidence, &rate)| {
                sum.add(rate);
                Some((confidence, *sum))
            });
        let thresholds: Vec<_> = at_or_above.filter(|(_, rate)| rate.total >= MIN_OUTCOMES).collect();
        Ok(match thresholds.iter().rfind(|(_, rate)| rate.interval().0 >= precision) {
            Some(&(confidence, rate)) => Recommendation::Threshold { confidence, rate },
            None if thresholds.is_empty()
                || thresholds.iter().any(|(_, rate)| rate.interval().1 >= precision) =>
            {
                Recommendation::TooLittleData
            }
            None => Recommendation::OutOfReach,
        })
    }
}

/// So many right, of so many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rate {
    /// The outcomes that were right.
    pub right: u64,
    /// All the outcomes.
    pub total: u64,
}

impl Rate {
    /// The ends of the 95% Wilson interval, which stays honest for few outcomes and for rates near 0 or 1.
    pub fn interval(self) -> (f64, f64) {
        let (right, total) = (self.right as f64, self.total as f64);
        let centre = right + Z * Z / 2.0;
        let margin = Z * (right * (total - right) / total.max(1.0) + Z * Z / 4.0).sqrt();
        let end = |count: f64| (count / (total + Z * Z)).clamp(0.0, 1.0);
        (end(centre - margin), end(centre + margin))
    }

    fn add(&mut self, other: Self) {
        self.right += other.right;
        self.total += other.total;
    }
}
