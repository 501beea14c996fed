//! Runs the rules that users add, each only on the lines where it may match.

use std::ops::Range;

use regex_automata::{Anchored, Input};

use super::Claims;
use crate::rules::body::Bodies;
use crate::rules::compiled::Compiled;
use crate::rules::keywords::Keywords;
use crate::syntax::reader::Reader;
use crate::text::lines;
use crate::vocab::rule::RuleId;

#[derive(Default)]
pub(crate) struct CustomRules {
    pub(crate) rules: Vec<Compiled>,
    triggers: Option<Keywords>,
    /// Narrows where the triggers are looked for.
    bodies: Option<Bodies>,
    /// The rules that have neither an anchor nor keywords.
    on_every_line: Vec<u16>,
}

/// Remembers which rules have run on the current line. Past this many, one may run twice.
const REMEMBERED: usize = 1024;
/// An anchor may read to the end of its line, so after this many on one line, rules just run, once each.
const MAX_ANCHOR_TESTS: usize = 16;

/// How many lines below a gitleaks rule's keyword its secret may stand.
const KEYWORD_REACH: usize = 100;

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
            .flat_map(|(rule, index)| {
                rule.triggers.iter().chain(&rule.lasting_keywords).map(move |word| (word.clone(), index))
            })
            .collect();
        let is_triggered = |rule: &Compiled| !(rule.triggers.is_empty() && rule.lasting_keywords.is_empty());
        Self {
            triggers: (!triggers.is_empty()).then(|| Keywords::new(triggers)),
            bodies: Bodies::new(rules.iter().filter(|rule| is_triggered(rule)).map(|rule| rule.body)),
            on_every_line: numbered()
                .filter(|(rule, _)| !is_triggered(rule))
                .map(|(_, index)| index)
                .collect(),
            rules,
        }
    }

    /// Calls `found` with the start of each trigger that may set its rule off, and with that rule.
    fn each_trigger(&self, text: &[u8], mut found: impl FnMut(usize, u16)) {
        let Some(triggers) = &self.triggers else { return };
        let mut search = |part: Range<usize>| {
            triggers.find(&text[part.clone()], |trigger, index| found(part.start + trigger.start, index));
        };
        match &self.bodies {
            Some(bodies) => bodies.find(text, search),
            None => search(0..text.len()),
        }
    }

    pub(crate) fn find(&self, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let (text, mut line) = (reader.text, Line::default());
        let mut reached = Vec::new();
        self.each_trigger(text, |trigger, index| {
            if trigger >= line.end {
                line = Line::around(text, trigger);
            }
            if self.rules[usize::from(index)].lasting_keywords.is_empty() {
                self.follow(text, index, trigger, &mut line, out);
            } else {
                self.run_below(reader, index, &line, &mut reached, out);
            }
        });
        let mut start = 0;
        while !self.on_every_line.is_empty() && start < text.len() {
            let line = Line::around(text, start);
            self.on_every_line.iter().for_each(|&index| self.run(text, index, &line, out));
            start = line.end;
        }
    }

    /// Runs only the rules whose keyword may stand apart from their secret.
    pub(crate) fn find_by_lasting_keywords(&self, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let (text, mut line, mut reached) = (reader.text, Line::default(), Vec::new());
        if self.rules.iter().all(|rule| rule.lasting_keywords.is_empty()) {
            return;
        }
        self.each_trigger(text, |trigger, index| {
            if !self.rules[usize::from(index)].lasting_keywords.is_empty() {
                if trigger >= line.end {
                    line = Line::around(text, trigger);
                }
                self.run_below(reader, index, &line, &mut reached, out);
            }
        });
    }

    /// Runs the rule whose trigger is at `at`, unless it has run on this line or its anchor fails there.
    fn follow(&self, text: &[u8], index: u16, at: usize, line: &mut Line, out: &mut dyn Claims) {
        let (word, bit) = (line.has_run.get_mut(index as usize / 64), 1 << (index % 64));
        if word.as_ref().is_some_and(|word| **word & bit != 0) || !line.content.contains(&at) {
            return;
        }
        if let Some(anchor) =
            self.rules[index as usize].anchor.as_ref().filter(|_| line.anchor_tests < MAX_ANCHOR_TESTS)
        {
            line.anchor_tests += 1;
            let input = Input::new(&text[line.content.clone()]).range(at - line.content.start..);
            if !anchor.is_match(input.anchored(Anchored::Yes)) {
                return;
            }
        }
        word.into_iter().for_each(|word| *word |= bit);
        self.run(text, index, line, out);
    }

    /// Runs a rule on the line of its keyword and on those below. `reached` has how far each rule has come, and for which line.
    fn run_below(
        &self,
        reader: &mut Reader<'_>,
        index: u16,
        first: &Line,
        reached: &mut Vec<(u16, usize, usize)>,
        out: &mut dyn Claims,
    ) {
        let text = reader.text;
        let (last_keyword, done) = reached.iter().position(|own| own.0 == index).map_or((0, 0), |at| {
            let (_, keyword, done) = reached.swap_remove(at);
            (keyword, done)
        });
        if last_keyword == first.end {
            return reached.push((index, last_keyword, done));
        }
        // Only the lines that this keyword adds to the last one's are read.
        let (mut at, mut count) = (first.content.start, KEYWORD_REACH + 1);
        if done > at {
            (at, count) = (done, memchr::memchr_iter(b'\n', &text[last_keyword - 1..first.end - 1]).count());
        }
        while count > 0 && at < text.len() {
            let line = Line::around(text, at);
            self.run(text, index, &line, out);
            (at, count) = (line.end, count - 1);
        }
        reached.push((index, first.end, at));
        reader.notes.lasting.push(first.content.start..if at == text.len() { usize::MAX } else { at });
    }

    fn run(&self, text: &[u8], index: u16, line: &Line, out: &mut dyn Claims) {
        let start = line.content.start;
        self.rules[index as usize].secrets(&text[line.content.clone()], |secret| {
            out.secret(start + secret.start..start + secret.end, RuleId::Custom(index));
        });
    }
}
