//! What a user's rule matches and has to leave alone.

use aho_corasick::AhoCorasick;
use regex_automata::meta::Regex;

use super::pattern::{Pattern, build};

/// What an allowlist's patterns are matched against.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Target {
    #[default]
    #[serde(alias = "")]
    Secret,
    Match,
    Line,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Allowlist {
    pub(super) patterns: Vec<Pattern>,
    pub(super) target: Target,
    /// Words that the secret may hold, in any case.
    pub(super) stopwords: Vec<String>,
    /// A pattern and a stopword both have to match, and not just either.
    pub(super) needs_both: bool,
}

#[derive(Debug)]
pub(super) struct CompiledAllowlist {
    patterns: Regex,
    target: Target,
    stopwords: AhoCorasick,
    needs_both: bool,
}

impl Allowlist {
    pub(super) fn compile(&self) -> Result<CompiledAllowlist, String> {
        let patterns: Result<Vec<_>, _> = self.patterns.iter().map(Pattern::parse).collect();
        let stopwords = AhoCorasick::builder().ascii_case_insensitive(true).build(&self.stopwords);
        Ok(CompiledAllowlist {
            patterns: patterns
                .and_then(|patterns| build(&patterns))
                .map_err(|reason| format!("in an allowlist: {reason}"))?,
            target: self.target,
            stopwords: stopwords.or(Err("too many stopwords"))?,
            needs_both: self.needs_both && !self.patterns.is_empty() && !self.stopwords.is_empty(),
        })
    }
}

impl CompiledAllowlist {
    /// `line_matches` keeps the verdict on the line, which may have very many secrets.
    pub(super) fn allows(
        &self,
        line: &[u8],
        matched: &[u8],
        secret: &[u8],
        line_matches: &mut Option<bool>,
    ) -> bool {
        let by_pattern = match self.target {
            Target::Secret => self.patterns.is_match(secret),
            Target::Match => self.patterns.is_match(matched),
            Target::Line => *line_matches.get_or_insert_with(|| self.patterns.is_match(line)),
        };
        if by_pattern == self.needs_both { self.stopwords.is_match(secret) } else { by_pattern }
    }
}
