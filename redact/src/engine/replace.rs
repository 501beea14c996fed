//! What is written in place of a secret.

use std::fmt;
use std::ops::Range;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::error::BuildError;
use crate::text::masks::{MASK, MASK_OPENING, MAX_LABEL_LEN, Masks};

const MIN_KEY_LEN: usize = 16;
const PSEUDONYM_BYTES: usize = 8;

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

    /// The masks that a text may hold already. The standard forms count in every mode.
    pub(crate) fn masks(&self) -> Masks {
        if let Self::Fixed(text) = self { Masks::with(text) } else { Masks::default() }
    }
}

fn write_labelled(label: &str, out: &mut impl Output) {
    for part in [MASK_OPENING, ":", label, "]"] {
        out.put(part);
    }
}
