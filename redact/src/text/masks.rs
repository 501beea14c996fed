//! Recognising a mask that is already in a text.

use std::ops::Range;

use super::Peek;
use super::class::{Class, DOTTED};

pub(crate) const MASK: &str = "[REDACTED]";
pub(crate) const MASK_OPENING: &str = "[REDACTED";
/// The longest rule id, and the longest fixed text.
pub(crate) const MAX_LABEL_LEN: usize = 64;

/// All that a standard mask holds after its opening bracket, and before its closing one.
static LABEL: Class = Class::new("0-9a-zA-Z_.:-");

/// The standard masks, `[REDACTED]` and `[REDACTED:label]`, and a redactor's own text if it has one.
#[derive(Default)]
pub(crate) struct Masks {
    own: Option<Box<[u8]>>,
}

impl Masks {
    pub(crate) fn with(own: &str) -> Self {
        Self { own: (own != MASK).then(|| own.as_bytes().into()) }
    }

    /// The end of the mask that starts at `at`.
    #[inline]
    pub(crate) fn end(&self, text: &[u8], at: usize) -> Option<usize> {
        if let Some(own) = self.own.as_deref().filter(|own| text.rest(at).starts_with(own)) {
            return Some(at + own.len());
        }
        if !text.rest(at).starts_with(MASK_OPENING.as_bytes()) {
            return None;
        }
        let mut end = at + MASK_OPENING.len();
        if text.at(end) == b':' {
            end = DOTTED.end_within(text, end + 1, MAX_LABEL_LEN);
        }
        (text.at(end) == b']').then_some(end + 1)
    }

    #[inline]
    pub(crate) fn is_mask(&self, value: &[u8]) -> bool {
        self.end(value, 0) == Some(value.len())
    }

    pub(crate) fn is_in(&self, text: &[u8]) -> bool {
        let own = self.own.as_deref().map_or(b'[', |own| own.at(0));
        memchr::memchr2_iter(own, b'[', text).any(|at| self.end(text, at).is_some())
    }

    /// Whether `range` lies inside a mask, which a rule may well match but must not change.
    #[inline]
    pub(crate) fn cover(&self, text: &[u8], range: &Range<usize>) -> bool {
        let covers = |start: usize| self.end(text, start).is_some_and(|end| end >= range.end);
        let own_len = self.own.as_deref().map_or(1, <[u8]>::len);
        let label = LABEL.start_within(text, range.start, MAX_LABEL_LEN + MASK.len());
        (range.start.saturating_sub(own_len - 1)..=range.start).any(covers)
            || label.checked_sub(1).is_some_and(covers)
    }
}
