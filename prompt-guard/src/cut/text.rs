//! Cuts text to a cap: on grapheme boundaries, keeping head and tail, and saying how much is gone.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::GraphemeCursor;

use crate::cap::{Cap, Meter, Unit};

/// Text in which some stretches have given way to notices.
pub(super) struct Cut<'a> {
    text: Cow<'a, str>,
    notices: Vec<Notice>,
}

struct Notice {
    range: Range<usize>,
    cut_bytes: usize,
}

pub(super) fn notice(count: usize, things: &str) -> String {
    format!("[{count} {things} cut]")
}

impl<'a> Cut<'a> {
    fn cut_bytes(&self) -> usize {
        self.notices.iter().map(|notice| notice.cut_bytes).sum()
    }

    /// Cuts each line to `cap`. `None` if a notice alone is past it.
    pub(super) fn by_line(text: &'a str, cap: Cap, meter: &Meter) -> Option<Self> {
        let (mut kept, mut notices, mut copied) = (String::new(), Vec::new(), 0);
        for range in long_lines(text, cap, meter) {
            let line = &text[range.clone()];
            let gap = largest_fitting(line.len(), cap, |keep| {
                let gap = middle(line, keep);
                meter.fits(&bridge(line, &gap, &notice(gap.len(), "bytes")), cap).then_some(gap)
            })?;
            kept.push_str(&text[copied..range.start + gap.start]);
            let start = kept.len();
            kept.push_str(&notice(gap.len(), "bytes"));
            notices.push(Notice { range: start..kept.len(), cut_bytes: gap.len() });
            copied = range.start + gap.end;
        }
        let text = if notices.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(kept + &text[copied..]) };
        Some(Self { text, notices })
    }

    pub(super) fn fits(&self, cap: Cap, meter: &Meter) -> bool {
        meter.fits(&self.text, cap)
    }

    /// Cuts the whole to `cap`, and gives the text and the bytes cut in all. `None` if a notice alone is past it.
    pub(super) fn within(self, cap: Cap, meter: &Meter) -> Option<(Cow<'a, str>, usize)> {
        if self.fits(cap, meter) {
            let cut_bytes = self.cut_bytes();
            return Some((self.text, cut_bytes));
        }
        let text = &*self.text;
        let has_lines = text.contains('\n');
        largest_fitting(text.len(), cap, |keep| {
            let gap = middle(text, keep);
            let (gap, swallowed) =
                self.widen_over_notices(if has_lines { whole_lines(text, gap) } else { gap });
            let not_text: usize = swallowed.iter().map(|notice| notice.range.len()).sum();
            let cut_earlier: usize = swallowed.iter().map(|notice| notice.cut_bytes).sum();
            let mut notice = notice(gap.len() - not_text + cut_earlier, "bytes");
            // On a line of its own, the notice cannot make a line longer than the line cap.
            if has_lines && gap.start > 0 && !text[..gap.start].ends_with('\n') {
                notice.insert(0, '\n');
            }
            if has_lines && gap.end < text.len() {
                notice.push('\n');
            }
            let kept = bridge(text, &gap, &notice);
            meter.fits(&kept, cap).then_some((kept, gap.len() - not_text))
        })
        .map(|(kept, cut_bytes)| (Cow::Owned(kept), cut_bytes + self.cut_bytes()))
    }

    /// Half a notice would mislead, so a gap takes in all of each one that it touches.
    fn widen_over_notices(&self, gap: Range<usize>) -> (Range<usize>, &[Notice]) {
        let first = self.notices.partition_point(|notice| notice.range.end <= gap.start);
        let after = self.notices.partition_point(|notice| notice.range.start < gap.end);
        let touched = self.notices.get(first..after).unwrap_or_default();
        let start = touched.first().map_or(gap.start, |notice| notice.range.start.min(gap.start));
        let end = touched.last().map_or(gap.end, |notice| notice.range.end.max(gap.end));
        (start..end, touched)
    }
}

/// The lines of `text` that are past `cap`, without their line feeds.
pub(crate) fn long_lines(text: &str, cap: Cap, meter: &Meter) -> Vec<Range<usize>> {
    let (bytes, mut start, mut long) = (text.as_bytes(), 0, Vec::new());
    while start < text.len() {
        if cap.max_tokens().is_none() {
            // All the lines that end within one cap's length of here are short.
            let Some(window) = bytes[start..].get(..=cap.get(Unit::Bytes)) else { break };
            if let Some(last) = memchr::memrchr(b'\n', window) {
                start += last + 1;
                continue;
            }
        }
        let end = memchr::memchr(b'\n', &bytes[start..]).map_or(text.len(), |len| start + len);
        if !meter.fits(&text[start..end], cap) {
            long.push(start..end);
        }
        start = end + 1;
    }
    long
}

/// Searches `0..limit` for the largest amount of which `attempt` succeeds, and returns that success.
///
/// Token counts need not grow evenly, so the amount may not be the very largest, but it is always one that was tried.
pub(super) fn largest_fitting<T>(limit: usize, cap: Cap, attempt: impl Fn(usize) -> Option<T>) -> Option<T> {
    let (mut best, mut low, mut high) = (None, 0, limit);
    // The search starts at the cap and takes doubling steps, so its cost follows the cap and not the input.
    let mut amount = cap.get(Unit::Bytes).min(cap.get(Unit::Tokens));
    let mut step = 16_usize;
    while low < high {
        amount = amount.clamp(low, high - 1);
        match attempt(amount) {
            Some(fitting) => (best, low) = (Some(fitting), amount + 1),
            None => high = amount,
        }
        let halfway = low + (high - low) / 2;
        amount = if low > amount {
            halfway.min(low.saturating_add(step))
        } else {
            halfway.max(high.saturating_sub(step))
        };
        step = step.saturating_mul(2);
    }
    best
}

/// What to take out of `text` so that at most `keep` bytes stay, half at each end.
pub(super) fn middle(text: &str, keep: usize) -> Range<usize> {
    let start = grapheme_floor(text, keep / 2);
    start..grapheme_ceiling(text, text.len().saturating_sub(keep - start).max(start))
}

pub(super) fn bridge(text: &str, gap: &Range<usize>, notice: &str) -> String {
    [&text[..gap.start], notice, &text[gap.end..]].concat()
}

/// Widens a gap to whole lines, unless that costs more than half of the head or of the tail.
fn whole_lines(text: &str, gap: Range<usize>) -> Range<usize> {
    let start = text[..gap.start].rfind('\n').map(|at| at + 1).filter(|&start| start >= gap.start / 2);
    let tail = &text.as_bytes()[gap.end.saturating_sub(1)..];
    let end = memchr::memchr(b'\n', tail).filter(|&skipped| skipped <= tail.len() / 2);
    start.unwrap_or(gap.start)..gap.end + end.unwrap_or(0)
}

fn grapheme_floor(text: &str, at: usize) -> usize {
    let at = text.floor_char_boundary(at);
    if is_grapheme_boundary(text, at) {
        return at;
    }
    GraphemeCursor::new(at, text.len(), true).prev_boundary(text, 0).ok().flatten().unwrap_or(0)
}

fn grapheme_ceiling(text: &str, at: usize) -> usize {
    let at = text.ceil_char_boundary(at);
    if is_grapheme_boundary(text, at) {
        return at;
    }
    GraphemeCursor::new(at, text.len(), true).next_boundary(text, 0).ok().flatten().unwrap_or(text.len())
}

fn is_grapheme_boundary(text: &str, at: usize) -> bool {
    GraphemeCursor::new(at, text.len(), true).is_boundary(text, 0) == Ok(true)
}
