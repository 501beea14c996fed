//! Finds markers and control tokens, and escapes them.
//!
//! An escape replaces one character with its numeric reference: `[/evidence]` becomes `&#91;/evidence]`. The bracket
//! is gone for both model and tokenizer, nothing is lost, and the result is the same inside a JSON string.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::AhoCorasick;

use crate::control;
use crate::error::BuildError;
use crate::markers::Markers;
use crate::prefilter::{Candidates, Prefilter};
use crate::prompt::SlotReport;
use crate::spelling::Spelling;

pub(crate) struct Hit {
    pub(crate) range: Range<usize>,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Marker,
    ControlToken,
}

impl Kind {
    pub(crate) fn count_in(self, report: &mut SlotReport) {
        match self {
            Self::Marker => report.markers += 1,
            Self::ControlToken => report.control_tokens += 1,
        }
    }
}

/// Whether a text's last word may go on in what follows it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Closed,
    /// A final `[evidence` may be the start of `[evidenced]`, so it is left to the scan of the whole prompt.
    Open,
}

pub(crate) struct Neutralizer {
    /// Empty under plain replacement.
    spellings: Vec<Spelling>,
    /// Empty unless under plain replacement.
    replacements: Vec<(String, String)>,
    /// The ASCII characters, other than `[` and `<`, that a marker can begin with.
    other_initials: Vec<u8>,
    prefilter: Prefilter,
    literal_tokens: AhoCorasick,
}

impl Neutralizer {
    pub(crate) fn new(markers: &Markers, plain: bool, own_tokens: &[String]) -> Result<Self, BuildError> {
        let spellings = markers.spellings()?;
        let (spellings, replacements): (Vec<_>, Vec<_>) =
            if plain { (vec![], markers.plain_replacements()?.into()) } else { (spellings.into(), vec![]) };
        let other_initials = (0..128)
            .filter(|byte| {
                !b"[<".contains(byte) && spellings.iter().any(|s| s.can_begin_with(char::from(*byte)))
            })
            .collect();
        if let Some(index) = own_tokens.iter().position(|token| overlaps_escapes(token)) {
            return Err(BuildError::ControlToken { index });
        }
        let tokens = own_tokens.iter().map(String::as_str).chain(control::UNBRACKETED);
        let literal_tokens = AhoCorasick::new(tokens).map_err(|_| BuildError::TooManyControlTokens)?;
        let prefilter = Prefilter::new(&spellings);
        let this = Self { spellings, replacements, other_initials, prefilter, literal_tokens };
        let is_escapable = |marker: &&str| {
            let escaped = this.neutralize(Cow::Borrowed(marker), Ending::Closed, &mut SlotReport::default());
            escaped != *marker && this.find(&escaped).is_empty()
        };
        if !markers.texts().iter().all(is_escapable) {
            return Err(BuildError::Markers { reason: "one cannot be told from its escaped form" });
        }
        Ok(this)
    }

    pub(crate) fn neutralize<'a>(
        &self,
        mut text: Cow<'a, str>,
        ending: Ending,
        report: &mut SlotReport,
    ) -> Cow<'a, str> {
        for (marker, replacement) in &self.replacements {
            let count = text.matches(marker).count();
            if count > 0 {
                report.markers += count;
                text = Cow::Owned(text.replace(marker, replacement));
            }
        }
        let mut hits = self.find(&text);
        if ending == Ending::Open {
            hits.pop_if(|hit| matches!((hit.kind, &text[hit.range.end..]), (Kind::Marker, "" | "-" | "_")));
        }
        if hits.is_empty() {
            return text;
        }
        hits.iter().for_each(|hit| hit.kind.count_in(report));
        Cow::Owned(escape(&text, hits.iter().map(|hit| hit.range.start)))
    }

    /// Every marker and control token in `text`, in order, at most one for each starting point.
    pub(crate) fn find(&self, text: &str) -> Vec<Hit> {
        let bytes = text.as_bytes();
        let mut hits = Vec::new();
        let is_ascii =
            self.prefilter.scan(bytes, |at, candidates| hits.extend(self.hit_at(text, at, candidates)));
        let mut try_at = |at| hits.extend(self.hit_at(text, at, Candidates::ANY));
        for &initial in &self.other_initials {
            memchr::memchr_iter(initial, bytes).for_each(&mut try_at);
        }
        if !is_ascii {
            self.non_ascii_initials(text).for_each(&mut try_at);
        }
        for (marker, _) in &self.replacements {
            let found = memchr::memmem::find_iter(bytes, marker);
            hits.extend(found.map(|at| Hit { range: at..at + marker.len(), kind: Kind::Marker }));
        }
        let literals = self.literal_tokens.find_overlapping_iter(text);
        hits.extend(literals.map(|found| Hit { range: found.range(), kind: Kind::ControlToken }));
        // Of two hits with one start the longer is kept, as only it may reach from the template into a value.
        hits.sort_by_key(|hit| (hit.range.start, std::cmp::Reverse(hit.range.end)));
        hits.dedup_by_key(|hit| hit.range.start);
        hits
    }

    fn hit_at(&self, text: &str, at: usize, candidates: Candidates) -> Option<Hit> {
        let rest = &text[at..];
        let token = if candidates.has_token() { control::token_len(rest) } else { None };
        let marker = if candidates.has_marker() {
            self.spellings.iter().find_map(|s| s.match_len(rest))
        } else {
            None
        };
        let kind = if marker >= token { Kind::Marker } else { Kind::ControlToken };
        Some(Hit { range: at..at + marker.max(token)?, kind })
    }

    fn non_ascii_initials(&self, text: &str) -> impl Iterator<Item = usize> {
        // Folding is slow and text repeats its characters, so remember some that begin nothing.
        let mut harmless = ['\0'; 256];
        text.char_indices().filter(|(_, c)| !c.is_ascii()).filter_map(move |(at, c)| {
            let remembered = &mut harmless[c as usize % 256];
            if *remembered != c
                && (matches!(c, '＜' | '［') || self.spellings.iter().any(|s| s.can_begin_with(c)))
            {
                return Some(at);
            }
            *remembered = c;
            None
        })
    }
}

/// Escapes the character at each of the rising `offsets`.
pub(crate) fn escape(text: &str, offsets: impl Iterator<Item = usize>) -> String {
    let mut escaped = String::with_capacity(text.len() + 16);
    let mut copied = 0;
    for at in offsets {
        if let Some(c) = text[at..].chars().next().filter(|_| at >= copied) {
            escaped.extend([&text[copied..at], "&#", &u32::from(c).to_string(), ";"]);
            copied = at + c.len_utf8();
        }
    }
    escaped + &text[copied..]
}

/// Whether an escape could supply a part of `token`, so that escaping one token might make another.
fn overlaps_escapes(token: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after_number = token.strip_prefix('#').unwrap_or(token).trim_start_matches(is_digit);
    after_number.is_empty() || after_number.starts_with(';') || token.contains("&#") || token.ends_with('&')
}
