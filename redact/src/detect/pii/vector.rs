//! Marks where each kind of personal data may be, from the layout of digits and punctuation.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::{COUNT, Kinds, Pii, check};
use crate::detect::Claims;
use crate::scan::{BLOCK, places, prefetch};
use crate::text::Peek;

/// So many blocks have their masks combined at once.
const LANES: usize = 8;
/// Blocks overlap, so that no block needs anything from the next.
const STRIDE: usize = BLOCK - 16;

/// Whether each byte is from `first` to `last`.
#[inline(always)]
fn in_range<S: Simd>(bytes: S::u8s, first: u8, last: u8) -> S::mask8s {
    // Shifts the range to the bottom of the signed bytes, where one comparison does.
    let shifted: S::i8s = (bytes + 0x80u8.wrapping_sub(first)).bitcast();
    shifted.simd_lt((0x81 + (last - first)).cast_signed())
}

/// One bit for each byte, for each of some blocks.
#[derive(Default)]
struct Masks {
    digit: [u64; LANES],
    /// One bit only, for the byte before the block.
    after_digit: [u64; LANES],
    capital: [u64; LANES],
    dot: [u64; LANES],
    colon: [u64; LANES],
    at_sign: [u64; LANES],
    /// Space, dash or dot.
    separator: [u64; LANES],
    /// `(`, `)`, `*` or `+`.
    phone_mark: [u64; LANES],
}

#[inline(always)]
fn classify<S: Simd>(simd: S, block: &[u8; BLOCK], masks: &mut Masks, lane: usize) {
    for part in 0..BLOCK / S::u8s::LEN {
        let at = part * S::u8s::LEN;
        let bytes = S::u8s::from_slice(simd, &block[at..at + S::u8s::LEN]);
        let dot = bytes.simd_eq(b'.');
        masks.digit[lane] |= in_range::<S>(bytes, b'0', b'9').to_bitmask() << at;
        masks.capital[lane] |= in_range::<S>(bytes, b'A', b'Z').to_bitmask() << at;
        masks.dot[lane] |= dot.to_bitmask() << at;
        masks.colon[lane] |= bytes.simd_eq(b':').to_bitmask() << at;
        masks.at_sign[lane] |= bytes.simd_eq(b'@').to_bitmask() << at;
        masks.separator[lane] |= (dot | bytes.simd_eq(b' ') | bytes.simd_eq(b'-')).to_bitmask() << at;
        masks.phone_mark[lane] |= (bytes & !3).simd_eq(b'(').to_bitmask() << at;
    }
}

/// Where each kind's verifier has to look, in the order of [`Pii::ALL`]. No layout looks more than
/// 15 bytes ahead, so a block's first [`STRIDE`] bytes are final.
#[inline(always)]
fn marks<S: Simd>(simd: S, masks: &Masks) -> [u64x8<S>; COUNT] {
    let (digit, after_digit) =
        (u64x8::from_slice(simd, &masks.digit), u64x8::from_slice(simd, &masks.after_digit));
    let (capital, dot) = (u64x8::from_slice(simd, &masks.capital), u64x8::from_slice(simd, &masks.dot));
    let (colon, at_sign) = (u64x8::from_slice(simd, &masks.colon), u64x8::from_slice(simd, &masks.at_sign));
    let (separator, phone_mark) =
        (u64x8::from_slice(simd, &masks.separator), u64x8::from_slice(simd, &masks.phone_mark));
    let two = digit & digit >> 1;
    let three = two & digit >> 2;
    let four = two & two >> 2;
    let first = digit & !(digit << 1 | after_digit);

    let octet_end = digit & dot >> 1 & digit >> 2;
    let ipv4 = octet_end & within(octet_end & within(octet_end));

    let ipv6 = colon & colon >> 1 | next_colon(colon, next_colon(colon, next_colon(colon, colon)));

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

/// Where one of `ends` is two to four bytes further on.
#[inline(always)]
fn within<S: Simd>(ends: u64x8<S>) -> u64x8<S> {
    ends >> 2 | ends >> 3 | ends >> 4
}

/// The colons that have one of `later` a group of an IPv6 address further on.
#[inline(always)]
fn next_colon<S: Simd>(colon: u64x8<S>, later: u64x8<S>) -> u64x8<S> {
    colon & (within(later) | later >> 5)
}

#[inline(always)]
pub(super) fn scan<S: Simd>(simd: S, kinds: Kinds, text: &[u8], out: &mut dyn Claims) {
    let wanted = kinds.0.map(|is_on| if is_on { (1u64 << STRIDE) - 1 } else { 0 });
    for origin in (0..text.len()).step_by(LANES * STRIDE) {
        let mut masks = Masks::default();
        for lane in 0..LANES {
            let (base, rest) = (origin + lane * STRIDE, text.rest(origin + lane * STRIDE));
            prefetch::ahead(rest);
            masks.after_digit[lane] = text.before(base).is_ascii_digit().into();
            if let Some(block) = rest.first_chunk() {
                classify(simd, block, &mut masks, lane);
            } else if !rest.is_empty() {
                let mut padded = [0; BLOCK];
                padded[..rest.len()].copy_from_slice(rest);
                classify(simd, &padded, &mut masks, lane);
            }
        }
        for ((&kind, marks), wanted) in Pii::ALL.iter().zip(marks(simd, &masks)).zip(wanted) {
            let marks = marks & wanted;
            for lane in places(0, marks.simd_eq(0).to_bitmask() ^ ((1 << LANES) - 1)) {
                places(origin + lane * STRIDE, marks[lane]).for_each(|at| check(kind, text, at, out));
            }
        }
    }
}
