//! What becomes of a detector's claim.

use std::ops::Range;

use super::Engine;
use super::search::{Pass, search};
use super::span::Span;
use super::wrappers::Inner;
use crate::detect::Claims;
use crate::syntax::json::number_end;
use crate::syntax::value::Value;
use crate::text::base64;
use crate::text::escapes::Spelling;
use crate::vocab::rule::RuleId;
use crate::vocab::{Key, evidence, exemptions};

pub(super) struct Claimed<'a> {
    pub(super) engine: &'a Engine,
    pub(super) text: &'a [u8],
    pub(super) pass: Pass,
    pub(super) spans: &'a mut Vec<Span>,
    pub(super) inner: &'a mut Inner,
    /// What the last detector wants unescaped. That may read other lines, so it waits until the detector is done.
    pub(super) escaped: Option<(Range<usize>, Spelling)>,
}

/// Records a span, unless it is a part of a mask, is allowed as it is spelled here, or is a token that the text before it
/// shows to be an id.
#[inline]
pub(super) fn record(engine: &Engine, text: &[u8], span: Span, spans: &mut Vec<Span>) {
    debug_assert!(span.end <= text.len() || span.start >= span.end, "a claim reaches past its text");
    let is_evidence = || {
        span.rule == RuleId::UnlistedToken
            && (evidence::is_labelled(text, span.start)
                || engine.names.is_exempt(evidence::label_of(text, span.start)))
    };
    if span.start < span.end
        && span.end <= text.len()
        && engine.is_wanted(span.rule, &text[span.range()])
        && !engine.masks.cover(text, &span.range())
        && !is_evidence()
    {
        spans.push(span);
    }
}

impl Claimed<'_> {
    /// A token is not unlisted if its format is known, and the user has switched that off or allowed the token.
    pub(super) fn spare(&mut self) {
        let spared = &mut self.inner.spared;
        if !spared.is_empty() {
            spared.sort_by_key(|range| range.start);
            let is_spared = |span: &Span| {
                spared[..spared.partition_point(|range| range.start < span.end)]
                    .last()
                    .is_some_and(|range| range.end > span.start)
            };
            self.spans.retain(|span| span.rule != RuleId::UnlistedToken || !is_spared(span));
        }
    }

    #[inline]
    fn mask(&mut self, span: Span) {
        if span.end <= self.text.len() {
            record(self.engine, self.text, span, self.spans);
        }
    }
}

impl Claims for Claimed<'_> {
    fn secret(&mut self, range: Range<usize>, rule: RuleId) {
        if matches!(rule, RuleId::Format(_) | RuleId::Jwt)
            && !self.engine.is_wanted(rule, &self.text[range.clone()])
        {
            self.inner.spared.push(range.clone());
        }
        self.mask(Span::new(range, rule));
    }

    fn value(&mut self, key: &Key, Value { range, is_quoted, part_of }: Value) {
        let text = self.text;
        if text.get(range.clone()).is_none()
            || exemptions::applies(text, key, range.clone(), is_quoted, &self.engine.masks)
        {
            return;
        }
        let is_member = key.quote == Some(b'"');
        let is_number = is_member && !is_quoted && number_end(text, range.start) == Some(range.end);
        let range = part_of.filter(|_| is_member && self.pass.is_json).unwrap_or(range);
        self.mask(Span { quotes: is_number.then_some(0), ..Span::new(range, key.rule) });
    }

    #[inline]
    fn has_masked(&self, range: &Range<usize>) -> bool {
        self.spans.iter().rev().take(16).any(|span| span.start <= range.start && range.end <= span.end)
    }

    fn escaped(&mut self, range: Range<usize>, spelling: Spelling) {
        self.escaped = Some((range, spelling));
    }

    /// Base64 that holds a secret is masked whole, since its digits do not part at the secret's edge.
    fn base64(&mut self, lines: &[Range<usize>]) {
        let Some(encodings) = self.pass.encodings.checked_sub(1) else { return };
        let (view, digits, room) = self.inner.parts();
        view.clear();
        base64::decode(self.text, lines, digits, &mut view.text);
        search(self.engine, &view.text, Pass { encodings, ..self.pass.inside(self.engine) }, room);
        if let Some(rule) = room.spans.iter().map(|span| span.rule).min() {
            lines.iter().for_each(|line| self.mask(Span::new(line.clone(), rule)));
        }
    }
}
