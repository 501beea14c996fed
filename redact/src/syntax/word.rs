//! Where a word without quotes ends. Passwords hold punctuation, so that ends one only where it looks like syntax.

use std::ops::Range;

use super::reader::Reader;
use super::strings::can_follow_string;
use crate::text::class::{ALNUM, Class, DOTTED, LETTER, closer_of, is_blank, is_break, is_quote, is_space};
use crate::text::escapes::spelled_quote_len;
use crate::text::wordiness::reads_as_name;
use crate::text::words::is_plain_word;
use crate::text::{Peek, find, lines};
use crate::vocab::prose::FIELD_STARTS;

/// What ends a word in no setting.
static INNER: Class =
    Class::new("\0- \"'`&,;<>()[]{}\\#^$|").complement().without(0xe2).without(0xe3).without(0xef);
/// How far back an opening bracket is looked for, and how far ahead a closing one.
const REACH: usize = 160;
const MAX_DEPTH: i32 = 8;
/// The end of a longer word is remembered.
const LONG: usize = 256;

/// What parts a word from the next, which shows in what stood before its name.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Separator {
    #[default]
    Blank,
    Ampersand,
    Semicolon,
    /// A comma, or a closing bracket.
    Comma,
}

/// The last long word, so that each of many names inside it does not read it again.
#[derive(Default)]
pub(super) struct LongWord(Range<usize>);

impl Reader<'_> {
    /// The end of the word at `start`.
    #[inline]
    pub(crate) fn word_end(&mut self, start: usize, separator: Separator) -> usize {
        let (text, known) = (self.text, self.long_word.0.clone());
        let limit = if known.contains(&start) { start + LONG } else { text.len() };
        let end = end_within(text, start, limit, separator);
        if end >= limit && limit < text.len() {
            return known.end.max(end);
        } else if end - start > LONG {
            self.long_word = LongWord(start..end);
        }
        end
    }
}

fn end_within(text: &[u8], start: usize, limit: usize, separator: Separator) -> usize {
    let (mut at, mut depth) = (bracketed_end(text, start), 0usize);
    loop {
        at = INNER.end_within(text, at, limit.saturating_sub(at));
        let (byte, next) = (text.at(at), text.at(at + 1));
        let is_end = match byte {
            _ if at >= limit => true,
            b'"' | b'\'' | b'`' => {
                let joined = joined_end(text, at);
                at = joined.unwrap_or(at);
                joined.is_none()
                    && (is_space(next) || b",;)]}".contains(&next) && is_punctuation(text, at + 1))
            }
            b'\\' if ends_at_escape(text, start, at) => true,
            b'\\' => {
                at += usize::from(next == b' ' || next == b'\\');
                false
            }
            b'(' | b'[' | b'{' => {
                depth += 1;
                false
            }
            b')' | b']' | b'}' if depth > 0 => {
                depth -= 1;
                false
            }
            b')' | b']' | b'}' | b'>' => {
                is_punctuation(text, at + 1)
                    && (separator == Separator::Comma && byte != b'>' || is_enclosed(text, start, byte))
            }
            b'<' => {
                text.has(at, "<br") || next == b'/' && text.at(LETTER.end_within(text, at + 2, 32)) == b'>'
            }
            b'#' => text.has(at, "#012") || separator == Separator::Ampersand && starts_field(text, at + 1),
            b'^' | b'$' => {
                at > start + 1 && lines::ends_at(text, at) && (byte == b'^' || is_line_marked(text, start))
            }
            b'&' if spelled_quote_len(text, at).is_some_and(|len| can_follow_string(text, at + len)) => true,
            b'&' => {
                separator == Separator::Ampersand
                    || text.has(at, "&& ")
                    || parts_fields(text, at + if text.has(at, "&amp;") { 4 } else { 0 })
            }
            b'|' => parts_fields(text, at) && !is_break(next),
            b';' => {
                depth == 0
                    && (separator == Separator::Semicolon && starts_field(text, at + 1)
                        || parts_fields(text, at)
                        || starts_spaced_field(text, at + 1))
            }
            b',' => {
                separator == Separator::Comma && depth == 0
                    || parts_fields(text, at)
                    || next == b'}' && is_enclosed(text, start, next)
            }
            // The bars of boxes, and the punctuation of Chinese and Japanese.
            0xe2 => matches!(next, 0x94 | 0x95),
            0xe3 => next == 0x80 && at > start,
            0xef => next == 0xbc && matches!(text.at(at + 2), 0x88 | 0x89 | 0x8c | 0x9b),
            _ => true,
        };
        if is_end {
            return at;
        }
        at += 1;
    }
}

/// Skips a template or a note in brackets, which may hold blanks: `{{ .Values.x }}`, `(sensitive value)`.
fn bracketed_end(text: &[u8], start: usize) -> usize {
    let opening = start + usize::from(b"$#%".contains(&text.at(start)));
    let opener = text.at(opening);
    let Some(closer) = closer_of(opener) else { return start };
    let mut depth = 0;
    let close = (opening..opening + REACH).take_while(|&at| !is_break(text.at(at))).find(|&at| {
        depth += i32::from(text[at] == opener) - i32::from(text[at] == closer);
        depth == 0
    });
    close.map_or(start, |close| close + 1)
}

/// The closing quote of a part that a shell joins to the word, as in `ab'c d'`.
fn joined_end(text: &[u8], open: usize) -> Option<usize> {
    let close = text.skip_at_most(open + 1, 64, |byte| byte != text[open] && !is_break(byte) && byte != b'=');
    let is_opening =
        !can_follow_string(text, open + 1) || is_blank(text.at(open + 1)) && text.at(close + 1) <= b' ';
    (text.at(close) == text[open] && is_opening && text.before(close) != b' ').then_some(close)
}

/// Whether all that is left before the next blank or field is the punctuation of what the word stands in.
fn is_punctuation(text: &[u8], at: usize) -> bool {
    let end = text.skip_at_most(at, 8, |byte| b",;:.)]}>/".contains(&byte));
    is_space(text.at(end))
        || is_quote(text.at(end))
        || text.at(end) == b'\\'
        || end > at && starts_worded_field(text, end)
        || lines::ends_at(text, end)
}

/// Whether a bracket that `closer` would close is open before the word.
fn is_enclosed(text: &[u8], start: usize, closer: u8) -> bool {
    let opener = if closer == b')' { b'(' } else { closer - 2 };
    let (mut end, mut depth) = (start, 0);
    while let Some(at) = find::last(text, start.saturating_sub(4 * REACH)..end, [opener, closer, b'\n'])
        .filter(|&at| text[at] != b'\n')
    {
        (end, depth) = (at, depth + if text[at] == closer { 1 } else { -1 });
        // Many closers and no opener is no syntax.
        if !(0..MAX_DEPTH).contains(&depth) {
            break;
        }
    }
    depth < 0
}

/// A `$` that ends a word and its line is the word's own, unless the word is a mask.
fn is_line_marked(text: &[u8], start: usize) -> bool {
    text.at(start) == b'['
}

/// Whether the separator at `at` ends a value: something that cannot be more of a password follows it.
fn parts_fields(text: &[u8], at: usize) -> bool {
    let next = text.at(at + 1);
    is_space(next)
        || is_quote(next)
        || starts_worded_field(text, at + 1)
        || next == b'\\' && spelled_quote_len(text, at + 1).is_some()
}

/// Outside a string a backslash is a character like any other, unless the text around it shows otherwise.
fn ends_at_escape(text: &[u8], start: usize, at: usize) -> bool {
    let letter = text.skip_at_most(at, 8, |byte| byte == b'\\');
    match text.at(letter) {
        b'\n' | b'\r' => letter == at + 1 && at > start,
        b'n' | b'r' | b't' => {
            let lead = &text[lines::start_within(text, start, REACH)..start];
            text.has(letter, "r\\")
                || can_follow_string(text, letter + 1) && text.at(letter) == b'n'
                || starts_worded_field(text, letter + 1)
                || lead.windows(2).any(|pair| pair == b"\\n")
        }
        _ => {
            text.has_any(letter, &["u001b[", "x1b[", "033[", "e[", "u0026", "u003c/"])
                || spelled_quote_len(text, at).is_some_and(|len| can_follow_string(text, at + len))
        }
    }
}

/// The end of the name, if `name=` or `name: ` starts at `at`.
fn field_name_end(text: &[u8], at: usize) -> Option<usize> {
    let end = DOTTED.end_within(text, at, 48);
    let is_assigned = match (text.at(end), text.at(end + 1)) {
        // Base64 ends in `=`, too.
        (b'=', next) => next != b'=' && (!is_space(next) || end - at < 4 || is_worded(&text[at..end])),
        (b':', next) => {
            is_space(next) || is_quote(next) || text.at(at).is_ascii_uppercase() && is_worded(&text[at..end])
        }
        _ => false,
    };
    (is_assigned && (LETTER.has(text.at(at)) || text.at(at) == b'_')).then_some(end)
}

pub(crate) fn starts_field(text: &[u8], at: usize) -> bool {
    field_name_end(text, at).is_some()
}

/// The same, with a name that chance would not put into a password.
pub(super) fn starts_worded_field(text: &[u8], at: usize) -> bool {
    field_name_end(text, at).is_some_and(|end| is_worded(&text[at..end]))
}

fn is_worded(name: &[u8]) -> bool {
    let is_in_one_case = is_plain_word(name) || !name.iter().any(u8::is_ascii_lowercase);
    FIELD_STARTS.has(name) && is_in_one_case
        || name.len() > 3 && (reads_as_name(name) || is_plain_word(name) && name.len() > 5)
}

/// Connection strings have names such as `Initial Catalog`.
fn starts_spaced_field(text: &[u8], at: usize) -> bool {
    let first = ALNUM.end_within(text, at, 16);
    let end = text.skip_at_most(first, 32, |byte| LETTER.has(byte) || byte == b' ');
    text.at(end) == b'=' && text.at(first) == b' ' && (FIELD_STARTS.has(&text[at..first]) || end == first + 1)
}
