//! Tells words from random text, by the first bytes of either.

const SAMPLE: usize = 48;

/// For each byte, a bit in each quarter: whether it is a small letter, a capital, a digit and a vowel.
const KINDS: [u64; 256] = {
    let (mut kinds, mut index) = ([0; 256], 0);
    while index < kinds.len() {
        let byte = index as u8;
        let is_vowel = matches!(byte | 0x20, b'a' | b'e' | b'i' | b'o' | b'u' | b'y');
        kinds[index] = (byte.is_ascii_lowercase() || !byte.is_ascii()) as u64
            | (byte.is_ascii_uppercase() as u64) << 16
            | (byte.is_ascii_digit() as u64) << 32
            | (is_vowel as u64) << 48;
        index += 1;
    }
    kinds
};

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
        let (text, mut masks) = (&text[..text.len().min(SAMPLE)], [0; 4]);
        for (part, bytes) in text.chunks(16).enumerate() {
            let kinds =
                bytes.iter().enumerate().fold(0, |kinds, (at, &byte)| kinds | KINDS[usize::from(byte)] << at);
            masks = std::array::from_fn(|kind| masks[kind] | (kinds >> (16 * kind) & 0xffff) << (16 * part));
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
