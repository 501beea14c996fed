//! International bank account numbers.

use std::ops::Range;

use super::starts_word;
use crate::text::Peek;
use crate::text::class::{ALNUM, UPPER};

/// Each country's code, followed by the length of its numbers.
const COUNTRIES: &[u8] =
    b"AD24AE23AL28AT20AZ28BA20BE16BG22BH22BI27BR29BY28CH21CR22CY28CZ24DE22DJ27DK18DO28EE20\
    EG29ES24FI18FK18FO18FR27GB22GE22GI23GL18GR27GT28HN28HR21HU28IE22IL23IQ23IS26IT27JO30KW30KZ20LB28LC32LI21\
    LT20LU20LV21LY25MC27MD24ME22MK19MN20MR27MT31MU30NI28NL18NO15OM23PK24PL28PS29PT25QA29RO24RS22RU33SA24SC31\
    SD18SE24SI19SK24SM27SO23ST25SV28TL23TN24TR26UA29VA22VG24XK20YE30";

/// The number that starts at `start`, written in one piece or in groups of four.
pub(super) fn at(text: &[u8], start: usize) -> Option<Range<usize>> {
    let head = text.rest(start).first_chunk::<4>().filter(|head| head[2..].iter().all(u8::is_ascii_digit))?;
    let country =
        COUNTRIES.chunks(4).find(|country| country[..2] == head[..2]).filter(|_| starts_word(text, start))?;
    let len = usize::from(country[2] - b'0') * 10 + usize::from(country[3] - b'0');
    let end = start + len + if text.at(start + 4) == b' ' { (len - 1) / 4 } else { 0 };
    let rest = text.get(start + 4..end)?;
    let symbols = || rest.iter().chain(head).filter(|&&byte| UPPER.has(byte));
    // ISO 7064: with its first four symbols moved to the end, the number leaves 1 when divided by 97.
    let remainder = symbols().fold(0, |sum: u32, &symbol| match symbol {
        b'0'..=b'9' => (sum * 10 + u32::from(symbol - b'0')) % 97,
        _ => (sum * 100 + u32::from(symbol - b'A') + 10) % 97,
    });
    let is_whole = rest.iter().all(|&byte| UPPER.has(byte) || byte == b' ') && !ALNUM.has(text.at(end));
    (is_whole && symbols().count() == len && remainder == 1).then_some(start..end)
}
