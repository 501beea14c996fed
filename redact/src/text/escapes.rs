//! Colour codes and escape sequences, which end a word although they may end in a letter.

use super::Peek;
use super::class::{ALNUM, HEX, is_blank};

/// The ways that logs spell the escape character, after any backslashes.
const SPELLED_ESCAPES: [&str; 4] = ["u001b[", "x1b[", "033[", "e["];

/// The end of the colour code at `at`: raw, or spelled out by JSON, a shell or syslog.
pub(crate) fn colour_end(text: &[u8], at: usize) -> Option<usize> {
    let parameters = match text.at(at) {
        0x1b if text.at(at + 1) == b'[' => at + 2,
        0x1b if text.has(at + 1, "(B") => return Some(at + 3),
        b'#' if text.has(at, "#033[") => at + 5,
        b'^' if text.has(at, "^[[") => at + 3,
        b'\\' => {
            let name = text.skip_at_most(at, 8, |byte| byte == b'\\');
            name + SPELLED_ESCAPES.iter().find(|spelling| text.has(name, spelling))?.len()
        }
        _ => return None,
    };
    let last = text.skip_at_most(parameters, 40, |byte| matches!(byte, b'0'..=b';'));
    text.at(last).is_ascii_alphabetic().then_some(last + 1)
}

#[inline]
pub(crate) fn skip_colours(text: &[u8], mut at: usize) -> usize {
    while matches!(text.at(at), 0x1b | b'#' | b'^' | b'\\')
        && let Some(end) = colour_end(text, at)
    {
        at = end;
    }
    at
}

/// Skips blanks and colour codes, in any order.
#[inline]
pub(crate) fn skip_padding(text: &[u8], mut at: usize) -> usize {
    loop {
        at = skip_colours(text, at);
        if !is_blank(text.at(at)) {
            return at;
        }
        at = text.skip_blanks(at);
    }
}

/// The end of the escape at `at`, if it stands for something that is no part of a word.
pub(crate) fn separator_end(text: &[u8], at: usize) -> Option<usize> {
    let coded = |from: usize, digits: usize| {
        let code = hex_value(text.get(from..from + digits)?)?;
        u8::try_from(code).map_or(true, |byte| !ALNUM.has(byte)).then_some(from + digits)
    };
    colour_end(text, at).or_else(|| match (text.at(at), text.at(at + 1)) {
        (b'\\', b'n' | b'r' | b't') => Some(at + 2),
        (b'\\', b'u') => coded(at + 2, 4),
        (b'\\', b'x') => coded(at + 2, 2),
        (b'#', b'0') if text.has(at, "#012") || text.has(at, "#011") => Some(at + 4),
        (b'%', _) => coded(at + 1, 2),
        _ => None,
    })
}

/// Moves the start of a word past the letters that really belong to an escape before it.
pub(crate) fn trim_escape(text: &[u8], start: usize) -> usize {
    let escape = match text.before(start) {
        b'\\' | b'%' | b'#' => start - 1,
        b'[' | b';' => {
            let last = text.skip_at_most(start, 3, |byte| byte.is_ascii_digit());
            let bracket = text.skip_back(start, 40, |byte| matches!(byte, b'0'..=b';'));
            let is_colour = text.at(last) == b'm'
                && ["\x1b[", "1b[", "033[", "\\e[", "^[["].iter().any(|lead| text.has_before(bracket, lead));
            return if is_colour { last + 1 } else { start };
        }
        _ => return start,
    };
    separator_end(text, escape).unwrap_or(start)
}

pub(crate) fn hex_value(digits: &[u8]) -> Option<u32> {
    HEX.covers(digits).then(|| digits.iter().fold(0, |sum, &d| sum << 4 | u32::from((d & 15) + 9 * (d >> 6))))
}
