//! Finds the margin that two lines share, such as a time, a line number or a pod's name, by comparing their shapes.

use std::cell::OnceCell;
use std::ops::Range;

use crate::text::class::{ALNUM, DIGIT, DOTTED, HEX, LETTER, is_blank, is_break};
use crate::text::{Peek, find, lines};
use crate::vocab::prose::LEVELS;

const MAX_LEN: usize = 256;

/// What stands before an anchor on its line. As much of it as another line repeats is their margin.
#[derive(Clone)]
pub(crate) struct Margin {
    anchor: usize,
    /// Read when another line is, which most anchors never need.
    prefix: OnceCell<Prefix>,
}

#[derive(Clone)]
struct Prefix {
    start: usize,
    /// Only blanks, signs and dashes are left from here.
    drawn_end: usize,
}

/// A line below an anchor.
#[derive(Clone)]
pub(crate) struct Line {
    pub(crate) start: usize,
    /// Without margin, sign, indentation and suffix.
    pub(crate) content: Range<usize>,
    /// How much further it is indented than the anchor's line.
    pub(crate) indent: isize,
    /// It starts with a list's dash.
    pub(crate) is_item: bool,
    /// A diff adds or removes it, so it is one of two alternatives at the same place.
    pub(crate) is_signed: bool,
}

impl Margin {
    pub(crate) fn before(anchor: usize) -> Self {
        Self { anchor, prefix: OnceCell::new() }
    }

    fn prefix(&self, text: &[u8]) -> &Prefix {
        self.prefix.get_or_init(|| {
            // Git repeats a line after a hunk's numbers, with a blank where the other lines have their sign.
            let start = if text.has_before(self.anchor, " @@ ") {
                self.anchor - 1
            } else {
                text_start(text, self.anchor, MAX_LEN).unwrap_or(self.anchor)
            };
            Prefix { start, drawn_end: text.skip_back(self.anchor, self.anchor - start, is_padding) }
        })
    }

    /// Reads the line at `start`, which ends at `end`.
    pub(crate) fn line(&self, text: &[u8], start: usize, end: usize) -> Line {
        let (own, other) = self.shared(text, start);
        let own_indent = indentation_end(&text[..self.anchor], own, true) - own;
        let first = indentation_end(text, other, own_indent > 0);
        let mut last =
            text.skip_back(end, end.saturating_sub(first), |byte| byte.is_ascii_whitespace()).max(first);
        if let Some(suffix) =
            lines::suffix(text, last).filter(|suffix| text.has_before(self.line_end(text), suffix))
        {
            last = text.skip_blanks_back(last - suffix.len()).max(first);
        }
        let is_item = first >= other + 2 && text.has_before(first, "- ");
        let lead_end = first - if is_item { 2 } else { 0 };
        let indent = (first - other).cast_signed() - own_indent.cast_signed();
        Line {
            start,
            content: first..last,
            indent,
            is_item,
            is_signed: find::indentation_end(text, other) < lead_end,
        }
    }

    fn line_end(&self, text: &[u8]) -> usize {
        text.skip_back(lines::end_within(text, self.anchor, 4 * MAX_LEN), 4, |byte| byte <= b' ')
    }

    /// Whether the anchor's own line starts with a list's dash.
    pub(crate) fn is_item(&self, text: &[u8]) -> bool {
        text.has_before(self.anchor, "- ") && self.prefix(text).start + 2 <= self.anchor
    }

    /// Where the shared margin ends in the anchor's line, and in the one at `start`.
    fn shared(&self, text: &[u8], start: usize) -> (usize, usize) {
        let prefix = self.prefix(text);
        let (mut own, mut other) = (prefix.start, start);
        let mut shared = (own, other);
        if prefix.drawn_end == own {
            return shared;
        }
        while own < self.anchor.min(prefix.drawn_end + 1) {
            let (ours, theirs) = (text[own], text.at(other));
            if ALNUM.has(ours) && ALNUM.has(theirs) {
                let ends = (ALNUM.end(&text[..self.anchor], own), ALNUM.end_within(text, other, MAX_LEN));
                let is_followed_alike =
                    is_alike(text.at(ends.0), text.at(ends.1)) || is_break(text.at(ends.1));
                if !is_followed_alike || !is_same_shape(&text[own..ends.0], &text[other..ends.1]) {
                    break;
                }
                (own, other) = ends;
                shared = ends;
            } else if is_alike(ours, theirs)
                && (!is_padding(ours) || ours == b'-' && ALNUM.has(text.before(own)))
            {
                // These open a value, and are never drawn before one.
                if b"\"'{".contains(&ours)
                    || ours == b'<' && LETTER.has(text.at(own + 1)) && text.at(own + 1) != text.at(other + 1)
                {
                    break;
                }
                (own, other) = (own + 1, other + 1);
                shared = (own, other);
            } else if is_padding(ours) || is_padding(theirs) {
                (own, other) = (own + usize::from(is_padding(ours)), other + usize::from(is_padding(theirs)));
            } else {
                break;
            }
        }
        self.by_column(text, start, shared.0).unwrap_or(shared)
    }

    /// Margins with other words in them, as in `git blame`, still end with the same mark in the same column.
    fn by_column(&self, text: &[u8], start: usize, matched: usize) -> Option<(usize, usize)> {
        let Prefix { start: own_start, drawn_end: end } = *self.prefix(text);
        let (width, mark) = (end - own_start, text.before(end));
        let is_mark = b"|])>".contains(&mark) || mark == b':' && matched >= own_start + 4;
        let is_repeated =
            || text.before(start + width) == mark && lines::end_within(text, start, width) == start + width;
        (end > matched && width >= 6 && is_mark && is_repeated()).then_some((end, start + width))
    }
}

/// Where the text starts that `at` is on the first line of, if within `limit`. That is the start of its line, or of a
/// quoted cell that goes on over lines, since what stands before that is not repeated.
pub(crate) fn text_start(text: &[u8], at: usize, limit: usize) -> Option<usize> {
    let start = Some(lines::start_within(text, at, limit)).filter(|&start| text.before(start) == b'\n')?;
    let count = |quote: usize| text[quote..at].iter().filter(|&&byte| byte == b'"').count();
    let cell = Some(find::first(text, start..at, [b'"']))
        .filter(|&quote| quote < at && b",;\t\n=".contains(&text.before(quote)) && count(quote) % 2 == 1);
    Some(cell.map_or(lines::skip_bom(text, start).min(at), |quote| quote + 1))
}

fn is_padding(byte: u8) -> bool {
    is_blank(byte) || matches!(byte, b'+' | b'-')
}

/// `grep` parts a match from its number with a colon, and the lines around it with a dash.
fn is_alike(ours: u8, theirs: u8) -> bool {
    ours == theirs || matches!((ours, theirs), (b':', b'-') | (b'-', b':'))
}

fn is_same_shape(ours: &[u8], theirs: &[u8]) -> bool {
    let letters = |word| <[u8]>::iter(word).filter(|byte| !byte.is_ascii_digit());
    let are_numbers = [ours, theirs].iter().all(|word| HEX.covers(word) && DIGIT.meets(word));
    are_numbers || letters(ours).eq(letters(theirs)) || LEVELS.has(ours) && LEVELS.has(theirs)
}

/// Skips blanks, list dashes and the signs of diffs and plans. A sign may touch its text only if the anchor has room for one.
fn indentation_end(text: &[u8], start: usize, has_room: bool) -> usize {
    let mut at = start;
    loop {
        at = find::indentation_end(text, at);
        let is_spaced =
            b"+-~!<>".contains(&text.at(at)) && (is_blank(text.at(at + 1)) || is_break(text.at(at + 1)));
        let starts_field = || {
            LETTER.has(text.at(at + 1)) && matches!(text.at(DOTTED.end_within(text, at + 1, 48)), b':')
                || at + 1 == text.len()
        };
        let is_touching =
            has_room && matches!(text.at(at), b'+' | b'-') && (at < start + 2 || starts_field());
        if !is_spaced && !is_touching {
            return at;
        }
        at += 1;
    }
}
