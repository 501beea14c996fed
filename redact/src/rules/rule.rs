//! A rule as a user writes it, and the checks that it has to pass.

use std::sync::Arc;

use aho_corasick::AhoCorasick;

use super::allowlist::{Allowlist, CompiledAllowlist};
use super::anchor::{self, Anchor};
use super::compiled::Compiled;
use super::pattern::{Pattern, build};
use crate::error::RuleError;
use crate::text::class::DOTTED;
use crate::text::masks::MAX_LABEL_LEN;

/// A rule of your own. It is matched within one line at a time.
///
/// ```
/// use stanchion_redact::{Redactor, Rule};
///
/// let redactor = Redactor::builder().rule(Rule::new("badge", r"badge #(\d{6})")).build()?;
/// assert_eq!(redactor.redact("badge #204817 in"), "badge #[REDACTED] in");
/// # Ok::<(), stanchion_redact::BuildError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rule {
    pub(super) id: String,
    pub(super) pattern: Pattern,
    pub(super) keywords: Vec<String>,
    /// It is from gitleaks, where a keyword counts on earlier lines too and a pattern may match the empty string.
    pub(super) is_imported: bool,
    pub(super) secret_group: Option<usize>,
    pub(super) min_entropy: Option<f64>,
    pub(super) allowlists: Vec<Allowlist>,
    /// Allowlists that the rule's whole file shares.
    pub(super) shared_allowlists: Vec<Arc<CompiledAllowlist>>,
    pub(super) line: Option<usize>,
}

impl Rule {
    /// A rule in the syntax of the `regex` crate.
    ///
    /// The secret is the first group that matched anything, or else the whole match. An id is up to
    /// 64 letters, digits, dots, dashes and underscores.
    pub fn new(id: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            pattern: Pattern::unicode(pattern.into()),
            keywords: Vec::new(),
            is_imported: false,
            secret_group: None,
            min_entropy: None,
            allowlists: Vec::new(),
            shared_allowlists: Vec::new(),
            line: None,
        }
    }

    /// Runs the rule only on lines that hold this word or another of its keywords, in any ASCII case.
    #[must_use]
    pub fn keyword(mut self, keyword: impl Into<String>) -> Self {
        self.keywords.push(keyword.into());
        self
    }

    /// Takes this group as the secret. Group 0 is the whole match.
    #[must_use]
    pub fn secret_group(mut self, group: usize) -> Self {
        self.secret_group = Some(group);
        self
    }

    /// Leaves a secret alone unless its Shannon entropy, in bits a byte, is above this.
    #[must_use]
    pub fn min_entropy(mut self, bits: f64) -> Self {
        self.min_entropy = Some(bits);
        self
    }

    /// Leaves a secret alone if this regular expression matches in it.
    #[must_use]
    pub fn allow_pattern(mut self, pattern: impl Into<String>) -> Self {
        self.allowlists
            .push(Allowlist { patterns: vec![Pattern::unicode(pattern.into())], ..Allowlist::default() });
        self
    }

    pub(crate) fn error(&self, reason: impl Into<String>) -> RuleError {
        RuleError { rule: Some(self.id.clone()), line: self.line, reason: reason.into() }
    }

    pub(crate) fn compile(&self) -> Result<Compiled, RuleError> {
        if !(1..=MAX_LABEL_LEN).contains(&self.id.len()) || !DOTTED.covers(self.id.as_bytes()) {
            return Err(self.error("an id is 1 to 64 letters, digits, dots, dashes and underscores"));
        }
        let hir = self.pattern.parse().map_err(|reason| self.error(reason))?;
        let groups = hir.properties().explicit_captures_len();
        if hir.properties().minimum_len() == Some(0) && !self.is_imported {
            return Err(self.error("the pattern matches the empty string"));
        } else if self.secret_group.is_some_and(|group| group > groups) {
            return Err(self.error(format!("the secret group is past the pattern's last, which is {groups}")));
        } else if self.min_entropy.is_some_and(|bits| !(0.0..8.0).contains(&bits)) {
            return Err(self.error("the entropy has to be at least 0 and less than 8"));
        } else if self.keywords.iter().any(|keyword| keyword.is_empty() || keyword.contains('\n')) {
            return Err(self.error("a keyword is empty or spans lines"));
        }
        let own = self
            .allowlists
            .iter()
            .map(|list| list.compile().map(Arc::new).map_err(|reason| self.error(reason)));
        let compile = |hir| build(&[hir]).map_err(|reason| self.error(reason));
        // Literals that are shorter than the keywords would set the rule off more often than those.
        let least_len = self.keywords.iter().map(String::len).min().unwrap_or_default().clamp(2, 4);
        let keywords: Vec<Vec<u8>> =
            self.keywords.iter().map(|keyword| keyword.to_ascii_lowercase().into_bytes()).collect();
        let is_lasting = self.is_imported && !keywords.is_empty() && !anchor::always_holds(&hir, &keywords);
        let (anchor, regex) = (anchor::find(&hir, least_len).filter(|_| !is_lasting), compile(hir)?);
        let (own_line, lasting_keywords) =
            if is_lasting { (Vec::new(), keywords) } else { (keywords, Vec::new()) };
        let body = anchor.as_ref().and_then(|anchor| anchor.body);
        let (triggers, anchor) = match anchor {
            Some(Anchor { literals, rest, .. }) => (literals, Some(rest.map_or(Ok(regex.clone()), compile)?)),
            None => (own_line, None),
        };
        let keywords = (anchor.is_some() && !self.keywords.is_empty())
            .then(|| AhoCorasick::builder().ascii_case_insensitive(true).build(&self.keywords));
        Ok(Compiled {
            id: self.id.clone(),
            regex,
            triggers,
            lasting_keywords,
            anchor,
            body,
            keywords: keywords.transpose().map_err(|_| self.error("too many keywords"))?,
            secret_group: self.secret_group,
            min_entropy: self.min_entropy,
            allowlists: own
                .chain(self.shared_allowlists.iter().cloned().map(Ok))
                .collect::<Result<_, _>>()?,
            line: self.line,
        })
    }
}
