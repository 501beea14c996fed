//! US Social Security numbers.

use std::ops::Range;

use super::{is_whole_number, layout_end};
use crate::text::Peek;
use crate::text::class::is_blank;

const SPACED: &str = "ddd dd dddd";

/// The number that starts at `start`.
pub(super) fn at(text: &[u8], start: usize) -> Option<Range<usize>> {
    let end = layout_end(text, start, "ddd-dd-dddd").or_else(|| layout_end(text, start, SPACED))?;
    let number = &text[start..end];
    let (area, group, serial) = (&number[..3], &number[4..6], &number[7..]);
    let is_issued = !matches!(area, b"000" | b"666" | [b'9', ..]) && group != b"00" && serial != b"0000";
    // With spaces, it could be three of many columns of numbers.
    let is_column = |near: u8, far: u8| is_blank(near) && far.is_ascii_digit();
    let is_in_table = number[3] == b' '
        && (is_column(text.before(start), text.before(start.saturating_sub(1)))
            || is_column(text.at(end), text.at(end + 1)));
    let is_whole = !text.before(start).is_ascii_digit() && is_whole_number(text, &(start..end));
    (is_issued && is_whole && !is_in_table).then_some(start..end)
}
