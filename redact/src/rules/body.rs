//! The long run of letters and digits that follows a token's prefix. If every rule asks for one, the rules' literals
//! are looked for only before such runs.

use std::ops::Range;

use fearless_simd::Level;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::scan::{MIN_RUN_LEN, Runs};

/// A body that may be further from its literal would spare little of the text.
const MAX_LEAD: usize = 48;

/// What every match holds: a run of some bytes, soon after the start of its literal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    /// A bit for each ASCII byte that the run may hold.
    ascii: u128,
    len: usize,
    /// The most bytes between the literal's start and the run's, and in the literal.
    lead: usize,
    literal_len: usize,
}

impl Body {
    /// `parts` is the end of a pattern, from its literals on.
    pub(super) fn of(parts: &[Hir], literal_len: usize) -> Option<Self> {
        let (mut rest, mut lead): (Vec<&Hir>, _) = (parts.iter().rev().collect(), 0);
        while let Some(part) = rest.pop().filter(|_| lead <= MAX_LEAD) {
            match part.kind() {
                HirKind::Capture(capture) => rest.push(&capture.sub),
                HirKind::Concat(parts) => rest.extend(parts.iter().rev()),
                HirKind::Repetition(run)
                    if let (len @ MIN_RUN_LEN.., HirKind::Class(class)) =
                        (run.min as usize, run.sub.kind()) =>
                {
                    return Some(Self { ascii: ascii_of(class), len, lead, literal_len });
                }
                _ => lead = part.properties().maximum_len()?.saturating_add(lead),
            }
        }
        None
    }

    /// A body that whatever has either of the two has.
    fn or(self, other: Self) -> Self {
        Self {
            ascii: self.ascii | other.ascii,
            len: self.len.min(other.len),
            lead: self.lead.max(other.lead),
            literal_len: self.literal_len.max(other.literal_len),
        }
    }
}

fn ascii_of(class: &Class) -> u128 {
    let has = |byte: u8| match class {
        Class::Bytes(class) => class.iter().any(|range| (range.start()..=range.end()).contains(&byte)),
        Class::Unicode(class) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&byte.into()))
        }
    };
    // No match spans lines.
    (0..128).filter(|&byte| byte != b'\n' && has(byte)).fold(0, |all, byte| all | 1 << byte)
}

/// Finds the parts of a text in which a literal with a body may stand.
pub(crate) struct Bodies {
    any: Body,
    runs: Runs,
    level: Level,
}

impl Bodies {
    /// `None` unless each rule has a body.
    pub(crate) fn new(bodies: impl Iterator<Item = Option<Body>>) -> Option<Self> {
        let any = bodies.reduce(|first, second| Some(first?.or(second?)))??;
        Some(Self { any, runs: Runs::new(any.ascii, any.len), level: Level::new() })
    }

    /// Calls `found` with each part, in order. Parts are apart, so a literal is in one at the most.
    pub(crate) fn find(&self, text: &[u8], mut found: impl FnMut(Range<usize>)) {
        let mut part = 0..0;
        self.runs.find(self.level, text, &mut |starts| {
            let start = starts.start.saturating_sub(self.any.lead);
            if start > part.end {
                found(std::mem::replace(&mut part, start..start));
            }
            part.end = text.len().min(starts.end + self.any.literal_len);
        });
        if !part.is_empty() {
            found(part);
        }
    }
}
