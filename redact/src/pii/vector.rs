//! Marks where each kind of personal data may be, from the layout of digits and punctuation.

use fearless_simd::prelude::*;

use super::{COUNT, Pii, check};
use crate::detect::Search;
use crate::scan::places;
use crate::scan::stride::STRIDE;
use crate::scan::vector::{BLOCK, in_range};

/// One bit for each byte of a block.
#[derive(Default)]
struct Masks {
    digit: u64,
    capital: u64,
    dot: u64,
    colon: u64,
    at_sign: u64,
    /// Space, dash or dot.
    separator: u64,
    /// `(`, `)`, `*` or `+`.
    phone_mark: u64,
}

#[inline(always)]
fn classify<S: Simd>(simd: S, block: &[u8; BLOCK]) -> Masks {
    let mut masks = Masks::default();
    for part in 0..BLOCK / S::u8s::LEN {
        let at = part * S::u8s::LEN;
        let bytes = S::u8s::from_slice(simd, &block[at..at + S::u8s::LEN]);
        let dot = bytes.simd_eq(b'.');
        masks.digit |= in_range::<S>(bytes, b'0', b'9').to_bitmask() << at;
        masks.capital |= in_range::<S>(bytes, b'A', b'Z').to_bitmask() << at;
        masks.dot |= dot.to_bitmask() << at;
        masks.colon |= bytes.simd_eq(b':').to_bitmask() << at;
        masks.at_sign |= bytes.simd_eq(b'@').to_bitmask() << at;
        masks.separator |= (dot | bytes.simd_eq(b' ') | bytes.simd_eq(b'-')).to_bitmask() << at;
        masks.phone_mark |= (bytes & !3).simd_eq(b'(').to_bitmask() << at;
    }
    masks
}

/// Where each kind's verifier has to look, in the order of [`Pii::ALL`]. No layout looks more than
/// 15 bytes ahead, so a block's first [`STRIDE`] bytes are final.
#[inline(always)]
fn marks(masks: &Masks, after_digit: u64) -> [u64; COUNT] {
    let Masks { digit, capital, dot, colon, at_sign, separator, phone_mark } = *masks;
    let two = digit & digit >> 1;
    let three = two & digit >> 2;
    let four = two & two >> 2;
    let first = digit & !(digit << 1 | after_digit);

    let octet_end = digit & dot >> 1 & digit >> 2;
    let within = |ends: u64| ends >> 2 | ends >> 3 | ends >> 4;
    let ipv4 = octet_end & within(octet_end & within(octet_end));

    let next_colon = |colons: u64| colon & (within(colons) | colons >> 5);
    let ipv6 = colon & colon >> 1 | next_colon(next_colon(next_colon(colon)));

    let area = first & three & separator >> 3;
    let in_number = digit | separator | phone_mark;
    let dialled = in_number & in_number >> 1;
    let phone = area & three >> 4 & separator >> 7 & four >> 8
        | phone_mark & digit >> 1 & dialled >> 2 & dialled >> 4 & dialled >> 6;
    let card = first & four & (four >> 4 & four >> 8 | separator >> 4 & four >> 5 & digit >> 10);
    let iban = capital & capital >> 1 & two >> 2;
    let ssn = area & two >> 4 & separator >> 6 & four >> 7;
    [at_sign, ipv4, ipv6, phone, card, iban, ssn]
}

#[inline(always)]
pub(super) fn scan<S: Simd>(simd: S, search: &mut Search<'_>) {
    let text = search.text;
    let wanted = search.engine.pii.0.map(|is_on| if is_on { (1 << STRIDE) - 1 } else { 0 });
    let (mut base, mut after_digit) = (0, 0);
    while base < text.len() {
        let rest = &text[base..];
        let masks = if let Some(block) = rest.first_chunk() {
            classify(simd, block)
        } else {
            let mut padded = [0; BLOCK];
            padded[..rest.len()].copy_from_slice(rest);
            classify(simd, &padded)
        };
        for ((&kind, marks), wanted) in Pii::ALL.iter().zip(marks(&masks, after_digit)).zip(wanted) {
            places(base, marks & wanted).for_each(|at| check(search, kind, at));
        }
        (base, after_digit) = (base + STRIDE, masks.digit >> (STRIDE - 1) & 1);
    }
}
