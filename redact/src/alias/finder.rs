//! Finds the values that are to have aliases, in text that has no secrets left.

use std::cmp::Reverse;
use std::net::IpAddr;
use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::error::AliasError;
use super::name::{Alias, Sort, begins_word};
use super::table::MAX_VALUE_BYTES;
use crate::{Pii, Redactor};

const KINDS: [Pii; 3] = [Pii::Email, Pii::Ipv4, Pii::Ipv6];

pub(super) struct Found {
    pub(super) range: Range<usize>,
    /// `None` for an address inside base64 or percent-encoding, where no alias would parse.
    pub(super) sort: Option<Sort>,
}

#[derive(Clone)]
pub(super) struct Finder {
    /// Knows nothing but the kinds that are to be hidden.
    addresses: Option<Redactor>,
    listed: AhoCorasick,
    sorts: Vec<Sort>,
}

impl Finder {
    pub(super) fn new(kinds: &[Pii], listed: &[(String, Sort)]) -> Result<Self, AliasError> {
        if let Some(&kind) = kinds.iter().find(|kind| !KINDS.contains(kind)) {
            return Err(AliasError::Kind { kind });
        }
        let only_kinds = Redactor::builder().dangerous_without_default_rules().pii(kinds);
        let addresses =
            kinds.first().map(|&kind| only_kinds.build().or(Err(AliasError::Kind { kind }))).transpose()?;
        let is_usable = |word: &str| {
            (2..=MAX_VALUE_BYTES).contains(&word.len()) && word.trim() == word && !word.contains('\n')
        };
        if let Some(index) = listed.iter().position(|(word, _)| !is_usable(word)) {
            return Err(AliasError::Word { index, maximum: MAX_VALUE_BYTES });
        }
        let (spellings, sorts): (Vec<_>, _) =
            listed.iter().flat_map(|(word, sort)| spellings(word).into_iter().map(|it| (it, *sort))).unzip();
        let words = AhoCorasick::builder().ascii_case_insensitive(true).build(spellings);
        Ok(Self { addresses, listed: words.or(Err(AliasError::TooManyWords))?, sorts })
    }

    /// The values, and between them whatever already reads as an alias, in order.
    pub(super) fn find(&self, text: &[u8]) -> Vec<Found> {
        let (mut all, mut start) = (Vec::new(), 0);
        for value in self.values(text).into_iter().map(Some).chain([None]) {
            // Each stretch is read alone, since it may get other neighbours.
            let between = &text[start..value.as_ref().map_or(text.len(), |value| value.range.start)];
            let look_alike = |(alias, at): (Alias, Range<usize>)| Found {
                range: start + at.start..start + at.end,
                sort: Some(alias.sort),
            };
            all.extend(Alias::all(between, 0).map(look_alike));
            start = value.as_ref().map_or(start, |value| value.range.end);
            all.extend(value);
        }
        all
    }

    /// Values that overlap become one, of the sort of the first and longest.
    fn values(&self, text: &[u8]) -> Vec<Found> {
        let addresses = self.addresses.iter().flat_map(|redactor| redactor.findings(text));
        let mut values: Vec<_> =
            addresses.map(|it| Found { sort: sort_of(&text[it.span()]), range: it.span() }).collect();
        if !self.sorts.is_empty() {
            let words =
                self.listed.find_overlapping_iter(text).filter(|word| is_whole_word(text, word.range()));
            values.extend(
                words.map(|word| Found { range: word.range(), sort: Some(self.sorts[word.pattern()]) }),
            );
        }
        values.sort_by_key(|value| (value.range.start, Reverse(value.range.end)));
        values.dedup_by(|later, first| {
            let overlaps = later.range.start < first.range.end;
            if overlaps {
                first.range.end = first.range.end.max(later.range.end);
            }
            overlaps
        });
        values
    }
}

/// The automaton ignores the case of ASCII letters only, so `José` would not find `JOSÉ`.
fn spellings(word: &str) -> Vec<String> {
    let other_cases = (!word.is_ascii()).then(|| [word.to_lowercase(), word.to_uppercase()]);
    std::iter::once(word.to_owned()).chain(other_cases.into_iter().flatten()).collect()
}

fn sort_of(address: &[u8]) -> Option<Sort> {
    let address = str::from_utf8(address).ok()?;
    match address.parse() {
        Ok(IpAddr::V6(_)) => Some(Sort::Ipv6),
        _ if address.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => Some(Sort::Ipv4),
        _ => address.contains('@').then_some(Sort::Email),
    }
}

/// Letters of two bytes, such as `ï`, go on with a word. Longer ones are scripts that put no space around a name.
fn is_whole_word(text: &[u8], word: Range<usize>) -> bool {
    let (before, after) = (&text[..word.start], &text[word.end..]);
    let is_preceded = matches!(before, [.., 0xc3..=0xdf, _]) || !begins_word(before);
    let is_followed =
        after.first().is_some_and(|next| next.is_ascii_alphanumeric() || matches!(next, 0xc3..=0xdf));
    let needs_space = |edge: &[u8]| !matches!(edge, [0xe0..=0xff, ..] | [.., 0xe0..=0xff, _, _]);
    !needs_space(&text[word]) || !is_preceded && !is_followed
}
