//! Runs the rules that users add, each only on the lines where it may match.

use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};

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
    /// What makes it look at a line: the literals of its anchor, or without one, its keywords.
    pub(super) triggers: Vec<Vec<u8>>,
    /// Has to match where the trigger stands.
    pub(super) anchor: Option<Regex>,
    /// One of these has to be on the line.
    pub(super) keywords: Option<AhoCorasick>,
    pub(super) secret_group: Option<usize>,
    pub(super) min_entropy: Option<f64>,
    pub(super) allowlists: Vec<Arc<CompiledAllowlist>>,
}

impl Compiled {
    /// Calls `found` with each secret on a line.
    fn secrets(&self, line: &[u8], mut found: impl FnMut(Range<usize>)) {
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

#[derive(Default)]
pub(crate) struct CustomRules {
    pub(crate) rules: Vec<Compiled>,
    triggers: Option<Keywords>,
    /// The rules that have neither an anchor nor keywords.
    on_every_line: Vec<u16>,
}

/// Remembers which rules have run on the current line. Past this many, one may run twice.
const REMEMBERED: usize = 1024;
/// An anchor may read to the end of its line, so after this many on one line, rules just run, once each.
const MAX_ANCHOR_TESTS: usize = 16;

/// The line that triggers are being found on.
#[derive(Default)]
struct Line {
    content: Range<usize>,
    end: usize,
    anchor_tests: usize,
    has_run: [u64; REMEMBERED / 64],
}

impl Line {
    fn around(text: &[u8], at: usize) -> Self {
        let (start, end) = (lines::start(text, at), lines::next(text, at));
        let unmarked = text[start..end].strip_prefix(lines::BOM).unwrap_or(&text[start..end]);
        let content = unmarked.strip_suffix(b"\n").unwrap_or(unmarked);
        let start = end - unmarked.len();
        Self {
            content: start..start + content.strip_suffix(b"\r").unwrap_or(content).len(),
            end,
            ..Self::default()
        }
    }
}

impl CustomRules {
    pub(crate) fn new(rules: Vec<Compiled>) -> Self {
        let numbered = || rules.iter().zip(0..);
        let triggers: Vec<_> = numbered()
            .flat_map(|(rule, index)| rule.triggers.iter().map(move |word| (word.clone(), index)))
            .collect();
        let on_every_line =
            numbered().filter(|(rule, _)| rule.triggers.is_empty()).map(|(_, index)| index).collect();
        Self { triggers: (!triggers.is_empty()).then(|| Keywords::new(triggers)), on_every_line, rules }
    }

    pub(crate) fn find(&self, search: &mut Search<'_>) {
        let (text, mut line) = (search.text, Line::default());
        if let Some(triggers) = &self.triggers {
            triggers.find(text, |trigger, index| {
                if trigger.start >= line.end {
                    line = Line::around(text, trigger.start);
                    search.doubt(line.content.start);
                }
                self.follow(index, trigger.start, &mut line, search);
            });
        }
        let mut start = 0;
        while !self.on_every_line.is_empty() && start < text.len() {
            let line = Line::around(text, start);
            search.doubt(start);
            self.on_every_line.iter().for_each(|&index| self.run(index, &line, search));
            start = line.end;
        }
    }

    /// Runs the rule whose trigger is at `at`, unless it has run on this line or its anchor fails there.
    fn follow(&self, index: u16, at: usize, line: &mut Line, search: &mut Search<'_>) {
        let (word, bit) = (line.has_run.get_mut(index as usize / 64), 1 << (index % 64));
        if word.as_ref().is_some_and(|word| **word & bit != 0) || !line.content.contains(&at) {
            return;
        }
        if let Some(anchor) =
            self.rules[index as usize].anchor.as_ref().filter(|_| line.anchor_tests < MAX_ANCHOR_TESTS)
        {
            line.anchor_tests += 1;
            let input = Input::new(&search.text[line.content.clone()]).range(at - line.content.start..);
            if !anchor.is_match(input.anchored(Anchored::Yes)) {
                return;
            }
        }
        word.into_iter().for_each(|word| *word |= bit);
        self.run(index, line, search);
    }

    fn run(&self, index: u16, line: &Line, search: &mut Search<'_>) {
        let start = line.content.start;
        self.rules[index as usize].secrets(&search.text[line.content.clone()], |secret| {
            search.mask(start + secret.start..start + secret.end, RuleId::Custom(index));
        });
    }
}
