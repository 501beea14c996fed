//! The ranges to mask, and how overlapping ones become one.

use std::ops::Range;

use crate::vocab::rule::RuleId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) rule: RuleId,
    /// A JSON number has to become a string, with quotes of this level of escaping.
    pub(crate) quotes: Option<u8>,
}

impl Span {
    pub(crate) fn new(range: Range<usize>, rule: RuleId) -> Self {
        Self { start: range.start, end: range.end, rule, quotes: None }
    }

    pub(crate) fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub(crate) fn moved(self, by: usize) -> Self {
        Self { start: self.start.wrapping_add(by), end: self.end.wrapping_add(by), ..self }
    }
}

/// Leaves the spans in order, with a gap between each and the next, covering the same bytes.
pub(crate) fn merge(spans: &mut Vec<Span>) {
    if spans.is_sorted_by(|a, b| a.end < b.start) {
        return;
    }
    // Each pass appends an ordered run, which a stable sort merges in linear time.
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            let is_same = next.range() == kept.range();
            kept.quotes =
                if is_same { least_escaped(kept.quotes, next.quotes) } else { wider(kept, next).quotes };
            kept.rule = kept.rule.min(next.rule);
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}

/// Where a line was also read unescaped, the reading as it stands is the surer.
fn least_escaped(a: Option<u8>, b: Option<u8>) -> Option<u8> {
    a.into_iter().chain(b).min()
}

fn wider(a: &Span, b: &Span) -> Span {
    if a.range().len() >= b.range().len() { *a } else { *b }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spans_that_touch_become_one() {
        let mut spans = vec![Span::new(0..2, RuleId::Jwt), Span::new(2..4, RuleId::PrivateKey)];
        merge(&mut spans);
        assert_eq!(spans, [Span::new(0..4, RuleId::PrivateKey)]);
    }

    #[test]
    fn a_number_keeps_its_quotes_unless_a_wider_span_takes_it_in() {
        let number = Span { quotes: Some(0), ..Span::new(2..6, RuleId::Jwt) };
        for (other, quotes) in [(2..6, Some(0)), (3..5, Some(0)), (0..9, None), (2..9, None)] {
            let mut spans = vec![Span::new(other, RuleId::Jwt), number];
            merge(&mut spans);
            assert_eq!(spans[0].quotes, quotes);
        }
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]
        #[test]
        fn merging_covers_each_flagged_byte_once_and_no_other(raw in vec((0..64usize, 1..9usize), 0..12)) {
            let spans: Vec<_> = raw.iter().map(|&(at, len)| Span::new(at..at + len, RuleId::Jwt)).collect();
            let mut merged = spans.clone();
            merge(&mut merged);
            for byte in 0..80 {
                let count = |spans: &[Span]| spans.iter().filter(|span| span.range().contains(&byte)).count();
                prop_assert_eq!(count(&merged), count(&spans).min(1));
            }
            prop_assert!(merged.windows(2).all(|pair| pair[0].end < pair[1].start));
        }
    }
}
