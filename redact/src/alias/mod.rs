//! Stands short names in for addresses, hosts and people, and turns them back.
//!
//! This layer lies on top of the redactor and uses only its public API. Secrets are masked first, so the table never
//! sees one. Whatever then reads as an alias in the output is one that the table gave: text that already looks like an
//! alias is treated as a value to hide. So restoring the output gives the redacted input.
//!
//! ```text
//! input    db1 refused 10.0.0.7, password=EXAMPLE_ONLY; see host-1
//! hidden   host-1 refused 240.0.0.1, password=[REDACTED]; see host-2
//! table    host-1 = db1, 240.0.0.1 = 10.0.0.7, host-2 = host-1
//! ```
//!
//! From the bottom: `error`; `name`, the spelling of aliases; `table`; `finder`; `hide`; `json`; `stream`.

mod error;
mod finder;
mod hide;
mod json;
mod name;
mod stream;
mod table;

use std::borrow::{Borrow, Cow};
use std::fmt;

use serde_json::Value;

pub use self::error::AliasError;
use self::finder::Finder;
use self::hide::Hider;
use self::name::Sort;
pub use self::stream::{HideStream, RestoreStream};
use self::table::Table;
use crate::{JsonError, Pii, Redactor};

/// The aliases of one conversation. It masks secrets as its redactor does, and gives other private values names that
/// a model can use in its answer.
///
/// ```
/// use stanchion_redact::{Aliases, Pii, Redactor};
///
/// let mut aliases = Aliases::builder(&Redactor::default()).pii([Pii::Email]).host("db1.corp").build()?;
/// let hidden = aliases.hide("ada@shop.example on db1.corp, password=EXAMPLE_ONLY");
/// assert_eq!(hidden, "user-1@example.invalid on host-1, password=[REDACTED]");
/// assert_eq!(aliases.restore("Restart host-1."), "Restart db1.corp.");
/// # Ok::<(), stanchion_redact::AliasError>(())
/// ```
#[derive(Clone)]
pub struct Aliases {
    redactor: Redactor,
    hider: Hider,
}

impl Aliases {
    /// How many values a table holds unless another limit is set.
    pub const DEFAULT_MAX_ENTRIES: u16 = 10_000;

    /// Begins a table that hides nothing but secrets. What `redactor` masks gets no alias, so leave the kinds of
    /// personal data that are to have one out of it.
    pub fn builder(redactor: &Redactor) -> AliasesBuilder {
        let (kinds, listed) = Default::default();
        AliasesBuilder { redactor: redactor.clone(), kinds, listed, max_entries: Self::DEFAULT_MAX_ENTRIES }
    }

    /// Masks secrets and puts aliases in. Pass only text from outside: an alias in it is not taken for one.
    pub fn hide(&mut self, text: &str) -> String {
        self.hider.hide_text(&self.redactor.redact(text)).into_owned()
    }

    /// As [`hide`](Self::hide), for JSON text or JSON Lines. Keys get aliases too.
    ///
    /// # Errors
    ///
    /// As for [`Redactor::redact_json`].
    pub fn hide_json(&mut self, json: &str) -> Result<String, JsonError> {
        Ok(json::rewrite_text(&self.redactor.redact_json(json)?, |text| self.hider.hide_text(text)))
    }

    /// As [`hide`](Self::hide), for every string and key at any depth.
    pub fn hide_value(&mut self, value: &mut Value) {
        self.redactor.redact_value(value);
        json::rewrite_value(value, &mut |text| self.hider.hide_text(text));
    }

    /// As [`hide`](Self::hide), for text that arrives in pieces.
    pub fn hide_stream(&mut self) -> HideStream<'_> {
        HideStream::new(self.redactor.stream(), &mut self.hider)
    }

    /// Turns each alias back, in any letter case. One that the table did not give stays.
    pub fn restore<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.hider.table.restore(text)
    }

    /// As [`restore`](Self::restore), for JSON text or JSON Lines, which stay valid.
    pub fn restore_json(&self, json: &str) -> String {
        json::rewrite_text(json, |text| self.restore(text))
    }

    /// As [`restore`](Self::restore), for every string and key at any depth.
    pub fn restore_value(&self, value: &mut Value) {
        json::rewrite_value(value, &mut |text| self.restore(text));
    }

    /// As [`restore`](Self::restore), for an answer that arrives in pieces.
    pub fn restore_stream(&self) -> RestoreStream<'_> {
        RestoreStream::new(&self.hider.table)
    }

    /// How many times a value was masked for good, because it could have no alias: the table was full, the value was
    /// encoded, or its alias would have run into the text beside it.
    pub fn masked(&self) -> usize {
        self.hider.masked
    }

    /// The table as JSON, for [`AliasesBuilder::load`]. It holds the real values, so keep it as you would keep them.
    pub fn save(&self) -> String {
        self.hider.table.save()
    }
}

impl fmt::Debug for Aliases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Aliases").field("entries", &self.hider.table.len()).finish_non_exhaustive()
    }
}

/// What gets an alias.
#[derive(Clone)]
#[must_use]
pub struct AliasesBuilder {
    redactor: Redactor,
    kinds: Vec<Pii>,
    listed: Vec<(String, Sort)>,
    max_entries: u16,
}

impl AliasesBuilder {
    /// Hides these kinds: [`Pii::Email`] as `user-1@example.invalid`, [`Pii::Ipv4`] as `240.0.0.1`, and [`Pii::Ipv6`]
    /// as `2001:db8::1`. None of those can be reached. The other kinds have no aliases, and fail at `build`.
    pub fn pii(mut self, kinds: impl IntoIterator<Item = impl Borrow<Pii>>) -> Self {
        self.kinds.extend(kinds.into_iter().map(|kind| *kind.borrow()));
        self
    }

    /// Hides this host or domain as `host-1`, wherever it is a whole word, in any case of its ASCII letters, and
    /// all in upper or lower case.
    pub fn host(mut self, host: impl Into<String>) -> Self {
        self.listed.push((host.into(), Sort::Host));
        self
    }

    /// Hides this name as `name-1`, likewise. Each spelling of it gets an alias of its own.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.listed.push((name.into(), Sort::Name));
        self
    }

    /// Masks new values once the table has this many. The default is [`Aliases::DEFAULT_MAX_ENTRIES`].
    pub fn max_entries(self, max_entries: u16) -> Self {
        Self { max_entries, ..self }
    }

    /// Makes an empty table.
    ///
    /// # Errors
    ///
    /// If a kind has no aliases, or a listed word cannot be used.
    pub fn build(self) -> Result<Aliases, AliasError> {
        let table = Table::new(self.max_entries);
        self.with_table(table)
    }

    /// Goes on with a table that [`Aliases::save`] gave. A value that the redactor now knows for a secret is no
    /// longer restored.
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build), and if the table is damaged, too large or of a newer version.
    pub fn load(self, saved: &str) -> Result<Aliases, AliasError> {
        let table = Table::load(saved, self.max_entries, |value| self.redactor.redact(value) != value)?;
        self.with_table(table)
    }

    fn with_table(self, table: Table) -> Result<Aliases, AliasError> {
        let hider = Hider { finder: Finder::new(&self.kinds, &self.listed)?, table, masked: 0 };
        Ok(Aliases { redactor: self.redactor, hider })
    }
}

impl fmt::Debug for AliasesBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AliasesBuilder").field("kinds", &self.kinds).finish_non_exhaustive()
    }
}
