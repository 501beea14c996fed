//! What a rule file holds, in either format.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use super::compiled::Compiled;
use super::{file, gitleaks};
use crate::error::RuleError;

/// The contents of a rule file, checked and compiled. Pass it to
/// [`RedactorBuilder::rules`](crate::RedactorBuilder::rules).
#[derive(Clone, Default)]
pub struct RuleSet {
    pub(crate) rules: Vec<Compiled>,
    pub(crate) disabled: Vec<String>,
    pub(crate) allowed: Vec<String>,
    pub(crate) sensitive_keys: Vec<String>,
    pub(crate) exempt_keys: Vec<String>,
    pub(crate) always_masked: Vec<String>,
    pub(crate) never_masked: Vec<String>,
    pub(super) notices: Vec<String>,
}

impl RuleSet {
    /// Reads Stanchion's own format, or a gitleaks configuration.
    ///
    /// ```
    /// use stanchion_redact::{Redactor, RuleSet};
    ///
    /// let rules = RuleSet::from_toml("version = 1\n[[rule]]\nid = 'ticket'\npattern = 'TKT-[0-9]+'")?;
    /// let redactor = Redactor::builder().rules(rules).build()?;
    /// assert_eq!(redactor.redact("see TKT-4471"), "see [REDACTED]");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file or any rule in it cannot be used. The error names the rule and its line.
    pub fn from_toml(text: &str) -> Result<Self, RuleError> {
        #[derive(Deserialize)]
        struct Kind {
            version: Option<Spanned<i64>>,
        }
        let source = &Source::new(text);
        let file = source.table()?;
        let has = |name: &str| file.get_ref().keys().any(|key| key.get_ref().eq_ignore_ascii_case(name));
        let is_gitleaks = has("rules") || has("extend");
        let kind: Kind = source.read(file)?;
        let fail = |line, reason: String| Err(RuleError { rule: None, line, reason });
        match kind.version {
            Some(version) if *version.get_ref() == file::VERSION => file::read(source),
            Some(other) => fail(
                Some(source.line(other.span().start)),
                format!("this release reads version {} of rule files, not {other}", file::VERSION),
            ),
            None if is_gitleaks => gitleaks::read(source),
            None => fail(
                None,
                "a rule file starts with `version = 1`, or is a gitleaks configuration with `[[rules]]`"
                    .to_owned(),
            ),
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.rules.extend(other.rules);
        self.disabled.extend(other.disabled);
        self.allowed.extend(other.allowed);
        self.sensitive_keys.extend(other.sensitive_keys);
        self.exempt_keys.extend(other.exempt_keys);
        self.always_masked.extend(other.always_masked);
        self.never_masked.extend(other.never_masked);
    }

    /// One sentence for each thing in the file that cannot apply, such as a rule about file paths, or that is likely a mistake.
    pub fn notices(&self) -> impl Iterator<Item = &str> {
        self.notices.iter().map(String::as_str)
    }
}

impl std::fmt::Debug for RuleSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RuleSet").field("rules", &self.rules.len()).finish_non_exhaustive()
    }
}

/// A rule file's text, indexed so that a notice for each rule does not read it again.
pub(super) struct Source<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    /// Where each rule's table starts, and its id. These are read even from a file that does not parse.
    rules: Vec<(usize, Option<&'a str>)>,
}

impl<'a> Source<'a> {
    fn new(text: &'a str) -> Self {
        let (mut line_starts, mut rules, mut start) = (vec![0], Vec::new(), 0);
        let mut awaits_id = false;
        for line in text.split_inclusive('\n') {
            if let Some(header) = line.find("[[rule]]").or_else(|| line.find("[[rules]]")) {
                rules.push((start + header, None));
                awaits_id = true;
            } else if line.trim_start().starts_with("[[") {
                awaits_id = false;
            } else if awaits_id
                && let Some(((_, id), (_, value))) =
                    rules.last_mut().zip(line.split_once('=').filter(|(key, _)| key.trim() == "id"))
            {
                (*id, awaits_id) = (value.split(['"', '\'']).nth(1), false);
            }
            start += line.len();
            line_starts.extend(line.ends_with('\n').then_some(start));
        }
        Self { text, line_starts, rules }
    }

    pub(super) fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub(super) fn table(&self) -> Result<Spanned<DeTable<'a>>, RuleError> {
        DeTable::parse(self.text).map_err(|error| self.located(&error))
    }

    pub(super) fn read<T: DeserializeOwned>(&self, table: Spanned<DeTable<'a>>) -> Result<T, RuleError> {
        T::deserialize(Deserializer::from(table)).map_err(|error| self.located(&error))
    }

    /// TOML's own report quotes the line, which may hold an allowed secret, so only its message is kept.
    fn located(&self, error: &toml::de::Error) -> RuleError {
        let offset = error.span().map(|span| span.start);
        let rule = offset.and_then(|offset| self.rule_at(offset));
        RuleError {
            rule,
            line: offset.map(|offset| self.line(offset)),
            reason: without_values(error.message()),
        }
    }

    /// The id of the rule whose table holds `offset`.
    pub(super) fn rule_at(&self, offset: usize) -> Option<String> {
        let before = &self.rules[..self.rules.partition_point(|&(start, _)| start <= offset)];
        before.last()?.1.map(str::to_owned)
    }
}

/// Serde quotes a string of the wrong type.
fn without_values(message: &str) -> String {
    match message.strip_prefix("invalid type: string").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((_, expected)) => format!("invalid type: string, expected {expected}"),
        None => message.to_owned(),
    }
}
