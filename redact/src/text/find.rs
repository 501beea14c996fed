//! Looks for a few bytes, 16 at a time, with the instructions that every CPU has.
//!
//! Nearly every search here ends within a line. At that length, `memchr` spends more on its dispatch than it gains.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};

use super::Peek;

const STEP: usize = 16;

/// A bit for each byte of the chunk that is one of `wanted`.
#[inline(always)]
fn equal<const N: usize>(chunk: &[u8; STEP], wanted: [u8; N]) -> u16 {
    dispatch!(Level::baseline(), simd => {
        let bytes = u8x16::from_slice(simd, chunk);
        let mut found = bytes.simd_eq(wanted[0]);
        for &byte in &wanted[1..] {
            found |= bytes.simd_eq(byte);
        }
        found.to_bitmask() as u16
    })
}

/// A bit for each byte of the chunk that is from `first` to `last`.
#[inline(always)]
pub(super) fn between(chunk: &[u8; STEP], first: u8, last: u8) -> u16 {
    dispatch!(Level::baseline(), simd => {
        (u8x16::from_slice(simd, chunk) - first).simd_le(last - first).to_bitmask() as u16
    })
}

/// A bit for each byte of the chunk that is a vowel.
#[inline(always)]
pub(super) fn vowels(chunk: &[u8; STEP]) -> u16 {
    equal(&chunk.map(|byte| byte | 0x20), *b"aeiouy")
}

#[inline(always)]
fn forward(
    text: &[u8],
    Range { start: mut at, end }: Range<usize>,
    stops: impl Fn(&[u8; STEP]) -> u16,
    is_stop: impl Fn(u8) -> bool,
) -> usize {
    while at < end {
        let Some(chunk) = text.rest(at).first_chunk() else {
            return text.skip_at_most(at, end - at, |byte| !is_stop(byte));
        };
        if let found @ 1.. = stops(chunk) {
            return end.min(at + found.trailing_zeros() as usize);
        }
        at += STEP;
    }
    at.min(end)
}

/// The first place in `within` that holds one of `wanted`, or else where `within` or the text ends.
#[inline(always)]
pub(crate) fn first<const N: usize>(text: &[u8], within: Range<usize>, wanted: [u8; N]) -> usize {
    forward(text, within, |chunk| equal(chunk, wanted), |byte| wanted.contains(&byte))
}

/// The same for white space and control characters.
#[inline]
pub(crate) fn space(text: &[u8], within: Range<usize>) -> usize {
    forward(text, within, |chunk| between(chunk, 0, b' '), |byte| byte <= b' ')
}

/// The end of the blanks that start at `at`, where there may be many.
#[inline]
pub(crate) fn indentation_end(text: &[u8], at: usize) -> usize {
    forward(text, at..usize::MAX, |chunk| !equal(chunk, *b" \t"), |byte| byte != b' ' && byte != b'\t')
}

/// The last place in `within` that holds one of `wanted`.
#[inline(always)]
pub(crate) fn last<const N: usize>(text: &[u8], within: Range<usize>, wanted: [u8; N]) -> Option<usize> {
    let mut end = within.end.min(text.len());
    while end > within.start {
        let Some(chunk) = text[..end].last_chunk() else {
            return (within.start..end).rfind(|&at| wanted.contains(&text[at]));
        };
        if let found @ 1.. = equal(chunk, wanted) {
            return Some(end - 1 - found.leading_zeros() as usize).filter(|&at| at >= within.start);
        }
        end -= STEP;
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]

        #[test]
        fn finds_what_looking_at_each_byte_finds(text in "(a{0,20} {0,20}[b\n]?){0,3}", start in 0..60usize, len in 0..90usize) {
            let (text, start) = (text.as_bytes(), start.min(text.len()));
            let (within, end) = (start..start + len, text.len().min(start + len));
            let is_wanted = |&at: &usize| b"b\n".contains(&text[at]);
            prop_assert_eq!(first(text, within.clone(), *b"b\n"), (start..end).find(is_wanted).unwrap_or(end));
            prop_assert_eq!(last(text, within.clone(), *b"b\n"), (start..end).rfind(is_wanted));
            prop_assert_eq!(space(text, within), (start..end).find(|&at| text[at] <= b' ').unwrap_or(end));
            prop_assert_eq!(indentation_end(text, start), text.skip_blanks(start));
        }
    }
}
