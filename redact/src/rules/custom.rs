//! Runs the rules that users add, each only on the lines that hold one of its keywords.

use std::ops::Range;
use std::sync::Arc;

use regex_automata::meta::Regex;

use super::RuleId;
use super::allowlist::CompiledAllowlist;
use super::keywords::Keywords;
use crate::detect::Search;
use crate::text::lines;

#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub(crate) id: String,
    pub(crate) line: Option<usize>,
    pub(super) regex: Regex,
    pub(super) keywords: Vec<Vec<u8>>,
    pub(super) secret_group: Option<usize>,
    pub(super) min_entropy: Option<f64>,
    pub(super) allowlists: Vec<Arc<CompiledAllowlist>>,
}

impl Compiled {
    /// Calls `found` with each secret on a line.
    fn secrets(&self, line: &[u8], mut found: impl FnMut(Range<usize>)) {
        if !self.regex.is_match(line) {
            return;
        }
        let mut line_matches = vec![None; self.allowlists.len()];
        for captures in self.regex.captures_iter(line) {
            let group = |index: usize| captures.get_group(index).map(|span| span.range()).filter(|range| !range.is_empty());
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
    let shares = counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count) / bytes.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}

#[derive(Default)]
pub(crate) struct CustomRules {
    pub(crate) rules: Vec<Compiled>,
    keywords: Option<Keywords>,
    /// The rules that have no keywords.
    on_every_line: Vec<u32>,
}

/// Remembers which rules have run on the current line. Past this many, one may run twice.
const REMEMBERED: usize = 1024;

impl CustomRules {
    pub(crate) fn new(rules: Vec<Compiled>) -> Self {
        let numbered = || rules.iter().zip(0..);
        let keywords: Vec<_> = numbered().flat_map(|(rule, index)| rule.keywords.iter().map(move |word| (word.clone(), index))).collect();
        let on_every_line = numbered().filter(|(rule, _)| rule.keywords.is_empty()).map(|(_, index)| index).collect();
        Self { keywords: (!keywords.is_empty()).then(|| Keywords::new(keywords)), on_every_line, rules }
    }

    pub(crate) fn find(&self, search: &mut Search<'_>) {
        let text = search.text;
        if let Some(keywords) = &self.keywords {
            let (mut line, mut has_run) = (0..0, [0u64; REMEMBERED / 64]);
            keywords.find(text, |last_byte, index| {
                if last_byte >= line.end {
                    (line, has_run) = (lines::start(text, last_byte)..lines::next(text, last_byte), Default::default());
                }
                let (word, bit) = (has_run.get_mut(index as usize / 64), 1 << (index % 64));
                if word.is_none_or(|word| std::mem::replace(word, *word | bit) & bit == 0) {
                    self.run(index, line.clone(), search);
                }
            });
        }
        let mut start = 0;
        while !self.on_every_line.is_empty() && start < text.len() {
            let line = start..lines::next(text, start);
            self.on_every_line.iter().for_each(|&index| self.run(index, line.clone(), search));
            start = line.end;
        }
    }

    fn run(&self, index: u32, line: Range<usize>, search: &mut Search<'_>) {
        let whole = &search.text[line.clone()];
        let unmarked = whole.strip_prefix(lines::BOM).unwrap_or(whole);
        let start = line.end - unmarked.len();
        let content = unmarked.strip_suffix(b"\n").unwrap_or(unmarked);
        search.doubt(start);
        self.rules[index as usize].secrets(content.strip_suffix(b"\r").unwrap_or(content), |secret| {
            search.mask(start + secret.start..start + secret.end, RuleId::Custom(index));
        });
    }
}
