//! The plain matcher that every SIMD level has to agree with: each anchor, tried at each byte.

use std::ops::{ControlFlow, Range};

use super::anchor::{Anchor, HASHED, LONG_WORD_LEN, Place, Visitor, WORD};
use crate::text::Peek;

pub(super) fn scan<'a, T: Copy + 'a>(
    anchors: impl Iterator<Item = &'a Anchor<T>>,
    text: &[u8],
    visitor: &mut impl Visitor<T>,
) -> ControlFlow<()> {
    let mut anchors: Vec<_> = anchors.collect();
    anchors.sort_by_key(|anchor| (anchor.place != Place::Random, anchor.place != Place::Mark));
    for at in (0..text.len() + HASHED).map(|end| end.wrapping_sub(HASHED)) {
        for anchor in &anchors {
            if let Some(found) = found_at(anchor, text, at) {
                visitor.visit(found, anchor.tag)?;
            }
        }
    }
    ControlFlow::Continue(())
}

#[inline]
fn found_at<T>(
    Anchor { literal, place, followers, .. }: &Anchor<T>,
    text: &[u8],
    at: usize,
) -> Option<Range<usize>> {
    if *place == Place::Random {
        let end = at.wrapping_add(LONG_WORD_LEN - 1);
        return ends_random_word(text, end).then(|| end - 1..end);
    }
    let start =
        if *place == Place::Ending { at.wrapping_add(HASHED).checked_sub(literal.len())? } else { at };
    (text.at(start) | 0x20 == literal[0] | 0x20).then_some(())?;
    let (found, end) = (text.rest(start).get(..literal.len())?, start + literal.len());
    let is_long =
        || text.get(start..start + LONG_WORD_LEN).is_some_and(|word| word.iter().all(|&byte| WORD.has(byte)));
    let stands = match place {
        Place::Start => *found == **literal && !text.before(start).is_ascii_alphanumeric() && is_long(),
        _ => found.eq_ignore_ascii_case(literal),
    };
    (stands && followers.has(text.at(end))).then_some(start..end)
}

fn ends_random_word(text: &[u8], end: usize) -> bool {
    let is_mixed = |three: &[u8]| {
        let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
        kinds.iter().all(|kind| three.iter().any(kind))
            || matches!(three, [b'a'..=b'z', b'A'..=b'Z', b'A'..=b'Z'])
    };
    !WORD.has(text.at(end)) && {
        let word = text.get(WORD.start_within(text, end, end)..end).unwrap_or_default();
        word.len() >= LONG_WORD_LEN && word.windows(3).any(is_mixed)
    }
}
