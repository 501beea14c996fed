//! Email addresses.

use std::ops::Range;

use crate::text::Peek;
use crate::text::class::Class;
use crate::text::escapes::trim_escape;
use crate::text::words::WordSet;

static LOCAL: Class = Class::new("0-9a-zA-Z._%+-");
static DOMAIN: Class = Class::new("0-9a-zA-Z.-");
/// `logo@2x.png` and `getty@tty1.service` are files.
static FILE_ENDINGS: WordSet =
    WordSet::new("png jpg jpeg gif svg webp service socket timer target mount slice");

/// The address whose `@` is at `at_sign`.
pub(super) fn around(text: &[u8], at_sign: usize) -> Option<Range<usize>> {
    if text.at(at_sign) != b'@' {
        return None;
    }
    let end = text.skip_at_most(at_sign + 1, 255, |byte| DOMAIN.has(byte));
    let end = text.skip_back(end, end - at_sign - 1, |byte| matches!(byte, b'.' | b'-'));
    let top = text.skip_back(end, 24, |byte| byte.is_ascii_alphabetic());
    if end - top < 2 || text.before(top) != b'.' || top <= at_sign + 2 || FILE_ENDINGS.has(&text[top..end]) {
        return None;
    }
    // Two-byte letters, as in `josé`. Longer ones are scripts that put no space before an address.
    let mut start = at_sign;
    while at_sign - start < 64 {
        start -= match (text.before(start.saturating_sub(1)), text.before(start)) {
            (_, byte) if LOCAL.has(byte) => 1,
            (0xc3..=0xdf, 0x80..=0xbf) => 2,
            _ => break,
        };
    }
    let start = trim_escape(text, start).min(at_sign);
    let is_git_remote = &text[start..at_sign] == b"git";
    (start < at_sign && !is_git_remote).then_some(start..end)
}
