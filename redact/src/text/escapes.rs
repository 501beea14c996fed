//! The ways in which one text is spelled inside another, one escape at a time.

use super::Peek;
use super::class::{ALNUM, DIGIT, HEX, is_quote};

/// How a wrapper spells the text that it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// As it is.
    Plain,
    /// With backslashes, as in JSON, C and most languages.
    Backslashes,
    /// With a quote doubled, as in CSV and SQL, or spliced in, as in a shell's `'it'\''s'`.
    Doubled(u8),
    /// Lines of CSV on which a cell opens or closes: a pair of quotes is one, and a lone quote breaks the line.
    Cells,
    /// With backslashes, entities and the octal codes of syslog, where no string shows which to expect.
    Loose,
    Percent,
    /// With colour codes, which stand for nothing.
    Colours,
    /// The same, but a code between two letters or digits parts them.
    PartingColours,
}

/// What an escape stands for, and how long it is.
#[derive(Clone, Copy)]
pub(crate) struct Escape {
    bytes: [u8; 4],
    decoded_len: u8,
    pub(crate) len: usize,
}

impl Escape {
    fn byte(byte: u8, len: usize) -> Self {
        Self { bytes: [byte; 4], decoded_len: 1, len }
    }

    fn character(character: char, len: usize) -> Self {
        let mut bytes = [0; 4];
        Self { decoded_len: character.encode_utf8(&mut bytes).len() as u8, bytes, len }
    }

    #[inline]
    pub(crate) fn decoded(&self) -> &[u8] {
        &self.bytes[..usize::from(self.decoded_len)]
    }
}

impl Spelling {
    /// The first escape from `at` on, and where it starts.
    #[inline]
    pub(crate) fn next_escape(self, text: &[u8], mut at: usize) -> Option<(usize, Escape)> {
        loop {
            let rest = text.rest(at);
            at += match self {
                Self::Plain => None,
                Self::Backslashes => memchr::memchr(b'\\', rest),
                Self::Doubled(quote) => memchr::memchr(quote, rest),
                Self::Cells => memchr::memchr(b'"', rest),
                Self::Loose => rest.iter().position(|byte| matches!(byte, b'\\' | b'&' | b'#' | b'^')),
                Self::Percent => memchr::memchr(b'%', rest),
                Self::Colours | Self::PartingColours => memchr::memchr(0x1b, rest),
            }?;
            match self.escape_at(text, at) {
                Some(escape) => return Some((at, escape)),
                None => at += 1,
            }
        }
    }

    #[inline]
    pub(crate) fn escape_at(self, text: &[u8], at: usize) -> Option<Escape> {
        match (self, text.at(at)) {
            (Self::Backslashes | Self::Loose, b'\\') => backslash(text, at),
            (Self::Doubled(quote), byte) if byte == quote => {
                spliced_quote_len(text, at).map(|len| Escape::byte(quote, len))
            }
            (Self::Cells, b'"') => {
                let run = text.skip_at_most(at, 16, |byte| byte == b'"') - at;
                let is_lone = run == 1 || run % 2 == 1 && b",;\t\n".contains(&text.before(at));
                Some(if is_lone { Escape::byte(b'\n', 1) } else { Escape::byte(b'"', 2) })
            }
            (Self::Loose, b'&') => entity(text, at),
            (Self::Loose, b'#') if text.has_any(at, &["#011", "#012", "#015", "#033["]) => octal(text, at),
            (Self::Loose, b'^') if text.has(at, "^[[") => Some(Escape::byte(0x1b, 2)),
            (Self::Percent, b'%') => Some(Escape::byte(hex_value(text.get(at + 1..at + 3)?)? as u8, 3)),
            (Self::Colours | Self::PartingColours, 0x1b) => {
                let end = std::iter::successors(colour_end(text, at), |&end| colour_end(text, end)).last()?;
                let parts =
                    self == Self::PartingColours && ALNUM.has(text.before(at)) && ALNUM.has(text.at(end));
                Some(Escape { decoded_len: parts.into(), ..Escape::byte(b' ', end - at) })
            }
            _ => None,
        }
    }
}

fn backslash(text: &[u8], at: usize) -> Option<Escape> {
    let byte = match text.at(at + 1) {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'b' => 8,
        b'f' => 12,
        b'e' if text.at(at + 2) == b'[' => 0x1b,
        byte @ (b'"' | b'\'' | b'\\' | b'/') => byte,
        b'x' => return Some(Escape::byte(hex_value(text.get(at + 2..at + 4)?)? as u8, 4)),
        b'0'..=b'3' => return octal(text, at),
        b'u' => return unicode(text, at),
        _ => return None,
    };
    Some(Escape::byte(byte, 2))
}

fn octal(text: &[u8], at: usize) -> Option<Escape> {
    let digits = str::from_utf8(text.get(at + 1..at + 4)?).ok()?;
    Some(Escape::byte(u8::from_str_radix(digits, 8).ok()?, 4))
}

/// `\u00e9`, a pair of surrogates, or Rust's `\u{e9}`.
fn unicode(text: &[u8], at: usize) -> Option<Escape> {
    if text.at(at + 2) == b'{' {
        let end = HEX.end_within(text, at + 3, 6);
        let code = hex_value(text.get(at + 3..end)?).filter(|_| text.at(end) == b'}')?;
        return Some(Escape::character(char::from_u32(code)?, end + 1 - at));
    }
    let unit = |at: usize| hex_value(text.get(at + 2..at + 6).filter(|_| text.rest(at).starts_with(b"\\u"))?);
    let units = [unit(at)? as u16, unit(at + 6).unwrap_or_default() as u16];
    let character = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some(Escape::character(character, 6 * character.len_utf16()))
}

fn entity(text: &[u8], at: usize) -> Option<Escape> {
    let end = text.skip_at_most(at + 1, 8, |byte| ALNUM.has(byte) || byte == b'#');
    let code = match text.get(at + 1..end).filter(|_| text.at(end) == b';')? {
        b"quot" => b'"'.into(),
        b"apos" => b'\''.into(),
        b"amp" => b'&'.into(),
        b"lt" => b'<'.into(),
        b"gt" => b'>'.into(),
        b"nbsp" => b' '.into(),
        [b'#', b'x' | b'X', digits @ ..] => hex_value(digits)?,
        [b'#', digits @ ..] => str::from_utf8(digits).ok()?.parse().ok()?,
        _ => return None,
    };
    Some(Escape::character(char::from_u32(code)?, end + 1 - at))
}

/// The length of what stands for one quote inside such quotes, if that starts at the quote at `at`.
#[inline]
pub(crate) fn spliced_quote_len(text: &[u8], at: usize) -> Option<usize> {
    match text.rest(at) {
        [b'\'', b'"', b'\'', b'"', b'\'', ..] => Some(5),
        [b'\'', b'\\', b'\'', b'\'', ..] => Some(4),
        [quote, next, ..] if quote == next => Some(2),
        _ => None,
    }
}

/// The length of the quote at `at`, if it is spelled as an escape: `\"`, `\\\"`, `\u0022` or `&quot;`.
#[inline]
pub(crate) fn spelled_quote_len(text: &[u8], at: usize) -> Option<usize> {
    let last = text.skip_at_most(at, 16, |byte| byte == b'\\').saturating_sub(1).max(at);
    let escape = Spelling::Loose.escape_at(text, last)?;
    is_quote(escape.bytes[0]).then_some(last + escape.len - at)
}

/// The end of the terminal's control sequence at `at`.
fn colour_end(text: &[u8], at: usize) -> Option<usize> {
    match text.rest(at) {
        [0x1b, b'(', b'B', ..] => Some(at + 3),
        [0x1b, b'[', ..] => {
            let last = text.skip_at_most(at + 2, 40, |byte| matches!(byte, b'0'..=b';' | b'?'));
            text.at(last).is_ascii_alphabetic().then_some(last + 1)
        }
        _ => None,
    }
}

/// Moves the start of a word past the letters and digits that belong to an escape before it.
#[inline]
pub(crate) fn trim_escape(text: &[u8], start: usize) -> usize {
    let spelling = match text.before(start) {
        b'\\' | b'#' => Spelling::Loose,
        b'%' => Spelling::Percent,
        b'[' | b';' => return trim_spelled_colour(text, start),
        _ => return start,
    };
    let parts_words = |escape: &Escape| !ALNUM.meets(escape.decoded());
    spelling.escape_at(text, start - 1).filter(parts_words).map_or(start, |escape| start - 1 + escape.len)
}

fn trim_spelled_colour(text: &[u8], start: usize) -> usize {
    let last = DIGIT.end_within(text, start, 3);
    let bracket = text.skip_back(start, 40, |byte| matches!(byte, b'0'..=b';'));
    let is_colour = text.at(last) == b'm'
        && ["\x1b[", "1b[", "033[", "\\e[", "^[["].iter().any(|lead| text.has_before(bracket, lead));
    if is_colour { last + 1 } else { start }
}

pub(crate) fn hex_value(digits: &[u8]) -> Option<u32> {
    let add = |sum: u32, &digit: &u8| sum << 4 | u32::from((digit & 15) + 9 * (digit >> 6));
    (!digits.is_empty() && HEX.covers(digits)).then(|| digits.iter().fold(0, add))
}
