//! Stanchion's own rule file.

use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};
use serde::Deserialize;
use toml::Spanned;

use super::rule::Rule;
use super::set::{RuleSet, Source};
use crate::error::RuleError;

pub(super) const VERSION: i64 = 1;

const FIXED_GROUP: &str = "only its first group is masked, and that holds fixed words; write the group as `(?:…)`, or set `secret_group`";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: i64,
    rule: Vec<Entry>,
    disable: Vec<String>,
    allow_values: Vec<String>,
    sensitive_keys: Vec<String>,
    exempt_keys: Vec<String>,
    always_mask: Vec<String>,
    never_mask: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: String,
    pattern: Spanned<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(default)]
    keywords: Vec<String>,
    secret_group: Option<usize>,
    min_entropy: Option<f64>,
    #[serde(default)]
    allow: Vec<String>,
}

/// `corp_(live|test)_[a-z0-9]{20}` would mask `live`, and leave the token.
fn has_fixed_first_group(pattern: &Hir) -> bool {
    let is_fixed = |part: &Hir| Extractor::new().limit_class(4).extract(part).is_exact();
    let HirKind::Concat(parts) = pattern.kind() else { return false };
    let is_first_group = |part: &&Hir| matches!(part.kind(), HirKind::Capture(group) if group.index == 1);
    parts.iter().find(is_first_group).is_some_and(is_fixed) && !is_fixed(pattern)
}

pub(super) fn read(source: &Source<'_>) -> Result<RuleSet, RuleError> {
    let file: File = source.read(source.table()?)?;
    let mut notices = Vec::new();
    let compile = |Entry { id, pattern, keywords, secret_group, min_entropy, allow, .. }| {
        let line = Some(source.line(pattern.span().start));
        let rule = Rule { keywords, secret_group, min_entropy, line, ..Rule::new(id, pattern.into_inner()) };
        if secret_group.is_none() && rule.pattern.parse().is_ok_and(|pattern| has_fixed_first_group(&pattern))
        {
            notices.push(rule.error(FIXED_GROUP).to_string());
        }
        allow.into_iter().fold(rule, Rule::allow_pattern).compile()
    };
    Ok(RuleSet {
        rules: file.rule.into_iter().map(compile).collect::<Result<_, _>>()?,
        disabled: file.disable,
        allowed: file.allow_values,
        sensitive_keys: file.sensitive_keys,
        exempt_keys: file.exempt_keys,
        always_masked: file.always_mask,
        never_masked: file.never_mask,
        notices,
    })
}
