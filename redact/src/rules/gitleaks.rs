//! Reads a gitleaks configuration, and says which parts of it have no meaning for a log.

use std::sync::Arc;

use regex_syntax::hir::{Class, Hir, HirKind};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::allowlist::{Allowlist, Target};
use super::pattern::Pattern;
use super::rule::Rule;
use super::set::{RuleSet, Source};
use crate::error::RuleError;
use crate::replace::MAX_LABEL_LEN;
use crate::text::class::DOTTED;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    rules: Vec<Entry>,
    allowlist: Option<Spanned<List>>,
    allowlists: Vec<Spanned<List>>,
    extend: Option<Spanned<IgnoredAny>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: Spanned<String>,
    regex: Option<Spanned<String>>,
    path: Option<IgnoredAny>,
    #[serde(default)]
    keywords: Vec<String>,
    #[serde(default)]
    secret_group: usize,
    #[serde(default)]
    entropy: f64,
    allowlist: Option<Spanned<List>>,
    #[serde(default)]
    allowlists: Vec<Spanned<List>>,
    required: Option<IgnoredAny>,
    #[serde(default)]
    skip_report: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct List {
    regexes: Vec<String>,
    regex_target: Target,
    stopwords: Vec<String>,
    condition: String,
    paths: Vec<IgnoredAny>,
    commits: Vec<IgnoredAny>,
    target_rules: Vec<String>,
}

struct Reader<'a> {
    source: Source<'a>,
    notices: Vec<(usize, String)>,
}

pub(super) fn read(source: Source<'_>) -> Result<RuleSet, RuleError> {
    let config: Config = source.parse()?;
    let mut reader = Reader { source, notices: Vec::new() };
    if let Some(extend) = config.extend {
        reader.notice(
            extend.span().start,
            None,
            "`extend` is not followed. Stanchion's own rules stay on; pass any other file as well",
        );
    }
    let mut shared = Vec::new();
    for list in config.allowlist.iter().chain(&config.allowlists) {
        if let Some(allowlist) = reader.allowlist(None, list) {
            let line = Some(source.line(list.span().start));
            let compiled = allowlist.compile().map_err(|reason| RuleError { rule: None, line, reason })?;
            shared.push((&list.get_ref().target_rules, Arc::new(compiled)));
        }
    }
    let mut rules = Vec::new();
    for entry in &config.rules {
        if let Some(rule) = reader.rule(entry) {
            let applies = |targets: &[String]| targets.is_empty() || targets.contains(entry.id.get_ref());
            let shared_allowlists =
                shared.iter().filter(|(targets, _)| applies(targets)).map(|(_, list)| list.clone()).collect();
            rules.push(Rule { shared_allowlists, ..rule }.compile()?);
        }
    }
    reader.notices.sort();
    Ok(RuleSet {
        rules,
        notices: reader.notices.into_iter().map(|(_, notice)| notice).collect(),
        ..RuleSet::default()
    })
}

impl Reader<'_> {
    fn notice(&mut self, offset: usize, rule: Option<&str>, reason: &str) {
        let (rule, line) = (rule.map(str::to_owned), Some(self.source.line(offset)));
        self.notices.push((offset, RuleError { rule, line, reason: reason.to_owned() }.to_string()));
    }

    fn rule(&mut self, entry: &Entry) -> Option<Rule> {
        let (id, offset) = (Some(entry.id.get_ref().as_str()), entry.id.span().start);
        let Some(regex) = entry.regex.as_ref().filter(|_| !entry.skip_report) else {
            let reason = match entry {
                Entry { skip_report: true, .. } => "skipped, because it is only a part of other rules",
                Entry { path: Some(_), .. } => "skipped, because it matches file paths and text has none",
                _ => "skipped, because it has no `regex`",
            };
            self.notice(offset, id, reason);
            return None;
        };
        let pattern = Pattern::from_go(regex.get_ref());
        if entry.path.is_some() {
            self.notice(offset, id, "its `path` cannot apply, so it runs on all text");
        }
        if entry.required.is_some() {
            self.notice(offset, id, "its `required` rules are not checked, so it masks more");
        }
        if pattern.parse().is_ok_and(|hir| skips_lines(&hir)) {
            self.notice(offset, id, "it can span lines, but is matched within one line at a time");
        }
        // Gitleaks allows any id. Ours end up inside masks.
        let safe = |c: char| if u8::try_from(c).is_ok_and(|byte| DOTTED.has(byte)) { c } else { '-' };
        Some(Rule {
            pattern,
            keywords: entry.keywords.clone(),
            secret_group: Some(entry.secret_group).filter(|&group| group > 0),
            min_entropy: Some(entry.entropy).filter(|&bits| bits != 0.0),
            allowlists: entry
                .allowlist
                .iter()
                .chain(&entry.allowlists)
                .filter_map(|list| self.allowlist(id, list))
                .collect(),
            line: Some(self.source.line(regex.span().start)),
            ..Rule::new(entry.id.get_ref().chars().map(safe).take(MAX_LABEL_LEN).collect::<String>(), "")
        })
    }

    fn allowlist(&mut self, rule: Option<&str>, spanned: &Spanned<List>) -> Option<Allowlist> {
        let list = spanned.get_ref();
        let needs_both = list.condition.eq_ignore_ascii_case("and") || list.condition == "&&";
        if !(list.paths.is_empty() && list.commits.is_empty()) {
            let reason = match needs_both {
                true => "this allowlist needs a path or a commit to match, so it allows nothing",
                false => "the paths and commits of this allowlist cannot apply",
            };
            self.notice(spanned.span().start, rule, reason);
            if needs_both {
                return None;
            }
        }
        let patterns = list.regexes.iter().map(|regex| Pattern::from_go(regex)).collect();
        Some(Allowlist { patterns, target: list.regex_target, stopwords: list.stopwords.clone(), needs_both })
    }
}

/// Whether a pattern is written to run over whole lines, as `(?s:.){0,200}` and `[\r\n].*` are.
fn skips_lines(hir: &Hir) -> bool {
    let has = |class: &Class, byte: u8| match class {
        Class::Bytes(class) => class.iter().any(|range| (range.start()..=range.end()).contains(&byte)),
        Class::Unicode(class) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&byte.into()))
        }
    };
    match hir.kind() {
        HirKind::Class(class) => {
            has(class, b'\n') && (has(class, b'"') && has(class, b'a') || !has(class, b' '))
        }
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        kind => kind.subs().iter().any(skips_lines),
    }
}
