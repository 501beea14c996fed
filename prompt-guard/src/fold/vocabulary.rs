//! What single words say about a line. To teach folding a word, add it to a list here.

/// Levels and words that mark an error, in any case. Here and below, only a word's first eight letters count.
#[rustfmt::skip]
const ERROR: &[u64] = &stems([
    "error", "fatal", "panic", "panicked", "critical", "crit", "severe", "emerg", "exception", "traceback",
    "oom", "oomkilled", "segfault", "sigsegv", "crashed", "crashloopbackoff", "deadlock", "corrupt", "corrupted",
]);

/// Words that tell of trouble, but are common in healthy logs too.
#[rustfmt::skip]
const TROUBLE: &[u64] = &stems([
    "warn", "warning", "err", "errors", "fail", "failed", "failing", "failure", "failures", "refused", "denied",
    "timeout", "timed", "killed", "crash", "abort", "aborted", "unreachable", "unavailable", "unhealthy", "evicted",
    "exhausted", "exceeded", "cannot", "unable",
]);

/// The ends of names such as `KeyError`.
const ERROR_ENDINGS: [&[u8]; 2] = [b"Error", b"Exception"];

/// Parts of a time.
#[rustfmt::skip]
const CALENDAR: &[u64] = &stems([
    "mon", "tue", "wed", "thu", "fri", "sat", "sun", "am", "pm",
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
]);

/// Words after which a small number is a name and not an amount, so that `status=503` is no `status=200`.
#[rustfmt::skip]
pub(super) const BEFORE_A_CODE: [(&str, CodeIs); 12] = [
    ("status", CodeIs::Next), ("Status", CodeIs::Next), ("statusCode", CodeIs::Next), ("code", CodeIs::Next),
    ("level", CodeIs::Next), ("errno", CodeIs::Next), ("HTTP", CodeIs::AfterVersion), ("GET", CodeIs::AfterPath),
    ("POST", CodeIs::AfterPath), ("PUT", CodeIs::AfterPath), ("PATCH", CodeIs::AfterPath), ("DELETE", CodeIs::AfterPath),
];

#[derive(Clone, Copy)]
pub(super) enum CodeIs {
    Next,
    AfterVersion,
    AfterPath,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sense {
    /// A time or an id that happens to have no digit.
    Noise,
    Plain,
    Trouble,
    Error,
}

pub(super) fn sense(word: &[u8]) -> Sense {
    // A server's error, or the level of one as pino writes it.
    let is_bad_code = matches!(word, [b'5', b'0'..=b'9', ..]);
    let stem = stem(word);
    if is_bad_code || ERROR.contains(&stem) || ERROR_ENDINGS.iter().any(|end| word.ends_with(end)) {
        Sense::Error
    } else if TROUBLE.contains(&stem) {
        Sense::Trouble
    } else if CALENDAR.contains(&stem) || looks_generated(word) {
        Sense::Noise
    } else {
        Sense::Plain
    }
}

/// What a line's level says, if it is written as klog does: `E0312 09:15:02`.
pub(super) fn sense_of_level(line: &[u8]) -> Sense {
    match line {
        [b'E' | b'F', b'0' | b'1', _, _, b'0'..=b'9', b' ', ..] => Sense::Error,
        [b'W', b'0' | b'1', _, _, b'0'..=b'9', b' ', ..] => Sense::Trouble,
        _ => Sense::Plain,
    }
}

/// Whether a word after this byte is likely to be a value or a part of a name, and not a word of the message.
pub(super) fn introduces_value(byte: u8) -> bool {
    matches!(byte, b'=' | b'.' | b'/' | b'"' | b'\'' | b'\\' | b'@' | b'_' | b'-')
}

fn looks_generated(word: &[u8]) -> bool {
    let is_hex = || word.iter().all(|letter| matches!(letter | 0x20, b'a'..=b'f'));
    let has_no_vowel =
        || word.iter().all(|letter| letter.is_ascii() && !b"aeiouy".contains(&(letter | 0x20)));
    let case_changes = || word.windows(2).filter(|pair| (pair[0] ^ pair[1]) & 0x20 != 0).count();
    match word.len() {
        0..4 => false,
        4 => is_hex(),
        5..10 => is_hex() || has_no_vowel(),
        len => is_hex() || word.is_ascii() && case_changes() * 2 >= len,
    }
}

const fn stem(word: &[u8]) -> u64 {
    let (mut stem, mut at) = (0, 0);
    while at < word.len() && at < 8 {
        stem = stem << 8 | word[at].to_ascii_lowercase() as u64;
        at += 1;
    }
    stem
}

const fn stems<const N: usize>(words: [&str; N]) -> [u64; N] {
    let (mut stems, mut index) = ([0; N], 0);
    while index < N {
        stems[index] = stem(words[index].as_bytes());
        index += 1;
    }
    stems
}
