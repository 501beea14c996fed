//! What is written in place of a secret.

use std::fmt;
use std::ops::Range;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::error::BuildError;
use crate::text::Peek;
use crate::text::class::{Class, DOTTED};

const MASK: &str = "[REDACTED]";
const MASK_OPENING: &str = "[REDACTED";
/// The longest rule id, and the longest fixed text.
pub(crate) const MAX_LABEL_LEN: usize = 64;
const MIN_KEY_LEN: usize = 16;
const PSEUDONYM_BYTES: usize = 8;

/// All that a standard mask holds before its closing bracket.
static LABEL: Class = Class::new("0-9a-zA-Z_.:[-");

/// What a [`Redactor`](crate::Redactor) writes in place of a secret. The default is `[REDACTED]`.
#[derive(Clone)]
pub struct Replacement(Mode);

#[derive(Clone)]
enum Mode {
    Fixed(String),
    RuleName,
    Pseudonym(Vec<u8>),
}

impl Replacement {
    /// The same text for every secret: 1 to 64 bytes, without white space, quotes or backslashes.
    pub fn fixed(text: impl Into<String>) -> Self {
        Self(Mode::Fixed(text.into()))
    }

    /// The id of the rule that matched, as in `[REDACTED:jwt]`.
    pub fn rule_name() -> Self {
        Self(Mode::RuleName)
    }

    /// The first 64 bits of the secret's HMAC-SHA-256, as in `[REDACTED:5d1f0c9a77e2b340]`.
    ///
    /// Equal secrets get equal pseudonyms. The key needs 16 bytes or more, and whoever has it can
    /// test guesses.
    pub fn pseudonym(key: impl Into<Vec<u8>>) -> Self {
        Self(Mode::Pseudonym(key.into()))
    }
}

impl Default for Replacement {
    fn default() -> Self {
        Self::fixed(MASK)
    }
}

impl fmt::Debug for Replacement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Mode::Fixed(_) => "Replacement::fixed(..)",
            Mode::RuleName => "Replacement::rule_name()",
            Mode::Pseudonym(_) => "Replacement::pseudonym(..)",
        })
    }
}

/// A string or a byte buffer that redacted text is written to.
pub(crate) trait Output {
    type Source: AsRef<[u8]> + ?Sized;
    fn copy(&mut self, source: &Self::Source, range: Range<usize>);
    fn put(&mut self, text: &str);
}

impl Output for String {
    type Source = str;

    #[inline]
    fn copy(&mut self, source: &str, range: Range<usize>) {
        self.push_str(&source[range]);
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.push_str(text);
    }
}

impl Output for Vec<u8> {
    type Source = [u8];

    #[inline]
    fn copy(&mut self, source: &[u8], range: Range<usize>) {
        self.extend_from_slice(&source[range]);
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
    }
}

pub(crate) enum Replacer {
    Fixed(String),
    RuleName,
    Pseudonym(Box<Hmac<Sha256>>),
}

impl Default for Replacer {
    fn default() -> Self {
        Self::Fixed(MASK.to_owned())
    }
}

impl Replacer {
    pub(crate) fn new(replacement: Replacement) -> Result<Self, BuildError> {
        let short_key = BuildError::PseudonymKeyTooShort { minimum: MIN_KEY_LEN };
        match replacement.0 {
            Mode::Fixed(text) => {
                // Any of these could end the string, value or line that the text is written into.
                let breaks_syntax = |c: char| c.is_whitespace() || c.is_control() || "\"'`\\".contains(c);
                let fits = (1..=MAX_LABEL_LEN).contains(&text.len()) && !text.contains(breaks_syntax);
                if fits { Ok(Self::Fixed(text)) } else { Err(BuildError::UnsafeReplacement) }
            }
            Mode::RuleName => Ok(Self::RuleName),
            Mode::Pseudonym(key) if key.len() < MIN_KEY_LEN => Err(short_key),
            Mode::Pseudonym(key) => {
                Ok(Self::Pseudonym(Box::new(Hmac::new_from_slice(&key).or(Err(short_key))?)))
            }
        }
    }

    #[inline]
    pub(crate) fn write<'a>(&self, rule: impl FnOnce() -> &'a str, secret: &[u8], out: &mut impl Output) {
        match self {
            Self::Fixed(text) => out.put(text),
            Self::RuleName => write_labelled(rule(), out),
            Self::Pseudonym(keyed) => {
                let digest = Hmac::clone(keyed).chain_update(secret).finalize().into_bytes();
                let number =
                    digest.iter().take(PSEUDONYM_BYTES).fold(0, |sum, &byte| sum << 8 | u64::from(byte));
                write_labelled(&format!("{number:016x}"), out);
            }
        }
    }

    /// The end of the mask that starts at `at`. The standard forms count in every mode.
    #[inline]
    pub(crate) fn mask_end(&self, text: &[u8], at: usize) -> Option<usize> {
        if let Self::Fixed(fixed) = self
            && text.at(at) == fixed.as_bytes().at(0)
            && text.rest(at).starts_with(fixed.as_bytes())
        {
            return Some(at + fixed.len());
        }
        if !text.rest(at).starts_with(MASK_OPENING.as_bytes()) {
            return None;
        }
        let mut end = at + MASK_OPENING.len();
        if text.at(end) == b':' {
            end = text.skip_at_most(end + 1, MAX_LABEL_LEN, |byte| DOTTED.has(byte));
        }
        (text.at(end) == b']').then_some(end + 1)
    }

    pub(crate) fn is_mask(&self, value: &[u8]) -> bool {
        self.mask_end(value, 0) == Some(value.len())
    }

    pub(crate) fn holds_mask(&self, text: &[u8]) -> bool {
        let own = if let Self::Fixed(fixed) = self { fixed.as_bytes().at(0) } else { b'[' };
        memchr::memchr2_iter(own, b'[', text).any(|at| self.mask_end(text, at).is_some())
    }

    /// Whether `range` lies inside a mask, which a rule may well match but must not change.
    pub(crate) fn is_inside_mask(&self, text: &[u8], range: &Range<usize>) -> bool {
        // The standard masks end in a bracket, at most a label's length away.
        let is_standard = !matches!(self, Self::Fixed(fixed) if fixed != MASK);
        if is_standard
            && text.at(text.skip_at_most(range.end - 1, 2 * MAX_LABEL_LEN, |byte| LABEL.has(byte))) != b']'
        {
            return false;
        }
        let covers = |start: usize| self.mask_end(text, start).is_some_and(|end| end >= range.end);
        let label = text.skip_back(range.start, 2 * MAX_LABEL_LEN, |byte| LABEL.has(byte) && byte != b'[');
        let own_len = match self {
            Self::Fixed(fixed) if fixed != MASK => fixed.len(),
            _ => 1,
        };
        (range.start.saturating_sub(own_len - 1)..=range.start).any(covers)
            || label.checked_sub(1).is_some_and(covers)
    }
}

/// For where a mask switches a rule off. A user's own may be as short as `X`, and must not.
pub(crate) fn holds_standard_mask(text: &[u8]) -> bool {
    Replacer::RuleName.holds_mask(text)
}

fn write_labelled(label: &str, out: &mut impl Output) {
    for part in [MASK_OPENING, ":", label, "]"] {
        out.put(part);
    }
}
