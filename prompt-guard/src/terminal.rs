//! Terminal escape sequences (ECMA-48).
//!
//! A terminal lets an unfinished sequence swallow whatever follows, and so would let one log line hide the rest.
//! Here only a finished sequence counts; of any other, the control character alone is removed.

/// The length of the finished sequence that `text` begins with.
pub(crate) fn sequence_len(text: &str) -> Option<usize> {
    // An introducer is two bytes in both its forms: ESC and a character, or a C1 control in UTF-8.
    let rest = match text.as_bytes() {
        [0x1b, b'[', rest @ ..] | [0xc2, 0x9b, rest @ ..] => control_sequence(rest)?,
        [0x1b, b']' | b'P' | b'X' | b'^' | b'_', rest @ ..]
        | [0xc2, 0x90 | 0x98 | 0x9d..=0x9f, rest @ ..] => control_string(rest)?,
        // Character sets and line sizes, as in the `ESC ( B` of `tput sgr0`.
        [0x1b, b'(' | b')' | b'*' | b'+' | b'#' | b'%', b'0'..=b'9' | b'@'..=b'Z', rest @ ..] => rest,
        [0x1b, b'7' | b'8' | b'=' | b'>' | b'c' | b'D' | b'E' | b'H' | b'M' | b'\\', rest @ ..] => rest,
        _ => return None,
    };
    Some(text.len() - rest.len())
}

fn control_sequence(bytes: &[u8]) -> Option<&[u8]> {
    let parameters = bytes.iter().take_while(|byte| matches!(byte, b'0'..=b'?')).count();
    match &bytes[parameters..] {
        [b'@'..=b'~', rest @ ..] | [b'!' | b'"' | b'$' | b'\'', b'@'..=b'~', rest @ ..] => Some(rest),
        [b' ', b'q', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// Giving up at any other control keeps a string within its line, and the whole scan linear.
fn control_string(mut bytes: &[u8]) -> Option<&[u8]> {
    loop {
        match bytes {
            [0x07, rest @ ..] | [0x1b, b'\\', rest @ ..] | [0xc2, 0x9c, rest @ ..] => return Some(rest),
            [] | [0..0x20, ..] | [0xc2, 0x80..=0x9f, ..] => return None,
            [_, rest @ ..] => bytes = rest,
        }
    }
}
