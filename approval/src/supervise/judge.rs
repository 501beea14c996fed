//! From observations to a verdict. Pure: it reads no clock and no ledger.

use std::collections::BTreeSet;
use std::time::SystemTime;

use super::observations::Series;
use super::{Finding, FindingReason, Judgement, Measure, Observations, Observed, Sample, Watch};
use crate::time::{CLOCK_SKEW, Timestamp};

const DEFAULT_TOLERANCE: f64 = 0.1;

impl Watch {
    /// Judges a write that was claimed at `claimed_at`, without recording anything.
    /// [`Gate::observe`](crate::Gate::observe) does this and acts on the verdict.
    pub fn judge(&self, observations: &Observations, claimed_at: SystemTime, now: SystemTime) -> Observed {
        let end = observations.took_effect.plus(self.duration.0);
        let judge =
            Judge { watch: self, seen: observations, claimed_at: claimed_at.into(), end, now: now.into() };
        let mut findings: Vec<_> = self.measures.iter().map(|measure| judge.measure(measure)).collect();
        let checks: BTreeSet<_> = self.checks.iter().chain(observations.checks.keys()).collect();
        findings.extend(checks.into_iter().map(|name| judge.health_check(name)));

        let untroubled = |finding: &Finding| {
            matches!(
                finding.reason,
                FindingReason::Better | FindingReason::Steady | FindingReason::ControlsImprovedToo
            )
        };
        let unfinished = |finding: &Finding| finding.reason == FindingReason::Unfinished;
        if findings.iter().any(unfinished) && findings.iter().all(|it| unfinished(it) || untroubled(it)) {
            let until = if judge.now < end { end } else { judge.now.plus(self.max_gap.0) };
            return Observed::Watching { until: until.into() };
        }
        Observed::Judged(Judgement::new(findings))
    }
}

struct Judge<'a> {
    watch: &'a Watch,
    seen: &'a Observations,
    claimed_at: Timestamp,
    end: Timestamp,
    now: Timestamp,
}

/// One instance's samples of one measure, in order of time.
struct Split {
    before: Vec<Sample>,
    /// Within the watch.
    after: Vec<Sample>,
    /// Past its end. They only settle a breach of the stop rule that had begun by then.
    beyond: Vec<Sample>,
}

impl Judge<'_> {
    fn measure(&self, measure: &Measure) -> Finding {
        let mut finding = blank(&measure.name);
        // Metrics arrive late, those from just before the write too.
        let too_soon = self.now < self.end && self.now.since(self.seen.took_effect) <= self.watch.max_gap.0;
        finding.reason = match self.compare(measure, &mut finding) {
            Err(FindingReason::Missing | FindingReason::Stale) if too_soon => FindingReason::Unfinished,
            Ok(reason) | Err(reason) => reason,
        };
        finding
    }

    /// Fills in the figures as far as it gets. An error is a reason that ends the comparison early.
    fn compare(&self, measure: &Measure, finding: &mut Finding) -> Result<FindingReason, FindingReason> {
        let target = self.split(Some(&self.seen.target), measure)?;
        (finding.before, finding.after) = (mean(&target.before), mean(&target.after));
        // The stop rule is absolute: it needs no baseline and no control.
        let breach_is_open = self.apply_stop_rule(measure, &target)?;
        let (before, after) = self.means(&target)?;
        if breach_is_open {
            return Err(FindingReason::Unfinished);
        }

        let tolerance = measure.tolerance.unwrap_or(before.abs() * DEFAULT_TOLERANCE);
        finding.control_change = self.control_change(measure)?;
        let raw = measure.worse_by(after, before);
        let net = measure.worse_by(after, before + finding.control_change.unwrap_or(0.0));
        Ok(match (raw > tolerance, net > tolerance) {
            (true, true) => FindingReason::Worse,
            (true, false) | (false, true) => FindingReason::Confounded,
            _ if raw >= -tolerance => FindingReason::Steady,
            _ if net >= -tolerance => FindingReason::ControlsImprovedToo,
            _ => FindingReason::Better,
        })
    }

    fn split(&self, series: Option<&Series>, measure: &Measure) -> Result<Split, FindingReason> {
        let (took_effect, latest) = (self.seen.took_effect, self.now.plus(CLOCK_SKEW));
        let given = series.and_then(|series| series.get(&measure.name)).ok_or(FindingReason::Missing)?;
        // NaN is no reading. Infinity is one, such as a quantile past a histogram's last bucket.
        let mut samples: Vec<Sample> =
            given.iter().copied().filter(|sample| !sample.value.is_nan()).collect();
        samples.sort_by_key(|sample| sample.at);
        samples.dedup();
        if took_effect.plus(CLOCK_SKEW) < self.claimed_at
            || took_effect > latest
            || samples.last().is_some_and(|last| last.at > latest)
            || samples.array_windows().any(|[a, b]| a.at == b.at)
        {
            return Err(FindingReason::Contradictory);
        }
        let pick =
            |keep: &dyn Fn(Timestamp) -> bool| samples.iter().copied().filter(|it| keep(it.at)).collect();
        let lookback = self.watch.duration.0.max(self.watch.max_gap.0);
        Ok(Split {
            before: pick(&|at| at <= self.claimed_at && self.claimed_at.since(at) <= lookback),
            after: pick(&|at| at > took_effect.max(self.claimed_at) && at <= self.end),
            beyond: pick(&|at| at > self.end),
        })
    }

    /// An error if the rule is met. Otherwise, whether a breach is under way that may yet meet it.
    fn apply_stop_rule(&self, measure: &Measure, target: &Split) -> Result<bool, FindingReason> {
        let Some(stop) = &measure.stop else { return Ok(false) };
        let (mut breach, mut requests) = (None::<(Timestamp, Timestamp)>, 0u64);
        let mut met = false;
        for sample in target.after.iter().chain(&target.beyond) {
            let began =
                breach.filter(|(_, last)| sample.at.since(*last) <= self.watch.max_gap.0).map(|it| it.0);
            if sample.at > self.end && began.is_none() {
                break;
            }
            requests = requests.saturating_add(sample.requests);
            breach = (measure.worse_by(sample.value, stop.at) >= 0.0)
                .then(|| (began.unwrap_or(sample.at), sample.at));
            met |= breach.is_some_and(|(began, last)| last.since(began) >= stop.held_for.0);
            if met && requests >= self.watch.min_requests {
                return Err(FindingReason::StopRule);
            }
        }
        match breach {
            _ if met && self.now >= self.end => Err(FindingReason::TooFewRequests),
            Some((_, last)) if self.now.since(last) > self.watch.max_gap.0 => Err(FindingReason::Stale),
            _ => Ok(breach.is_some()),
        }
    }

    /// The means before and after, once both rest on enough fresh telemetry.
    fn means(&self, split: &Split) -> Result<(f64, f64), FindingReason> {
        let max_gap = self.watch.max_gap.0;
        let last_before = split.before.last().ok_or(FindingReason::Missing)?;
        let mut times = vec![self.seen.took_effect];
        times.extend(split.after.iter().map(|sample| sample.at).chain([self.now.min(self.end)]));
        if self.claimed_at.since(last_before.at) > max_gap
            || times.array_windows().any(|[a, b]| b.since(*a) > max_gap)
        {
            return Err(if split.after.is_empty() { FindingReason::Missing } else { FindingReason::Stale });
        }
        // Metrics arrive late, and the last of them may be the bad ones. They get one gap to come in.
        let reaches_end = !split.beyond.is_empty() || split.after.last().is_some_and(|it| it.at == self.end);
        if self.now < self.end || (!reaches_end && self.now.since(self.end) < max_gap) {
            return Err(FindingReason::Unfinished);
        }
        let means = mean(&split.before).zip(mean(&split.after)).ok_or(FindingReason::Missing)?;
        let enough = |samples: &[Sample]| requests(samples) >= self.watch.min_requests as f64;
        if enough(&split.before) && enough(&split.after) {
            Ok(means)
        } else {
            Err(FindingReason::TooFewRequests)
        }
    }

    fn control_change(&self, measure: &Measure) -> Result<Option<f64>, FindingReason> {
        let offered = self.seen.controls.iter().filter(|(_, series)| series.contains_key(&measure.name));
        let instances: BTreeSet<_> =
            self.watch.controls.iter().chain(offered.map(|(name, _)| name)).collect();
        let mut change = None;
        for instance in &instances {
            let (before, after) = self.means(&self.split(self.seen.controls.get(*instance), measure)?)?;
            *change.get_or_insert(0.0) += (after - before) / instances.len() as f64;
        }
        if change.is_none_or(f64::is_finite) { Ok(change) } else { Err(FindingReason::Missing) }
    }

    fn health_check(&self, name: &str) -> Finding {
        let reason = match self.seen.checks.get(name).copied().unwrap_or_default() {
            (Some(true), Some(false)) => FindingReason::CheckFailed,
            (Some(false), Some(true)) => FindingReason::Better,
            (Some(false), Some(false)) | (_, Some(true)) => FindingReason::Steady,
            _ if self.now < self.end => FindingReason::Unfinished,
            _ => FindingReason::Missing,
        };
        Finding { reason, ..blank(name) }
    }
}

fn blank(name: &str) -> Finding {
    Finding {
        name: name.to_owned(),
        reason: FindingReason::Missing,
        before: None,
        after: None,
        control_change: None,
    }
}

fn requests(samples: &[Sample]) -> f64 {
    samples.iter().map(|sample| sample.requests as f64).sum()
}

/// Weighted by requests. A gauge has none, and weighs each sample alike.
fn mean(samples: &[Sample]) -> Option<f64> {
    let total = requests(samples);
    let share = |sample: &Sample| {
        if total > 0.0 { sample.requests as f64 / total } else { 1.0 / samples.len() as f64 }
    };
    samples
        .iter()
        .map(|sample| sample.value * share(sample))
        .reduce(|a, b| a + b)
        .filter(|mean| mean.is_finite())
}
