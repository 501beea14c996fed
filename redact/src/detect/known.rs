//! Values that the host knows to be secret, in the spellings that they leak in.

pub(crate) mod remembered;

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::Engine as _;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};

use self::remembered::Remembered;
use super::Claims;
use crate::error::BuildError;
use crate::syntax::reader::Reader;
use crate::text::Peek;
use crate::text::class::ANY_BASE64;
use crate::text::escapes::trim_escape;
use crate::vocab::rule::RuleId;

/// A shorter value would also match ordinary text, and its masks would give it away.
pub(crate) const MIN_LEN: usize = 8;
const MAX_LEN: usize = 32 * 1024;
const MAX_DFA_LEN: usize = 256;

pub(crate) enum KnownValues {
    /// Those of the builder.
    Fixed(Fixed),
    /// Those of a [`Memory`](crate::Memory).
    Changing(Box<Remembered>),
}

pub(crate) struct Fixed {
    spellings: AhoCorasick,
    /// Spellings from this index on are base64.
    first_base64: usize,
    /// The values that span lines.
    multiline: Vec<Vec<u8>>,
}

fn json_escaped(value: &str) -> String {
    let quoted = serde_json::Value::from(value).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// As encoders write it that escape all but ASCII, and some of that for the sake of HTML.
fn unicode_escaped(escaped: &str, also: &str, in_capitals: bool) -> String {
    let unit = |unit: &mut u16| if in_capitals { format!("\\u{unit:04X}") } else { format!("\\u{unit:04x}") };
    let spell = |c: char| match c.is_ascii() && !also.contains(c) {
        true => c.to_string(),
        false => c.encode_utf16(&mut [0; 2]).iter_mut().map(unit).collect(),
    };
    escaped.chars().map(spell).collect()
}

fn percent_encoded(value: &str, kept: &str, in_capitals: bool) -> String {
    let spell = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || kept.as_bytes().contains(&byte) => char::from(byte).to_string(),
        _ if in_capitals => format!("%{byte:02X}"),
        _ => format!("%{byte:02x}"),
    };
    value.bytes().map(spell).collect()
}

fn text_spellings(value: &str) -> Vec<String> {
    let escaped = json_escaped(value);
    let mut spellings = vec![value.to_owned(), escaped.replace('/', "\\/"), json_escaped(&escaped)];
    for in_capitals in [false, true] {
        for spelling in ["", "<>&", "<>&'=", "<>&'+"].map(|also| unicode_escaped(&escaped, also, in_capitals))
        {
            spellings.extend([spelling.replace('/', "\\/"), json_escaped(&spelling), spelling]);
        }
        for kept in ["", "-._~", "-._~/", "-._*", "-._~!*'()"] {
            let encoded = percent_encoded(value, kept, in_capitals);
            spellings.extend([encoded.replace("%20", "+"), encoded]);
        }
    }
    spellings
        .extend([escaped.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026"), escaped]);
    // A shell, SQL and XML each have their own way with quotes.
    let quoted = ["'\\''", "'\"'\"'", "''"].map(|quote| value.replace('\'', quote));
    let backslashed = |special: &dyn Fn(char) -> bool| {
        value.chars().flat_map(|c| special(c).then_some('\\').into_iter().chain([c])).collect()
    };
    spellings.extend(quoted.into_iter().chain([value.replace('"', "\"\"")]));
    spellings.push(backslashed(&|c| "$`\"\\".contains(c)));
    spellings.push(backslashed(&|c| " !\"#$&'()*,;<>?[\\]^`{|}".contains(c)));
    spellings.push(backslashed(&|c| " !\"$&'()*,;<>?[\\]^`{|}".contains(c)));
    // A log may put a prefix before each line.
    spellings.extend(
        value
            .lines()
            .map(str::trim)
            .filter(|line| line.len() >= 2 * MIN_LEN && !line.starts_with("-----"))
            .map(str::to_owned),
    );
    spellings.push(value.replace("\r\n", "\n").replace('\n', "\r\n"));
    spellings
}

/// For each of the three alignments, the digits that depend on the value alone.
fn base64_spellings(value: &str) -> impl Iterator<Item = String> {
    (0..3).flat_map(move |offset| {
        let shifted = [&[0; 2][..offset], value.as_bytes()].concat();
        let own = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
        [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD]
            .map(|engine| engine.encode(&shifted)[own.clone()].to_owned())
    })
}

pub(crate) fn check_len(index: usize, value: &str) -> Result<(), BuildError> {
    match value.len() {
        ..MIN_LEN => Err(BuildError::KnownValueTooShort { index, minimum: MIN_LEN }),
        MIN_LEN..=MAX_LEN => Ok(()),
        _ => Err(BuildError::KnownValueTooLong { index, maximum: MAX_LEN }),
    }
}

impl KnownValues {
    pub(crate) fn new(values: &[String]) -> Result<Option<Self>, BuildError> {
        // A value that was read from a file ends in a line break, which its uses do not.
        let values: Vec<&str> = values.iter().map(|value| value.trim()).collect();
        values.iter().enumerate().try_for_each(|(index, value)| check_len(index, value))?;
        let distinct = |mut spellings: Vec<String>| {
            spellings.sort();
            spellings.dedup();
            spellings
        };
        let text = distinct(values.iter().flat_map(|value| text_spellings(value)).collect());
        let base64 = distinct(values.iter().flat_map(|value| base64_spellings(value)).collect());
        // Building a DFA is quadratic in a spelling that repeats itself.
        let kind = text
            .iter()
            .any(|spelling| spelling.len() > MAX_DFA_LEN)
            .then_some(AhoCorasickKind::ContiguousNFA);
        let spellings = AhoCorasick::builder()
            .kind(kind)
            .match_kind(MatchKind::LeftmostLongest)
            .build(text.iter().chain(&base64));
        let known = Fixed {
            spellings: spellings.or(Err(BuildError::TooManyKnownValues))?,
            first_base64: text.len(),
            multiline: text
                .into_iter()
                .filter(|spelling| spelling.contains('\n'))
                .map(String::into_bytes)
                .collect(),
        };
        Ok((!values.is_empty()).then_some(Self::Fixed(known)))
    }

    /// The first spelling from `from` on, and whether it is base64.
    fn next(&self, text: &[u8], from: usize) -> Option<(Range<usize>, bool)> {
        match self {
            Self::Fixed(known) => {
                let found = known.spellings.find(aho_corasick::Input::new(text).range(from..))?;
                Some((found.range(), found.pattern().as_usize() >= known.first_base64))
            }
            Self::Changing(known) => known.next(text, from),
        }
    }

    pub(crate) fn find(&self, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let (text, mut from, mut masked) = (reader.text, 0, 0);
        while let Some((mut secret, is_base64)) = self.next(text, from) {
            // Values can overlap, so the next search starts inside this match. Near its end, to stay linear.
            from = secret.end - (secret.len() - 1).min(2 * MIN_LEN * 4);
            if is_base64 {
                // The digits around it share bits with it.
                let start = ANY_BASE64.start_within(text, secret.start, secret.start.saturating_sub(masked));
                masked = text.skip_at_most(ANY_BASE64.end(text, secret.end), 2, |byte| byte == b'=');
                (secret, from) = (trim_escape(text, start).min(secret.start)..masked, masked - (MIN_LEN - 1));
            }
            out.secret(secret, RuleId::KnownValue);
        }
        if let Self::Fixed(known) = self
            && let Some(begun) = known.begun(text)
        {
            reader.notes.wait_at(begun, []);
        }
    }
}

impl Fixed {
    /// Where a value has begun that the end of `text` cuts off.
    fn begun(&self, text: &[u8]) -> Option<usize> {
        let begun = self
            .multiline
            .iter()
            .flat_map(|value| memchr::memchr_iter(b'\n', value).map(|end| &value[..=end]));
        begun.filter(|lines| text.ends_with(lines)).map(|lines| text.len() - lines.len()).min()
    }
}
