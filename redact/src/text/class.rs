//! Sets of bytes.

use super::Peek;

pub(crate) struct Class([bool; 256]);

impl Class {
    /// Reads a list such as `a-z0-9_-`, as between the brackets of a regex.
    pub(crate) const fn new(list: &str) -> Self {
        let (list, mut set, mut at) = (list.as_bytes(), [false; 256], 0);
        while at < list.len() {
            let is_range = at + 2 < list.len() && list[at + 1] == b'-';
            let last = if is_range { at + 2 } else { at };
            let mut byte = list[at];
            while byte <= list[last] {
                set[byte as usize] = true;
                byte += 1;
            }
            at = last + 1;
        }
        Self(set)
    }

    /// All other bytes.
    pub(crate) const fn complement(mut self) -> Self {
        let mut byte = 0;
        while byte < self.0.len() {
            self.0[byte] = !self.0[byte];
            byte += 1;
        }
        self
    }

    pub(crate) const fn without(mut self, byte: u8) -> Self {
        self.0[byte as usize] = false;
        self
    }

    /// How many bytes at the start of `bytes` are in it. Whole chunks spare a test for the end at each byte.
    fn run(&self, bytes: &[u8]) -> usize {
        let mut len = 0;
        for chunk in bytes.as_chunks::<8>().0 {
            if let Some(at) = chunk.iter().position(|&byte| !self.has(byte)) {
                return len + at;
            }
            len += chunk.len();
        }
        bytes.skip(len, |byte| self.has(byte))
    }

    #[inline]
    pub(crate) fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    #[inline]
    pub(crate) fn covers(&self, bytes: &[u8]) -> bool {
        self.run(bytes) == bytes.len()
    }

    /// Whether any of the bytes is in it.
    #[inline]
    pub(crate) fn meets(&self, bytes: &[u8]) -> bool {
        bytes.iter().any(|&byte| self.has(byte))
    }

    /// The end of the run of its bytes that starts at `at`.
    #[inline]
    pub(crate) fn end(&self, text: &[u8], at: usize) -> usize {
        if self.has(text.at(at)) { at + self.run(text.rest(at)) } else { at }
    }

    /// The same, after at most `limit` bytes.
    #[inline]
    pub(crate) fn end_within(&self, text: &[u8], at: usize, limit: usize) -> usize {
        let rest = text.rest(at);
        if limit < 8 || !self.has(rest.at(0)) {
            text.skip_at_most(at, limit, |byte| self.has(byte))
        } else {
            at + self.run(&rest[..limit.min(rest.len())])
        }
    }

    /// The start of the run of its bytes that ends at `at`, at most `limit` bytes back.
    #[inline]
    pub(crate) fn start_within(&self, text: &[u8], at: usize, limit: usize) -> usize {
        text.skip_back(at, limit, |byte| self.has(byte))
    }
}

pub(crate) static ANY: Class = Class::new("").complement();
pub(crate) static BLANK: Class = Class::new(" \t");
pub(crate) static DIGIT: Class = Class::new("0-9");
pub(crate) static HEX: Class = Class::new("0-9a-fA-F");
pub(crate) static LETTER: Class = Class::new("a-zA-Z");
pub(crate) static ALNUM: Class = Class::new("0-9a-zA-Z");
pub(crate) static UPPER: Class = Class::new("0-9A-Z");
pub(crate) static WORD: Class = Class::new("0-9a-zA-Z_");
pub(crate) static URL_SAFE: Class = Class::new("0-9a-zA-Z_-");
pub(crate) static DOTTED: Class = Class::new("0-9a-zA-Z_.-");
pub(crate) static BASE64: Class = Class::new("0-9a-zA-Z+/=");
/// Both base64 alphabets, without the padding.
pub(crate) static ANY_BASE64: Class = Class::new("0-9a-zA-Z+/_-");

#[inline]
pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

#[inline]
pub(crate) fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// White space or another control character.
#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    byte <= b' '
}

#[inline]
pub(crate) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// Whether the byte continues a UTF-8 character.
#[inline]
pub(crate) fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The bracket that closes this one.
#[inline]
pub(crate) fn closer_of(opener: u8) -> Option<u8> {
    match opener {
        b'(' => Some(b')'),
        b'[' | b'{' | b'<' => Some(opener + 2),
        _ => None,
    }
}
