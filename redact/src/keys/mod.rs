//! Which keys are sensitive, and which of their values are secrets.

pub(crate) mod harmless;
pub(crate) mod vocabulary;

use self::vocabulary::{DESCRIPTORS, PLAIN_KEYS, QUALIFIERS};
use crate::rules::RuleId;
use crate::text::words::words_backwards;

/// Only the end of a longer key is read.
pub(crate) const MAX_KEY_LEN: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sensitivity {
    /// Chosen by a person, so it can be any text.
    Password,
    /// Generated, so it is one word.
    Credential,
    Authorization,
    Cookie,
    SetCookie,
    /// Holds a secret only sometimes, so the value has to look generated.
    Doubtful,
}

impl Sensitivity {
    pub(crate) fn rule(self) -> RuleId {
        match self {
            Self::Authorization => RuleId::AuthorizationHeader,
            Self::Cookie | Self::SetCookie => RuleId::Cookie,
            Self::Password | Self::Credential | Self::Doubtful => RuleId::SensitiveKey,
        }
    }
}

/// A key name in no particular spelling: its letters and digits, in lower case.
pub(crate) struct Name(Vec<u8>);

fn is_significant(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

impl Name {
    pub(crate) fn new(name: &str) -> Self {
        Self(name.bytes().filter(is_significant).map(|byte| byte.to_ascii_lowercase()).collect())
    }

    /// Whether the last words of `key` are this name.
    fn ends(&self, key: &[u8]) -> bool {
        let mut letters = key.iter().enumerate().rev().filter(|(_, byte)| is_significant(byte));
        let mut start = key.len();
        for wanted in self.0.iter().rev() {
            match letters.next() {
                Some((at, byte)) if byte.eq_ignore_ascii_case(wanted) => start = at,
                _ => return false,
            }
        }
        let is_capital = |at: usize| key.get(at).is_some_and(u8::is_ascii_uppercase);
        start == 0
            || !key[start - 1].is_ascii_alphabetic()
            || (is_capital(start)
                && !(is_capital(start - 1) && (is_capital(start + 1) || start + 1 == key.len())))
    }
}

#[derive(Default)]
pub(crate) struct Keys {
    pub(crate) added: Vec<Name>,
    pub(crate) exempt: Vec<Name>,
}

impl Keys {
    pub(crate) fn is_exempt(&self, key: &[u8]) -> bool {
        self.exempt.iter().any(|name| name.ends(key))
    }

    pub(crate) fn classify(&self, key: &[u8]) -> Option<Sensitivity> {
        let key = &key[key.len().saturating_sub(MAX_KEY_LEN)..];
        if self.is_exempt(key) {
            None
        } else if self.added.iter().any(|name| name.ends(key)) {
            Some(Sensitivity::Password)
        } else {
            by_vocabulary(key)
        }
    }
}

/// Reads from the last word back, because that is the one which says what the value is.
fn by_vocabulary(key: &[u8]) -> Option<Sensitivity> {
    let mut words = words_backwards(key).peekable();
    let mut after_unknown_word = false;
    for _ in 0..4 {
        let word = words.next()?;
        let before = words.peek().copied().unwrap_or_default();
        if let Some(found) = vocabulary::sensitivity(word, before) {
            return Some(if after_unknown_word { Sensitivity::Doubtful } else { found });
        }
        if word.eq_ignore_ascii_case(b"key") {
            // `STRIPE_KEY` may be a secret. A bare `key` is far more often a map's.
            return (!before.is_empty() && !PLAIN_KEYS.has(before)).then_some(Sensitivity::Doubtful);
        }
        if DESCRIPTORS.has(word) {
            return None;
        }
        after_unknown_word |= !QUALIFIERS.has(word);
    }
    None
}
