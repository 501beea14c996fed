//! The plain matcher that every SIMD level has to agree with: each anchor, tried wherever its first byte stands.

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
    let mut starts = vec![Vec::new(); 256];
    text.iter().enumerate().for_each(|(at, byte)| starts[usize::from(byte.to_ascii_lowercase())].push(at));
    // Each has its place first, moved so that none is before the text.
    let mut all = Vec::new();
    for anchor in anchors {
        let Some(first) = anchor.literal.first() else {
            let ends = (0..=text.len()).filter(|&end| ends_random_word(text, end));
            all.extend(ends.map(|end| (end + HASHED + 1 - LONG_WORD_LEN, end - 1..end, anchor.tag)));
            continue;
        };
        for found in starts[usize::from(first.to_ascii_lowercase())]
            .iter()
            .filter_map(|&start| found_at(anchor, text, start))
        {
            all.push((
                if anchor.place == Place::Ending { found.end } else { found.start + HASHED },
                found,
                anchor.tag,
            ));
        }
    }
    all.sort_by_key(|(place, ..)| *place);
    for (_, found, tag) in all {
        visitor.visit(found, tag)?;
    }
    ControlFlow::Continue(())
}

#[inline]
fn found_at<T>(
    Anchor { literal, place, followers, .. }: &Anchor<T>,
    text: &[u8],
    start: usize,
) -> Option<Range<usize>> {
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
