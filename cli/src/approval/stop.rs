//! `stop`, which says what it has halted: a stop that matches nothing looks just like one that works.

use stanchion_action_catalog::{Target, TargetPattern};
use stanchion_approval::{Overview, Stop, StopScope, Summary};

use super::{Operator, Why, print, say};
use crate::failure::Failure;
use crate::settings::Settings;

const MAX_LISTED: usize = 10;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    why: Why,
    /// Halt only this action
    #[arg(long, value_name = "NAME", conflicts_with = "target")]
    action: Option<String>,
    /// Halt only writes to these targets, such as kubernetes/shop/**
    #[arg(long, value_name = "PATTERN")]
    target: Option<TargetPattern>,
    #[command(flatten)]
    operator: Operator,
}

impl Args {
    pub(super) fn run(self, settings: &Settings) -> Result<(), Failure> {
        let scope = self.action.map(StopScope::Action).or(self.target.map(StopScope::Targets));
        let gate = self.operator.ledger.open(settings)?;
        // The stop comes first. Reading what it matches may take a while, or fail.
        let stop = gate.stop(&scope.unwrap_or(StopScope::Everything), &self.operator.by, &self.why.reason)?;
        print(stop.name())?;
        match gate.overview() {
            Ok(overview) => describe(&stop, &overview),
            Err(cause) => say(format!("the stop is set, but what it matches could not be read: {cause}")),
        }
        Ok(())
    }
}

fn describe(stop: &Stop, overview: &Overview) {
    let covers =
        |it: &&Summary| it.write().is_some_and(|(action, target)| stop.scope().covers(action, target));
    let open = || overview.proposals().iter().filter(|it| it.is_open());
    let (halted, all) = (open().filter(covers).count(), open().count());
    say(format!(
        "{} halts {}, which matches {halted} of {all} open proposals now",
        stop.name(),
        stop.scope()
    ));
    open().filter(covers).take(MAX_LISTED).for_each(say);
    if let StopScope::Targets(pattern) = stop.scope() {
        let known: Vec<_> = overview.proposals().iter().filter_map(|it| Some(it.write()?.1)).collect();
        if let Some(meant) = suggestion(pattern, &known) {
            say(format!("a pattern has to match the whole target; did you mean --target '{meant}'?"));
        }
    }
}

/// A pattern that would halt what this one seems meant to, and misses.
fn suggestion(pattern: &TargetPattern, known: &[&Target]) -> Option<String> {
    let missed = || known.iter().filter(|target| !pattern.matches(target));
    let written = pattern.as_str();
    let below = format!("{}/**", written.trim_end_matches("/*")).parse::<TargetPattern>().ok();
    if below.as_ref().is_some_and(|below| missed().any(|target| below.matches(target))) {
        return below.map(|it| it.to_string());
    }
    if missed().count() < known.len() {
        return None;
    }
    // It matches nothing. Perhaps its last name is right, and what leads up to that is not.
    let name = written.rsplit('/').find(|segment| !segment.ends_with('*'))?;
    let leading_up = missed().find_map(|target| {
        let segments: Vec<_> = target.as_str().split('/').collect();
        let at = segments.iter().position(|segment| segment.eq_ignore_ascii_case(name))?;
        Some(format!("{}/**", segments[..=at].join("/")))
    });
    leading_up.or(below.map(|it| it.to_string()))
}
