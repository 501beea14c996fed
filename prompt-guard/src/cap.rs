//! Sizes in bytes and tokens, and the caps on them.

/// An upper bound in bytes, in tokens, or in both.
///
/// Tokens are counted by [`GuardBuilder::count_tokens`](crate::GuardBuilder::count_tokens). Without it each
/// byte counts as a token, which never undercounts for a byte-level tokenizer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cap {
    bytes: usize,
    tokens: usize,
}

impl Cap {
    /// No bound.
    pub const NONE: Self = Self { bytes: usize::MAX, tokens: usize::MAX };

    /// At most this many bytes of UTF-8.
    pub const fn bytes(bytes: usize) -> Self {
        Self { bytes, ..Self::NONE }
    }

    /// At most this many tokens.
    pub const fn tokens(tokens: usize) -> Self {
        Self { tokens, ..Self::NONE }
    }

    /// Both caps at once, as in `Cap::bytes(8_000).and(Cap::tokens(2_000))`.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self { bytes: self.bytes.min(other.bytes), tokens: self.tokens.min(other.tokens) }
    }

    /// The bound in bytes, if there is one.
    pub fn max_bytes(self) -> Option<usize> {
        self.limit(Unit::Bytes)
    }

    /// The bound in tokens, if there is one.
    pub fn max_tokens(self) -> Option<usize> {
        self.limit(Unit::Tokens)
    }

    pub(crate) fn of(unit: Unit, size: usize) -> Self {
        match unit {
            Unit::Bytes => Self::bytes(size),
            Unit::Tokens => Self::tokens(size),
        }
    }

    pub(crate) fn get(self, unit: Unit) -> usize {
        match unit {
            Unit::Bytes => self.bytes,
            Unit::Tokens => self.tokens,
        }
    }

    fn limit(self, unit: Unit) -> Option<usize> {
        Some(self.get(unit)).filter(|&limit| limit != usize::MAX)
    }

    /// The bounds that are set. Bytes come first: they cost nothing to measure.
    pub(crate) fn limits(self) -> impl Iterator<Item = (Unit, usize)> {
        [Unit::Bytes, Unit::Tokens].into_iter().filter_map(move |unit| Some((unit, self.limit(unit)?)))
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Caps {
    pub(crate) line: Cap,
    pub(crate) field: Cap,
    pub(crate) total: Cap,
}

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Bytes,
    Tokens,
}

/// Measures text, and calls the token counter only where a token cap asks for it.
pub(crate) struct Meter(pub(crate) Box<dyn Fn(&str) -> usize + Send + Sync>);

impl Meter {
    pub(crate) fn size(&self, text: &str, unit: Unit) -> usize {
        match unit {
            Unit::Bytes => text.len(),
            Unit::Tokens => (self.0)(text),
        }
    }

    /// The first unit in which `text` is past `cap`, and by how much.
    pub(crate) fn excess(&self, text: &str, cap: Cap) -> Option<(Unit, usize)> {
        cap.limits()
            .map(|(unit, limit)| (unit, self.size(text, unit).saturating_sub(limit)))
            .find(|&(_, excess)| excess > 0)
    }

    pub(crate) fn fits(&self, text: &str, cap: Cap) -> bool {
        cap.limits().all(|(unit, limit)| match unit {
            Unit::Bytes => text.len() <= limit,
            Unit::Tokens => !self.begins_far_past(text, limit) && self.size(text, unit) <= limit,
        })
    }

    /// Tokenizers are slow, so a huge text is judged by as little of its beginning as shows twice the limit.
    fn begins_far_past(&self, text: &str, limit: usize) -> bool {
        let lengths =
            std::iter::successors(limit.saturating_add(64).checked_mul(16), |len| len.checked_mul(4));
        lengths
            .take_while(|&len| len < text.len())
            .any(|len| self.size(&text[..text.floor_char_boundary(len)], Unit::Tokens) / 2 > limit)
    }

    /// What is left of `cap` after `text`, or `None` if it does not fit.
    pub(crate) fn spend(&self, text: &str, cap: Cap) -> Option<Cap> {
        cap.limits().try_fold(cap, |left, (unit, limit)| {
            Some(left.and(Cap::of(unit, limit.checked_sub(self.size(text, unit))?)))
        })
    }
}
