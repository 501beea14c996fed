//! Phone numbers. A bare run of digits is never one: it is far more often a time or an id.

use std::ops::Range;

use super::{is_whole_number, layout_end};
use crate::text::Peek;

const NORTH_AMERICAN: [&str; 5] =
    ["ddd-ddd-dddd", "ddd.ddd.dddd", "(ddd) ddd-dddd", "(ddd)ddd-dddd", "(ddd) ddd dddd"];

/// The number that starts at `start`.
pub(super) fn at(text: &[u8], start: usize) -> Option<Range<usize>> {
    let range = if text.at(start) == b'+' {
        start..international_end(text, start)?
    } else {
        north_american(text, start)?
    };
    is_whole_number(text, &range).then_some(range)
}

fn north_american(text: &[u8], start: usize) -> Option<Range<usize>> {
    let end = NORTH_AMERICAN.iter().find_map(|layout| layout_end(text, start, layout))?;
    let area = text.at(start + usize::from(text.at(start) == b'('));
    let trunk = if text.has_before(start, "1-") { 2 } else { 0 };
    (area >= b'2' && !text.before(start).is_ascii_digit()).then_some(start - trunk..end)
}

/// E.164 allows 15 digits. Fewer than 8 is an offset or a sum.
fn international_end(text: &[u8], plus: usize) -> Option<usize> {
    let (mut end, mut digits, mut dots, mut groups) = (plus + 1, 0, 0, 0);
    if !matches!(text.at(end), b'1'..=b'9') {
        return None;
    }
    loop {
        let group = text.skip_at_most(end, 2, |byte| b" -.()".contains(&byte));
        let len = text.skip_at_most(group, 16, |byte| byte.is_ascii_digit()) - group;
        let is_complete = digits >= 12 || digits >= 10 && (len < 2 || groups == 1);
        if len == 0 || digits + len > 15 || is_complete && text.at(end) == b' ' {
            break;
        }
        dots += usize::from(text.at(end) == b'.');
        (end, digits, groups) = (group + len, digits + len, groups + 1);
    }
    let is_decimal = groups == 2 && dots == 1;
    (digits >= 8 && !is_decimal).then_some(end)
}
