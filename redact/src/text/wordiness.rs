//! Tells words from random text, by the first bytes of either.

use super::Peek;
use super::class::{ALNUM, Class, DIGIT, HEX, LETTER};

use super::find::{between, vowels};

const SAMPLE: usize = 48;

/// A sample, as one bit for each byte. Hostile text can ask at every few bytes, so nothing here loops over letters twice.
struct Sample {
    len: u32,
    small: u64,
    capital: u64,
    digit: u64,
    /// The first letter of each word, where a capital starts one as in `apiKey`.
    starts: u64,
    /// All letters of the words that can be pronounced.
    pronounceable: u64,
    /// Those of them that are not all capitals.
    unshouted: u64,
    /// How many of those words have a separator on either side.
    apart: u32,
}

impl Sample {
    fn of(text: &[u8]) -> Self {
        let (text, mut padded, mut masks) = (&text[..text.len().min(SAMPLE)], [0; SAMPLE], [0u64; 4]);
        padded[..text.len()].copy_from_slice(text);
        for (part, chunk) in padded.as_chunks().0.iter().enumerate() {
            let small = between(chunk, b'a', b'z') | between(chunk, 0x80, 0xff);
            let kinds = [small, between(chunk, b'A', b'Z'), between(chunk, b'0', b'9'), vowels(chunk)];
            masks = std::array::from_fn(|kind| masks[kind] | u64::from(kinds[kind]) << (16 * part));
        }
        let [small, capital, digit, vowel] = masks;
        let (letter, consonant) = (small | capital, (small | capital) & !vowel);
        let starts = capital & (small >> 1 | !(capital << 1)) | small & !(letter << 1);
        let inner = letter & !starts;
        let follows = consonant & inner;
        let clusters = consonant & follows >> 1 & follows >> 2 & follows >> 3 & follows >> 4;

        let mut sample = Self {
            len: text.len() as u32,
            small,
            capital,
            digit,
            starts,
            pronounceable: 0,
            unshouted: 0,
            apart: 0,
        };
        let mut long_enough = starts & inner >> 1 & inner >> 2;
        while long_enough != 0 {
            let start = long_enough.trailing_zeros();
            let len = 1 + (inner >> (start + 1)).trailing_ones();
            let word = ((1 << len) - 1) << start;
            if len <= 16 && word & clusters == 0 && (word & vowel).count_ones() * 5 >= len {
                sample.pronounceable |= word;
                sample.unshouted |= if word & small == 0 { 0 } else { word };
                sample.apart += u32::from((word << 1 | word >> 1) & !word & (letter | digit) == 0);
            }
            long_enough &= long_enough - 1;
        }
        sample
    }

    fn letters(&self) -> u64 {
        self.small | self.capital
    }

    fn digits_before_letters(&self) -> u32 {
        (self.digit & self.letters() >> 1).count_ones()
    }

    fn is_mostly_words(&self) -> bool {
        let symbols = (self.letters() | self.digit).count_ones();
        let separators = self.len - symbols;
        // Random text has pronounceable stretches too, but digits and capitals break it up without a separator.
        let is_choppy = self.digits_before_letters() > separators + 1
            || separators == 0 && self.starts.count_ones() * 4 > self.len;
        !is_choppy && self.pronounceable.count_ones() * 2 > symbols
    }
}

/// Whether the start of a text is mostly words, as names and paths are and generated secrets are not.
pub(crate) fn reads_as_words(text: &[u8]) -> bool {
    Sample::of(text).is_mostly_words()
}

/// Stricter than [`reads_as_words`], for where a wrong guess would let a token through.
pub(crate) fn reads_as_name(text: &[u8]) -> bool {
    let sample = Sample::of(text);
    let is_one_case = sample.small == 0 || sample.capital == 0;
    // Short words, numbers and hashes may stand between separators, and random text has few of those.
    let is_joined = is_one_case && sample.apart > 1;
    let in_words = if is_one_case { sample.pronounceable } else { sample.unshouted };
    let is_spelled_out =
        sample.digits_before_letters() == 0 && in_words.count_ones() * 5 >= sample.letters().count_ones() * 4;
    sample.is_mostly_words() && (is_joined || is_spelled_out)
}

/// One word of letters and digits in no order, as anything from a hex digest to base64 is.
pub(crate) fn looks_generated(value: &[u8]) -> bool {
    static GENERATED: Class = Class::new("0-9a-zA-Z_.+/=~%:!*-");
    let is_address = value.has(0, "0x") && value.len() < 34 && HEX.covers(value.rest(2));
    if value.len() < 12 || is_address || !GENERATED.covers(&value[..value.len().min(SAMPLE)]) {
        return false;
    }
    let sample = Sample::of(value);
    let has_both_cases = sample.capital.count_ones() > 2 && sample.small.count_ones() > 2;
    // A version or a licence has dots between short parts.
    let is_in_pieces = value.len() < SAMPLE
        && value.contains(&b'.')
        && value.split(|byte| !byte.is_ascii_alphanumeric()).all(|part| part.len() < 6);
    !is_in_pieces
        && sample.letters().count_ones() > 2
        && (sample.digit != 0 || has_both_cases)
        && !sample.is_mostly_words()
}

/// Much stricter than [`looks_generated`], for a word with no name before it: both cases, mixed as chance mixes them.
pub(crate) fn looks_random(word: &[u8]) -> bool {
    starts_randomly(word) || word.len() > SAMPLE + SAMPLE / 4 && starts_randomly(&word[word.len() - SAMPLE..])
}

fn starts_randomly(word: &[u8]) -> bool {
    let sample = Sample::of(word);
    let Sample { small, capital, digit, .. } = sample;
    let symbols = (small | capital | digit).count_ones();
    let changes =
        (small & (capital | digit) >> 1 | capital & (small | digit) >> 1 | digit & (small | capital) >> 1)
            .count_ones();
    let is_mixed = capital.count_ones() * 7 >= symbols && small.count_ones() * 7 >= symbols;
    // A name has long stretches in one case, whether or not they can be pronounced.
    let in_stretches = |kind: u64, len: u32| {
        let starts = (1..len).fold(kind, |starts, shift| starts & kind >> shift);
        (0..len).fold(0, |all, shift| all | starts << shift)
    };
    let in_names =
        (sample.unshouted & (in_stretches(small, 3) | capital) | in_stretches(capital, 6)).count_ones();
    // The more often a digit breaks it up, the more of it may read as names, in tenths.
    let most = match sample.digits_before_letters() {
        0 => 4,
        1 => 5,
        2 | 3 => 6,
        _ => 7,
    };
    is_mixed && changes * 3 >= symbols && in_names * 10 < symbols * most && !HEX.covers(word)
}

/// Stricter than [`is_odd`]: generated, or a word and a number, or with a symbol inside that no name or format has.
pub(crate) fn looks_like_password(word: &[u8]) -> bool {
    static SYMBOL: Class = Class::new("!@#$^*?");
    static SYNTAX: Class = Class::new("\0- \\{}[]()<>%:,|");
    if word.len() < 8 || SYNTAX.meets(&word[..word.len().min(SAMPLE)]) {
        return false;
    }
    let letters = LETTER.end_within(word, 0, 24);
    let digits = DIGIT.end_within(word, letters, 6);
    let is_numbered_word = letters >= 4
        && digits >= letters + 2
        && word.len() <= digits + 2
        && (SYMBOL.covers(&word[digits..]) || digits == letters + 4)
        && word[1..letters].iter().all(u8::is_ascii_lowercase);
    let is_address = word.contains(&b'.') && word.iter().any(|byte| b"@/".contains(byte));
    let is_marked =
        letters < word.len() && SYMBOL.meets(&word[1..]) && DIGIT.meets(word) && LETTER.meets(word);
    // Too short to look generated, but no name has digits in two places between letters of both cases.
    let is_shuffled = || {
        let sample = Sample::of(word);
        word.len() < 12
            && ALNUM.covers(word)
            && sample.digits_before_letters() > 1
            && sample.small != 0
            && sample.capital.count_ones() > 1
    };
    is_numbered_word
        || is_shuffled()
        || !is_address && (is_marked || looks_generated(word) && !reads_as_name(word))
}

/// One word that no sentence has: letters with a digit or a symbol among them, as most passwords are.
pub(crate) fn is_odd(word: &[u8]) -> bool {
    static SYMBOL: Class = Class::new("!@#$%^*+?~");
    let (sample, inner) = (&word[..word.len().min(SAMPLE)], word.get(1..word.len().clamp(1, SAMPLE) - 1));
    let is_marked = DIGIT.meets(sample) || inner.is_some_and(|inner| SYMBOL.meets(inner));
    !word.starts_with(b"**")
        && word.len() >= 6
        && LETTER.meets(sample)
        && !sample.contains(&b' ')
        && (is_marked || looks_generated(word))
}
