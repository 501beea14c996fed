//! Layer 7: from a text to its spans, and from spans to redacted text.
//!
//! **The idea.** One secret takes one path, and never goes back up:
//!
//! 1. [`search`] runs the scanner, and gives each anchor to its detector.
//! 2. [`wrappers`] unescapes a string or a line that holds an anchor, and searches it as a text of its own.
//! 3. [`claims`] applies the exemptions and the user's settings to what the detectors claim.
//! 4. [`fit`] adjusts the spans so that UTF-8 and JSON stay valid.
//! 5. [`settle`] searches each block that got a mask again, as it will be written.
//! 6. [`blocks`] says how much of the text is final, and [`replace`] writes it.
//!
//! **The invariant.** The spans of a line depend only on the blocks that it is in, and a second pass over what is
//! written finds none.
//!
//! For example, in `{"msg":"a\npwd=b"}` the anchor `pwd` is inside a string. That is unescaped to two lines, `b` is
//! claimed on the second, and its span is mapped back to the `b` between `=` and the closing quote.

pub(crate) mod blocks;
mod claims;
mod fit;
pub(crate) mod replace;
mod search;
mod settle;
pub(crate) mod span;
mod wrappers;

use std::collections::BTreeSet;
use std::ops::Range;

use regex_automata::util::pool::Pool;

use self::blocks::Desk;
use self::replace::{Output, Replacer};
use self::span::Span;
use crate::detect::custom::CustomRules;
use crate::detect::known::KnownValues;
use crate::detect::pii::Kinds;
use crate::detect::{self, Tag};
use crate::scan::Scanner;
use crate::text::masks::Masks;
use crate::vocab::names::{Listed, Names};
use crate::vocab::rule::RuleId;

pub(crate) const DEFAULT_DECODE_DEPTH: u8 = 2;
pub(crate) const MAX_DECODE_DEPTH: u8 = 4;

/// Everything that a redactor knows about text. It never changes once built.
pub(crate) struct Engine {
    pub(crate) scanner: Scanner<Tag>,
    pub(crate) names: Names,
    pub(crate) custom: CustomRules,
    pub(crate) known: Option<KnownValues>,
    pub(crate) pii: Kinds,
    /// In order.
    pub(crate) disabled: Vec<RuleId>,
    /// Not hashed, since a lookup must not read all of a long value.
    pub(crate) allowed: BTreeSet<Vec<u8>>,
    pub(crate) replacer: Replacer,
    pub(crate) masks: Masks,
    pub(crate) decode_depth: u8,
    /// Working memory, kept so that clean input needs no allocation.
    pub(crate) desks: Pool<Desk>,
}

impl Engine {
    /// The default rules, with the keys that the user added and exempted.
    pub(crate) fn new(added: &[String], exempt: &[String]) -> Self {
        let mut anchors = detect::anchors();
        anchors.extend(added.iter().flat_map(|name| detect::anchors_of_key(name)));
        Self {
            scanner: Scanner::new(anchors),
            names: Names::new(Listed::new(added), Listed::new(exempt)),
            custom: CustomRules::default(),
            known: None,
            pii: Kinds::default(),
            disabled: Vec::new(),
            allowed: BTreeSet::new(),
            replacer: Replacer::default(),
            masks: Masks::default(),
            decode_depth: DEFAULT_DECODE_DEPTH,
            desks: Pool::new(Desk::default as fn() -> Desk),
        }
    }

    /// Whether some rule is on that does not start from the scanner's anchors.
    #[inline]
    fn has_listed_rules(&self) -> bool {
        self.known.is_some() || !self.custom.rules.is_empty() || !self.pii.is_empty()
    }

    pub(crate) fn is_on(&self, rule: RuleId) -> bool {
        self.disabled.binary_search(&rule).is_err()
    }

    /// Whether the user has neither switched the rule off nor allowed the value.
    #[inline]
    pub(crate) fn is_wanted(&self, rule: RuleId, value: &[u8]) -> bool {
        self.is_on(rule) && (self.allowed.is_empty() || !self.allowed.contains(value))
    }

    pub(crate) fn rule_name(&self, rule: RuleId) -> &str {
        rule.name(|index| &self.custom.rules[index].id)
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
