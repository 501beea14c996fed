//! Removes text that a person reading the prompt would not see.
//!
//! Some invisible characters are part of ordinary spelling. One of those stays only beside a visible character
//! that can use it, so none stays inside an ASCII secret, and no run of them can carry a message.

use std::borrow::Cow;
use std::ops::Range;

use unicode_properties::{GeneralCategory, UnicodeEmoji, UnicodeGeneralCategory};

use crate::terminal;

const ZERO_WIDTH_NON_JOINER: char = '\u{200c}';
const ZERO_WIDTH_JOINER: char = '\u{200d}';
const EMOJI_STYLE: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';
const BLACK_FLAG: char = '\u{1f3f4}';

/// England, Scotland and Wales: the only tag sequences that Unicode recommends.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// A stretch of text that is to go. It is kept small, as UTF-16 that is read as bytes has one for each letter.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    pub(crate) start: usize,
    len: u32,
    /// Set if it is a NUL between two fields, which gives way to a line feed.
    pub(crate) nul: Option<Nul>,
}

impl Gap {
    pub(crate) fn end(self) -> usize {
        self.start + self.len as usize
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.end()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nul {
    /// Between `NAME=value` and `NAME=value`, as in `/proc/PID/environ`.
    InEnvironment,
    /// In a text whose every field ends in a NUL, as in `/proc/PID/cmdline` and `find -print0`.
    InList,
}

/// The gaps in `text`, in order.
pub(crate) fn gaps(text: &str) -> Vec<Gap> {
    let mut gaps = Vec::<Gap>::new();
    for range in hidden(text) {
        let is_nul = &text[range.clone()] == "\0";
        let nul = is_nul.then(|| divides(&text[..range.start], &text[range.end..])).flatten();
        let touching = gaps.pop_if(|last| last.end() == range.start);
        let (mut start, nul) = touching.map_or((range.start, nul), |last| (last.start, last.nul.or(nul)));
        while start < range.end {
            let len = text[start..range.end].floor_char_boundary(u32::MAX as usize) as u32;
            gaps.push(Gap { start, len, nul });
            start += len as usize;
        }
    }
    gaps
}

/// As [`gaps`], for values that touch each other: an emoji or an escape sequence may go on in the next one.
pub(crate) fn gaps_of_touching(texts: &[&str]) -> Vec<Vec<Gap>> {
    if let [only] = texts {
        return vec![gaps(only)];
    }
    let (all, mut end) = (gaps(&texts.concat()), 0);
    let share = |text: &&str| {
        let start = end;
        end += text.len();
        let inside = all[all.partition_point(|gap| gap.end() <= start)..].iter();
        let clip = |gap: &Gap| {
            let (from, to) = (gap.start.max(start), gap.end().min(end));
            Gap { start: from - start, len: (to - from) as u32, nul: gap.nul.filter(|_| gap.start >= start) }
        };
        inside.take_while(|gap| gap.start < end).map(clip).filter(|gap| gap.len > 0).collect()
    };
    texts.iter().map(share).collect()
}

/// `text` as it is shown, without its `gaps`.
pub(crate) fn without<'a>(text: &'a str, gaps: &[Gap]) -> Cow<'a, str> {
    let (mut visible, mut copied) = (String::new(), 0);
    for gap in gaps {
        visible.extend([&text[copied..gap.start], if gap.nul.is_some() { "\n" } else { "" }]);
        copied = gap.end();
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(visible + &text[copied..]) }
}

pub(crate) fn strip(text: &str) -> Cow<'_, str> {
    without(text, &gaps(text))
}

/// What a NUL between these two stands for, if it is no stray one.
fn divides(before: &str, after: &str) -> Option<Nul> {
    let (last, (next, rest)) =
        (before.rsplit('\0').next()?, after.split_at(after.find('\0').unwrap_or(after.len())));
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-%".contains(c))
    };
    // The `=` that pads base64 has no value after it.
    let is_value = |value: &str| value.chars().next().map_or(!rest.is_empty(), |c| !"= \"'\r\n".contains(c));
    if last.contains('=')
        && next.split_once('=').is_some_and(|(name, value)| is_name(name) && is_value(value))
    {
        return Some(Nul::InEnvironment);
    }
    let is_utf16 = last.len() <= 1 && next.len() <= 1;
    let is_list = rest.strip_suffix('\n').unwrap_or(rest).ends_with('\0');
    (is_list && !before.is_empty() && !next.is_empty() && !is_utf16).then_some(Nul::InList)
}

/// The stretches of `text` to remove, in order.
fn hidden(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + plain_ascii_len(&text.as_bytes()[at..]);
            let c = text[start..].chars().next()?;
            at = start + c.len_utf8();
            if is_invisible(c) && !is_spelling(&text[..start], c, &text[at..]) {
                // JSON leaves a C1 control unescaped, and its sequence must not take the string's syntax with it.
                let is_own = |&len: &usize| c.is_ascii() || !text[start..start + len].contains(['"', '\\']);
                at = terminal::sequence_len(&text[start..]).filter(is_own).map_or(at, |len| start + len);
                return Some(start..at);
            }
        }
    })
}

fn plain_ascii_len(bytes: &[u8]) -> usize {
    const BLOCK: usize = 64;
    // Free of branches, so that the test of a whole block compiles to vector instructions.
    let is_plain = |&b: &u8| (b.wrapping_sub(b' ') < 0x5f) | (b == b'\n') | (b == b'\r') | (b == b'\t');
    let near = bytes.iter().take(8).take_while(|b| is_plain(b)).count();
    if near < 8 {
        return near;
    }
    let skipped = fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => {
        let (blocks, mut count) = (bytes.as_chunks::<BLOCK>().0, 0);
        while blocks.get(count).is_some_and(|block| block.iter().fold(true, |all, b| all & is_plain(b))) {
            count += 1;
        }
        count * BLOCK
    });
    skipped + bytes[skipped..].iter().take_while(|b| is_plain(b)).count()
}

/// Controls, format characters, and Unicode's other default-ignorable code points.
pub(crate) fn is_invisible(c: char) -> bool {
    match u32::from(c) {
        0x09 | 0x0a | 0x0d | 0x20..=0x7e => false,
        0x00..=0x9f | 0x34f | 0x115f | 0x1160 | 0x17b4 | 0x17b5 | 0x180b..=0x180f | 0x2065 | 0x3164 => true,
        0xfe00..=0xfe0f | 0xffa0 | 0xfff0..=0xfff8 | 0xe0000..=0xe0fff => true,
        // No format character lies among most of the world's letters, so spare them the table.
        0xae..=0x5ff | 0x900..=0x1fff | 0x2070..=0xfdff => false,
        _ => c.general_category() == GeneralCategory::Format,
    }
}

/// Whether the invisible `c` is part of the ordinary text around it.
fn is_spelling(before: &str, c: char, after: &str) -> bool {
    let previous = before.chars().next_back().filter(|&c| !is_invisible(c));
    let next = after.chars().next().filter(|&c| !is_invisible(c));
    let follows = |kind: fn(char) -> bool| previous.is_some_and(kind);
    let precedes = |kind: fn(char) -> bool| next.is_some_and(kind);
    match c {
        ZERO_WIDTH_JOINER if precedes(is_pictograph) => {
            before.strip_suffix(EMOJI_STYLE).unwrap_or(before).ends_with(is_pictograph)
        }
        ZERO_WIDTH_JOINER | ZERO_WIDTH_NON_JOINER => follows(is_shaped) || precedes(is_shaped),
        '\u{fe0e}' | EMOJI_STYLE => {
            follows(is_pictograph) || (follows(UnicodeEmoji::is_emoji_char) && next == Some(KEYCAP))
        }
        '\u{fe00}'..='\u{fe0d}' => follows(is_ideograph) || follows(is_mathematical) || follows(is_shaped),
        '\u{e0100}'..='\u{e01ef}' => follows(is_ideograph),
        '\u{e0020}'..='\u{e007f}' => is_in_flag(before, c, after),
        // Direction marks, which unlike overrides cannot reorder letters.
        '\u{200e}' | '\u{200f}' | '\u{61c}' => {
            let inside_word =
                follows(|c| c.is_ascii_alphanumeric()) && precedes(|c| c.is_ascii_alphanumeric());
            !inside_word && (nears_right_to_left(before.chars().rev()) || nears_right_to_left(after.chars()))
        }
        // The zero-width space divides words in Thai, Lao, Burmese and Khmer.
        '\u{200b}' => follows(is_unspaced) && precedes(is_unspaced),
        // Signs that are drawn around the number after them.
        '\u{600}'..='\u{605}'
        | '\u{6dd}'
        | '\u{70f}'
        | '\u{890}'
        | '\u{891}'
        | '\u{8e2}'
        | '\u{110bd}'
        | '\u{110cd}' => {
            let begins_word = !follows(|c| c.is_ascii_alphanumeric() || c == '_');
            follows(is_shaped) || precedes(is_shaped) || (begins_word && precedes(|c| c.is_ascii_digit()))
        }
        '\u{34f}' => follows(is_right_to_left),
        '\u{180b}'..='\u{180f}' => follows(|c| matches!(c, '\u{1820}'..='\u{18af}')),
        '\u{115f}' | '\u{1160}' => follows(is_jamo) || precedes(is_jamo),
        '\u{13430}'..='\u{1343f}' => follows(|c| matches!(c, '\u{13000}'..='\u{1342f}')),
        _ => false,
    }
}

fn is_in_flag(before: &str, c: char, after: &str) -> bool {
    FLAG_TAGS.iter().any(|tags| {
        tags.match_indices(c).any(|(at, tag)| {
            before.strip_suffix(&tags[..at]).is_some_and(|before| before.ends_with(BLACK_FLAG))
                && after.starts_with(&tags[at + tag.len()..])
        })
    })
}

fn nears_right_to_left(chars: impl Iterator<Item = char>) -> bool {
    let is_neutral = |c: &char| *c == ' ' || c.is_ascii_punctuation() || c.is_ascii_digit();
    chars.take(8).find(|c| !is_neutral(c)).is_some_and(|c| is_right_to_left(c) && !is_invisible(c))
}

fn is_pictograph(c: char) -> bool {
    !c.is_ascii() && c.is_emoji_char()
}

/// Scripts whose letters join or form conjuncts: Hebrew and Arabic to Sinhala, Tibetan, Mongolian and their kin.
fn is_shaped(c: char) -> bool {
    is_right_to_left(c)
        || matches!(u32::from(c), 0x900..=0x109f | 0x1780..=0x1cff | 0xa800..=0xaaff | 0x11000..=0x11fff)
}

fn is_right_to_left(c: char) -> bool {
    matches!(u32::from(c), 0x590..=0x8ff | 0xfb1d..=0xfdff | 0xfe70..=0xfefc | 0x10800..=0x10fff | 0x1e800..=0x1eeff)
}

fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff)
}

fn is_ideograph(c: char) -> bool {
    matches!(u32::from(c), 0x3001..=0x3007 | 0x3400..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x3ffff)
}

fn is_mathematical(c: char) -> bool {
    matches!(u32::from(c), 0x2100..=0x22ff | 0x2a00..=0x2aff | 0x1d400..=0x1d7ff)
}

fn is_jamo(c: char) -> bool {
    matches!(u32::from(c), 0x1100..=0x11ff)
}
