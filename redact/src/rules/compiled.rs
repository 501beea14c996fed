//! A user's rule, ready to run on a line.

use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use regex_automata::meta::Regex;

use super::allowlist::CompiledAllowlist;
use super::body::Body;

#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub(crate) id: String,
    pub(crate) line: Option<usize>,
    pub(super) regex: Regex,
    /// What makes it look at a line: the literals of its anchor, or without one, its keywords.
    pub(crate) triggers: Vec<Vec<u8>>,
    /// Has to match where the trigger stands.
    pub(crate) anchor: Option<Regex>,
    /// What follows the trigger in every match.
    pub(crate) body: Option<Body>,
    /// One of these has to be on the line.
    pub(super) keywords: Option<AhoCorasick>,
    /// Its keywords, if one of them counts on earlier lines too. It then has no triggers and no anchor.
    pub(crate) lasting_keywords: Vec<Vec<u8>>,
    pub(super) secret_group: Option<usize>,
    pub(super) min_entropy: Option<f64>,
    pub(super) allowlists: Vec<Arc<CompiledAllowlist>>,
}

impl Compiled {
    /// Calls `found` with each secret on a line.
    pub(crate) fn secrets(&self, line: &[u8], mut found: impl FnMut(Range<usize>)) {
        if self.keywords.as_ref().is_some_and(|keywords| !keywords.is_match(line))
            || !self.regex.is_match(line)
        {
            return;
        }
        let mut line_matches = vec![None; self.allowlists.len()];
        for captures in self.regex.captures_iter(line) {
            let group = |index: usize| {
                captures.get_group(index).map(|span| span.range()).filter(|range| !range.is_empty())
            };
            let secret = match self.secret_group {
                Some(index) => group(index),
                None => (1..captures.group_len()).find_map(group).or_else(|| group(0)),
            };
            let Some((secret, matched)) = secret.zip(group(0)) else { continue };
            let (bytes, matched) = (&line[secret.clone()], &line[matched]);
            let mut lists = self.allowlists.iter().zip(&mut line_matches);
            if self.min_entropy.is_none_or(|least| entropy(bytes) > least)
                && !lists.any(|(list, verdict)| list.allows(line, matched, bytes, verdict))
            {
                found(secret);
            }
        }
    }
}

fn entropy(bytes: &[u8]) -> f64 {
    let mut counts = [0u32; 256];
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let shares =
        counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count) / bytes.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}
