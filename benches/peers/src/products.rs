//! The other products, each set up as its own documentation suggests, and run on one thread.

use dd_sds::{MatchAction, RegexRuleConfig, RootRuleConfig, Scanner};
use hyperscan::prelude::*;

use crate::{Result, gitleaks};

/// Only counts matches: no start of match, no groups and no output.
pub fn vectorscan(patterns: &[&str]) -> Result<impl Fn(&str) -> usize + use<>> {
    let patterns: Patterns =
        patterns.iter().map(|pattern| Pattern::new(*pattern)).collect::<std::result::Result<_, _>>()?;
    let database: BlockDatabase = patterns.build()?;
    let scratch = database.alloc_scratch()?;
    Ok(move |text: &str| {
        let mut matches = 0;
        let count = |_, _, _, _| {
            matches += 1;
            Matching::Continue
        };
        database.scan(text, &scratch, count).expect("the scan succeeds");
        matches
    })
}

pub fn leakguard() -> impl Fn(&str) -> usize {
    let redactor = leakguard::Redactor::new();
    move |text| redactor.clean(text).len()
}

pub fn veloci() -> impl Fn(&str) -> usize {
    let redactor = veloci::Redactor::builder().build();
    move |text| redactor.redact_str(text).len()
}

/// It ships no rules, so it gets the gitleaks rules that it accepts.
pub fn datadog(config: &str) -> Result<impl Fn(&str) -> usize + use<>> {
    let redact = MatchAction::Redact { replacement: "[REDACTED]".to_owned() };
    let mut patterns = gitleaks::rules(config)?;
    patterns.retain(|(_, regex)| dd_sds::validate_regex(regex).is_ok());
    println!("datadog accepts {} of the rules", patterns.len());
    let rule = |(_, regex): &(String, String)| {
        RootRuleConfig::new(RegexRuleConfig::new(regex).build()).match_action(redact.clone())
    };
    let scanner = Scanner::builder(&patterns.iter().map(rule).collect::<Vec<_>>()).build()?;
    Ok(move |text: &str| {
        let mut event = text.to_owned();
        scanner.scan(&mut event).expect("the scan succeeds");
        event.len()
    })
}

pub fn parse_and_print(json: &str) -> usize {
    let value: serde_json::Value = serde_json::from_str(json).expect("valid JSON");
    serde_json::to_string(&value).expect("a value prints").len()
}
