//! Sets of bytes.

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

    #[inline]
    pub(crate) fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    pub(crate) fn covers(&self, bytes: &[u8]) -> bool {
        bytes.iter().all(|&byte| self.has(byte))
    }

    pub(crate) fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(true, |within, (&ours, &theirs)| within & (theirs | !ours))
    }
}

pub(crate) static DIGIT: Class = Class::new("0-9");
pub(crate) static HEX: Class = Class::new("0-9a-fA-F");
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
