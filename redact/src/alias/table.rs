//! Which alias stands for which value, and the saved form of that.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU16;

use serde::Deserialize;

use super::error::AliasError;
use super::name::{Alias, Sort};

/// The longest e-mail address.
pub(super) const MAX_VALUE_BYTES: usize = 320;
const VERSION: u64 = 1;
/// A saved entry is no longer, even if every byte of its value is escaped.
const MAX_SAVED_ENTRY_BYTES: usize = 6 * MAX_VALUE_BYTES + 64;

#[derive(Clone)]
pub(super) struct Table {
    values: BTreeMap<Alias, String>,
    aliases: HashMap<(Sort, String), Alias>,
    /// For each sort, all numbers below this are taken.
    next: [u16; Sort::ALL.len()],
    max_entries: u16,
}

impl Table {
    pub(super) fn new(max_entries: u16) -> Self {
        Self { values: BTreeMap::new(), aliases: HashMap::new(), next: [1; Sort::ALL.len()], max_entries }
    }

    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    /// `None` if the value is new and there is no room for it.
    pub(super) fn alias(&mut self, sort: Sort, value: &str) -> Option<Alias> {
        if let Some(&alias) = self.aliases.get(&key(sort, value)) {
            return Some(alias);
        }
        if self.len() >= self.max_entries.into() || value.len() > MAX_VALUE_BYTES {
            return None;
        }
        // A value that is spelled like an alias keeps its spelling if that is still free, which keeps it from others.
        let own = exactly(value).filter(|own| own.sort == sort && !self.values.contains_key(own));
        let alias = own.or_else(|| self.next_free(sort))?;
        self.insert(alias, value.to_owned());
        Some(alias)
    }

    fn next_free(&mut self, sort: Sort) -> Option<Alias> {
        let numbers = (self.next[sort as usize]..=u16::MAX).filter_map(NonZeroU16::new);
        let alias =
            numbers.map(|number| Alias { sort, number }).find(|alias| !self.values.contains_key(alias))?;
        self.next[sort as usize] = alias.number.get();
        Some(alias)
    }

    fn insert(&mut self, alias: Alias, value: String) {
        self.aliases.entry(key(alias.sort, &value)).or_insert(alias);
        self.values.insert(alias, value);
    }

    pub(super) fn restore<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut restored = String::new();
        match self.restore_part(text, 0..text.len(), &mut restored) {
            0 => Cow::Borrowed(text),
            copied => Cow::Owned(restored + &text[copied..]),
        }
    }

    /// Writes the text from the start of `part` to the end of the last alias that begins in it, and returns that end.
    pub(super) fn restore_part(&self, text: &str, part: std::ops::Range<usize>, out: &mut String) -> usize {
        let mut copied = part.start;
        for (alias, range) in
            Alias::all(text.as_bytes(), part.start).take_while(|(_, it)| it.start < part.end)
        {
            if let Some(value) = self.values.get(&alias) {
                out.extend([&text[copied..range.start], value]);
                copied = range.end;
            }
        }
        copied
    }

    pub(super) fn save(&self) -> String {
        let aliases: BTreeMap<_, _> =
            self.values.iter().map(|(alias, value)| (alias.to_string(), value)).collect();
        serde_json::json!({ "version": VERSION, "aliases": aliases }).to_string()
    }

    pub(super) fn load(
        saved: &str,
        max_entries: u16,
        is_secret: impl Fn(&str) -> bool,
    ) -> Result<Self, AliasError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        #[derive(Deserialize)]
        struct Saved {
            aliases: BTreeMap<String, String>,
        }
        let (saved, limit) = (saved.trim_start_matches('\u{feff}'), usize::from(max_entries));
        if saved.len() > (limit + 1) * MAX_SAVED_ENTRY_BYTES {
            return Err(AliasError::TooLarge { limit });
        }
        // serde_json's message may quote a value.
        let Versioned { version } = serde_json::from_str(saved).or(Err(AliasError::Damaged))?;
        if version != VERSION {
            return Err(AliasError::Version { version });
        }
        let Saved { aliases } = serde_json::from_str(saved).or(Err(AliasError::Damaged))?;
        if aliases.len() > limit {
            return Err(AliasError::TooLarge { limit });
        }
        let mut table = Self::new(max_entries);
        for (name, value) in aliases {
            let alias =
                exactly(&name).filter(|_| value.len() <= MAX_VALUE_BYTES).ok_or(AliasError::Damaged)?;
            // The model may still use this alias, so it stays taken, and stands for itself.
            table.insert(alias, if is_secret(&value) { name } else { value });
        }
        Ok(table)
    }
}

/// The letter case of a host means nothing.
fn key(sort: Sort, value: &str) -> (Sort, String) {
    (sort, if sort == Sort::Host { value.to_ascii_lowercase() } else { value.to_owned() })
}

/// The alias that is spelled just so.
fn exactly(text: &str) -> Option<Alias> {
    Alias::at(text.as_bytes(), 0).map(|(alias, _)| alias).filter(|alias| alias.to_string() == text)
}
