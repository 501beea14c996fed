//! Base64 in either alphabet, which may have been cut anywhere or glued to other letters.

use std::ops::Range;

use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::Peek;
use super::class::Class;

const LENIENT: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The least base64 that is decoded: twelve bytes of text.
const SAMPLE: usize = 16;

fn standard_digit(digit: u8) -> u8 {
    match digit {
        b'-' => b'+',
        b'_' => b'/',
        digit => digit,
    }
}

/// The first place in `digits` at which twelve bytes of ASCII text are encoded.
pub(crate) fn text_start(text: &[u8], digits: Range<usize>) -> Option<usize> {
    static FIRST: Class = Class::new("C-Za-f");
    static SECOND: Class = Class::new("A-HQ-Xg-nw-z0-3");
    static THIRD: Class = Class::new("ABEFIJMNQRUVYZcdghklopstwx014589");
    let is_text = |sample: &[u8; SAMPLE]| {
        let mut decoded = [0; SAMPLE / 4 * 3];
        // Almost all that is not base64 of text fails this much cheaper test.
        sample.chunks(4).all(|quad| FIRST.has(quad[0]) & SECOND.has(quad[1]) & THIRD.has(quad[2]))
            && LENIENT.decode_slice(sample.map(standard_digit), &mut decoded) == Ok(decoded.len())
            && decoded.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r'))
    };
    text[digits.clone()].array_windows().position(is_text).map(|at| digits.start + at)
}

/// Appends what the lines encode. They are read in step with the first text in them.
pub(crate) fn decode(text: &[u8], lines: &[Range<usize>], digits: &mut Vec<u8>, decoded: &mut Vec<u8>) {
    digits.clear();
    digits.extend(lines.iter().flat_map(|line| &text[line.clone()]).map(|&digit| standard_digit(digit)));
    let start = text_start(digits, 0..digits.len()).unwrap_or_default() % 4;
    let end = digits.skip(start, |digit| digit != b'=');
    // Every digit is of the alphabet, and only one length fails.
    let _ = LENIENT.decode_vec(&digits[start..end - usize::from((end - start) % 4 == 1)], decoded);
}
