//! Reads a gitleaks configuration, and says which parts of it have no meaning for a log.

use std::collections::HashSet;
use std::sync::Arc;

use regex_syntax::hir::{Class, Hir, HirKind};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::allowlist::{Allowlist, Target};
use super::gitleaks_keys::normalise;
use super::pattern::Pattern;
use super::rule::Rule;
use super::set::{RuleSet, Source};
use crate::error::RuleError;
use crate::text::class::DOTTED;
use crate::text::masks::MAX_LABEL_LEN;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    rules: Vec<Entry>,
    allowlist: Option<Spanned<List>>,
    allowlists: Vec<Spanned<List>>,
    extend: Option<Spanned<IgnoredAny>>,
}

#[derive(Deserialize)]
struct Entry {
    id: Spanned<String>,
    regex: Option<Spanned<String>>,
    path: Option<IgnoredAny>,
    #[serde(default)]
    keywords: Vec<String>,
    #[serde(default, rename = "secretgroup")]
    secret_group: usize,
    #[serde(default)]
    entropy: f64,
    allowlist: Option<Spanned<List>>,
    #[serde(default)]
    allowlists: Vec<Spanned<List>>,
    required: Option<IgnoredAny>,
    #[serde(default, rename = "skipreport")]
    skip_report: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct List {
    regexes: Vec<String>,
    #[serde(rename = "regextarget")]
    regex_target: Target,
    stopwords: Vec<String>,
    condition: String,
    paths: Vec<IgnoredAny>,
    commits: Vec<IgnoredAny>,
    #[serde(rename = "targetrules")]
    target_rules: Vec<String>,
}

struct Reader<'a> {
    source: &'a Source<'a>,
    notices: Vec<(usize, String)>,
    ids: HashSet<String>,
}

pub(super) fn read(source: &Source<'_>) -> Result<RuleSet, RuleError> {
    let mut file = source.table()?;
    let unknown = normalise(file.get_mut());
    let config: Config = source.read(file)?;
    let mut reader = Reader { source, notices: Vec::new(), ids: HashSet::new() };
    for key in unknown {
        let reason = format!("the key {:?} is unknown or repeated, and is ignored", key.get_ref());
        reader.notice(key.span().start, source.rule_at(key.span().start).as_deref(), &reason);
    }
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
        let Some(regex) =
            entry.regex.as_ref().filter(|regex| !entry.skip_report && !regex.get_ref().is_empty())
        else {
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
        let own_id = self.own_id(&entry.id);
        Some(Rule {
            pattern,
            keywords: entry.keywords.iter().filter(|keyword| !keyword.is_empty()).cloned().collect(),
            is_imported: true,
            secret_group: Some(entry.secret_group).filter(|&group| group > 0),
            min_entropy: Some(entry.entropy).filter(|&bits| bits > 0.0),
            allowlists: entry
                .allowlist
                .iter()
                .chain(&entry.allowlists)
                .filter_map(|list| self.allowlist(id, list))
                .collect(),
            line: Some(self.source.line(regex.span().start)),
            ..Rule::new(own_id, "")
        })
    }

    /// Gitleaks allows any id, and the same one twice. Ours end up inside masks.
    fn own_id(&mut self, id: &Spanned<String>) -> String {
        let safe = |c: char| if u8::try_from(c).is_ok_and(|byte| DOTTED.has(byte)) { c } else { '-' };
        let mut own: String = id.get_ref().chars().map(safe).take(MAX_LABEL_LEN).collect();
        if self.ids.contains(&own) {
            let suffix = format!("-{}", self.source.line(id.span().start));
            own.truncate(MAX_LABEL_LEN - suffix.len());
            own.push_str(&suffix);
            let reason = format!("an earlier rule has the same id. Both run, and this one is called {own}");
            self.notice(id.span().start, Some(id.get_ref()), &reason);
        }
        self.ids.insert(own.clone());
        own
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
