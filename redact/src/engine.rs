//! The path from a text to its spans, and from spans to redacted text.

use std::collections::HashSet;
use std::ops::Range;

use regex_automata::util::pool::Pool;

use crate::detect::known::KnownValues;
use crate::detect::{self, Detector, Found, Reach, Search};
use crate::json::judge::JsonOptions;
use crate::keys::Keys;
use crate::pii::{self, Kinds};
use crate::replace::{Output, Replacer};
use crate::rules::RuleId;
use crate::rules::custom::CustomRules;
use crate::scan::{Begun, Scanner, Trigger};
use crate::span::{self, Span};
use crate::text::lines;
use crate::{fit, settle};

pub(crate) const DEFAULT_DECODE_DEPTH: u8 = 2;
pub(crate) const MAX_DECODE_DEPTH: u8 = 4;

/// Everything that a redactor knows. It never changes once built.
pub(crate) struct Engine {
    pub(crate) scanner: Scanner<Detector>,
    pub(crate) keys: Keys,
    pub(crate) custom: CustomRules,
    pub(crate) known: Option<KnownValues>,
    pub(crate) pii: Kinds,
    pub(crate) disabled: Vec<RuleId>,
    pub(crate) allowed: HashSet<Vec<u8>>,
    pub(crate) replacer: Replacer,
    pub(crate) decode_depth: u8,
    pub(crate) json: JsonOptions,
    /// Room for decoded text at each depth, kept so that clean input needs no allocation.
    pub(crate) buffers: [Pool<Vec<u8>>; MAX_DECODE_DEPTH as usize],
    /// Replaces the scanner with the plain matcher that it has to agree with.
    #[cfg(any(test, fuzzing))]
    pub(crate) use_reference: bool,
}

impl Engine {
    /// The default rules, looking also at `extra` triggers.
    pub(crate) fn new(extra: Vec<Trigger<Detector>>) -> Self {
        Self {
            scanner: Scanner::new(detect::triggers().chain(extra).collect()),
            keys: Keys::default(),
            custom: CustomRules::default(),
            known: None,
            pii: Kinds::default(),
            disabled: Vec::new(),
            allowed: HashSet::new(),
            replacer: Replacer::default(),
            decode_depth: DEFAULT_DECODE_DEPTH,
            json: JsonOptions::default(),
            buffers: std::array::from_fn(|_| Pool::new(Vec::new as fn() -> Vec<u8>)),
            #[cfg(any(test, fuzzing))]
            use_reference: false,
        }
    }

    /// The spans to mask in a whole text: in order, apart, and on character boundaries.
    #[inline]
    pub(crate) fn find(&self, text: &[u8]) -> Vec<Span> {
        match self.scanner.begin(text) {
            Begun::Clean if !self.searches_unmarked() => Vec::new(),
            begun => self.resume_finding(text, begun, None).spans,
        }
    }

    /// As [`find`](Self::find), and with how far the detectors read.
    pub(crate) fn find_with_reach(&self, text: &[u8]) -> Found {
        self.resume_finding(text, self.scanner.begin(text), Some(Reach::default()))
    }

    /// Whether some rule is on that does not start from the scanner's marks.
    #[inline]
    pub(crate) fn searches_unmarked(&self) -> bool {
        #[cfg(any(test, fuzzing))]
        if self.use_reference {
            return true;
        }
        self.known.is_some() || !self.custom.rules.is_empty() || !self.pii.is_empty()
    }

    fn resume_finding(&self, text: &[u8], begun: Begun, reach: Option<Reach>) -> Found {
        let mut found = Found { reach, ..Found::default() };
        self.resume_search(text, begun, self.decode_depth, &mut found);
        if !found.spans.is_empty() {
            fit::to_syntax(self, text, &mut found.spans);
            span::merge(&mut found.spans);
            self.note_again(text, &mut found);
            settle::lines(self, text, &mut found);
        }
        found
    }

    /// Base64 is reported late and some detectors look back, so a span may lie where no notes were kept.
    fn note_again(&self, text: &[u8], found: &mut Found) {
        if let Some((first, noted_from)) = found.spans.first().zip(found.noted_from)
            && first.start < noted_from
        {
            let mut early = Found { noted_from: Some(0), ..Found::default() };
            self.search(&text[..lines::next(text, noted_from)], self.decode_depth, &mut early);
            found.doubts.append(&mut early.doubts);
            found.reads.append(&mut early.reads);
        }
    }

    /// Runs every detector once. The spans are left as the detectors gave them.
    #[inline]
    pub(crate) fn search(&self, text: &[u8], decode_depth: u8, found: &mut Found) {
        match self.scanner.begin(text) {
            Begun::Clean if !self.searches_unmarked() => {}
            begun => self.resume_search(text, begun, decode_depth, found),
        }
    }

    fn resume_search(&self, text: &[u8], begun: Begun, decode_depth: u8, found: &mut Found) {
        let mut search = Search::new(self, text, decode_depth, found);
        if let Some(known) = &self.known {
            known.find(&mut search);
        }
        if !self.custom.rules.is_empty() {
            self.custom.find(&mut search);
        }
        #[cfg(any(test, fuzzing))]
        if self.use_reference {
            return crate::scan::reference::search(&self.scanner, &mut search);
        }
        if !self.pii.is_empty() {
            pii::find(&mut search);
        }
        self.scanner.resume(text, begun, &mut search);
        search.flush_read();
    }

    /// Whether the user has neither switched the rule off nor allowed the value.
    #[inline]
    pub(crate) fn masks(&self, rule: RuleId, value: &[u8]) -> bool {
        !self.disabled.contains(&rule) && (self.allowed.is_empty() || !self.allowed.contains(value))
    }

    pub(crate) fn rule_name(&self, rule: RuleId) -> &str {
        rule.name(&self.custom.rules)
    }

    /// Room for the redacted text, if its masks are of the usual length.
    pub(crate) fn redacted_len_hint(&self, len: usize, spans: &[Span]) -> usize {
        len + spans.iter().map(|span| 12usize.saturating_sub(span.range().len())).sum::<usize>()
    }

    /// Appends `range` of the text, with `spans`, which lie inside it, replaced.
    pub(crate) fn write<O: Output>(
        &self,
        text: &O::Source,
        range: Range<usize>,
        spans: &[Span],
        out: &mut O,
    ) {
        let mut copied = range.start;
        for span in spans {
            out.copy(text, copied..span.start);
            self.write_mask(text.as_ref(), span, out);
            copied = span.end;
        }
        out.copy(text, copied..range.end);
    }

    #[inline]
    pub(crate) fn write_mask(&self, text: &[u8], span: &Span, out: &mut impl Output) {
        write_quote(span.quotes, out);
        self.replacer.write(|| self.rule_name(span.rule), &text[span.range()], out);
        write_quote(span.quotes, out);
    }
}

#[inline]
fn write_quote(level: Option<u8>, out: &mut impl Output) {
    if let Some(level) = level {
        (1..1u32 << level).for_each(|_| out.put("\\"));
        out.put("\"");
    }
}
