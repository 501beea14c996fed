//! Where the parts of a JSON text are. A recipe edits the text in place, so that the approver's diff is one
//! line, and no other key, number or line end is rewritten.

use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};

/// One value in a JSON text.
#[derive(Clone)]
pub(super) struct Span<'a> {
    text: &'a str,
    pub(super) range: Range<usize>,
}

impl<'a> Span<'a> {
    /// The whole value, if `text` is JSON after any byte order mark.
    pub(super) fn root(text: &'a str) -> Option<Self> {
        let root = Self::at(text, text.len() - text.trim_start_matches('\u{feff}').len())?;
        root.after().trim_ascii().is_empty().then_some(root)
    }

    pub(super) fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.text.get(self.range.clone())?).ok()
    }

    /// An object's member. With the key twice, readers disagree on which counts, so there is none.
    pub(super) fn member(&self, name: &str) -> Option<Self> {
        let parts = self.parts('{');
        let mut named = parts.as_chunks().0.iter().filter(|[key, _]| key.is(name));
        let [_, value] = named.next()?;
        named.next().is_none().then(|| value.clone())
    }

    pub(super) fn items(&self) -> Vec<Self> {
        self.parts('[')
    }

    pub(super) fn is(&self, string: &str) -> bool {
        self.read::<String>().is_some_and(|text| text == string)
    }

    /// The white space in front of it, for a neighbour to copy.
    pub(super) fn indent(&self) -> &'a str {
        let before = self.text.get(..self.range.start).unwrap_or_default();
        before.get(before.trim_ascii_end().len()..).unwrap_or_default()
    }

    /// A list's items, or an object's keys and values by turns.
    fn parts(&self, opening: char) -> Vec<Self> {
        let opens = self.text.get(self.range.clone()).is_some_and(|text| text.starts_with(opening));
        let first = opens.then(|| Self::at(self.text, self.range.start + 1)).flatten();
        let next = |part: &Self| {
            let rest = part.after().trim_ascii_start().strip_prefix([',', ':'])?;
            Self::at(self.text, self.text.len() - rest.len())
        };
        std::iter::successors(first, next).collect()
    }

    fn at(text: &'a str, offset: usize) -> Option<Self> {
        let rest = text.get(offset..)?.trim_ascii_start();
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let start = text.len() - rest.len();
        Some(Self { text, range: start..start + values.byte_offset() })
    }

    fn after(&self) -> &'a str {
        self.text.get(self.range.end..).unwrap_or_default()
    }
}
