//! The escapes of a JSON string that is known to be well formed.

use crate::text::Peek;
use crate::text::escapes::hex_value;

/// The character that the escape at `at` stands for, and the escape's length.
fn escape_at(raw: &[u8], at: usize) -> (char, usize) {
    let unit =
        |at: usize| raw.get(at + 2..at + 6).filter(|_| raw.rest(at).starts_with(b"\\u")).and_then(hex_value);
    let Some(first) = unit(at) else {
        let named = [(b'b', 8), (b'f', 12), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t')];
        let byte =
            named.iter().find(|(name, _)| *name == raw.at(at + 1)).map_or(raw.at(at + 1), |(_, byte)| *byte);
        return (char::from(byte), 2);
    };
    let units = [first as u16, unit(at + 6).unwrap_or_default() as u16];
    let character =
        char::decode_utf16(units).next().and_then(Result::ok).unwrap_or(char::REPLACEMENT_CHARACTER);
    (character, 6 * character.len_utf16())
}

pub(super) fn unescape(raw: &[u8]) -> Vec<u8> {
    let (mut text, mut at) = (Vec::with_capacity(raw.len()), 0);
    while let Some(plain) = memchr::memchr(b'\\', raw.rest(at)) {
        let (character, len) = escape_at(raw, at + plain);
        text.extend_from_slice(&raw[at..at + plain]);
        text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        at += plain + len;
    }
    text.extend_from_slice(raw.rest(at));
    text
}

/// Turns ascending offsets in the unescaped text into offsets in `raw`.
pub(super) struct Offsets<'a> {
    raw: &'a [u8],
    in_raw: usize,
    in_text: usize,
}

impl<'a> Offsets<'a> {
    pub(super) fn new(raw: &'a [u8]) -> Self {
        Self { raw, in_raw: 0, in_text: 0 }
    }

    pub(super) fn raw(&mut self, offset: usize) -> usize {
        while self.in_text < offset {
            let (text_len, raw_len) = match self.raw.at(self.in_raw) {
                b'\\' => {
                    let (character, len) = escape_at(self.raw, self.in_raw);
                    (character.len_utf8(), len)
                }
                _ => (1, 1),
            };
            (self.in_text, self.in_raw) = (self.in_text + text_len, self.in_raw + raw_len);
        }
        self.in_raw
    }
}
